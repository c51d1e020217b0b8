// The library's half of the generated `_match`, `_bytes` and `_init`.
#include <shape/detail/algebra.h>
#include <shape/detail/generated.h>
#include <shape/detail/packed/layout.h>

shape_status shape_tensor_match(const shape_tensor *tensor, const shape_tensor *model,
                                uint32_t align) {
  if (!tensor) return SHAPE_BAD_ARGUMENT;
  if (tensor->dtype != model->dtype || !shape_layout_equal(&model->layout, &tensor->layout))
    return SHAPE_MISMATCH;
  if (tensor->read_only && !model->read_only) return SHAPE_READ_ONLY;
  return shape_buffer_check(tensor->data, 1, shape_layout_span(&model->layout) > 0, align);
}

uint32_t shape_handle_align(shape_dtype dtype, uint32_t align) {
  if (shape_dtype_bytes(dtype) == 0) return 0;
  uint32_t least = (uint32_t)shape_dtype_align(dtype);
  return align > least ? align : least;
}

static bool is_addressable(int64_t value) {
  return value >= 0 && (ptrdiff_t)value == value;
}

shape_status shape_handle_bytes(size_t *bytes, shape_dtype dtype, uint32_t align, int rank,
                                const int64_t *extents, const shape_arrangement *arrangement,
                                const int64_t *strides) {
  if (!bytes) return SHAPE_BAD_ARGUMENT;
  shape_layout layout;
  int64_t span = 0, count = 0;
  shape_status status = strides ? shape_layout_strided(&layout, extents, rank, strides)
                                : shape_layout_arrange(&layout, extents, rank, arrangement, &span);
  if (!status) status = shape_count(extents, rank, &count);
  if (!status && shape_dtype_is_packed(dtype)) status = shape_packed_layout_check(&layout, dtype);
  if (status) return status;
  if (strides) span = shape_layout_span(&layout);
  int64_t needed = shape_span_bytes(span, dtype, align);
  if (!is_addressable(needed) || !is_addressable(span) || !is_addressable(count))
    return SHAPE_OVERFLOW;
  for (int axis = 0; axis < rank; axis++)
    if (!is_addressable(layout.extent[axis]) || !is_addressable(layout.stride[axis]))
      return SHAPE_OVERFLOW;
  *bytes = (size_t)needed;
  return SHAPE_OK;
}
