// Each side's formulas name the fields of its own handle, so both may have a dim_h. Here they
// become dst->dim_h and src->dim_h, and then one of the two wherever they must be equal. That is
// what lets the planner see that two open axes continue each other on both sides.
#include "plan/convert_sides.h"

#include <shape/detail/algebra.h>
#include <string.h>

// Open strides stand in as odd numbers above this. They then lie outside the constant strides,
// match none of them, and never look as if they crowded the cache.
#define OPEN_STRIDE (INT64_C(1) << 30)

// With this many elements inside them, the order of the outer axes does not change the kernel.
enum { ENOUGH_INSIDE = 16 };

typedef LIST(binding) bindings;

static formula substitute(pool *memory, formula f, bindings names) {
  formula_substitute(memory, f, names.items, names.count, &f);
  return f;
}

// Binds each field of a type to its name in the generated function, or to the value that is
// assumed.
static bindings bind_fields(pool *memory, const type *t, const char *handle,
                            const convert_case *assumed) {
  bindings names = {0};
  for (size_t i = 0; i < t->fields.count; i++) {
    const char *name = pool_format(memory, "%s%s", handle, t->fields.items[i].name);
    bool is_assumed = assumed->field && strcmp(assumed->field, name) == 0;
    formula value = is_assumed ? formula_constant(assumed->value) : formula_field(memory, name);
    LIST_PUSH(memory, names, (binding){t->fields.items[i].name, value});
  }
  return names;
}

// If `extent` is a field, binds it to `value` instead.
static void rebind(bindings names, formula extent, formula value) {
  const term *only = formula_only_term(extent);
  for (size_t i = 0; only && only->name && i < names.count; i++)
    if (strcmp(names.items[i].field, only->name) == 0) names.items[i].value = value;
}

static bool has_stride_field(const type *t, int index) {
  for (size_t i = 0; i < t->fields.count; i++)
    if (t->fields.items[i].is_stride && t->fields.items[i].axis == index) return true;
  return false;
}

// A stand-in that puts open strides in their likely order. One that follows from the extents grows
// with each `?` in it. One that is given freely lies outside those, in the order of the axes. A
// wrong order would cost only time.
static int64_t guess_stride(const type *t, int index, formula stride) {
  if (formula_is_constant(stride)) return stride.constant;
  enum { RANK_SHIFT = 24, MOST_WEIGHT = 31, MOST_FACTOR = (1 << 18) - 1 };
  int64_t weight = shape_signed_min(stride.weight, MOST_WEIGHT);
  int64_t rank = has_stride_field(t, index) ? MOST_WEIGHT + SHAPE_MAX_RANK - index : weight;
  int64_t factor = shape_signed_min(formula_largest_factor(stride), MOST_FACTOR);
  int64_t guess = OPEN_STRIDE + (rank << RANK_SHIFT) + factor * 64 + 1;
  return t->axes[index].is_flipped ? -guess : guess;
}

// Axis i of the result is axis `order[i]` of the type.
static convert_side make_side(pool *memory, const type *t, bindings names, const int *order) {
  convert_side side = {.guess = t->layout};
  shape_layout_permute(&side.guess, order);
  for (int i = 0; i < t->layout.rank; i++) {
    const axis *a = &t->axes[order[i]];
    side.extent[i] = substitute(memory, a->extent, names);
    side.stride[i] = substitute(memory, a->stride, names);
    bool is_known = formula_is_constant(side.extent[i]);
    side.guess.extent[i] = is_known ? side.extent[i].constant : OPEN_EXTENT;
    side.guess.stride[i] = guess_stride(t, order[i], side.stride[i]);
  }
  return side;
}

