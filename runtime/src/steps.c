// The language's view steps, as changes to a layout. Each checks everything before it writes.
#include <shape/detail/algebra.h>

static bool has_axis(const shape_layout *layout, int axis) {
  return axis >= 0 && axis < layout->rank;
}

static shape_status check_plain_axis(const shape_layout *layout, int axis) {
  if (!has_axis(layout, axis)) return SHAPE_BAD_AXIS;
  return shape_layout_is_blocked(layout, axis) ? SHAPE_BLOCKED_AXIS : SHAPE_OK;
}

static bool is_empty(const shape_layout *layout) {
  for (int axis = 0; axis < layout->rank; axis++)
    if (layout->extent[axis] == 0) return true;
  return false;
}

// -1 is a stride like any other, so an overflow gives a fault of <shape/detail/signed.h>. That
// header's own multiplication would be a second copy of this one in a firmware's flash.
static int64_t scale_stride(int64_t stride, int64_t factor) {
  int64_t magnitude = shape_checked_multiply(shape_magnitude(stride), factor);
  if (magnitude < 0) return SHAPE_FAULT_OVERFLOW;
  return stride < 0 ? -magnitude : magnitude;
}

// Moves the start to an index of an axis. An empty view stays where it is, since its start could
// lie outside the memory.
static void start_at(const shape_layout *layout, int axis, int64_t index, int64_t *start) {
  if (!is_empty(layout)) *start += shape_layout_axis_offset(layout, axis, index);
}

// Whether a last or first axis of `extent` can be added.
static shape_status check_new_axis(const shape_layout *layout, int64_t extent) {
  int64_t count;
  if (extent < 0) return SHAPE_NEGATIVE;
  if (layout->rank == SHAPE_MAX_RANK) return SHAPE_BAD_RANK;
  shape_status status = shape_count(layout->extent, layout->rank, &count);
  return status || shape_checked_multiply(count, extent) < 0 ? SHAPE_OVERFLOW : SHAPE_OK;
}

// Whether an index of a blocked axis lies between two whole groups of blocks.
static bool is_boundary(const shape_layout *layout, int axis, int64_t index) {
  int64_t rest;
  shape_divide(index, shape_layout_group(layout, axis), &rest);
  return rest == 0;
}

// Replaces `removed` axes from `first` on by `added` axes, which the caller then fills in. Blocks
// of the removed axes go with them.
static void splice_axes(shape_layout *layout, int first, int removed, int added) {
  shape_layout old = *layout;
  int shift = added - removed;
  layout->rank += shift;
  for (int axis = first + removed; axis < old.rank; axis++) {
    layout->extent[axis + shift] = old.extent[axis];
    layout->stride[axis + shift] = old.stride[axis];
  }
  layout->block_count = 0;
  for (int i = 0; i < old.block_count; i++) {
    shape_block *block = &old.block[i];
    if (block->axis >= first + removed)
      block->axis += shift;
    else if (block->axis >= first)
      continue;
    layout->block[layout->block_count++] = *block;
  }
}

shape_status shape_layout_at(shape_layout *layout, int axis, int64_t index, int64_t *start) {
  if (!has_axis(layout, axis)) return SHAPE_BAD_AXIS;
  if (index < 0 || index >= layout->extent[axis]) return SHAPE_OUT_OF_RANGE;
  start_at(layout, axis, index, start);
  splice_axes(layout, axis, 1, 0);
  return SHAPE_OK;
}

shape_status shape_layout_slice(shape_layout *layout, int axis, int64_t begin, int64_t end,
                                int64_t *start) {
  if (!has_axis(layout, axis)) return SHAPE_BAD_AXIS;
  if (begin < 0 || begin > end || end > layout->extent[axis]) return SHAPE_OUT_OF_RANGE;
  // A block that was cut short would pass its other elements off as padding.
  bool ends_whole = end == layout->extent[axis] || is_boundary(layout, axis, end);
  if (!is_boundary(layout, axis, begin) || !ends_whole) return SHAPE_BLOCKED_AXIS;
  layout->extent[axis] = end - begin;
  start_at(layout, axis, begin, start);
  return SHAPE_OK;
}

shape_status shape_layout_every(shape_layout *layout, int axis, int64_t step) {
  shape_status status = check_plain_axis(layout, axis);
  if (status) return status;
  if (step < 1) return SHAPE_BAD_ARGUMENT;
  int64_t stride = scale_stride(layout->stride[axis], step);
  if (shape_is_fault(stride)) return SHAPE_OVERFLOW;
  layout->stride[axis] = stride;
  int64_t *extent = &layout->extent[axis];
  if (*extent) *extent = shape_divide(*extent - 1, step, NULL) + 1;
  return SHAPE_OK;
}

