// How vector kernels scale neighbouring elements. scale.h defines the result.
//
// The elements may all be alike, as those of one plane are. Or each may have a pair of its own, as
// along a window function. Or their pairs may repeat, as those of whole pixels do.
#ifndef SHAPE_DETAIL_CONVERT_SCALING_H
#define SHAPE_DETAIL_CONVERT_SCALING_H

#include <shape/detail/convert/scale.h>

#define SHAPE_MOST_FLOATS 16 // in a vector

typedef struct shape_scaling {
  bool is_on;
  float scale, bias; // of elements that are alike

  ptrdiff_t stride; // from one element's pair to the next one's, or 0 if they are alike
  const float *scales;
  const float *biases;
  ptrdiff_t bias_stride; // 0 if there are none, and `biases` is a vector of zeros

  int period; // after so many elements the pairs repeat, or 0
  int phase;  // where in its period the first element is

  bool has_table;    // the elements are alike, and have one byte: see vector/table.h
  const char *table; // their results
} shape_scaling;

// The scaling of elements from the one that takes the scale and bias at `pair`. This reads a pair
// that they share, so call it outside the loops that store: for all that the compiler knows, any
// store may change the pair.
SHAPE_KERNEL shape_scaling shape_scaling_of(const shape_patch *patch, ptrdiff_t pair,
                                            ptrdiff_t stride) {
  SHAPE_ALIGNAS(SHAPE_CACHE_LINE) static const float zeros[SHAPE_MOST_FLOATS] = {0};
  shape_scaling scaling = {patch->is_scaled, 1, 0, 0, NULL, NULL, 0, 0, 0, false, NULL};
  const shape_values values = patch->values;
  if (!patch->is_scaled) return scaling;
  if (stride == 0) {
    scaling.scale = values.scale[pair];
    scaling.bias = shape_bias_at(&values, pair);
    return scaling;
  }
  scaling.stride = stride;
  scaling.scales = values.scale + pair;
  scaling.biases = values.bias ? values.bias + pair : zeros;
  scaling.bias_stride = values.bias ? stride : 0;
  return scaling;
}

// The scaling of the elements from `first` on.
SHAPE_KERNEL shape_scaling shape_scaling_from(shape_scaling scaling, ptrdiff_t first) {
  if (scaling.stride == 0) return scaling;
  if (scaling.period > 0) {
    int phase = (int)((scaling.phase + first) % scaling.period);
    first = phase - scaling.phase;
    scaling.phase = phase;
  }
  scaling.scales += first * scaling.stride;
  scaling.biases += first * scaling.bias_stride;
  return scaling;
}

// Whether to look up each element's result, on a path that can: for the 256 values of a byte, that
// is quicker than going by way of floats, if the results are narrower than those.
SHAPE_KERNEL bool shape_suits_table(shape_dtype to, shape_dtype from, bool is_scaled) {
  if (from != SHAPE_U8 && from != SHAPE_I8) return false;
  return shape_dtype_is_half(to) || (is_scaled && (to == SHAPE_U8 || to == SHAPE_I8));
}

#endif
