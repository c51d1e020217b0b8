// From two layouts to nests of loops with constant strides.
//
// Between plain layouts of equal extents there is one nest, with a loop for each axis. Padding and
// blocks need more. Take c: 21, which lands at index 2 of c: 30 block(c: 8):
//
//   index     0      2      8      16     23     24     30     32
//   stretch   | fill |        copy        |     fill    | zero |
//   box       |   2  |   6  |   8  |   7  |   1  |   6  |   2  |
//
// An axis falls into stretches that are copied, filled or zeroed. Within a stretch, offsets are
// linear only up to the next edge of a block on either side, so it is cut again into boxes. A
// blocked index has digits, and a digit's weight is the product of the blocks below it; a box is a
// range of one digit with the whole of each lower digit, and has a loop for each. A nest is one box
// of every axis.
#include <shape/detail/algebra.h>
#include <shape/detail/convert/plan.h>

// Around more elements than this, padding gets nests of its own.
enum { LONGEST_PADDED = 64 };

typedef struct {
  const shape_mapping *mapping;
  shape_nest_visitor *visit;
  void *context;
  int order[SHAPE_MAX_RANK];      // the axes, outermost in the destination first
  int64_t corner[SHAPE_MAX_RANK]; // of the boxes chosen so far,
  shape_nest nest;                // and their loops
} cutter;

// Indices of the destination on one axis. The source has those from `start` up to `end`.
typedef struct {
  int axis;
  int64_t start, end;
  int64_t extent;
  int64_t padded; // the extent with the block padding
} axis_plan;

static int64_t smaller(int64_t a, int64_t b) {
  return a < b ? a : b;
}

// Planning is most of the time that a small copy takes, so the usual cases skip the checks.
static int64_t offset_of(const shape_layout *layout, int axis, int64_t index) {
  if (index == 0 || layout->block_count == 0) return index * layout->stride[axis];
  return shape_layout_axis_offset(layout, axis, index);
}

// The least weight of the axis above `weight`, or 0 if there is none.
static int64_t next_weight(const shape_layout *layout, int axis, int64_t weight) {
  int64_t product = 1;
  for (int i = layout->block_count - 1; i >= 0 && product <= weight; i--)
    if (layout->block[i].axis == axis) product *= layout->block[i].size;
  return product > weight ? product : 0;
}

// How far it is from `index` to the next multiple of `weight`, which is endless for a weight of 0.
static int64_t to_next_edge(int64_t index, int64_t weight) {
  return weight ? weight - index % weight : INT64_MAX;
}

static void add_loop(cutter *c, int axis, int64_t weight, int64_t extent) {
  const shape_mapping *mapping = c->mapping;
  shape_plan_loop loop = {.extent = extent, .axes = (uint16_t)(1U << axis)};
  loop.dst = offset_of(mapping->dst, axis, weight);
  if (!c->nest.only_fills) {
    loop.src = offset_of(mapping->src, axis, weight);
    loop.scale = axis == mapping->scale_axis ? weight : 0;
  }
  c->nest.loop[c->nest.count++] = loop;
}

// Adds the loops of the largest box from `index` that ends by `end`, and gives its length.
static int64_t add_box(cutter *c, const axis_plan *a, int64_t index, int64_t end) {
  int64_t weight = 1, length = 0;
  bool is_whole_digit = true;
  while (is_whole_digit) {
    int64_t dst_weight = next_weight(c->mapping->dst, a->axis, weight);
    int64_t src_weight = c->nest.only_fills ? 0 : next_weight(c->mapping->src, a->axis, weight);
    int64_t room =
        smaller(to_next_edge(index, dst_weight), to_next_edge(index - a->start, src_weight));
    room = smaller(room, end - index);
    int64_t turns = weight == 1 ? room : room / weight;
    if (turns > 1) add_loop(c, a->axis, weight, turns);
    length = turns * weight;

    // The box grows by another digit if this one ran from edge to edge, and both sides' next edges
    // are whole multiples of that.
    bool reaches_edge = room > weight && (room == dst_weight || room == src_weight);
    is_whole_digit = reaches_edge && dst_weight % room == 0 && src_weight % room == 0;
    weight = room;
  }
  return length;
}

// Whether a box of the source that has this length is a single loop, dense in the destination.
static bool is_one_dense_loop(const cutter *c, int axis, int64_t length) {
  int64_t src_block = next_weight(c->mapping->src, axis, 1);
  return offset_of(c->mapping->dst, axis, 1) == 1 && (src_block == 0 || length <= src_block);
}

// If the box that was just added ends the axis, lets it zero the rest of its block in the same
// pass.
static void add_block_padding(cutter *c, const axis_plan *a, int64_t index, int64_t length) {
  int64_t block = next_weight(c->mapping->dst, a->axis, 1);
  if (block == 0 || index + length != a->extent) return;
  if (block > LONGEST_PADDED || length >= block || !is_one_dense_loop(c, a->axis, length)) return;
  c->nest.padding = (block - a->extent % block) % block;
  c->nest.fill = SHAPE_FILL_ZERO;
}

// Whether the axis is so short that one pass should both copy and fill it, as from RGB to RGBA.
static bool fills_in_passing(const cutter *c, const axis_plan *a) {
  int64_t length = a->end - a->start;
  if (c->nest.only_fills || length == 0 || length == a->extent) return false;
  return a->extent <= LONGEST_PADDED && !shape_layout_is_blocked(c->mapping->dst, a->axis) &&
         is_one_dense_loop(c, a->axis, length);
}

