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

// An element that is not an f64, as the nearest float.
SHAPE_KERNEL float shape_load_as_float(const void *src, shape_dtype from) {
  switch (from) {
  case SHAPE_F16: return shape_load_f16((const uint16_t *)src);
  case SHAPE_BF16: return shape_load_bf16((const uint16_t *)src);
  case SHAPE_F32: return shape_load_f32((const float *)src);
  case SHAPE_I8: return (float)shape_load_i8((const int8_t *)src);
  case SHAPE_I16: return (float)shape_load_i16((const int16_t *)src);
  case SHAPE_I32: return (float)shape_load_i32((const int32_t *)src);
  case SHAPE_I64: return (float)shape_load_i64((const int64_t *)src);
  case SHAPE_U8: return (float)shape_load_u8((const uint8_t *)src);
  case SHAPE_U16: return (float)shape_load_u16((const uint16_t *)src);
  case SHAPE_U32: return (float)shape_load_u32((const uint32_t *)src);
  case SHAPE_U64: return (float)shape_load_u64((const uint64_t *)src);
  default: return shape_load_bool((const bool *)src) ? 1.0F : 0.0F;
  }
}

// Neither type is f64.
SHAPE_KERNEL void shape_scale_element(void *dst, shape_dtype to, const void *src, shape_dtype from,
                                      float scale, float bias) {
  float value = shape_rounded_product(shape_load_as_float(src, from), scale) + bias;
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
