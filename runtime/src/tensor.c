// Making a shape_tensor over a buffer, checking one that may have been filled in by hand, and
// finding an element.
#include <shape/detail/algebra.h>
#include <shape/detail/generated.h>
#include <shape/detail/packed/layout.h>

static shape_status check_blocks(const shape_layout *layout) {
  if (layout->block_count < 0 || layout->block_count > SHAPE_MAX_BLOCKS) return SHAPE_BAD_ARGUMENT;
  int64_t volume = 1;
  for (int i = 0; i < layout->block_count; i++) {
    const shape_block *block = &layout->block[i];
    if (block->axis < 0 || block->axis >= layout->rank) return SHAPE_BAD_AXIS;
    if (block->size < 1) return SHAPE_BAD_ARGUMENT;
    if (block->stride < 0 || layout->stride[block->axis] < 0) return SHAPE_NEGATIVE;
    volume = shape_checked_multiply(volume, block->size);
  }
  return volume < 0 ? SHAPE_OVERFLOW : SHAPE_OK;
}

shape_status shape_layout_check(const shape_layout *layout) {
  int64_t count;
  shape_status status =
      layout ? shape_count(layout->extent, layout->rank, &count) : SHAPE_BAD_ARGUMENT;
  if (!status) status = check_blocks(layout);
  if (status) return status;
  return shape_layout_padded_span(layout) < 0 ? SHAPE_OVERFLOW : SHAPE_OK;
}

static shape_status check_memory(const void *memory, size_t bytes, shape_dtype dtype,
                                 const shape_layout *layout) {
  shape_status status = shape_dtype_bytes(dtype) ? shape_layout_check(layout) : SHAPE_BAD_ARGUMENT;
  if (!status && shape_dtype_is_packed(dtype)) status = shape_packed_layout_check(layout, dtype);
  if (status) return status;
  int64_t span = shape_layout_padded_span(layout);
  int64_t needed = shape_span_bytes(span, dtype, 1);
  if (needed < 0 || (ptrdiff_t)needed != needed || (ptrdiff_t)span != span) return SHAPE_OVERFLOW;
  return shape_buffer_check(memory, bytes, (uint64_t)needed, (uint32_t)shape_dtype_align(dtype));
}

shape_status shape_tensor_check(const shape_tensor *tensor) {
  if (!tensor) return SHAPE_BAD_ARGUMENT;
  return check_memory(tensor->data, SIZE_MAX, tensor->dtype, &tensor->layout);
}

shape_status shape_tensor_wrap_const(shape_tensor *tensor, const void *memory, size_t bytes,
                                     shape_dtype dtype, const shape_layout *layout) {
  if (!tensor || !layout) return SHAPE_BAD_ARGUMENT;
  // `memory` is the first element, and a negative stride would lead below it.
  shape_status status = shape_extents_check(layout->stride, layout->rank);
  if (!status) status = check_memory(memory, bytes, dtype, layout);
  if (!status) *tensor = shape_tensor_from(memory, dtype, true, layout);
  return status;
}

shape_status shape_tensor_wrap(shape_tensor *tensor, void *memory, size_t bytes, shape_dtype dtype,
                               const shape_layout *layout) {
  shape_status status = shape_tensor_wrap_const(tensor, memory, bytes, dtype, layout);
  if (!status) tensor->read_only = false;
  return status;
}

shape_status shape_tensor_init_const(shape_tensor *tensor, const void *memory, size_t bytes,
                                     shape_dtype dtype, const int64_t *extents, int rank) {
  shape_layout layout;
  shape_status status = shape_layout_arrange(&layout, extents, rank, NULL, NULL);
  return status ? status : shape_tensor_wrap_const(tensor, memory, bytes, dtype, &layout);
}

shape_status shape_tensor_init(shape_tensor *tensor, void *memory, size_t bytes, shape_dtype dtype,
                               const int64_t *extents, int rank) {
  shape_status status = shape_tensor_init_const(tensor, memory, bytes, dtype, extents, rank);
  if (!status) tensor->read_only = false;
  return status;
}

shape_status shape_tensor_at_const(const shape_tensor *tensor, const int64_t *indices,
                                   const void **element) {
  shape_status status = shape_tensor_check(tensor);
  if (status) return status;
  const shape_layout *layout = &tensor->layout;
  if (!element || (layout->rank > 0 && !indices)) return SHAPE_BAD_ARGUMENT;
  for (int axis = 0; axis < layout->rank; axis++)
    if (indices[axis] < 0 || indices[axis] >= layout->extent[axis]) return SHAPE_OUT_OF_RANGE;
  int64_t offset = shape_offset_bytes(shape_layout_offset(layout, indices), tensor->dtype);
  *element = (const char *)tensor->data + (ptrdiff_t)offset;
  return SHAPE_OK;
}

shape_status shape_tensor_at(const shape_tensor *tensor, const int64_t *indices, void **element) {
  const void *found;
  shape_status status = shape_tensor_at_const(tensor, indices, element ? &found : NULL);
  if (status) return status;
  if (tensor->read_only) return SHAPE_READ_ONLY;
  *element = shape_drop_const(found);
  return SHAPE_OK;
}
