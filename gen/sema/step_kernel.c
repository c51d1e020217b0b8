// First each field gets its argument: from the call if it is named there, or else the next of the
// step's members. Then the operands are checked against their fields and against each other. Last
// comes what may share bytes.
#include "sema/step_kernel.h"

#include "sema/derived.h"
#include "sema/open_operand.h"
#include "sema/operand.h"
#include "sema/packed.h"

#include <shape/detail/algebra.h>
#include <string.h>

// The members that the fields have still to take.
typedef struct supply {
  member_uses inputs, outputs, states;
} supply;

static const kernel *kernel_of(const step_draft *step) {
  return step->call->callee->kernel;
}

static const char *kernel_name(const step_draft *step) {
  return step->call->callee->id.name;
}

static bool is_operand(const step_argument *argument) {
  return argument->kind == ARGUMENT_MEMBER || argument->kind == ARGUMENT_WEIGHT;
}

static size_t find_use(member_uses uses, size_t member_index) {
  size_t i = 0;
  while (i < uses.count && uses.items[i].member != member_index) i++;
  return i;
}

static void remove_use(member_uses *uses, size_t index) {
  uses->count--;
  memmove(uses->items + index, uses->items + index + 1, (uses->count - index) * sizeof(member_use));
}

static member_uses copy_uses(pool *memory, member_uses uses) {
  member_uses copy = {POOL_ARRAY(memory, member_use, uses.count), uses.count};
  for (size_t i = 0; i < uses.count; i++) copy.items[i] = uses.items[i];
  return copy;
}

// State fields take the members that stand on both sides of `->`. Where more do than there are such
// fields, as when the step also works in place, the members with state() go first.
static supply divide_members(const step_draft *step, size_t state_fields) {
  pool *memory = step->c->memory;
  supply left = {.inputs = copy_uses(memory, step->reads),
                 .outputs = copy_uses(memory, step->writes)};
  size_t marked = 0;
  for (size_t i = 0; i < left.inputs.count; i++) {
    size_t index = left.inputs.items[i].member;
    bool is_written = find_use(left.outputs, index) < left.outputs.count;
    marked += is_written && step->owner->members.items[index].is_state;
  }
  size_t unmarked = state_fields > marked ? state_fields - marked : 0;
  for (size_t i = 0; i < left.inputs.count && left.states.count < state_fields;) {
    member_use use = left.inputs.items[i];
    size_t written = find_use(left.outputs, use.member);
    bool is_marked = step->owner->members.items[use.member].is_state;
    if (written == left.outputs.count || (!is_marked && unmarked == 0)) {
      i++;
      continue;
    }
    unmarked -= !is_marked;
    LIST_PUSH(memory, left.states, use);
    remove_use(&left.inputs, i);
    remove_use(&left.outputs, written);
  }
  return left;
}

static bool report_missing(const step_draft *step, const kernel_field *f) {
  static const char *const advice[] = {[FIELD_NUMBER] = "give it in the call",
                                       [FIELD_INPUT] =
                                           "give a weight in the call, or a member before '->'",
                                       [FIELD_OUTPUT] = "give a member after '->'",
                                       [FIELD_STATE] = "give a member on both sides of '->'"};
  checker_error(step->c, step->written_call->name->where, "step '%s' has no '%s' for '%s': %s",
                step->id->name, f->declared->name, kernel_name(step), advice[f->role]);
  diagnostics_note(step->c->report, f->declared->where, "the field is declared here");
  return false;
}

static bool take_from_call(const step_draft *step, const kernel_field *f,
                           const ast_expression *value, step_argument *argument) {
  checker *c = step->c;
  if (f->role == FIELD_NUMBER) return step_read_number(c, value, argument);
  if (f->role == FIELD_SCRATCH)
    return checker_error(c, value->where, "'%s' is scratch space, which the arena provides",
                         argument->name);
  if (expression_is_none(value)) {
    const type *t = f->declared->type;
    bool can_be_empty = false;
    for (size_t i = 0; i < t->fields.count; i++)
      can_be_empty |= !t->fields.items[i].is_stride && !t->fields.items[i].size;
    argument->kind = ARGUMENT_NONE;
    return can_be_empty ||
           checker_error(c, value->where, "'%s' has no extent of '?', so it cannot be left empty",
                         argument->name);
  }
  if (f->role == FIELD_INPUT) return step_read_weight(step, value, argument);
  return checker_error(c, value->where, "'%s' is written, so it takes a member after '->'",
                       argument->name);
}

