// Writes a graph's inputs and outputs as tensors, and its steps as an arena. An arena takes a
// member that its last step writes for an output, so a result that nothing uses is made scratch
// space; and it frees a member after its last reader, so an output that is also read gets
// `keep()`.
#include "graph/graph.h"
#include "import/writer.h"
#include "support/language_limits.h"
#include "weights/format.h"

#include <shape/detail/algebra.h>

#include <ctype.h>
#include <string.h>

typedef struct value_use {
  const char *tensor, *member; // its names, once declared
  bool is_read, is_kept;
  size_t listed_in; // the last list of names that has it, counting from 1
} value_use;

typedef struct graph_writer {
  import_writer *writer;
  const model_graph *graph;
  value_use *uses; // by the index of a value
  size_t list_count;
} graph_writer;

static const char *doc_of(pool *memory, const char *name, const graph_value *value) {
  return strcmp(name, value->name) == 0 ? NULL : weight_quote(memory, value->name);
}

// An output keeps the open extents that the file states, since programs use its handle. Only the
// arena's member has those that were worked out.
static import_line declare_tensor(graph_writer *graph, const graph_value *value) {
  pool *memory = graph->writer->memory;
  const tensor_form *form = value->open_form ? value->open_form : &value->form;
  name_request request = {NAME_DECLARATION, "", names_of_axes(memory, form)};
  const char *name = names_take(&graph->writer->names, &request, value->name);
  graph->uses[value->index].tensor = name;
  const char *comment = writer_comment(memory, form, value->remark);
  if (!comment && value->is_resizable) comment = "as the model starts; it may be resized";
  return (import_line){pool_format(memory, "tensor %s", name),
                       writer_type(memory, form, request.axes), comment,
                       doc_of(memory, name, value)};
}

static void write_tensors(graph_writer *graph, const char *role, graph_values values) {
  import_writer *writer = graph->writer;
  import_lines lines = {0};
  for (size_t i = 0; i < values.count; i++) {
    const graph_value *value = values.items[i];
    if (value->problem)
      format_omit(writer->file, role, value->name, value->problem);
    else if (!graph->uses[value->index].tensor)
      LIST_PUSH(writer->memory, lines, declare_tensor(graph, value));
  }
  if (lines.count) text_format(&writer->out, "\n// The %s%s.\n", role, lines.count > 1 ? "s" : "");
  writer_add_lines(writer, "", lines);
}

static void find_uses(graph_writer *graph) {
  const model_graph *source = graph->graph;
  for (size_t i = 0; i < source->steps.count; i++) {
    graph_values reads = source->steps.items[i].reads;
    for (size_t j = 0; j < reads.count; j++) graph->uses[reads.items[j]->index].is_read = true;
  }
  for (size_t i = 0; i < source->values.count; i++)
    graph->uses[i].is_kept = source->values.items[i]->is_state;
  for (size_t i = 0; i < source->outputs.count; i++)
    graph->uses[source->outputs.items[i]->index].is_kept = true;
}

static bool is_used(const graph_writer *graph, const graph_value *value) {
  return graph->uses[value->index].is_read || graph->uses[value->index].is_kept;
}

static const graph_value *find_unfixed(const graph_writer *graph, graph_values values) {
  for (size_t i = 0; i < values.count; i++)
    if (is_used(graph, values.items[i]) && !value_is_fixed(values.items[i])) return values.items[i];
  return NULL;
}

// Why there can be no arena, or NULL.
static const char *find_obstacle(const graph_writer *graph) {
  pool *memory = graph->writer->memory;
  if (graph->graph->obstacle) return graph->graph->obstacle;
  for (size_t i = 0; i < graph->graph->steps.count; i++) {
    const graph_step *step = &graph->graph->steps.items[i];
    const graph_value *value = find_unfixed(graph, step->reads);
    if (!value) value = find_unfixed(graph, step->writes);
    if (value)
      return pool_format(memory, "%s %s", weight_quote(memory, value->name), value_why_open(value));
  }
  size_t count = 0;
  int64_t total = 0;
  for (size_t i = 0; i < graph->graph->values.count; i++) {
    const graph_value *value = graph->graph->values.items[i];
    if (value->is_constant) continue;
    count++;
    if (value_is_fixed(value)) total = shape_checked_add(total, form_bytes(&value->form) + 16);
  }
  if (count > LIMIT_ARENA_MEMBERS)
    return pool_format(memory, "an arena has at most %d members", LIMIT_ARENA_MEMBERS);
  return total < 0 || total >= SHAPE_BYTES_LIMIT ? "its members have 2^61 bytes or more" : NULL;
}

