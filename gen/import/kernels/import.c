// Puts the file for kernels together. Readers first say how they want their operands. Then the
// inputs and the state get their members, the operators become steps, and the outputs are brought
// back to the order of axes that the model's file has.
#include "import/kernels.h"

#include "import/kernels/listing.h"
#include "import/kernels/origin.h"
#include "import/kernels/state.h"
#include "import/kernels/steps.h"
#include "network/moves.h"
#include "sema/generated_names.h"
#include "support/language_limits.h"
#include "weights/format.h"

#include <shape/detail/algebra.h>

#include <string.h>

#define LONGEST_COMMENT 60

// The model's own name for an input or an output, as far as it tells anything.
static const char *comment_for(pool *memory, const graph_value *value) {
  size_t length = strcspn(value->name, ";");
  if (length > LONGEST_COMMENT) length = LONGEST_COMMENT;
  return weight_quote(memory, pool_copy(memory, value->name, length));
}

// The names are taken before any operator can ask for one of them.
static const char **name_edges(draft *d, const char *role, net_edges edges) {
  const char **names = POOL_ARRAY(d->memory, const char *, edges.count);
  for (size_t i = 0; i < edges.count; i++) {
    names[i] = draft_member_name(d, pool_format(d->memory, "%s_%zu", role, i));
    int64_t scale_count = edges.items[i].tensor->form.quantisation.count;
    if (scale_count) draft_quantisation(d, names[i], scale_count);
  }
  return names;
}

static void gather_wishes(storage *s, const network *net, const kernel_fit *fits) {
  for (size_t i = 0; i < net->operators.count; i++) steps_wish(s, &fits[i]);
  for (size_t i = 0; i < net->outputs.count; i++) {
    const placement in_file_order = placement_row_major(&net->outputs.items[i].tensor->form);
    storage_wish(s, net->outputs.items[i].tensor, &in_file_order);
  }
  // A move's sources are best as its result is wanted.
  for (size_t i = net->operators.count; i-- > 0;) {
    const net_move *move = net->operators.items[i]->move;
    const placement *wish = move ? s->tensors[move->result->index].wish : NULL;
    for (size_t j = 0; wish && j < move->pieces.count; j++) {
      const net_tensor *source = move->pieces.items[j].source;
      const placement alike = placement_like(wish, &source->form);
      storage_wish(s, source, &alike);
    }
  }
}

// The axes are called as the first kernel calls them, or else as plain import would.
static void add_input(storage *s, const net_edge *edge, const char *name) {
  pool *memory = s->file->memory;
  const placement *wish = s->tensors[edge->tensor->index].wish;
  tensor_form named = edge->value->form;
  for (int axis = 0; wish && axis < named.rank; axis++)
    if (wish->axes[axis]) named.axis[axis] = wish->axes[axis];
  placement place = placement_row_major(&edge->tensor->form);
  memcpy(place.axes, names_of_axes(memory, &named), (size_t)named.rank * sizeof *place.axes);
  draft_member *input = storage_add(s, edge->tensor, name, place).family;
  input->is_input = true;
  input->comment = comment_for(memory, edge->value);
}

static void add_states(storage *s, const network *net) {
  draft *d = s->file;
  size_t count = 0;
  for (size_t i = 0; i < net->tensors.count; i++) {
    const net_tensor *tensor = net->tensors.items[i];
    if (tensor->origin != NET_STATE) continue;
    const char *key = pool_format(d->memory, "state_%zu", count++);
    const placement *wish = s->tensors[i].wish;
    holding held = storage_add(s, tensor, draft_member_name(d, key),
                               wish ? *wish : placement_row_major(&tensor->form));
    held.family->is_state = true;
    if (tensor->source)
      held.family->start =
          draft_weight(d, "state", key, ORIGIN_STATE_FIELD, tensor->source, &held.place);
  }
}

// For an output that no step writes: a constant, an input or state.
static draft_member *copy_output(storage *s, const net_tensor *tensor, const char *name) {
  placement place = placement_row_major(&tensor->form);
  copy_source source =
      steps_source(s, tensor, &place, "output", name, ORIGIN_CONSTANT_OUTPUT_FIELD);
  memcpy(place.axes, source.place.axes, sizeof place.axes);
  holding target = {draft_add_member(s->file, name, &place), place};
  net_piece whole = net_whole_piece(tensor);
  storage_copy(s, &source, &whole, &target, NULL, name);
  return target.family;
}