static bool take_next_member(const step_draft *step, const kernel_field *f, supply *left,
                             step_argument *argument) {
  member_uses *uses = &left->inputs;
  if (f->role == FIELD_OUTPUT) uses = &left->outputs;
  if (f->role == FIELD_STATE) uses = &left->states;
  if (f->role == FIELD_NUMBER || uses->count == 0) return report_missing(step, f);
  uses->count--;
  return step_take_member(step, *uses->items++, argument);
}

static bool report_unused(const step_draft *step, member_use use, const char *kind) {
  checker_error(step->c, use.where, "'%s' has no %s field left for '%s'", kernel_name(step), kind,
                step->owner->members.items[use.member].name);
  diagnostics_note(step->c->report, step->call->callee->id.where, "it is declared here");
  return false;
}

static bool assign_arguments(const step_draft *step) {
  const kernel *k = kernel_of(step);
  const char *names[LIMIT_KERNEL_FIELDS];
  const ast_expression *values[LIMIT_KERNEL_FIELDS];
  for (size_t i = 0; i < k->fields.count; i++) names[i] = k->fields.items[i].declared->name;
  if (!step_sort_arguments(step, names, k->fields.count, values)) return false;
  if (step->reads.count > LIMIT_KERNEL_FIELDS)
    return report_unused(step, step->reads.items[LIMIT_KERNEL_FIELDS], "read-only");
  size_t state_fields = 0;
  for (size_t i = 0; i < k->fields.count; i++)
    state_fields += k->fields.items[i].role == FIELD_STATE && !values[i];

  supply left = divide_members(step, state_fields);
  for (size_t i = 0; i < k->fields.count; i++) {
    const kernel_field *f = &k->fields.items[i];
    step_argument *argument = &step->call->arguments.items[i];
    *argument = (step_argument){.name = names[i],
                                .taken_as = f->declared->type,
                                .dtype = f->dtype,
                                .is_written = f->role != FIELD_INPUT && f->role != FIELD_NUMBER,
                                .where = step->written_call->name->where};
    if (!values[i] && f->role == FIELD_SCRATCH) continue;
    bool ok = values[i] ? take_from_call(step, f, values[i], argument)
                        : take_next_member(step, f, &left, argument);
    if (!ok) return false;
  }
  if (left.inputs.count) return report_unused(step, left.inputs.items[0], "read-only");
  return left.outputs.count == 0 || report_unused(step, left.outputs.items[0], "output");
}

static bool report_open_field(const step_draft *step, const kernel_field *f) {
  checker_error(step->c, step->written_call->name->where,
                "the '%s' of '%s' depends on an open constant, but arena '%s' is not open",
                f->declared->name, kernel_name(step), step->owner->id.name);
  diagnostics_note(step->c->report, f->declared->where, "the field is declared here");
  return false;
}

// The extent that field `f` must have on an axis in this step.
static bool work_out_extent(const step_draft *step, const kernel_field *f, int axis_index,
                            formula *extent) {
  if (derived_value(step->c, step->call->callee, step->call->arguments.items,
                    f->derived[axis_index], extent))
    return true;
  diagnostics_note(step->c->report, step->id->where, "in step '%s'", step->id->name);
  return false;
}

