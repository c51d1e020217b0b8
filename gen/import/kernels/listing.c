// Operators of one kind whose fields have the same names, types and ranks can share a kernel. Such
// a group has a *signature*, and each signature is listed as one kernel with all its fields.
#include "import/kernels/listing.h"

#include "import/kernels.h"
#include "import/kernels/values.h"
#include "import/writer.h"
#include "sema/generated_names.h"
#include "support/language_limits.h"
#include "weights/format.h"

#include <stdlib.h>
#include <string.h>

typedef struct listed_field {
  const net_field *given; // of the first operator
  const char *body;       // its type, without attributes
  bool repeats, is_needed;
} listed_field;

typedef struct signature {
  const net_operator *first;
  LIST(listed_field) fields;
  size_t kind_number; // counts the kinds as they first appear
  int total_rank;
  size_t number;
  bool is_reported;
} signature;

typedef struct signatures {
  LIST(signature *) all;
  signature **of_operator; // NULL for a move
} signatures;

// Fields of rank 1 that share an axis name must be equally long, so a list gets a name of its own.
static const char *axes_of(pool *memory, const net_field *given) {
  int rank = given->tensor->form.rank;
  if (given->is_run) return "i";
  if (rank == 1 && (!given->axes || strcmp(given->axes, "i") == 0)) return given->name;
  if (given->axes) return given->axes;
  text words = {0};
  for (const char *const *axis = names_of_axes(memory, &(tensor_form){.rank = rank}); *axis;
       axis++) {
    text_separate(&words, " ");
    text_add(&words, *axis);
  }
  return text_finish(&words, memory);
}

static const char *body_of(network *net, const net_field *given) {
  const char *dtype = shape_dtype_name(given->tensor->form.dtype);
  if (field_is_number(net, given)) return dtype;
  text out = {0};
  text_format(&out, "%s[", dtype);
  for (const char *words = axes_of(net->memory, given); *words;) {
    size_t length = strcspn(words, " ");
    text_format(&out, "%.*s: ?%s", (int)length, words, words[length] ? ", " : "");
    words += length + (words[length] == ' ');
  }
  text_add(&out, "]");
  return text_finish(&out, net->memory);
}

static signature draft_signature(const net_operator *op, const char **identity) {
  signature draft = {.first = op};
  text words = {0};
  text_add(&words, op->kind);
  for (size_t i = 0; i < op->fields.count; i++) {
    const net_field *given = op->fields.items[i];
    if (given->need == NET_UNLISTED) continue;
    listed_field listed = {given, .body = body_of(op->net, given)};
    text_format(&words, " %s:%s%d", given->name, listed.body, (int)given->access);
    if (!given->is_run) draft.total_rank += given->tensor->form.rank;
    LIST_PUSH(op->net->memory, draft.fields, listed);
  }
  *identity = text_finish(&words, op->net->memory);
  return draft;
}

static void note_uses(signature *shared, const signature *draft) {
  const net_field *output = net_find_field(draft->first, "output");
  for (size_t i = 0; i < shared->fields.count; i++) {
    const net_field *given = draft->fields.items[i].given;
    listed_field *listed = &shared->fields.items[i];
    if (given->need != NET_OPTIONAL) listed->is_needed = true;
    if (given->is_run && output &&
        net_count(&given->tensor->form) < net_count(&output->tensor->form))
      listed->repeats = true;
  }
}

// A field of rank 1 takes an operand of any rank, so within a kind the higher ranks come first.
static int compare_signatures(const void *left, const void *right) {
  const signature *a = *(signature *const *)left, *b = *(signature *const *)right;
  if (a->kind_number != b->kind_number) return a->kind_number < b->kind_number ? -1 : 1;
  if (a->total_rank != b->total_rank) return a->total_rank > b->total_rank ? -1 : 1;
  return a->number < b->number ? -1 : 1;
}

static signatures find_signatures(network *net) {
  pool *memory = net->memory;
  signatures found = {.of_operator = POOL_ARRAY(memory, signature *, net->operators.count)};
  map by_identity = {0}, by_kind = {0};
  for (size_t i = 0; i < net->operators.count; i++) {
    const net_operator *op = net->operators.items[i];
    if (op->move) continue;
    const char *identity;
    signature *draft = POOL_NEW(memory, signature);
    *draft = draft_signature(op, &identity);
    signature *shared = map_add(&by_identity, memory, identity, draft);
    if (!shared) {
      const signature *kin = map_add(&by_kind, memory, op->kind, draft);
      draft->number = found.all.count;
      draft->kind_number = kin ? kin->kind_number : draft->number;
      LIST_PUSH(memory, found.all, draft);
      shared = draft;
    }
    note_uses(shared, draft);
    found.of_operator[i] = shared;
  }
  if (found.all.count)
    qsort(found.all.items, found.all.count, sizeof(signature *), compare_signatures);
  return found;
}

