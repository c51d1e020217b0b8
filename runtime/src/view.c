// View steps on a shape_tensor: the steps of steps.c, and the pointer moved to the new start.
//
// A step touches no element and never leaves the memory of its source, so it checks only the
// layout's fields one by one. All of shape_tensor_check would cost firmware too much flash.
#include <shape/detail/algebra.h>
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

// The pointer of an empty tensor may be NULL, to which not even 0 can be added.
static void move_start(shape_tensor *tensor, ptrdiff_t start) {
  if (start) tensor->data = (char *)tensor->data + start * shape_dtype_bytes(tensor->dtype);
}

shape_status shape_view_at(shape_tensor *tensor, int axis, int64_t index) {
  int64_t start = 0;
  shape_status status = check_source(tensor);
  if (!status) status = shape_layout_at(&tensor->layout, axis, index, &start);
  move_start(tensor, (ptrdiff_t)start);
  return status;
}

shape_status shape_view_slice(shape_tensor *tensor, int axis, int64_t begin, int64_t end) {
  int64_t start = 0;
  shape_status status = check_source(tensor);
  if (!status) status = shape_layout_slice(&tensor->layout, axis, begin, end, &start);
  move_start(tensor, (ptrdiff_t)start);
  return status;
}

shape_status shape_view_window(shape_tensor *tensor, int axis, int64_t begin, int64_t length) {
  return shape_view_slice(tensor, axis, begin, shape_checked_add(begin, length));
}

shape_status shape_view_every(shape_tensor *tensor, int axis, int64_t step) {
  shape_status status = check_source(tensor);
  return status ? status : shape_layout_every(&tensor->layout, axis, step);
}

shape_status shape_view_permute(shape_tensor *tensor, const int *axes) {
  shape_status status = check_source(tensor);
  if (status) return status;
  if (!axes && tensor->layout.rank > 0) return SHAPE_BAD_ARGUMENT;
  return shape_layout_permute(&tensor->layout, axes);
}

shape_status shape_view_collapse(shape_tensor *tensor, int first, int count) {
  int culprit;
  shape_status status = check_source(tensor);
  return status ? status : shape_layout_collapse(&tensor->layout, first, count, &culprit);
}

shape_status shape_view_split(shape_tensor *tensor, int axis, const int64_t *extents, int count) {
  shape_status status = check_source(tensor);
  return status ? status : shape_layout_split(&tensor->layout, axis, extents, count);
}

shape_status shape_view_broadcast(shape_tensor *tensor, int64_t extent) {
  shape_status status = check_source(tensor);
  return status ? status : shape_layout_broadcast(&tensor->layout, extent);
}

shape_status shape_view_flip(shape_tensor *tensor, int axis) {
  int64_t start = 0;
  shape_status status = check_source(tensor);
  if (!status) status = shape_layout_flip(&tensor->layout, axis, &start);
  move_start(tensor, (ptrdiff_t)start);
  return status;
}

shape_status shape_view_slide(shape_tensor *tensor, int axis, int64_t length) {
  shape_status status = check_source(tensor);
  return status ? status : shape_layout_slide(&tensor->layout, axis, length);
}