// Sets `*is_open` if one of them depends on the sizes.
static bool work_out_scratch(const step_draft *step, const kernel_field *f, formula *values,
                             bool *is_open) {
  const type *t = f->declared->type;
  *is_open = t->is_open;
  for (size_t i = 0; i < t->fields.count; i++) {
    const field *open = &t->fields.items[i];
    if (open->size) values[i] = *open->size;
    if (!open->size && !work_out_extent(step, f, open->axis, &values[i])) return false;
    *is_open |= !formula_is_constant(values[i]);
  }
  return !*is_open || step->owner->is_open || report_open_field(step, f);
}

// The field's type with this step's extents. Its strides are computed, or are all constants.
static const type *scratch_type(const step_draft *step, const kernel_field *f,
                                const formula *values) {
  const type *open = f->declared->type;
  if (!type_is_handle(open)) return open;
  int64_t extents[SHAPE_MAX_RANK];
  memcpy(extents, open->layout.extent, sizeof extents);
  for (size_t i = 0; i < open->fields.count; i++)
    extents[open->fields.items[i].axis] = values[i].constant;
  type *t = POOL_NEW(step->c->memory, type);
  *t = *open;
  t->fields.count = 0;
  int rank = open->layout.rank;
  shape_status status =
      open->arrangement
          ? shape_layout_arrange(&t->layout, extents, rank, open->arrangement, &t->span)
          : shape_layout_strided(&t->layout, extents, rank, open->layout.stride);
  if (status == SHAPE_OK) status = shape_count(extents, rank, &t->count);
  if (status == SHAPE_OK && !open->arrangement) t->span = shape_layout_span(&t->layout);
  t->bytes = status == SHAPE_OK ? shape_span_bytes(t->span, t->dtype, t->align) : -1;
  if (t->bytes < 0) {
    tensor_too_large(step->c, t);
    diagnostics_note(step->c->report, step->id->where, "in step '%s'", step->id->name);
    return NULL;
  }
  for (int i = 0; i < rank; i++) {
    t->axes[i].extent = t->axes[i].open_extent = formula_constant(t->layout.extent[i]);
    t->axes[i].stride = t->axes[i].open_stride = formula_constant(t->layout.stride[i]);
  }
  if (packed_check_type(step->c, t)) return t;
  diagnostics_note(step->c->report, step->id->where, "in step '%s'", step->id->name);
  return NULL;
}

static bool add_scratch(step_draft *step, const kernel_field *f, step_argument *argument,
                        formula *values) {
  bool is_open;
  if (!work_out_scratch(step, f, values, &is_open)) return false;
  const type *t = is_open ? f->declared->type : scratch_type(step, f, values);
  if (!t) return false;
  argument->kind = ARGUMENT_MEMBER;
  argument->member = step->owner->members.count++;
  step->owner->members.items[argument->member] =
      (member){.name = pool_format(step->c->memory, "%s.%s", step->id->name, argument->name),
               .key = "",
               .where = step->id->where,
               .type = t,
               .count = 1,
               .bytes = t->bytes,
               .align = t->align,
               .family = argument->member,
               .is_scratch = true,
               .scratch_values = is_open ? values : NULL};
  LIST_PUSH(step->c->memory, step->scratch, (member_use){argument->member, argument->where});
  return true;
}

static bool check_derived_extents(const step_draft *step, const kernel_field *f,
                                  const step_argument *argument) {
  const type *t = f->declared->type;
  for (size_t i = 0; i < t->fields.count; i++) {
    const field *open = &t->fields.items[i];
    formula wanted;
    if (open->is_stride || !f->derived[open->axis]) continue;
    if (!work_out_extent(step, f, open->axis, &wanted)) return false;
    pool *memory = step->c->memory;
    if (formula_agree(memory, argument->handle_values[i], wanted)) continue;
    const char *problem =
        pool_format(memory, "its axis '%s' has extent %s, not %s", t->axes[open->axis].name,
                    formula_show(memory, argument->handle_values[i]), formula_show(memory, wanted));
    return step_refuse_operand(step, argument, problem, f->derived[open->axis]->where);
  }
  return true;
}