convert_sides convert_sides_of(pool *memory, const conversion *k, const convert_case *assumed) {
  bindings dst = bind_fields(memory, k->to, "dst->", assumed);
  bindings src = bind_fields(memory, k->from, "src->", assumed);
  convert_sides sides = {.conversion = k};
  int in_order[SHAPE_MAX_RANK] = {0};
  for (int i = 0; i < k->to->layout.rank; i++) {
    in_order[i] = i;
    sides.start[i] = k->start[i];
    if (conversion_pads(k, i)) continue;
    formula to = k->to->axes[i].extent, from = k->from->axes[k->from_axis[i]].extent;
    formula common = substitute(memory, to, dst);
    if (!formula_is_constant(common)) common = substitute(memory, from, src);
    rebind(dst, to, common);
    rebind(src, from, common);
  }
  sides.dst = make_side(memory, k->to, dst, in_order);
  sides.src = make_side(memory, k->from, src, k->from_axis);
  return sides;
}

bool convert_axis_is_open(const convert_sides *sides, int index) {
  return !formula_is_constant(sides->dst.extent[index]) ||
         !formula_is_constant(sides->src.extent[index]) ||
         !formula_is_constant(sides->start[index]);
}

formula convert_side_offset(pool *memory, const convert_side *side, int index, int64_t position) {
  int64_t group = shape_layout_group(&side->guess, index);
  int64_t within_group = shape_layout_axis_offset(&side->guess, index, position % group);
  return formula_plus(formula_times(memory, side->stride[index], position / group), within_group);
}

static bool has_several_indices(const axis *a) {
  return !formula_is_constant(a->extent) || a->extent.constant > 1;
}

bool convert_order_is_open(const type *t) {
  int free_strides = 0;
  int64_t inside = 1; // elements along the other axes, counted up to ENOUGH_INSIDE
  for (int i = 0; i < t->layout.rank; i++) {
    const axis *a = &t->axes[i];
    if (!has_several_indices(a) || formula_is(a->stride, 0)) continue;
    int64_t extent = formula_is_constant(a->extent) ? a->extent.constant : OPEN_EXTENT;
    if (!formula_is_constant(a->stride) && has_stride_field(t, i)) {
      free_strides++;
      extent = shape_layout_group(&t->layout, i);
    }
    inside = shape_signed_min(inside * shape_signed_min(extent, ENOUGH_INSIDE), ENOUGH_INSIDE);
  }
  return free_strides >= 2 && inside < ENOUGH_INSIDE;
}

// The axis with the least stride among those that are not `done` and may have two indices, or -1.
static int next_innermost(const convert_side *side, unsigned done) {
  const shape_layout *guess = &side->guess;
  int found = -1;
  for (int i = guess->rank - 1; i >= 0; i--) {
    if ((done >> i & 1U) || guess->extent[i] <= 1) continue;
    if (found < 0 || shape_magnitude(guess->stride[i]) < shape_magnitude(guess->stride[found]))
      found = i;
  }
  return found;
}

// Elements are apart if each stride reaches past all that lies inside it. The checker has already
// searched the axes whose extents and strides are constants.
void convert_find_gaps(pool *memory, const convert_sides *sides, convert_plan *plan) {
  const type *t = sides->conversion->to;
  const convert_side *dst = &sides->dst;
  if (!type_is_handle(t) || t->arrangement) return;
  plan->always_searched = dst->guess.block_count > 0;
  formula least = formula_constant(1);
  unsigned done = 0;
  for (int i; !plan->always_searched && (i = next_innermost(dst, done)) >= 0; done |= 1U << i) {
    formula stride = formula_times(memory, dst->stride[i], dst->guess.stride[i] < 0 ? -1 : 1);
    formula spare = formula_subtract(memory, stride, least);
    if (!formula_is_constant(spare)) LIST_PUSH(memory, plan->gaps, (convert_gap){stride, least});
    bool interleaves = formula_is_constant(spare) && spare.constant < 0;

    // With constants the exact reach is as short to write as the whole extent times the stride.
    formula whole = formula_multiply(memory, stride, dst->extent[i]);
    bool is_exact = formula_is_constant(whole) && formula_is_constant(spare);
    least = is_exact ? formula_subtract(memory, whole, spare) : whole;
    plan->always_searched = interleaves || spare.fault || least.fault;
  }
}
