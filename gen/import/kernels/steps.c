// A kernel's step takes each operand in the placement of its field. Runs are the exception, since
// their fields ask only for one dense layout among them all. They take the one that their first
// full operand has already, so a `relu` between two convolutions needs no conversion.
#include "import/kernels/steps.h"

#include "import/kernels/values.h"

#include <string.h>

void steps_wish(storage *s, const kernel_fit *fit) {
  for (size_t i = 0; i < fit->fields.count; i++) {
    const field_fit *f = &fit->fields.items[i];
    if (f->takes == TAKES_TENSOR && !f->given->is_run && f->given->access != NET_WRITE)
      storage_wish(s, f->given->tensor, f->place);
  }
}

static const char *words_for(pool *memory, const char *step, const char *field_name) {
  return pool_format(memory, "%s_%s", step, field_name);
}

// A view can cut a blocked axis only at whole blocks.
static holding find_unblocked(storage *s, const net_tensor *tensor) {
  holding held = storage_find(s, tensor);
  if (!held.place.layout.block_count) return held;
  const placement plain = placement_like(&held.place, &tensor->form);
  return storage_obtain(s, tensor, &plain);
}

copy_source steps_source(storage *s, const net_tensor *tensor, const placement *model,
                         const char *kind, const char *step, const char *field_name) {
  pool *memory = s->file->memory;
  if (tensor->origin != NET_CONSTANT) {
    const char *words = words_for(memory, step, field_name);
    bool is_state = tensor->origin == NET_STATE; // a copy of which would go stale
    return storage_source(s, is_state ? storage_find(s, tensor) : find_unblocked(s, tensor), words);
  }
  copy_source source = {.place = placement_row_major(&tensor->form)};
  memcpy(source.place.axes, model->axes, sizeof source.place.axes);
  placement_name_axes(memory, &source.place);
  source.weight = draft_weight(s->file, kind, step, field_name, tensor, &source.place);
  return source;
}

const char *steps_piece_name(pool *memory, size_t piece) {
  return pool_format(memory, "input_%zu", piece);
}

// As its first reader wants it, or else as its first source lies.
static placement place_move_result(storage *s, const net_operator *op) {
  const net_move *move = op->move;
  const net_form *form = &move->result->form;
  const placement *wish = s->tensors[move->result->index].wish;
  placement place = placement_row_major(form);
  for (size_t i = 0; i < move->pieces.count; i++) {
    const net_tensor *source = move->pieces.items[i].source;
    if (source->origin == NET_CONSTANT) continue;
    holding held = storage_find(s, source);
    place = placement_like(&held.place, form);
    break;
  }
  if (!wish) return place;
  placement wanted = wish->layout.block_count ? placement_like(wish, form) : *wish;
  if (!placement_has_names(&wanted) && placement_has_names(&place))
    memcpy(wanted.axes, place.axes, sizeof wanted.axes);
  return wanted;
}

void steps_add_move(storage *s, const net_operator *op) {
  pool *memory = s->file->memory;
  const net_move *move = op->move;
  holding target;
  if (move->result->origin == NET_STATE) {
    target = storage_find(s, move->result);
  } else {
    placement place = place_move_result(s, op);
    target = storage_add(s, move->result, draft_member_name(s->file, op->name), place);
  }
  const char *fill = NULL;
  if (move->has_fill && net_is_float(target.place.dtype))
    fill = number_text(memory, move->fill, target.place.dtype);
  else if (move->has_fill)
    fill = pool_format(memory, "%lld", (long long)move->fill);

  for (size_t i = 0; i < move->pieces.count; i++) {
    const net_piece *piece = &move->pieces.items[i];
    copy_source source = steps_source(s, piece->source, &target.place, op->kind, op->name,
                                      steps_piece_name(memory, i));
    const char *words = op->name;
    if (move->pieces.count > 1) words = pool_format(memory, "%s_part_%zu", op->name, i);
    storage_copy(s, &source, piece, &target, fill, words);
  }
}