static bool visit_nest(const cutter *c) {
  shape_nest nest;
  shape_nest_copy(&nest, &c->nest);
  if (nest.only_fills) {
    // Outer axes were cut while there still was a source.
    nest.src_start = 0;
    nest.scale_start = 0;
    nest.is_scaled = false;
    for (int i = 0; i < nest.count; i++) nest.loop[i].src = nest.loop[i].scale = 0;
  }
  return c->visit(c->context, &nest, c->corner);
}

static axis_plan plan_axis(const cutter *c, int axis) {
  const shape_mapping *mapping = c->mapping;
  axis_plan a = {.axis = axis, .extent = mapping->dst->extent[axis]};
  a.padded = a.extent;
  if (mapping->dst->block_count)
    a.padded = shape_checked_round_up(a.extent, shape_layout_group(mapping->dst, axis));
  if (!c->nest.only_fills) {
    a.start = mapping->start ? mapping->start[axis] : 0;
    a.end = a.start + mapping->src->extent[axis];
  }
  return a;
}

// Makes the nest do to the stretch that holds `index` what it needs, and gives the stretch's end.
static int64_t enter_stretch(cutter *c, const axis_plan *a, int64_t index) {
  shape_nest *nest = &c->nest;
  if (index >= a->start && index < a->end) {
    nest->src_start += offset_of(c->mapping->src, a->axis, index - a->start);
    if (a->axis == c->mapping->scale_axis) nest->scale_start = index - a->start;
    return a->end;
  }
  bool is_block_padding = index >= a->extent || (nest->only_fills && nest->fill == SHAPE_FILL_ZERO);
  nest->only_fills = true;
  nest->fill = is_block_padding ? SHAPE_FILL_ZERO : SHAPE_FILL_VALUE;
  if (is_block_padding) return a->padded;
  return index < a->start ? a->start : a->extent;
}

// Visits each box of the axis at `place` in the order, with each box of the later axes.
static bool cut_axis(cutter *c, int place) {
  if (place >= c->mapping->dst->rank) return visit_nest(c);
  shape_nest *nest = &c->nest;
  const axis_plan a = plan_axis(c, c->order[place]);
  const bool is_innermost = place == c->mapping->dst->rank - 1;
  const bool in_passing = is_innermost && fills_in_passing(c, &a);
  char outer_boxes[offsetof(shape_nest, loop)]; // all of the nest that a box changes
  SHAPE_MEMCPY(outer_boxes, nest, sizeof outer_boxes);

  for (int64_t index = in_passing ? a.start : 0; index < a.padded;) {
    SHAPE_MEMCPY(nest, outer_boxes, sizeof outer_boxes);
    c->corner[a.axis] = index;
    nest->dst_start += offset_of(c->mapping->dst, a.axis, index);
    int64_t length = add_box(c, &a, index, enter_stretch(c, &a, index));
    if (in_passing) {
      nest->lead = a.start;
      nest->padding = a.extent - a.end;
      nest->fill = SHAPE_FILL_VALUE;
    } else if (is_innermost && !nest->only_fills) {
      add_block_padding(c, &a, index, length);
    }
    if (length == 1 && shape_nest_is_padded(nest)) add_loop(c, a.axis, 1, 1);
    index += length + nest->padding;
    if (!cut_axis(c, place + 1)) return false;
  }
  return true;
}

// The outermost axis is cut first, so that a border is filled in a few large slabs. An axis with a
// single index comes before all, as its stride means nothing.
static void order_axes(cutter *c) {
  const shape_layout *dst = c->mapping->dst;
  int64_t distance[SHAPE_MAX_RANK];
  for (int axis = 0; axis < dst->rank; axis++) {
    bool is_single = dst->extent[axis] == 1 && shape_layout_group(dst, axis) == 1;
    distance[axis] = is_single ? INT64_MAX : shape_magnitude(offset_of(dst, axis, 1));
    int place = axis;
    for (; place > 0 && distance[c->order[place - 1]] < distance[axis]; place--)
      c->order[place] = c->order[place - 1];
    c->order[place] = axis;
  }
}

static bool is_one_box(const shape_mapping *mapping) {
  return mapping->src && !mapping->start && mapping->dst->block_count == 0 &&
         mapping->src->block_count == 0;
}

bool shape_plan_nests(const shape_mapping *mapping, shape_nest_visitor *visit, void *context) {
  const shape_layout *dst = mapping->dst;
  if (dst->rank < 0 || dst->rank > SHAPE_MAX_RANK) return false;
  for (int axis = 0; axis < dst->rank; axis++)
    if (dst->extent[axis] == 0) return true;
  // An initialiser would also clear the loops, which takes as long as cutting the axes does.
  cutter c;
  c.mapping = mapping;
  c.visit = visit;
  SHAPE_MEMSET(c.order, 0, sizeof c.order);
  c.context = context;
  SHAPE_MEMSET(&c.nest, 0, offsetof(shape_nest, loop));
  c.nest.is_scaled = mapping->is_scaled;
  if (!mapping->src) {
    c.nest.only_fills = true;
    c.nest.fill = SHAPE_FILL_VALUE;
  }
  if (!is_one_box(mapping)) {
    order_axes(&c);
    return cut_axis(&c, 0);
  }
  for (int axis = dst->rank - 1; axis >= 0; axis--) {
    c.corner[axis] = 0;
    if (dst->extent[axis] > 1) add_loop(&c, axis, 1, dst->extent[axis]);
  }
  return visit(context, &c.nest, c.corner);
}