// A loop that reads each element before it writes it is right in place.
static const char *overwritable_runs(pool *memory, const signature *s, const net_field *output) {
  text names = {0};
  for (size_t i = 0; i < s->fields.count; i++) {
    const net_field *given = s->fields.items[i].given;
    bool is_operand = strcmp(given->name, "input") == 0 || strcmp(given->name, "other") == 0;
    if (!is_operand || !given->is_run || given->tensor->form.dtype != output->tensor->form.dtype)
      continue;
    text_separate(&names, ", ");
    text_add(&names, given->name);
  }
  return text_finish(&names, memory);
}

static const char *attributes_of(pool *memory, const signature *s, const listed_field *listed) {
  if (listed->repeats) return " repeat()";
  if (listed->given->access == NET_UPDATE) return " state()";
  if (listed->given->access != NET_WRITE || !listed->given->is_run) return "";
  const char *runs = overwritable_runs(memory, s, listed->given);
  return *runs ? pool_format(memory, " over(%s)", runs) : "";
}

// A second kernel for one operator is named after the types of its first input and output.
static const char *name_kernel(import_writer *writer, const signature *s) {
  static const name_request request = {NAME_DECLARATION, "", NULL};
  const char *kind = s->first->kind, *from = NULL, *to = NULL;
  bool is_callable = strcmp(kind, "scratch") != 0 && strcmp(kind, "none") != 0;
  if (is_callable && names_try(&writer->names, &request, kind)) return kind;
  for (size_t i = s->fields.count; i-- > 0;) {
    const net_field *given = s->fields.items[i].given;
    *(given->access == NET_WRITE ? &to : &from) = shape_dtype_name(given->tensor->form.dtype);
  }
  const char *words = pool_format(writer->memory, "%s_%s", kind, from ? from : "kernel");
  if (from && to && strcmp(from, to) != 0) words = pool_format(writer->memory, "%s_%s", words, to);
  return names_take(&writer->names, &request, words);
}

// `types` has the names of the tensor types that are declared, by their text.
static void write_kernel(import_writer *writer, const signature *s, const map *types) {
  pool *memory = writer->memory;
  const char *name = name_kernel(writer, s);
  text_format(&writer->out, "kernel %s", name);
  if (strcmp(name, s->first->kind) != 0) text_format(&writer->out, " for(%s)", s->first->kind);
  text_add(&writer->out, " {\n");
  import_lines lines = {0};
  for (size_t i = 0; i < s->fields.count; i++) {
    const listed_field *listed = &s->fields.items[i];
    const char *declared = map_get(types, listed->body);
    import_line line = {.head = listed->given->name};
    line.body = pool_format(memory, "%s%s", declared ? declared : listed->body,
                            attributes_of(memory, s, listed));
    if (!listed->is_needed) line.comment = "optional for this model";
    LIST_PUSH(memory, lines, line);
  }
  writer_add_lines(writer, "  ", lines);
  text_add(&writer->out, "}\n");
  writer->declaration_count++;
}

// NULL for axes that are not usual enough to have a type declared.
static const char *word_for_axes(const char *axes) {
  static const struct {
    const char *axes, *word;
  } words[] = {{"n h w c", "map"},
               {"out h w in", "filters"},
               {"h w out", "depthwise_filters"},
               {"n c", "rows"},
               {"out in", "matrix"},
               {"out", "channels"},
               {"n i c", "groups"},
               {"i", "run"},
               {"n row column", "matrices"},
               {"n time c", "series"}};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (strcmp(axes, words[i].axes) == 0) return words[i].word;
  return NULL;
}

