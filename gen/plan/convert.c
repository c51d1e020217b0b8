// Decides how a conversion is done, and plans it if that is in tasks.
//
// A plan with `?` is right for every size, but best for long axes. Where a `?` is often short and
// then calls for another kernel, as the channels of an image do, those few values get cases of
// their own, which the generated function tries first.
#include "plan/convert.h"

#include "plan/convert_nest.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

enum { MOST_CHANNELS = 4, NARROWEST = 16 /* bytes of a vector */ };

// Below these, a stand-in times a constant extent or stride fits in 64 bits with room to spare.
#define LONGEST_BESIDE_OPEN (INT64_C(1) << 28)
#define WIDEST_BESIDE_OPEN (INT64_C(1) << 48)

static bool is_too_large_to_guess(const convert_side *side) {
  for (int i = 0; i < side->guess.rank; i++) {
    int64_t length = shape_signed_max(side->guess.extent[i], shape_layout_group(&side->guess, i));
    if (side->extent[i].fault || side->stride[i].fault) return true;
    if (length >= LONGEST_BESIDE_OPEN && !formula_is_constant(side->stride[i])) return true;
    if (shape_magnitude(side->guess.stride[i]) >= WIDEST_BESIDE_OPEN) return true;
  }
  return false;
}

static bool is_too_large(const conversion *k, const convert_sides *sides) {
  return conversion_returns_status(k) &&
         (is_too_large_to_guess(&sides->dst) || is_too_large_to_guess(&sides->src));
}

// NULL, or why the case has no plan.
static const char *plan_case(pool *memory, const conversion *k, convert_case *result) {
  const convert_sides sides = convert_sides_of(memory, k, result);
  if (is_too_large(k, &sides)) return "it is too large";
  convert_planner p = {memory, &sides, result, NULL};
  convert_cut(&p);
  return p.failure;
}

static void add_case(pool *memory, const conversion *k, convert_plan *plan, formula open,
                     int64_t value) {
  const term *only = formula_only_term(open);
  if (!only || only->kind != TERM_FIELD) return;
  convert_case special = {.field = only->name, .value = value};
  if (!plan_case(memory, k, &special)) LIST_PUSH(memory, plan->cases, special);
}

static bool walks_one_axis(const convert_loop *loop) {
  return (loop->guess.axes & (loop->guess.axes - 1)) == 0;
}

// An open axis that is transposed against several, as from NHWC to NCHW, is taken for channels. Of
// two open axes, as in audio, either may be.
static bool may_be_channels(const convert_loop *side, const convert_loop *other) {
  return side->guess.is_open && walks_one_axis(side) &&
         (other->guess.is_open || !walks_one_axis(other));
}

static void add_special_cases(pool *memory, const conversion *k, convert_plan *plan,
                              const convert_case *general) {
  for (size_t i = 0; i < general->tasks.count && plan->cases.count == 0; i++) {
    const convert_task *task = general->tasks.items[i];
    if (task->kind != SHAPE_KERNEL_TRANSPOSE && task->kind != SHAPE_KERNEL_LISTED) continue;
    const convert_loop *sides[] = {task->role[ROLE_INNER], task->role[ROLE_OUTER]};
    // From a vector's worth on, the smallest tile will do.
    int most = (int)shape_signed_min(MOST_CHANNELS, NARROWEST / shape_bytes_of(k->from->dtype) - 1);
    for (int side = 0; side < 2; side++)
      for (int count = 1; count <= most && may_be_channels(sides[side], sides[1 - side]); count++)
        add_case(memory, k, plan, sides[side]->extent, count);
  }
  // A single axis with a free stride is mostly dense.
  if (k->to->layout.rank != 1) return;
  const convert_sides sides = convert_sides_of(memory, k, general);
  if (formula_is(sides.dst.stride[0], 1)) add_case(memory, k, plan, sides.src.stride[0], 1);
  if (formula_is(sides.src.stride[0], 1)) add_case(memory, k, plan, sides.dst.stride[0], 1);
}

// NULL, or why a conversion cannot be planned at build time, as far as its types tell.
static const char *why_at_run_time(const conversion *k) {
  const type *sides[] = {k->to, k->from};
  for (size_t i = 0; i < COUNT_OF(sides); i++) {
    if (sides[i]->has_open_dtype) return "an element type is open";
    if (convert_order_is_open(sides[i])) return "the order of its strides is open";
  }
  return NULL;
}

static void plan_rows(pool *memory, const conversion *k, convert_plan *plan) {
  const convert_sides sides = convert_sides_of(memory, k, &(convert_case){0});
  if (is_too_large(k, &sides)) {
    plan->reason = "it is too large";
    return;
  }
  plan->method = CONVERT_IN_ROWS;
  convert_find_gaps(memory, &sides, plan);
}

void plan_conversion(pool *memory, conversion *k) {
  convert_plan *plan = POOL_NEW(memory, convert_plan);
  k->plan = plan;
  plan->method = CONVERT_AT_RUN_TIME;
  plan->reason = why_at_run_time(k);
  if (plan->reason) return;
  if (shape_dtype_is_packed(k->to->dtype) || shape_dtype_is_packed(k->from->dtype)) {
    plan_rows(memory, k, plan);
    return;
  }

  convert_case general = {0};
  plan->reason = plan_case(memory, k, &general);
  if (plan->reason) {
    if (!conversion_returns_status(k)) plan->method = CONVERT_BY_ELEMENT;
    return;
  }
  plan->method = CONVERT_IN_TASKS;
  add_special_cases(memory, k, plan, &general);
  LIST_PUSH(memory, plan->cases, general);
  const convert_sides sides = convert_sides_of(memory, k, &general);
  convert_find_gaps(memory, &sides, plan);
}
