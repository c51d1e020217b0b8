// The kernels behind `convert` and shape_copy. Generated headers that convert include this file.
#ifndef SHAPE_DETAIL_CONVERT_H
#define SHAPE_DETAIL_CONVERT_H

#include <shape/detail/algebra.h>
#include <shape/detail/convert/arguments.h>
#include <shape/detail/convert/task.h>
#include <shape/tensor.h>

SHAPE_BEGIN_PRIVATE

// What the attributes of a `convert` add. Axes are those of the destination.
typedef struct shape_convert_options {
  bool is_scaled;
  int scale_axis; // -1 for a single scale and bias
  const float *scale;
  const float *bias;

  unsigned padded_axes; // a bit for each axis on which the destination may be longer
  const int64_t *start; // for every axis, the index at which the source lands; 0 unless padded
  const void *fill;     // one element, which is cast to the destination's type
  shape_dtype fill_dtype;
} shape_convert_options;

// One of `parts` disjoint shares of a conversion, where axis i of `dst` is axis `axes[i]` of `src`.
shape_status shape_convert_part(shape_tensor dst, shape_tensor src, const int *axes,
                                const shape_convert_options *options, int part, int parts);

SHAPE_END_PRIVATE

#endif
