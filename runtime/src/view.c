// View steps on a shape_tensor: the steps of steps.c, and the pointer moved to the new start.
//
// A step touches no element and never leaves the memory of its source, so it checks only the
// layout's fields one by one. All of shape_tensor_check would cost firmware too much flash.
//
// A packed type limits the steps further. A view starts on a block, and keeps its rows in one
// piece, which for ggml's types is whole blocks. These checks come before the step changes
// anything.
#include <shape/detail/algebra.h>
#include <shape/detail/packed/layout.h>
#include <shape/view.h>

static shape_status check_source(const shape_tensor *tensor) {
  if (!tensor || (unsigned)tensor->layout.block_count > SHAPE_MAX_BLOCKS) return SHAPE_BAD_ARGUMENT;
  const shape_layout *layout = &tensor->layout;
  for (int i = 0; i < layout->block_count; i++) {
    if (layout->block[i].size < 1) return SHAPE_BAD_ARGUMENT;
    if (layout->block[i].stride < 0) return SHAPE_NEGATIVE;
  }
  return shape_extents_check(layout->extent, layout->rank);
}

static bool is_row_axis(const shape_tensor *tensor, int axis) {
  return shape_dtype_is_packed(tensor->dtype) && axis >= 0 &&
         axis == shape_row_axis(&tensor->layout);
}

// For the steps that would pull the values of a block apart.
static shape_status check_not_row(const shape_tensor *tensor, int axis) {
  shape_status status = check_source(tensor);
  return !status && is_row_axis(tensor, axis) ? SHAPE_BLOCKED_AXIS : status;
}

// Whether the row axis may get this extent. Any other axis may.
static shape_status check_row_length(const shape_tensor *tensor, int axis, int64_t extent) {
  bool cuts_block = is_row_axis(tensor, axis) && shape_dtype_is_quantised(tensor->dtype) &&
                    !shape_is_whole_blocks(extent, tensor->dtype);
  return cuts_block ? SHAPE_BLOCKED_AXIS : SHAPE_OK;
}

static bool has_index(const shape_layout *layout, int axis, int64_t index) {
  return axis >= 0 && axis < layout->rank && index >= 0 && index < layout->extent[axis];
}

// Whether a view may start at this index. One that does not exist is for the step to refuse.
static shape_status check_start(const shape_tensor *tensor, int axis, int64_t index) {
  if (!shape_dtype_is_packed(tensor->dtype) || !has_index(&tensor->layout, axis, index))
    return SHAPE_OK;
  unsigned low_bits = (unsigned)index * (unsigned)tensor->layout.stride[axis];
  return shape_is_whole_blocks(low_bits, tensor->dtype) ? SHAPE_OK : SHAPE_MISALIGNED;
}

// `start` is whole blocks. It is 0 after a failure, when `tensor` may be NULL, and for an empty
// tensor, whose pointer may be NULL too.
static void move_start(shape_tensor *tensor, int64_t start) {
  if (start == 0) return;
  ptrdiff_t blocks = (ptrdiff_t)start;
  if (shape_dtype_is_packed(tensor->dtype)) blocks /= shape_dtype_block(tensor->dtype);
  tensor->data = (char *)tensor->data + blocks * shape_bytes_of(tensor->dtype);
}

shape_status shape_view_at(shape_tensor *tensor, int axis, int64_t index) {
  int64_t start = 0;
  shape_status status = check_source(tensor);
  // Without its row axis a tensor has no rows, unless it is left with one 4-bit integer.
  if (!status && is_row_axis(tensor, axis) && tensor->layout.rank > 1) status = SHAPE_BLOCKED_AXIS;
  if (!status) status = check_row_length(tensor, axis, 1);
  if (!status) status = check_start(tensor, axis, index);
  if (!status) status = shape_layout_at(&tensor->layout, axis, index, &start);
  move_start(tensor, start);
  return status;
}

shape_status shape_view_slice(shape_tensor *tensor, int axis, int64_t begin, int64_t end) {
  int64_t start = 0;
  shape_status status = check_source(tensor);
  if (!status && begin < end && has_index(&tensor->layout, axis, end - 1)) {
    status = check_start(tensor, axis, begin);
    if (!status && begin >= 0) status = check_row_length(tensor, axis, end - begin);
  }
  if (!status) status = shape_layout_slice(&tensor->layout, axis, begin, end, &start);
  move_start(tensor, start);
  return status;
}

shape_status shape_view_window(shape_tensor *tensor, int axis, int64_t begin, int64_t length) {
  return shape_view_slice(tensor, axis, begin, shape_checked_add(begin, length));
}

shape_status shape_view_every(shape_tensor *tensor, int axis, int64_t step) {
  shape_status status = check_not_row(tensor, axis);
  return status ? status : shape_layout_every(&tensor->layout, axis, step);
}

shape_status shape_view_permute(shape_tensor *tensor, const int *axes) {
  shape_status status = check_source(tensor);
  if (status) return status;
  if (!axes && tensor->layout.rank > 0) return SHAPE_BAD_ARGUMENT;
  return shape_layout_permute(&tensor->layout, axes);
}

shape_status shape_view_collapse(shape_tensor *tensor, int first, int count) {
  shape_status status = check_source(tensor);
  return status ? status : shape_layout_collapse(&tensor->layout, first, count);
}

shape_status shape_view_split(shape_tensor *tensor, int axis, const int64_t *extents, int count) {
  shape_status status = check_source(tensor);
  if (!status && extents && count > 0 && count <= SHAPE_MAX_RANK)
    status = check_row_length(tensor, axis, extents[count - 1]);
  return status ? status : shape_layout_split(&tensor->layout, axis, extents, count);
}

shape_status shape_view_broadcast(shape_tensor *tensor, int64_t extent) {
  shape_status status = check_source(tensor);
  return status ? status : shape_layout_broadcast(&tensor->layout, extent);
}

shape_status shape_view_flip(shape_tensor *tensor, int axis) {
  int64_t start = 0;
  shape_status status = check_not_row(tensor, axis);
  if (!status && has_index(&tensor->layout, axis, 0))
    status = check_start(tensor, axis, tensor->layout.extent[axis] - 1);
  if (!status) status = shape_layout_flip(&tensor->layout, axis, &start);
  move_start(tensor, start);
  return status;
}

shape_status shape_view_slide(shape_tensor *tensor, int axis, int64_t length) {
  shape_status status = check_not_row(tensor, axis);
  return status ? status : shape_layout_slide(&tensor->layout, axis, length);
}
