// Making layouts and measuring them. A layout made here has a count, strides and a padded span
// that fit in an int64_t, and view steps keep that so. Spans are checked all the same, since that
// is how a layout that was filled in by hand is vetted.
//
// An index on a blocked axis is a number with a digit for each block. With block(c: 4), index 9 has
// the digits 2 and 1, and adds twice the axis's stride and once the block's to an offset.
#include <shape/detail/algebra.h>

static shape_status start_layout(shape_layout *layout, const int64_t *extents, int rank,
                                 int64_t *count) {
  shape_status status = shape_count(extents, rank, count);
  if (status) return status;
  SHAPE_MEMSET(layout, 0, sizeof *layout);
  layout->rank = rank;
  for (int axis = 0; axis < rank; axis++) layout->extent[axis] = extents[axis];
  return SHAPE_OK;
}

// Blocks lie innermost. `*stride` becomes the number of elements in all of them together.
static shape_status place_blocks(shape_layout *layout, const shape_arrangement *arrangement,
                                 int64_t *stride) {
  if (arrangement->block_count < 0 || arrangement->block_count > SHAPE_MAX_BLOCKS)
    return SHAPE_BAD_ARGUMENT;
  layout->block_count = arrangement->block_count;
  for (int i = layout->block_count - 1; i >= 0; i--) {
    shape_block *block = &layout->block[i];
    *block = arrangement->block[i];
    if (block->axis < 0 || block->axis >= layout->rank) return SHAPE_BAD_AXIS;
    if (block->size < 1) return SHAPE_BAD_ARGUMENT;
    block->stride = *stride;
    *stride = shape_checked_multiply(*stride, block->size);
  }
  return *stride < 0 ? SHAPE_OVERFLOW : SHAPE_OK;
}

shape_status shape_layout_arrange(shape_layout *layout, const int64_t *extents, int rank,
                                  const shape_arrangement *arrangement, int64_t *span) {
  shape_layout made;
  int64_t count, stride = 1;
  shape_status status = layout ? start_layout(&made, extents, rank, &count) : SHAPE_BAD_ARGUMENT;
  if (!status && arrangement) status = place_blocks(&made, arrangement, &stride);
  if (status) return status;

  for (int place = rank - 1; place >= 0; place--) {
    int axis = arrangement ? arrangement->order[place] : place;
    if (axis < 0 || axis >= rank || made.stride[axis]) return SHAPE_BAD_AXIS;
    int64_t pitch = arrangement ? arrangement->pitch[axis] : 0;
    if (pitch < 0) return SHAPE_NEGATIVE;
    if (pitch) stride = shape_checked_round_up(stride, pitch);
    if (stride < 0) return SHAPE_OVERFLOW;
    made.stride[axis] = stride;
    if (extents[axis] == 0) continue;
    int64_t groups = shape_divide(extents[axis] - 1, shape_layout_group(&made, axis), NULL) + 1;
    stride = shape_checked_multiply(stride, groups);
  }
  if (count && stride < 0) return SHAPE_OVERFLOW;
  if (span) *span = count ? stride : 0;
  *layout = made;
  return SHAPE_OK;
}

shape_status shape_layout_strided(shape_layout *layout, const int64_t *extents, int rank,
                                  const int64_t *strides) {
  shape_layout made;
  int64_t count;
  shape_status status = layout ? start_layout(&made, extents, rank, &count) : SHAPE_BAD_ARGUMENT;
  if (!status) status = shape_extents_check(strides, rank);
  if (status) return status;
  for (int axis = 0; axis < rank; axis++) made.stride[axis] = strides[axis];
  if (shape_layout_span(&made) < 0) return SHAPE_OVERFLOW;
  *layout = made;
  return SHAPE_OK;
}

int64_t shape_layout_group(const shape_layout *layout, int axis) {
  int64_t group = 1;
  for (int i = 0; i < layout->block_count; i++)
    if (layout->block[i].axis == axis) group *= layout->block[i].size;
  return group;
}

bool shape_layout_is_blocked(const shape_layout *layout, int axis) {
  for (int i = 0; i < layout->block_count; i++)
    if (layout->block[i].axis == axis) return true;
  return false;
}

