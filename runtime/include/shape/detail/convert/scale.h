// The scaling of one element, which defines what every vector kernel must also give: the element
// as a float, times the scale, rounded; plus the bias, rounded; and then cast.
#ifndef SHAPE_DETAIL_CONVERT_SCALE_H
#define SHAPE_DETAIL_CONVERT_SCALE_H

#include <shape/detail/convert/cast.h>
#include <shape/detail/convert/patch.h>

// A product that the compiler can neither fuse with a later sum nor keep in a wider type, whatever
// its flags. Empty assembly does that for nothing; elsewhere it takes a store and a load.
SHAPE_KERNEL float shape_rounded_product(float a, float b) {
#if SHAPE_FOLDS && defined(__SSE_MATH__) && !defined(__CUDACC__)
  float product = a * b;
  __asm__("" : "+x"(product));
#elif SHAPE_FOLDS && defined(__aarch64__) && defined(__ARM_FP) && !defined(__CUDACC__)
  float product = a * b;
  __asm__("" : "+w"(product));
#elif SHAPE_FOLDS && defined(__arm__) && defined(__ARM_FP)
  float product = a * b;
  __asm__("" : "+t"(product));
#else
  volatile float product = a * b;
#endif
  return product;
}

SHAPE_KERNEL float shape_bias_at(const shape_values *values, ptrdiff_t index) {
  return values->bias ? values->bias[index] : 0.0F;
}

// Neither type is f64.
SHAPE_KERNEL void shape_scale_element(void *dst, shape_dtype to, const void *src, shape_dtype from,
                                      float scale, float bias) {
  float value;
  shape_cast_element(&value, SHAPE_F32, src, from);
  value = shape_rounded_product(value, scale) + bias;
  shape_put_float(dst, to, value);
}

// One element of a patch. If that is scaled, it takes the scale and bias at `pair`.
SHAPE_KERNEL void shape_convert_element(void *dst, shape_dtype to, const void *src,
                                        shape_dtype from, const shape_patch *patch,
                                        ptrdiff_t pair) {
  if (patch->is_scaled)
    shape_scale_element(dst, to, src, from, patch->values.scale[pair],
                        shape_bias_at(&patch->values, pair));
  else
    shape_cast_element(dst, to, src, from);
}

#endif