// The member that holds the result takes the output's name, if it has the output's type.
static draft_member *place_output(storage *s, const net_tensor *tensor, const char *name) {
  draft *d = s->file;
  if (tensor->origin == NET_CONSTANT || tensor->origin == NET_STATE)
    return copy_output(s, tensor, name);
  const placement in_file_order = placement_row_major(&tensor->form);
  holding held = storage_obtain(s, tensor, &in_file_order);
  if (held.family->is_input) return copy_output(s, tensor, name);
  placement_name_axes(d->memory, &held.place);
  if (held.family->is_output || held.family->type != draft_tensor(d, &held.place, IN_MEMORY_ORDER))
    return draft_add_alias(d, held.family, name, &held.place);
  held.family->name = name;
  return held.family;
}

static void add_steps(draft *d, network *net, const kernel_fit *fits) {
  storage s = {.file = d, .tensors = POOL_ARRAY(d->memory, tensor_storage, net->tensors.count)};
  const char **input_names = name_edges(d, "input", net->inputs);
  const char **output_names = name_edges(d, "output", net->outputs);
  gather_wishes(&s, net, fits);
  for (size_t i = 0; i < net->inputs.count; i++)
    add_input(&s, &net->inputs.items[i], input_names[i]);
  add_states(&s, net);
  const bool *is_needless = state_find_needless_copies(net);
  for (size_t i = 0; i < net->operators.count; i++) {
    const net_operator *op = net->operators.items[i];
    if (is_needless[i])
      storage_share(&s, op->move->result, storage_find(&s, op->move->pieces.items[0].source));
    else if (op->move)
      steps_add_move(&s, op);
    else
      steps_add_call(&s, op, &fits[i]);
  }
  for (size_t i = 0; i < net->outputs.count; i++) {
    const net_edge *edge = &net->outputs.items[i];
    draft_member *output = place_output(&s, edge->tensor, output_names[i]);
    output->is_output = true;
    output->comment = comment_for(d->memory, edge->value);
  }
}

static void take_fixed_name(import_writer *writer, const char *name) {
  static const name_request request = {NAME_DECLARATION, "", NULL};
  if (!names_try(&writer->names, &request, name))
    format_fail(writer->file,
                "its import must declare '%s', and that name is not free; rename what "
                "the kernel file calls so",
                name);
}

static void add_constant(import_writer *writer, const char *name, const char *value) {
  take_fixed_name(writer, name);
  text_format(&writer->out, "const %s = %s;\n", name, value);
  writer->declaration_count++;
}

static void write_origin(import_writer *writer, const kernel_import *request, int64_t checksum) {
  pool *memory = writer->memory;
  text_format(&writer->out, "\nimport %s;\n", weight_quote(memory, request->kernels_path));
  text_add(&writer->out,
           "\n// With these, `shapec pack` finds the same steps in the model again.\n");
  add_constant(writer, ORIGIN_CHECKSUM, pool_format(memory, "0x%016llx", (long long)checksum));
  for (size_t i = 0; i < request->defines.count; i++) {
    const graph_define *define = &request->defines.items[i];
    add_constant(writer, pool_format(memory, ORIGIN_SYMBOL_PREFIX "%s", define->name),
                 pool_format(memory, "%lld", (long long)define->value));
  }
}

static void check_arena(const draft *d, const network *net) {
  weight_file *file = d->writer.file;
  if (d->steps.count == 0) format_fail(file, "it has no output, so there is nothing to run");
  if (d->members.count > LIMIT_ARENA_MEMBERS)
    format_fail(file, "it needs %zu members; an arena's limit is %d", d->members.count,
                LIMIT_ARENA_MEMBERS);
  double elements = 0;
  for (size_t i = 0; i < net->tensors.count; i++)
    elements += (double)net_count(&net->tensors.items[i]->form);
  if (elements >= 0x1p48) format_fail(file, "its tensors pass the limit of 2^48 elements together");
}

const char *import_for_kernels(network *net, const kernel_import *request, diagnostics *report) {
  weight_file *file = net->graph->file;
  const kernel_fit *fits = kernels_match(net, request->kernels, report);
  if (!fits) return NULL;
  draft d = {writer_start(file, request->output_path), .memory = net->memory};
  d.writer.names.more_owners = OWNER_VIEW | OWNER_CONVERT | OWNER_KERNEL;
  names_reserve_visible(&d.writer.names, request->kernels);
  take_fixed_name(&d.writer, "weights");
  take_fixed_name(&d.writer, "activations");
  write_origin(&d.writer, request, origin_checksum(net, fits));
  add_steps(&d, net, fits);
  check_arena(&d, net);
  draft_write(&d);
  return writer_finish(
      &d.writer, pool_format(net->memory,
                             "// Imported from %s (%s) for the kernels below. Do not edit it:\n"
                             "// change the model or the kernels, and import again.\n",
                             writer_file_name(file), file->format));
}