static import_line declare_member(graph_writer *graph, const graph_value *value) {
  pool *memory = graph->writer->memory;
  value_use *use = &graph->uses[value->index];
  name_request request = {NAME_ARENA_MEMBER, "activations", NULL};
  bool has_own_type = !use->tensor || value->open_form;
  if (has_own_type) request.axes = names_of_axes(memory, &value->form);
  use->member =
      names_take(&graph->writer->names, &request, use->tensor ? use->tensor : value->name);
  import_line line = {.head = use->member, .body = use->tensor};
  if (has_own_type) {
    line.body = writer_type(memory, &value->form, request.axes);
    line.comment = writer_comment(memory, &value->form, value->remark);
    line.doc = doc_of(memory, use->member, value);
  }
  if (value->is_state)
    line.body = pool_format(memory, "%s state()", line.body);
  else if (use->is_kept && use->is_read)
    line.body = pool_format(memory, "%s keep()", line.body);
  return line;
}

// The names of the values that are used, or of those that are not, each once. It declares them.
static const char *list_members(graph_writer *graph, import_lines *members, graph_values values,
                                bool are_used) {
  text names = {0};
  graph->list_count++;
  for (size_t i = 0; i < values.count; i++) {
    const graph_value *value = values.items[i];
    value_use *use = &graph->uses[value->index];
    if (is_used(graph, value) != are_used || use->listed_in == graph->list_count) continue;
    use->listed_in = graph->list_count;
    if (!value_is_fixed(value)) {
      format_omit(graph->writer->file, "unused result", value->name, value_why_open(value));
      continue;
    }
    if (!use->member) LIST_PUSH(graph->writer->memory, *members, declare_member(graph, value));
    text_separate(&names, ", ");
    text_add(&names, use->member);
  }
  return text_finish(&names, graph->writer->memory);
}

static import_line declare_step(graph_writer *graph, import_lines *members, size_t index) {
  pool *memory = graph->writer->memory;
  const graph_step *step = &graph->graph->steps.items[index];
  const char *reads = list_members(graph, members, step->reads, true);
  const char *writes = list_members(graph, members, step->writes, true);
  const char *unused = list_members(graph, members, step->writes, false);

  char *words = pool_format(memory, "%s_%zu", names_identifier(memory, step->kind), step->number);
  for (char *at = words; *at; at++) *at = (char)tolower((unsigned char)*at);
  name_request request = {NAME_STEP, "activations", NULL};
  const char *name = names_take(&graph->writer->names, &request, words);
  return (import_line){.head = *unused ? pool_format(memory, "step %s scratch(%s)", name, unused)
                                       : pool_format(memory, "step %s", name),
                       .body = pool_format(memory, "%s%s->%s%s", reads, *reads ? " " : "",
                                           *writes ? " " : "", writes)};
}

static void write_arena(graph_writer *graph) {
  import_writer *writer = graph->writer;
  size_t count = graph->graph->steps.count;
  import_lines members = {0}, steps = {POOL_ARRAY(writer->memory, import_line, count), count};
  for (size_t i = 0; i < count; i++) steps.items[i] = declare_step(graph, &members, i);
  text_add(&writer->out, "\narena activations align(16) {\n");
  writer_add_lines(writer, "  ", members);
  text_add(&writer->out, "\n");
  writer_add_lines(writer, "  ", steps);
  text_add(&writer->out, "}\n");
  writer->declaration_count++;
}

void import_graph(import_writer *writer) {
  weight_file *file = writer->file;
  graph_writer graph = {.writer = writer, .graph = file->graph};
  graph.uses = POOL_ARRAY(writer->memory, value_use, file->graph->values.count);
  write_tensors(&graph, "input", file->graph->inputs);
  write_tensors(&graph, "output", file->graph->outputs);
  if (!file->graph->steps.count) return;
  find_uses(&graph);
  const char *obstacle = find_obstacle(&graph);
  if (obstacle)
    LIST_PUSH(writer->memory, file->extras,
              pool_format(writer->memory, "the arena of activations, since %s", obstacle));
  else
    write_arena(&graph);
}