// One call of a kernel, while its step is put together.
typedef struct call {
  storage *store;
  pool *memory;
  const net_operator *op;
  draft_step step;
  placement run; // that its runs share, with the extents of its output
} call;

static bool is_run(const field_fit *f) {
  return f->takes == TAKES_TENSOR && f->given->is_run;
}

static bool is_full(const call *c, const net_tensor *tensor) {
  return memcmp(tensor->form.extent, c->run.layout.extent,
                (size_t)tensor->form.rank * sizeof *tensor->form.extent) == 0;
}

static void choose_run_placement(call *c, const kernel_fit *fit) {
  const net_field *output = net_find_field(c->op, "output");
  if (!output || !output->is_run) return;
  const net_form *form = &output->tensor->form;
  const placement *wish = c->store->tensors[output->tensor->index].wish;
  c->run = wish ? placement_like(wish, form) : placement_row_major(form);
  const net_field *model = NULL;
  bool is_broadcast = false;
  for (const field_fit *f = fit->fields.items; f < fit->fields.items + fit->fields.count; f++) {
    if (!is_run(f) || f->given->access != NET_READ) continue;
    const net_tensor *tensor = f->given->tensor;
    if (!is_full(c, tensor))
      is_broadcast = true;
    else if (!model && tensor->origin != NET_CONSTANT)
      model = f->given;
  }
  if (model) {
    const placement held = storage_find(c->store, model->tensor).place;
    bool has_blocks = held.layout.block_count > 0;
    bool can_stay = has_blocks && placement_is_dense(&held) && !is_broadcast;
    c->run = can_stay ? held : placement_like(&held, form);
  }
  placement_name_axes(c->memory, &c->run);
}

// Whether the tensor's elements, taken again and again, meet the right ones of a full run. They do
// if all the axes that it lacks lie outside those that it has.
static bool repeats_in_run(const call *c, const net_tensor *tensor) {
  bool has_own_axis = false;
  for (int i = 0; i < c->run.layout.rank; i++) {
    int axis = c->run.arrangement.order[i];
    if (c->run.layout.extent[axis] == 1) continue;
    if (tensor->form.extent[axis] != 1)
      has_own_axis = true;
    else if (has_own_axis)
      return false;
  }
  return true;
}

static void pass_weight(call *c, const net_field *given, const placement *place) {
  const char *path =
      draft_weight(c->store->file, c->op->kind, c->op->name, given->name, given->tensor, place);
  LIST_PUSH(c->memory, c->step.arguments, pool_format(c->memory, "%s: %s", given->name, path));
}

static void pass_activation(call *c, const net_field *given, const placement *place) {
  const char *words = words_for(c->memory, c->op->name, given->name);
  holding held = storage_obtain(c->store, given->tensor, place);
  draft_member *operand_member = storage_member(c->store, &held, words);
  LIST_PUSH(c->memory, c->step.reads, operand_member);
}

// The operand is spread over the whole run by a conversion, just before the step.
static void pass_broadcast(call *c, const net_field *given, const placement *place) {
  storage *s = c->store;
  const char *words = words_for(c->memory, c->op->name, given->name);
  copy_source source = steps_source(s, given->tensor, place, c->op->kind, c->op->name, given->name);
  net_piece piece = {.source = given->tensor};
  for (int axis = 0; axis < place->layout.rank; axis++) {
    piece.count[axis] = place->layout.extent[axis];
    piece.step[axis] = given->tensor->form.extent[axis] == piece.count[axis];
  }
  const char *name = draft_member_name(s->file, words);
  holding target = {draft_add_member(s->file, name, place), *place};
  storage_copy(s, &source, &piece, &target, NULL, name);
  LIST_PUSH(c->memory, c->step.reads, target.family);
}

