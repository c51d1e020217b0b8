// Each side of the conversion is an operand, or a view of one. A view in a step has no run-time
// argument and a source of fixed size, so it comes down to a constant start in the operand.
#include "sema/step_convert.h"

#include "sema/open_operand.h"
#include "sema/operand.h"
#include "sema/scope.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>
#include <string.h>

enum { DST, SRC, SIDES };

static bool has_runtime_part(const view *v) {
  return type_is_handle(v->source) || v->arguments.count > 0 || v->takes_sizes;
}

// Follows `first`, which may be NULL, through its sources. Returns the type that the operand must
// have, or NULL after an error.
static const type *follow_views(const step_draft *step, const declaration *first,
                                step_argument *argument) {
  const type *reached = argument->taken_as;
  for (const declaration *d = first; d;) {
    if (has_runtime_part(d->view)) {
      const char *problem =
          pool_format(step->c->memory, "the view '%s' needs values at run time", d->id.name);
      step_refuse_operand(step, argument, problem, d->id.where);
      return NULL;
    }
    LIST_PUSH(step->c->memory, argument->views, d);
    reached = d->view->source;
    if (!type_is_empty(d->type))
      argument->start += shape_offset_bytes(d->view->offset.constant, reached->dtype);
    d = reached->kind == TYPE_VIEW ? scope_owner(step->c, reached) : NULL;
  }
  return reached;
}

// A typed view of a fixed tensor gives each `?` of its type a constant.
static void take_bindings(const view *v, const type *handle, formula *values) {
  for (size_t i = 0; i < handle->fields.count; i++)
    for (size_t j = 0; j < v->bindings.count; j++)
      if (strcmp(v->bindings.items[j].field, handle->fields.items[i].name) == 0)
        values[i] = v->bindings.items[j].value;
}

static bool check_side(const step_draft *step, const declaration *side_view,
                       step_argument *argument) {
  const type *wanted = follow_views(step, side_view, argument);
  if (!wanted) return false;
  const type *given = step_operand_type(step, argument);
  if (!type_has_axes(given))
    return step_refuse_operand(step, argument, "it is not a tensor", wanted->id.where);
  if (wanted->is_open && !step->owner->is_open)
    return step_refuse_operand(step, argument, "that side is open, but the arena is not",
                               wanted->id.where);
  argument->dtype = given->dtype;
  formula *values = argument->handle_values; // a view's source is fixed, and sets none
  const char *problem = step_operand_problem(step, argument, wanted, false, values);
  if (problem) return step_refuse_operand(step, argument, problem, wanted->id.where);
  if (side_view) take_bindings(side_view->view, argument->taken_as, values);
  return step_align_operand(step, argument, wanted);
}

static bool take_sides(const step_draft *step, const ast_expression *source_weight) {
  const conversion *k = step->call->callee->conversion;
  step_argument *sides = step->call->arguments.items;
  sides[DST] =
      (step_argument){.name = "dst", .taken_as = k->to, .dtype = k->to->dtype, .is_written = true};
  sides[SRC] = (step_argument){.name = "src", .taken_as = k->from, .dtype = k->from->dtype};
  for (int side = 0; side < SIDES; side++)
    sides[side].handle_values =
        POOL_ARRAY(step->c->memory, formula, sides[side].taken_as->fields.count);
  if (step->writes.count != 1 || step->reads.count != (source_weight ? 0 : 1))
    return checker_error(step->c, step->written_call->name->where,
                         "a conversion writes one member, and reads one or else a weight given as "
                         "'src'");
  bool has_source = source_weight ? step_read_weight(step, source_weight, &sides[SRC])
                                  : step_take_member(step, step->reads.items[0], &sides[SRC]);
  return has_source && step_take_member(step, step->writes.items[0], &sides[DST]) &&
         check_side(step, k->from_view, &sides[SRC]) && check_side(step, k->to_view, &sides[DST]);
}

typedef struct byte_range {
  int64_t begin, end;
} byte_range;

// The bytes of its operand that a side may touch.
static byte_range range_of(const step_draft *step, const step_argument *side) {
  const type *t = side->taken_as;
  const type *given = step_operand_type(step, side);
  if (type_is_handle(t)) return (byte_range){0, given->is_open ? INT64_MAX : given->bytes};
  int64_t begin = side->start + shape_offset_bytes(shape_layout_lowest(&t->layout), t->dtype);
  return (byte_range){begin,
                      begin + shape_span_bytes(shape_layout_padded_span(&t->layout), t->dtype, 1)};
}

static bool check_sides_apart(const step_draft *step) {
  const step_argument *dst = &step->call->arguments.items[DST];
  const step_argument *src = &step->call->arguments.items[SRC];
  const member *members = step->owner->members.items;
  if (src->kind != ARGUMENT_MEMBER || members[src->member].family != members[dst->member].family)
    return true;
  byte_range written = range_of(step, dst), read = range_of(step, src);
  return written.end <= read.begin || read.end <= written.begin ||
         checker_error(step->c, dst->where,
                       "'%s' would share bytes with '%s', but a conversion cannot work in place",
                       members[dst->member].name, members[src->member].name);
}

// The extent of a side in this step.
static formula extent_of(const step_argument *side, int axis_index) {
  const type *t = side->taken_as;
  for (size_t i = 0; i < t->fields.count; i++)
    if (t->fields.items[i].axis == axis_index && !t->fields.items[i].is_stride)
      return side->handle_values[i];
  return t->axes[axis_index].open_extent;
}