// Computed strides never overlap. Given ones that are open are trusted only if they are dense.
static bool may_overlap_itself(pool *memory, const type *t) {
  if (!t->is_open) return shape_layout_overlaps(&t->layout);
  return !t->arrangement && !open_operand_is_dense(memory, t);
}

static bool check_operand(const step_draft *step, const kernel_field *f, step_argument *argument,
                          formula *values) {
  pool *memory = step->c->memory;
  const type *wanted = f->declared->type, *given = step_operand_type(step, argument);
  const char *problem = NULL;
  if (type_has_axes(wanted) && type_has_axes(given)) {
    argument->dtype = given->dtype; // the field may leave it open
    problem = step_operand_problem(step, argument, wanted, true, values);
    if (!problem && argument->is_written && may_overlap_itself(memory, given))
      problem = "its elements overlap, so it cannot be written";
  } else if (given != wanted) {
    problem = pool_format(memory, "it is no '%s'", wanted->id.name);
  }
  if (problem) return step_refuse_operand(step, argument, problem, f->declared->where);
  return check_derived_extents(step, f, argument) && step_align_operand(step, argument, wanted);
}

// In the order of the fields, since an extent may follow from those above.
static bool check_operands(step_draft *step) {
  const kernel *k = kernel_of(step);
  for (size_t i = 0; i < k->fields.count; i++) {
    const kernel_field *f = &k->fields.items[i];
    step_argument *argument = &step->call->arguments.items[i];
    if (f->role == FIELD_NUMBER) continue;
    if (f->declared->type->is_open && !step->owner->is_open) return report_open_field(step, f);
    formula *values = POOL_ARRAY(step->c->memory, formula, f->declared->type->fields.count);
    argument->handle_values = values;
    if (argument->kind == ARGUMENT_NONE) continue;
    bool ok = f->role == FIELD_SCRATCH ? add_scratch(step, f, argument, values)
                                       : check_operand(step, f, argument, values);
    if (!ok) return false;
  }
  return true;
}

// An empty weight stands for an operand that is absent.
static bool is_run(const step_draft *step, size_t index) {
  const kernel_field *f = &kernel_of(step)->fields.items[index];
  const step_argument *argument = &step->call->arguments.items[index];
  if (!is_operand(argument) || f->role == FIELD_SCRATCH) return false;
  if (argument->kind == ARGUMENT_WEIGHT && type_is_empty(argument->weight->type)) return false;
  return type_has_axes(f->declared->type) && f->declared->type->layout.rank == 1;
}

// NULL also if the two fields' runs have nothing to do with each other.
static const char *two_runs_problem(const step_draft *step, size_t whole, size_t other) {
  pool *memory = step->c->memory;
  const kernel_field *fields = kernel_of(step)->fields.items;
  const type *a = step_operand_type(step, &step->call->arguments.items[whole]);
  const type *b = step_operand_type(step, &step->call->arguments.items[other]);
  bool go_together = fields_go_together(&fields[whole], &fields[other]);
  if (a->is_open || b->is_open) {
    if (!go_together && !open_operands_have_same_axes(memory, a, b)) return NULL;
    return open_runs_problem(memory, a, b, fields[other].repeats);
  }
  const operand first = operand_of_type(a), second = operand_of_type(b);
  if (!go_together && !operands_have_same_axes(&first, &second)) return NULL;
  return runs_problem(memory, &first, &second, fields[other].repeats);
}

static bool check_two_runs(const step_draft *step, size_t whole, size_t other) {
  const kernel_field *fields = kernel_of(step)->fields.items;
  const step_argument *arguments = step->call->arguments.items;
  const char *problem = two_runs_problem(step, whole, other);
  if (!problem) return true;
  checker_error(step->c, arguments[other].where,
                "the runs of a step share a layout, but '%s' does not match '%s': %s",
                step_operand_name(step, &arguments[other]),
                step_operand_name(step, &arguments[whole]), problem);
  diagnostics_note(step->c->report, fields[other].declared->where, "it is the '%s' of '%s'",
                   arguments[other].name, kernel_name(step));
  return false;
}