static void pass_run(call *c, const field_fit *f) {
  const net_tensor *tensor = f->given->tensor;
  placement place = c->run;
  bool is_short = !is_full(c, tensor);
  bool repeats = is_short && f->wanted->repeats && repeats_in_run(c, tensor);
  if (repeats) place = placement_like(&c->run, &tensor->form);
  place.dtype = f->place->dtype;
  if (is_short && !repeats) {
    pass_broadcast(c, f->given, &place);
  } else if (tensor->origin == NET_CONSTANT) {
    place.align = f->place->align;
    place = placement_squeezed(&place);
    pass_weight(c, f->given, &place);
  } else {
    pass_activation(c, f->given, &place);
  }
}

// A field with a stride of `?` may take the operand as it lies, though that is not its first
// choice.
static placement choose_placement(const call *c, const field_fit *f) {
  const type *wanted = f->wanted->declared->type;
  if (wanted->arrangement || wanted->layout.rank == 1) return *f->place;
  placement held = storage_find(c->store, f->given->tensor).place;
  memcpy(held.axes, f->place->axes, sizeof held.axes);
  operand offered = placement_operand(&held);
  return kernel_field_problem(c->memory, wanted, &offered, NULL) ? *f->place : held;
}

static void pass_input(call *c, const field_fit *f) {
  if (f->given->is_run) {
    pass_run(c, f);
  } else if (f->given->tensor->origin == NET_CONSTANT) {
    pass_weight(c, f->given, f->place);
  } else {
    const placement place = choose_placement(c, f);
    pass_activation(c, f->given, &place);
  }
}

// State has the placement that its first kernel wants.
static void pass_state(call *c, const field_fit *f) {
  draft_member *state = storage_find(c->store, f->given->tensor).family;
  if (state->type != draft_tensor(c->store->file, f->place, IN_MEMORY_ORDER)) {
    c->op->net->node = c->op->node;
    net_fail(c->op->net, "shares its %s with a kernel that has another layout or other axes for it",
             f->given->name);
  }
  LIST_PUSH(c->memory, c->step.reads, state);
  LIST_PUSH(c->memory, c->step.writes, state);
}

static void pass_output(call *c, const field_fit *f) {
  const net_field *given = f->given;
  placement place = given->is_run ? c->run : *f->place;
  place.dtype = f->place->dtype;
  bool is_main = strcmp(given->name, "output") == 0 || strcmp(given->name, "output_0") == 0;
  const char *words = is_main ? c->op->name : words_for(c->memory, c->op->name, given->name);
  holding held =
      storage_add(c->store, given->tensor, draft_member_name(c->store->file, words), place);
  LIST_PUSH(c->memory, c->step.writes, held.family);
}

static void pass_field(call *c, const field_fit *f) {
  if (f->takes == TAKES_NUMBER || f->takes == TAKES_NOTHING) {
    const char *value = f->takes == TAKES_NUMBER ? f->number : "none()";
    LIST_PUSH(c->memory, c->step.arguments,
              pool_format(c->memory, "%s: %s", f->wanted->declared->name, value));
  } else if (f->takes == TAKES_TENSOR && f->given->access == NET_UPDATE) {
    pass_state(c, f);
  } else if (f->takes == TAKES_TENSOR && f->given->access == NET_READ) {
    pass_input(c, f);
  }
}

// Outputs come last, so that the members are declared in the order that they are written.
void steps_add_call(storage *s, const net_operator *op, const kernel_fit *fit) {
  call c = {s, s->file->memory, op, .step.callee = fit->callee->id.name};
  choose_run_placement(&c, fit);
  for (size_t i = 0; i < fit->fields.count; i++) pass_field(&c, &fit->fields.items[i]);
  for (size_t i = 0; i < fit->fields.count; i++) {
    const field_fit *f = &fit->fields.items[i];
    if (f->takes == TAKES_TENSOR && f->given->access == NET_WRITE) pass_output(&c, f);
  }
  draft_add_step(s->file, op->name, &c.step);
}