static bool is_dense(pool *memory, const type *t) {
  const operand tensor = operand_of_type(t);
  return t->is_open ? open_operand_is_dense(memory, t) : operand_is_dense(&tensor);
}

// The scales or the biases of scale(c): a weight with a float for each index of the source.
static bool take_floats(const step_draft *step, const conversion_parameter *parameter,
                        const ast_expression *value, step_argument *argument) {
  pool *memory = step->c->memory;
  const declaration *callee = step->call->callee;
  if (parameter->kind == PARAMETER_BIAS && expression_is_none(value)) {
    argument->kind = ARGUMENT_NONE;
    return true;
  }
  if (!step_read_weight(step, value, argument)) return false;
  const type *given = argument->weight->type;
  bool is_floats = type_has_axes(given) && given->dtype == SHAPE_F32;
  if (!is_floats || !is_dense(memory, given))
    return step_refuse_operand(step, argument, "it is not a dense tensor of f32", callee->id.where);
  const conversion *k = callee->conversion;
  formula count = open_operand_count(memory, given);
  formula wanted = extent_of(&step->call->arguments.items[SRC], k->from_axis[k->scale_axis]);
  if (formula_agree(memory, count, wanted)) return true;
  const char *problem = pool_format(memory, "it has %s elements, not %s",
                                    formula_show(memory, count), formula_show(memory, wanted));
  return step_refuse_operand(step, argument, problem, callee->id.where);
}

// The type in which a conversion takes its fill: the one that the destination's `_set` takes.
static shape_dtype fill_dtype(const type *to) {
  return to->has_open_dtype ? SHAPE_F64 : shape_unpacked_dtype(to->dtype);
}

static bool take_parameter(const step_draft *step, const conversion_parameter *parameter,
                           const ast_expression *value, step_argument *argument) {
  const declaration *callee = step->call->callee;
  *argument = (step_argument){.name = parameter->name, .dtype = SHAPE_F32};
  if (parameter->kind == PARAMETER_START) argument->dtype = SHAPE_I64;
  if (parameter->kind == PARAMETER_FILL) argument->dtype = fill_dtype(callee->conversion->to);
  if (!value)
    return checker_error(step->c, step->written_call->name->where,
                         "step '%s' has no '%s' for '%s': give it in the call", step->id->name,
                         parameter->name, callee->id.name);
  if (parameter->is_array) return take_floats(step, parameter, value, argument);
  return step_read_number(step->c, value, argument);
}

// Where the source lands on a padded axis.
static int64_t start_of(const step_call *call, int axis_index) {
  const conversion *k = call->callee->conversion;
  for (size_t i = 0; i < k->parameters.count; i++) {
    const conversion_parameter *parameter = &k->parameters.items[i];
    if (parameter->kind == PARAMETER_START &&
        strcmp(parameter->name, k->to->axes[axis_index].name) == 0)
      return call->arguments.items[SIDES + i].integer;
  }
  return k->start[axis_index].constant;
}

// What a conversion with `?` would find out at run time is known here, unless the sizes tell it.
static bool check_extents(const step_draft *step) {
  const conversion *k = step->call->callee->conversion;
  const step_argument *dst = &step->call->arguments.items[DST];
  const step_argument *src = &step->call->arguments.items[SRC];
  for (int i = 0; i < k->to->layout.rank; i++) {
    formula to = extent_of(dst, i), from = extent_of(src, k->from_axis[i]);
    if (!formula_is_constant(to) || !formula_is_constant(from)) continue;
    long long room = to.constant, length = from.constant;
    bool is_padded = k->padded_axes >> i & 1U;
    if (!is_padded && length != room)
      return checker_error(step->c, dst->where,
                           "axis '%s' has extent %lld in '%s' but %lld in '%s'",
                           k->to->axes[i].name, length, step_operand_name(step, src), room,
                           step_operand_name(step, dst));
    long long start = is_padded ? start_of(step->call, i) : 0;
    if (start < 0 || start > room - length)
      return checker_error(step->c, dst->where,
                           "on axis '%s', a length of %lld from %lld does not fit the %lld of '%s'",
                           k->to->axes[i].name, length, start, room, step_operand_name(step, dst));
  }
  return true;
}

bool step_call_conversion(step_draft *step) {
  pool *memory = step->c->memory;
  const conversion *k = step->call->callee->conversion;
  if (k->takes_sizes && !step->owner->is_open)
    return checker_error(step->c, step->written_call->name->where,
                         "'%s' pads by an open constant, but arena '%s' is not open",
                         step->call->callee->id.name, step->owner->id.name);
  size_t count = SIDES + k->parameters.count;
  step_argument *arguments = POOL_ARRAY(memory, step_argument, count);
  step->call->arguments.items = arguments;
  step->call->arguments.count = count;

  // The call may label any argument but `dst`.
  const char **labels = POOL_ARRAY(memory, const char *, count);
  const ast_expression **values = POOL_ARRAY(memory, const ast_expression *, count);
  labels[SRC] = "src";
  for (size_t i = SIDES; i < count; i++) labels[i] = k->parameters.items[i - SIDES].name;
  if (!step_sort_arguments(step, labels + SRC, count - SRC, values + SRC) ||
      !take_sides(step, values[SRC]))
    return false;
  for (size_t i = SIDES; i < count; i++)
    if (!take_parameter(step, &k->parameters.items[i - SIDES], values[i], &arguments[i]))
      return false;
  return check_extents(step) && check_sides_apart(step);
}