shape_status shape_layout_permute(shape_layout *layout, const int *axes) {
  shape_layout made = *layout;
  unsigned seen = 0;
  for (int axis = 0; axis < layout->rank; axis++) {
    int old = axes[axis];
    if (old < 0 || old >= layout->rank || (seen >> old & 1U)) return SHAPE_BAD_AXIS;
    seen |= 1U << old;
    made.extent[axis] = layout->extent[old];
    made.stride[axis] = layout->stride[old];
    for (int i = 0; i < layout->block_count; i++)
      if (layout->block[i].axis == old) made.block[i].axis = axis;
  }
  *layout = made;
  return SHAPE_OK;
}

shape_status shape_layout_collapse(shape_layout *layout, int first, int count) {
  if (first < 0 || count < 1 || count > layout->rank - first) return SHAPE_BAD_AXIS;
  int64_t extent, inner = 1, stride = layout->stride[first + count - 1];
  shape_status status = shape_count(layout->extent + first, count, &extent);
  if (status) return status;
  bool empty = is_empty(layout);
  for (int axis = first + count - 1; axis >= first; axis--) {
    if (shape_layout_is_blocked(layout, axis)) return SHAPE_BLOCKED_AXIS;
    if (empty || layout->extent[axis] == 1) continue; // its stride is never used
    if (inner == 1) stride = layout->stride[axis];
    if (layout->stride[axis] != scale_stride(stride, inner)) return SHAPE_NOT_CONTIGUOUS;
    inner *= layout->extent[axis];
  }
  splice_axes(layout, first, count, 1);
  layout->extent[first] = extent;
  layout->stride[first] = stride;
  return SHAPE_OK;
}

shape_status shape_layout_split(shape_layout *layout, int axis, const int64_t *extents, int count) {
  int64_t product, sizes[SHAPE_MAX_RANK], strides[SHAPE_MAX_RANK];
  shape_status status = check_plain_axis(layout, axis);
  if (!status) status = shape_count(extents, count, &product);
  if (status) return status;
  if (count < 1 || layout->rank - 1 + count > SHAPE_MAX_RANK) return SHAPE_BAD_RANK;
  if (product != layout->extent[axis]) return SHAPE_MISMATCH;
  int64_t stride = layout->stride[axis];
  for (int i = count - 1; i >= 0; i--) {
    if (shape_is_fault(stride)) return SHAPE_OVERFLOW;
    sizes[i] = extents[i]; // they may be the layout's own, which are about to move
    strides[i] = stride;
    if (extents[i]) stride = scale_stride(stride, extents[i]);
  }
  splice_axes(layout, axis, 1, count);
  for (int i = 0; i < count; i++) {
    layout->extent[axis + i] = sizes[i];
    layout->stride[axis + i] = strides[i];
  }
  return SHAPE_OK;
}

shape_status shape_layout_broadcast(shape_layout *layout, int64_t extent) {
  shape_status status = check_new_axis(layout, extent);
  if (status) return status;
  splice_axes(layout, 0, 0, 1);
  layout->extent[0] = extent;
  layout->stride[0] = 0;
  return SHAPE_OK;
}

shape_status shape_layout_flip(shape_layout *layout, int axis, int64_t *start) {
  shape_status status = check_plain_axis(layout, axis);
  if (status) return status;
  if (shape_is_fault(layout->stride[axis])) return SHAPE_OVERFLOW;
  start_at(layout, axis, layout->extent[axis] - 1, start);
  layout->stride[axis] = -layout->stride[axis];
  return SHAPE_OK;
}

shape_status shape_layout_slide(shape_layout *layout, int axis, int64_t length) {
  shape_status status = check_plain_axis(layout, axis);
  if (status) return status;
  int64_t extent = layout->extent[axis];
  if (length < 0) return SHAPE_NEGATIVE;
  if (length > extent) return SHAPE_OUT_OF_RANGE;
  shape_layout runs = *layout;
  runs.extent[axis] = shape_checked_add(extent - length, 1);
  status = check_new_axis(&runs, length);
  if (status) return status;
  runs.extent[runs.rank] = length;
  runs.stride[runs.rank] = runs.stride[axis];
  runs.rank++;
  *layout = runs;
  return SHAPE_OK;
}
