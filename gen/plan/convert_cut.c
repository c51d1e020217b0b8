// Cuts a conversion into nests of formulas. runtime/src/copy/cut.c explains stretches and boxes.
//
// That cutter does the axes whose extents and starts are constants. An open axis is cut here, once
// for all sizes, into boxes whose lengths are formulas and may turn out to be 0:
//
//   pad(h: ?)                     start_h filled, src->dim_h copied, and the rest filled
//   c: ? on a side of block(c: 8)   dim_c / 8 whole blocks, dim_c % 8 more, and zeros to the edge
#include "plan/convert_nest.h"

#include <shape/detail/algebra.h>

// The weights of an axis's digits on one side or both, from 1 up. Each divides the next.
typedef struct {
  int count;
  int64_t weight[2 * SHAPE_MAX_BLOCKS + 1];
} digits;

// The cutting of the constant axes, inside one box of each open axis.
typedef struct {
  convert_planner *planner;
  const convert_nest *outer;
} inner_cut;

static bool cut_from(convert_planner *p, const convert_nest *outer, unsigned done);

static void add_loop(convert_planner *p, convert_nest *nest, int index, int64_t weight,
                     formula extent) {
  const convert_sides *sides = p->sides;
  convert_loop *loop = &nest->loop[nest->count++];
  *loop = (convert_loop){.extent = extent};
  loop->guess.axes = (uint16_t)(1U << index);
  loop->dst = convert_side_offset(p->memory, &sides->dst, index, weight);
  loop->guess.dst = shape_layout_axis_offset(&sides->dst.guess, index, weight);
  if (nest->box.only_fills) return;
  loop->src = convert_side_offset(p->memory, &sides->src, index, weight);
  loop->guess.src = shape_layout_axis_offset(&sides->src.guess, index, weight);
  loop->guess.scale = index == sides->conversion->scale_axis ? weight : 0;
}

static void add_to(pool *memory, formula *sum, formula term_of_sum) {
  *sum = formula_add(memory, *sum, term_of_sum);
}

static bool visit_constant_box(void *context, shape_nest *cut, const int64_t *corner) {
  const inner_cut *inner = context;
  convert_planner *p = inner->planner;
  const convert_sides *sides = p->sides;
  convert_nest nest = *inner->outer;
  convert_box *box = &nest.box;
  bool is_block_padding = box->only_fills && box->fill == SHAPE_FILL_ZERO;
  box->fill = is_block_padding ? SHAPE_FILL_ZERO : cut->fill;
  box->only_fills = cut->only_fills;
  box->lead = cut->lead;
  box->padding = cut->padding;
  box->scale_start = formula_plus(box->scale_start, cut->scale_start);

  int64_t weight[SHAPE_MAX_RANK] = {0};
  for (int i = 0; i < sides->dst.guess.rank; i++) {
    weight[i] = 1;
    if (convert_axis_is_open(sides, i)) continue;
    add_to(p->memory, &box->dst_start, convert_side_offset(p->memory, &sides->dst, i, corner[i]));
    if (box->only_fills) continue;
    int64_t position = corner[i] - sides->start[i].constant;
    add_to(p->memory, &box->src_start, convert_side_offset(p->memory, &sides->src, i, position));
  }
  for (const shape_plan_loop *loop = cut->loop; loop < cut->loop + cut->count; loop++) {
    int index = 0;
    while (loop->axes != 1U << index) index++;
    add_loop(p, &nest, index, weight[index], formula_constant(loop->extent));
    weight[index] *= loop->extent;
  }
  return convert_add_nest(p, &nest);
}

// A side's guess in which each open axis has a single index and no blocks.
static shape_layout constant_axes(const convert_sides *sides, const convert_side *side) {
  shape_layout layout = side->guess;
  for (int i = 0; i < layout.rank; i++)
    if (convert_axis_is_open(sides, i)) layout.extent[i] = 1;
  layout.block_count = 0;
  for (int i = 0; i < side->guess.block_count; i++)
    if (!convert_axis_is_open(sides, side->guess.block[i].axis))
      layout.block[layout.block_count++] = side->guess.block[i];
  return layout;
}