static bool check_runs(const step_draft *step) {
  const kernel *k = kernel_of(step);
  for (size_t whole = 0; whole < k->fields.count; whole++) {
    if (!is_run(step, whole) || k->fields.items[whole].repeats) continue;
    for (size_t other = 0; other < k->fields.count; other++) {
      bool is_new_pair = other > whole || k->fields.items[other].repeats;
      if (is_new_pair && is_run(step, other) && !check_two_runs(step, whole, other)) return false;
    }
  }
  return true;
}

// The members that share bytes through `over` are a family. SIZE_MAX if the argument takes no room.
static size_t family_of(const step_draft *step, size_t index) {
  const step_argument *argument = &step->call->arguments.items[index];
  if (argument->kind != ARGUMENT_MEMBER) return SIZE_MAX;
  const member *m = &step->owner->members.items[argument->member];
  return m->bytes ? m->family : SIZE_MAX;
}

static bool may_be_shorter(const step_draft *step, const step_argument *run,
                           const step_argument *whole) {
  pool *memory = step->c->memory;
  const type *a = step_operand_type(step, run), *b = step_operand_type(step, whole);
  if (!a->is_open && !b->is_open) return a->count < b->count;
  return !formula_agree(memory, open_operand_count(memory, a), open_operand_count(memory, b));
}

// An operand that repeats is read again after its first elements have been overwritten.
static bool may_overwrite(const step_draft *step, size_t written, size_t read) {
  const kernel_field *fields = kernel_of(step)->fields.items;
  const step_argument *arguments = step->call->arguments.items;
  if (fields[read].repeats && may_be_shorter(step, &arguments[read], &arguments[written]))
    return false;
  for (size_t i = 0; i < fields[written].over.count; i++)
    if (fields[written].over.items[i] == read) return true;
  return false;
}

// A field that takes a member of the family and that `written` may not overwrite, or SIZE_MAX.
static size_t find_obstacle(const step_draft *step, size_t written, size_t family) {
  for (size_t i = 0; i < step->call->arguments.count; i++)
    if (i != written && family_of(step, i) == family && !may_overwrite(step, written, i)) return i;
  return SIZE_MAX;
}

// Refuses sharing that the kernel has not allowed, and tells the planner what it has allowed.
static bool check_sharing(const step_draft *step, size_t written) {
  const kernel_field *f = &kernel_of(step)->fields.items[written];
  const step_argument *arguments = step->call->arguments.items;
  size_t own = family_of(step, written);
  if (own == SIZE_MAX) return true;
  size_t obstacle = find_obstacle(step, written, own);
  if (obstacle != SIZE_MAX) {
    checker_error(step->c, arguments[written].where,
                  "'%s' would share bytes with '%s', but '%s' cannot write its '%s' over its '%s'",
                  step_operand_name(step, &arguments[written]),
                  step_operand_name(step, &arguments[obstacle]), kernel_name(step),
                  arguments[written].name, arguments[obstacle].name);
    diagnostics_note(step->c->report, f->declared->where, "the field is declared here");
    return false;
  }
  // An open arena stacks its members, and never puts one in the place of another.
  for (size_t i = 0; i < f->over.count && !step->owner->is_open; i++) {
    size_t family = family_of(step, f->over.items[i]);
    if (family == SIZE_MAX || family == own) continue;
    if (find_obstacle(step, written, family) != SIZE_MAX) continue;
    LIST_PUSH(step->c->memory, step->owner->arena->permits,
              (arena_permit){step->number, own, family});
  }
  return true;
}

bool step_call_kernel(step_draft *step) {
  size_t count = kernel_of(step)->fields.count;
  step->call->arguments.items = POOL_ARRAY(step->c->memory, step_argument, count);
  step->call->arguments.count = count;
  if (!assign_arguments(step) || !check_operands(step) || !check_runs(step)) return false;
  for (size_t i = 0; i < count; i++)
    if (step->call->arguments.items[i].is_written && !check_sharing(step, i)) return false;
  return true;
}
