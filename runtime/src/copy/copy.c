// The functions that copy between generic tensors. Each checks everything before it writes.
#include "copy.h"

#include <shape/detail/algebra.h>
#include <shape/detail/convert.h>

static const shape_convert_options no_options = {.scale_axis = -1};

static shape_status check_extents(const shape_layout *dst, const shape_layout *src,
                                  const shape_convert_options *options) {
  if (dst->rank != src->rank) return SHAPE_MISMATCH;
  bool fits = true;
  for (int axis = 0; axis < dst->rank; axis++) {
    int64_t spare = dst->extent[axis] - src->extent[axis];
    if (options->padded_axes >> axis & 1U)
      fits = fits && options->start[axis] >= 0 && options->start[axis] <= spare;
    else if (spare != 0)
      return SHAPE_MISMATCH;
  }
  return fits ? SHAPE_OK : SHAPE_OUT_OF_RANGE;
}

static shape_status check_options(const shape_tensor *dst, const shape_tensor *src,
                                  const shape_convert_options *options) {
  if (!options->is_scaled) return SHAPE_OK;
  if (!options->scale) return SHAPE_BAD_ARGUMENT;
  if (options->scale_axis < -1 || options->scale_axis >= src->layout.rank) return SHAPE_BAD_AXIS;
  return dst->dtype != SHAPE_F64 && src->dtype != SHAPE_F64 ? SHAPE_OK : SHAPE_UNSUPPORTED;
}

static const char *lowest_element(const shape_tensor *tensor) {
  int64_t offset = shape_offset_bytes(shape_layout_lowest(&tensor->layout), tensor->dtype);
  return (const char *)tensor->data + (ptrdiff_t)offset;
}

static bool is_flipped(const shape_layout *layout) {
  for (int axis = 0; axis < layout->rank; axis++)
    if (layout->stride[axis] < 0) return true;
  return false;
}

// Views may interleave without sharing an element, so only this much of the rule that they must not
// share memory is checked: that they have neither the same first element nor the same lowest.
static bool start_together(const shape_tensor *dst, const shape_tensor *src) {
  if (dst->data != src->data && !is_flipped(&dst->layout) && !is_flipped(&src->layout))
    return false;
  if (shape_layout_span(&src->layout) == 0) return false;
  return dst->data == src->data || lowest_element(dst) == lowest_element(src);
}

static bool is_same_tensor(const shape_tensor *dst, const shape_tensor *src) {
  return dst->data == src->data && dst->dtype == src->dtype &&
         shape_layout_equal(&dst->layout, &src->layout);
}

static shape_status copy_share(const shape_tensor *dst, const shape_tensor *src,
                               const shape_convert_options *options, int part, int parts) {
  shape_status status = shape_tensor_check(dst);
  if (!status) status = shape_tensor_check(src);
  if (!status) status = check_options(dst, src, options);
  if (!status) status = check_extents(&dst->layout, &src->layout, options);
  if (!status) status = shape_destination_check(dst);
  if (status) return status;
  if (start_together(dst, src))
    return is_same_tensor(dst, src) && !options->is_scaled ? SHAPE_OK : SHAPE_OVERLAP;

  const shape_mapping mapping = {.dst = &dst->layout,
                                 .src = &src->layout,
                                 .start = options->padded_axes ? options->start : NULL,
                                 .is_scaled = options->is_scaled,
                                 .scale_axis = options->is_scaled ? options->scale_axis : -1};
  shape_transfer transfer = {.dst = dst->data,
                             .src = src->data,
                             .to = dst->dtype,
                             .from = src->dtype,
                             .values = shape_values_of(options->scale, options->bias, 0),
                             .width = shape_copy_width(),
                             .part = part,
                             .parts = parts};
  if (options->padded_axes)
    transfer.values.fill = shape_fill_bits(dst->dtype, options->fill, options->fill_dtype);
  if (shape_dtype_is_packed(dst->dtype) || shape_dtype_is_packed(src->dtype))
    return shape_copy_packed(&mapping, &transfer, 0, 0);
  shape_copy_checked(&mapping, &transfer);
  return SHAPE_OK;
}

shape_status shape_copy(const shape_tensor *dst, const shape_tensor *src) {
  return shape_copy_quickly(dst, src) ? SHAPE_OK : copy_share(dst, src, &no_options, 0, 1);
}

shape_status shape_copy_scaled(const shape_tensor *dst, const shape_tensor *src, int axis,
                               const float *scale, const float *bias) {
  const shape_convert_options options = {
      .is_scaled = true, .scale_axis = axis, .scale = scale, .bias = bias};
  return copy_share(dst, src, &options, 0, 1);
}

shape_status shape_convert_part(shape_tensor dst, shape_tensor src, const int *axes,
                                const shape_convert_options *options, int part, int parts) {
  if (part < 0 || part >= parts) return SHAPE_OUT_OF_RANGE;
  shape_status status = shape_layout_permute(&src.layout, axes);
  return status ? status : copy_share(&dst, &src, options, part, parts);
}