static bool cut_constant_axes(convert_planner *p, const convert_nest *outer) {
  const convert_sides *sides = p->sides;
  const conversion *k = sides->conversion;
  const shape_layout dst = constant_axes(sides, &sides->dst);
  const shape_layout src = constant_axes(sides, &sides->src);
  int64_t start[SHAPE_MAX_RANK];
  for (int i = 0; i < dst.rank; i++)
    start[i] = convert_axis_is_open(sides, i) ? 0 : sides->start[i].constant;
  const shape_mapping mapping = {.dst = &dst,
                                 .src = outer->box.only_fills ? NULL : &src,
                                 .start = k->padded_axes ? start : NULL,
                                 .is_scaled = k->is_scaled,
                                 .scale_axis = k->scale_axis};
  return shape_plan_nests(&mapping, visit_constant_box, &(inner_cut){p, outer});
}

// Adds the weights of one side, keeping them in order. False if one does not divide the next.
static bool add_weights(digits *d, const shape_layout *layout, int index) {
  int64_t weight = 1;
  for (int i = layout->block_count - 1; i >= 0; i--) {
    if (layout->block[i].axis != index) continue;
    weight *= layout->block[i].size;
    int place = 0;
    while (place < d->count && d->weight[place] < weight) place++;
    if (place < d->count && d->weight[place] == weight) continue;
    for (int j = d->count++; j > place; j--) d->weight[j] = d->weight[j - 1];
    d->weight[place] = weight;
  }
  for (int i = 1; i < d->count; i++)
    if (d->weight[i] % d->weight[i - 1]) return false;
  return true;
}

// Moves the start of a box along an axis by `turns` of the digit that has this weight.
static void advance(convert_planner *p, convert_box *box, int index, int64_t weight,
                    formula turns) {
  pool *memory = p->memory;
  const convert_sides *sides = p->sides;
  formula dst = convert_side_offset(memory, &sides->dst, index, weight);
  add_to(memory, &box->dst_start, formula_multiply(memory, turns, dst));
  if (box->only_fills) return;
  formula src = convert_side_offset(memory, &sides->src, index, weight);
  add_to(memory, &box->src_start, formula_multiply(memory, turns, src));
  if (index == sides->conversion->scale_axis)
    add_to(memory, &box->scale_start, formula_times(memory, turns, weight));
}

// Goes on with a box of `turns` of the digit at `level`, with the whole of each lower digit.
static bool cut_box(convert_planner *p, convert_nest nest, unsigned done, int index,
                    const digits *d, int level, formula turns) {
  if (formula_is(turns, 0)) return true;
  // The function has returned by now if the destination is empty.
  bool may_be_empty =
      !formula_is_constant(turns) && !formula_equal(turns, p->sides->dst.extent[index]);
  if (may_be_empty) nest.length[nest.length_count++] = turns;
  for (int i = 0; i < level; i++)
    add_loop(p, &nest, index, d->weight[i], formula_constant(d->weight[i + 1] / d->weight[i]));
  add_loop(p, &nest, index, d->weight[level], turns);
  return cut_from(p, &nest, done | 1U << index);
}

static formula apply(pool *memory, term_kind operation, formula f, int64_t number) {
  return formula_apply(memory, operation, f, formula_constant(number));
}

// What is left of an extent below the next weight after `level`.
static formula below_next(pool *memory, formula extent, const digits *d, int level) {
  if (level == d->count - 1) return extent;
  return apply(memory, TERM_REMAINDER, extent, d->weight[level + 1]);
}

