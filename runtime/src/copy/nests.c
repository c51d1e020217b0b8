// From two layouts to nests of loops with constant strides.
//
// A blocked axis's index has digits, and a digit's weight is the product of the blocks below it.
// Between multiples of the weights of both layouts, offsets are linear. So each axis is cut into
// boxes: whole lower digits under a range of one digit. A nest is one box of each axis. An axis
// without blocks is one box, and so is one whose blocks divide each other and its extent.
#include <shape/detail/algebra.h>
#include <shape/detail/convert/plan.h>

// Longer padding is cleared on its own rather than along with the elements before it.
enum { LONGEST_FUSED_BLOCK = 64 };

typedef struct {
  const shape_layout *dst, *src;
  shape_nest_visitor *visit;
  void *context;
  shape_nest nest; // the boxes chosen so far
} cutter;

void shape_nest_copy(shape_nest *copy, const shape_nest *nest) {
  SHAPE_MEMCPY(copy, nest, offsetof(shape_nest, loop) + (size_t)nest->count * sizeof *nest->loop);
}

void shape_nest_simplify(shape_nest *nest) {
  int count = 0;
  for (int i = 0; i < nest->count; i++) {
    shape_plan_loop loop = nest->loop[i];
    if (loop.extent == 1 && !(nest->padding && loop.dst == 1)) continue;
    int place = count++;
    for (; place > 0 && nest->loop[place - 1].dst > loop.dst; place--)
      nest->loop[place] = nest->loop[place - 1];
    nest->loop[place] = loop;
  }
  nest->count = count > 0;
  for (int i = 1; i < count; i++) {
    shape_plan_loop *last = &nest->loop[nest->count - 1], loop = nest->loop[i];
    if (loop.dst == last->dst * last->extent && loop.src == last->src * last->extent) {
      last->extent *= loop.extent;
      last->axes |= loop.axes;
    } else {
      nest->loop[nest->count++] = loop;
    }
  }
}

int64_t shape_nest_size(const shape_nest *nest) {
  int64_t size = 1;
  for (int i = 0; i < nest->count; i++) size *= nest->loop[i].extent + (i ? 0 : nest->padding);
  return size;
}

// Planning is most of the time that a small copy takes, so the usual cases skip the checks.
static int64_t offset_of(const shape_layout *layout, int axis, int64_t index) {
  if (index == 0 || layout->block_count == 0) return index * layout->stride[axis];
  return shape_layout_axis_offset(layout, axis, index);
}

// The least weight of the axis above `weight`, or 0.
static int64_t next_weight(const shape_layout *layout, int axis, int64_t weight) {
  int64_t product = 1;
  for (int i = layout->block_count - 1; i >= 0 && product <= weight; i--)
    if (layout->block[i].axis == axis) product *= layout->block[i].size;
  return product > weight ? product : 0;
}

// How far it is from `index` to the next multiple of `weight`, if that is less than `room`.
static int64_t room_within(int64_t index, int64_t weight, int64_t room) {
  return weight && weight - index % weight < room ? weight - index % weight : room;
}

static void add_loop(cutter *c, int axis, int64_t weight, int64_t extent) {
  if (extent == 1) return;
  c->nest.loop[c->nest.count++] =
      (shape_plan_loop){extent, offset_of(c->dst, axis, weight),
                        c->nest.zero ? 0 : offset_of(c->src, axis, weight), 1U << axis};
}

// Adds the loops of the largest box from `index` that ends by `end`, and gives its length.
static int64_t add_box(cutter *c, int axis, int64_t index, int64_t end) {
  for (int64_t weight = 1;;) {
    int64_t dst = next_weight(c->dst, axis, weight);
    int64_t src = c->nest.zero ? 0 : next_weight(c->src, axis, weight);
    int64_t next = dst && (!src || dst < src) ? dst : src;
    int64_t room = room_within(index, dst, room_within(index, src, end - index));
    int64_t steps = weight == 1 ? room : room / weight;
    add_loop(c, axis, weight, steps);
    if (!next || room != next || dst % next || src % next) return steps * weight;
    weight = next;
  }
}

// The zeros that can follow the axis's last box, of `length` from `index`, in the same pass.
static int64_t fused_padding(const cutter *c, int axis, int64_t index, int64_t length) {
  int64_t block = next_weight(c->dst, axis, 1), extent = c->dst->extent[axis];
  if (c->nest.zero || index + length != extent || !block || block > LONGEST_FUSED_BLOCK) return 0;
  int64_t src_block = next_weight(c->src, axis, 1);
  if (offset_of(c->dst, axis, 1) != 1 || (src_block && length > src_block)) return 0;
  return (block - extent % block) % block;
}

static bool visit_nest(const cutter *c) {
  shape_nest nest;
  shape_nest_copy(&nest, &c->nest);
  for (int i = 0; nest.zero && i < nest.count; i++) {
    if (nest.loop[i].dst == 1) nest.loop[i].extent += nest.padding;
    nest.loop[i].src = 0;
  }
  if (nest.zero) nest.padding = nest.src_start = 0;
  shape_nest_simplify(&nest);
  return c->visit(c->context, &nest);
}

static bool cut_axis(cutter *c, int axis) {
  if (axis == c->dst->rank) return visit_nest(c);
  shape_nest *nest = &c->nest;
  const int64_t dst_start = nest->dst_start, src_start = nest->src_start, padding = nest->padding;
  const int count = nest->count;
  const bool zero = nest->zero;
  int64_t extent = c->dst->extent[axis];
  int64_t group = shape_layout_group(c->dst, axis);
  int64_t padded = group == 1 ? extent : shape_checked_round_up(extent, group);

  for (int64_t index = 0; index < padded;) {
    nest->count = count;
    nest->zero = zero || index >= extent;
    nest->dst_start = dst_start + offset_of(c->dst, axis, index);
    nest->src_start = nest->zero ? 0 : src_start + offset_of(c->src, axis, index);
    int64_t length = add_box(c, axis, index, nest->zero ? padded : extent);
    int64_t fused = fused_padding(c, axis, index, length);
    if (fused && length == 1) nest->loop[nest->count++] = (shape_plan_loop){1, 1, 0, 1U << axis};
    nest->padding = padding + fused;
    if (!cut_axis(c, axis + 1)) return false;
    index += length + fused;
  }
  return true;
}

bool shape_plan_nests(const shape_layout *dst, const shape_layout *src, shape_nest_visitor *visit,
                      void *context) {
  for (int axis = 0; axis < dst->rank; axis++)
    if (dst->extent[axis] == 0) return true;
  // An initialiser would also clear the loops, which takes as long as cutting the axes does.
  cutter c;
  c.dst = dst;
  c.src = src;
  c.visit = visit;
  c.context = context;
  SHAPE_MEMSET(&c.nest, 0, offsetof(shape_nest, loop));
  return cut_axis(&c, 0);
}