static void write_types(import_writer *writer, signatures found, map *types) {
  static const name_request request = {NAME_DECLARATION, "", NULL};
  pool *memory = writer->memory;
  import_lines lines = {0};
  for (size_t i = 0; i < found.all.count; i++) {
    for (size_t j = 0; j < found.all.items[i]->fields.count; j++) {
      const listed_field *listed = &found.all.items[i]->fields.items[j];
      const char *word = word_for_axes(axes_of(memory, listed->given));
      if (!word || map_get(types, listed->body)) continue;
      const char *dtype = shape_dtype_name(listed->given->tensor->form.dtype);
      const char *name =
          names_take(&writer->names, &request, pool_format(memory, "%s_%s", dtype, word));
      map_add(types, memory, listed->body, (void *)(uintptr_t)name);
      import_line line = {pool_format(memory, "tensor %s", name), .body = listed->body};
      LIST_PUSH(memory, lines, line);
    }
  }
  if (lines.count) text_add(&writer->out, "\n");
  writer_add_lines(writer, "", lines);
}

const char *import_list_kernels(network *net, const char *output_path) {
  weight_file *file = net->graph->file;
  import_writer writer = writer_start(file, output_path);
  writer.names.more_owners = OWNER_KERNEL;
  signatures found = find_signatures(net);
  map types = {0};
  write_types(&writer, found, &types);
  for (size_t i = 0; i < found.all.count; i++) {
    const signature *s = found.all.items[i];
    net->node = s->first->node;
    if (s->fields.count == 0 || s->fields.count > LIMIT_KERNEL_FIELDS)
      net_fail(net, "has %zu fields, and a kernel has 1 to %d", s->fields.count,
               LIMIT_KERNEL_FIELDS);
    text_add(&writer.out, "\n");
    write_kernel(&writer, s, &types);
  }
  return writer_finish(
      &writer,
      pool_format(net->memory,
                  "// The kernels that %s needs, with all their fields. This file is yours:\n"
                  "// choose the layouts, and delete the fields that your functions do not use.\n"
                  "// Import refuses a model that needs one of those.\n",
                  writer_file_name(file)));
}

static void show_lines(diagnostics *report, const char *lines) {
  while (*lines) {
    size_t length = strcspn(lines, "\n");
    diagnostics_about(report, SEVERITY_REMARK, NULL, "%.*s", (int)length, lines);
    lines += length + (lines[length] == '\n');
  }
}

typedef struct shortfall {
  const program *file;
  kernel_list kernels;
  import_writer writer; // has the names that the kernel file has taken
  diagnostics *report;
} shortfall;

static void report_missing_kernel(shortfall *missing, const net_operator *op, const signature *s) {
  const model_graph *graph = op->net->graph;
  diagnostics *report = missing->report;
  diagnostics_about(report, SEVERITY_ERROR, graph->file->path,
                    "no kernel fits the operator %s, for %s", op->kind,
                    op->node ? node_describe(graph, op->node) : op->name);
  for (size_t i = 0; i < missing->kernels.count; i++) {
    const declaration *callee = missing->kernels.items[i];
    kernel_fit unused;
    if (strcmp(callee->kernel->operator_name, op->kind) != 0) continue;
    const char *problem = kernel_try(op, callee, &unused);
    if (problem) diagnostics_note(report, callee->id.where, "'%s' %s", callee->id.name, problem);
  }
  diagnostics_about(report, SEVERITY_NOTE, missing->file->path,
                    "a kernel that fits is declared so:");
  write_kernel(&missing->writer, s, &(map){0});
  show_lines(report, text_finish(&missing->writer.out, op->net->memory));
}

const kernel_fit *kernels_match(network *net, const program *file, diagnostics *report) {
  pool *memory = net->memory;
  shortfall missing = {file, kernels_visible(memory, file), .report = report};
  missing.writer = (import_writer){.file = net->graph->file, .memory = memory};
  missing.writer.names = (name_table){memory, file->prefix, .more_owners = OWNER_KERNEL};
  names_reserve_visible(&missing.writer.names, file);
  kernel_fit *fits = POOL_ARRAY(memory, kernel_fit, net->operators.count + 1);
  signatures found = {0};
  for (size_t i = 0; i < net->operators.count && !diagnostics_are_full(report); i++) {
    if (kernel_choose(net->operators.items[i], missing.kernels, &fits[i])) continue;
    if (net_has_failed(net)) return NULL;
    if (!found.of_operator) found = find_signatures(net);
    signature *s = found.of_operator[i];
    if (!s->is_reported) report_missing_kernel(&missing, net->operators.items[i], s);
    s->is_reported = true;
  }
  return found.of_operator || net_has_failed(net) || diagnostics_are_full(report) ? NULL : fits;
}