// Zeros the end of the destination's last group of blocks, with a box for each of its digits.
static bool cut_block_padding(convert_planner *p, convert_nest nest, unsigned done, int index) {
  pool *memory = p->memory;
  formula extent = p->sides->dst.extent[index];
  digits d = {1, {1}};
  add_weights(&d, &p->sides->dst.guess, index);
  nest.box.only_fills = true;
  nest.box.fill = SHAPE_FILL_ZERO;
  for (int level = d.count - 2; level >= 0; level--) {
    int64_t weight = d.weight[level], next = d.weight[level + 1];
    formula whole = apply(memory, TERM_FLOOR_DIV, below_next(memory, extent, &d, level + 1), next);
    advance(p, &nest.box, index, next, whole);

    convert_nest zeros = nest;
    formula rest = below_next(memory, extent, &d, level);
    formula used = formula_ceil_div(memory, rest, weight);
    formula room = formula_times(memory, formula_ceil_div(memory, rest, next), next / weight);
    advance(p, &zeros.box, index, weight, used);
    if (!cut_box(p, zeros, done, index, &d, level, formula_subtract(memory, room, used)))
      return false;
  }
  return true;
}

// An axis that is copied or filled from end to end has a box for each digit of its extent.
static bool cut_whole_axis(convert_planner *p, const convert_nest *outer, unsigned done,
                           int index) {
  const convert_sides *sides = p->sides;
  digits d = {1, {1}};
  add_weights(&d, &sides->dst.guess, index);
  if (!outer->box.only_fills && !add_weights(&d, &sides->src.guess, index)) {
    p->failure = "the blocks of an open axis do not divide each other";
    return false;
  }
  convert_nest nest = *outer;
  for (int level = d.count - 1; level >= 0; level--) {
    formula rest = below_next(p->memory, sides->dst.extent[index], &d, level);
    formula turns = apply(p->memory, TERM_FLOOR_DIV, rest, d.weight[level]);
    if (!cut_box(p, nest, done, index, &d, level, turns)) return false;
    advance(p, &nest.box, index, d.weight[level], turns);
  }
  return cut_block_padding(p, *outer, done, index);
}

static bool cut_padded_axis(convert_planner *p, const convert_nest *outer, unsigned done,
                            int index) {
  static const digits plain = {1, {1}};
  const convert_sides *sides = p->sides;
  if (shape_layout_is_blocked(&sides->dst.guess, index) ||
      shape_layout_is_blocked(&sides->src.guess, index)) {
    p->failure = "an open axis is both blocked and padded";
    return false;
  }
  formula start = sides->start[index], length = sides->src.extent[index];
  formula end = formula_add(p->memory, start, length);

  convert_nest before = *outer;
  before.box.only_fills = true;
  before.box.fill = SHAPE_FILL_VALUE;
  convert_nest after = before;
  advance(p, &after.box, index, 1, end);
  convert_nest copied = *outer;
  add_to(p->memory, &copied.box.dst_start,
         formula_multiply(p->memory, start, sides->dst.stride[index]));

  formula rest = formula_subtract(p->memory, sides->dst.extent[index], end);
  return cut_box(p, before, done, index, &plain, 0, start) &&
         cut_box(p, copied, done, index, &plain, 0, length) &&
         cut_box(p, after, done, index, &plain, 0, rest);
}

// The open axis that is outermost in the destination and not `done`, or -1.
static int next_open_axis(const convert_sides *sides, unsigned done) {
  const int64_t *stride = sides->dst.guess.stride;
  int found = -1;
  for (int i = 0; i < sides->dst.guess.rank; i++) {
    if ((done >> i & 1U) || !convert_axis_is_open(sides, i)) continue;
    if (found < 0 || shape_magnitude(stride[i]) > shape_magnitude(stride[found])) found = i;
  }
  return found;
}

// `outer` has one box of each axis that is `done`.
static bool cut_from(convert_planner *p, const convert_nest *outer, unsigned done) {
  int index = next_open_axis(p->sides, done);
  if (index < 0) return cut_constant_axes(p, outer);
  if (conversion_pads(p->sides->conversion, index) && !outer->box.only_fills)
    return cut_padded_axis(p, outer, done, index);
  return cut_whole_axis(p, outer, done, index);
}

bool convert_cut(convert_planner *p) {
  static const convert_nest no_boxes;
  const shape_layout *dst = &p->sides->dst.guess;
  for (int i = 0; i < dst->rank; i++)
    if (dst->extent[i] == 0) return true;
  return cut_from(p, &no_boxes, 0);
}
