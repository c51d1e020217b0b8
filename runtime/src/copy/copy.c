// shape_copy: checks its arguments, then visits every element of the padded destination.
#include <shape/detail/algebra.h>
#include <shape/detail/convert/cast.h>
#include <shape/tensor.h>

static shape_status check_tensors(const shape_tensor *dst, const shape_tensor *src) {
  if (!dst || !src || !shape_dtype_bytes(dst->dtype) || !shape_dtype_bytes(src->dtype))
    return SHAPE_BAD_ARGUMENT;
  if (dst->layout.rank < 0 || dst->layout.rank > SHAPE_MAX_RANK) return SHAPE_BAD_RANK;
  if (dst->layout.rank != src->layout.rank) return SHAPE_MISMATCH;
  for (int axis = 0; axis < dst->layout.rank; axis++)
    if (dst->layout.extent[axis] != src->layout.extent[axis]) return SHAPE_MISMATCH;
  if (dst->read_only) return SHAPE_READ_ONLY;
  if (shape_layout_span(&dst->layout) && (!dst->data || !src->data)) return SHAPE_BAD_ARGUMENT;
  return shape_layout_overlaps(&dst->layout) ? SHAPE_OVERLAP : SHAPE_OK;
}

static void copy_axis(const shape_tensor *dst, char *to, const shape_tensor *src, const char *from,
                      int axis) {
  int to_bytes = shape_dtype_bytes(dst->dtype), from_bytes = shape_dtype_bytes(src->dtype);
  if (axis == dst->layout.rank) {
    if (from)
      shape_cast_element(to, dst->dtype, from, src->dtype);
    else
      shape_store_bits(to, to_bytes, 0);
    return;
  }
  int64_t extent = dst->layout.extent[axis];
  int64_t padded = shape_checked_round_up(extent, shape_layout_group(&dst->layout, axis));
  for (int64_t i = 0; i < padded; i++)
    copy_axis(dst, to + shape_layout_axis_offset(&dst->layout, axis, i) * to_bytes, src,
              from && i < extent
                  ? from + shape_layout_axis_offset(&src->layout, axis, i) * from_bytes
                  : NULL,
              axis + 1);
}

shape_status shape_copy(const shape_tensor *dst, const shape_tensor *src) {
  shape_status status = check_tensors(dst, src);
  if (!status && shape_layout_span(&dst->layout)) copy_axis(dst, dst->data, src, src->data, 0);
  return status;
}