// Offsets are summed unsigned, so that a layout that nobody has checked can only wrap around.
int64_t shape_layout_axis_offset(const shape_layout *layout, int axis, int64_t index) {
  uint64_t offset = 0;
  for (int i = layout->block_count - 1; i >= 0; i--) {
    const shape_block *block = &layout->block[i];
    if (block->axis != axis) continue;
    int64_t digit;
    index = shape_divide(index, block->size, &digit);
    offset += (uint64_t)digit * (uint64_t)block->stride;
  }
  return (int64_t)(offset + (uint64_t)index * (uint64_t)layout->stride[axis]);
}

int64_t shape_layout_offset(const shape_layout *layout, const int64_t *indices) {
  uint64_t offset = 0;
  for (int axis = 0; axis < layout->rank; axis++)
    offset += (uint64_t)shape_layout_axis_offset(layout, axis, indices[axis]);
  return (int64_t)offset;
}

// How far the lower digits of an index can reach. -1 stands for an overflow.
typedef struct {
  int64_t bounded; // while the higher digits are those of the last index
  int64_t free;    // once a higher digit is smaller, so that they may take any value
} reach;

// The bounded reach with one more digit, whose value in the last index is `digit`.
static int64_t reach_with(reach lower, int64_t digit, int64_t stride) {
  if (digit == 0) return lower.bounded;
  int64_t from_previous = shape_checked_add(stride, lower.bounded);
  if (from_previous >= 0 && (lower.free < 0 || lower.free > from_previous))
    from_previous = lower.free;
  return shape_checked_add(shape_checked_multiply(digit - 1, stride), from_previous);
}

// The distance between the furthest two of the indices up to `last`; -1 on overflow. In blocks that
// interleave, the last index need not be one of the two.
static int64_t axis_reach(const shape_layout *layout, int axis, int64_t last) {
  reach lower = {0, 0};
  for (int i = layout->block_count - 1; i >= 0; i--) {
    const shape_block *block = &layout->block[i];
    if (block->axis != axis) continue;
    int64_t digit;
    last = shape_divide(last, block->size, &digit);
    lower.bounded = reach_with(lower, digit, block->stride);
    lower.free =
        shape_checked_add(lower.free, shape_checked_multiply(block->size - 1, block->stride));
  }
  return reach_with(lower, last, shape_magnitude(layout->stride[axis]));
}

// -1 on overflow.
static int64_t span_of(const shape_layout *layout, bool padded) {
  int64_t span = 1;
  for (int axis = 0; axis < layout->rank; axis++) {
    int64_t extent = layout->extent[axis];
    if (extent == 0) return 0;
    if (padded && layout->block_count)
      extent = shape_checked_round_up(extent, shape_layout_group(layout, axis));
    span = extent < 0 ? -1 : shape_checked_add(span, axis_reach(layout, axis, extent - 1));
  }
  return span;
}

int64_t shape_layout_lowest(const shape_layout *layout) {
  if (shape_layout_span(layout) <= 0) return 0;
  int64_t lowest = 0;
  for (int axis = 0; axis < layout->rank; axis++)
    if (layout->stride[axis] < 0) lowest += (layout->extent[axis] - 1) * layout->stride[axis];
  return lowest;
}

int64_t shape_layout_span(const shape_layout *layout) {
  return span_of(layout, false);
}

int64_t shape_layout_padded_span(const shape_layout *layout) {
  return span_of(layout, true);
}

bool shape_layout_equal(const shape_layout *a, const shape_layout *b) {
  if (a->rank != b->rank || a->block_count != b->block_count) return false;
  for (int i = 0; i < a->block_count; i++) {
    const shape_block *x = &a->block[i], *y = &b->block[i];
    if (x->axis != y->axis || x->size != y->size || x->stride != y->stride) return false;
  }
  bool empty = false, same_strides = true;
  for (int axis = 0; axis < a->rank; axis++) {
    if (a->extent[axis] != b->extent[axis]) return false;
    if (a->extent[axis] == 0) empty = true;
    if (a->extent[axis] > shape_layout_group(a, axis) && a->stride[axis] != b->stride[axis])
      same_strides = false;
  }
  return empty || same_strides;
}
