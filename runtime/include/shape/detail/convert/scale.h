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

// How neighbouring elements are scaled, if they are: all alike, or each by a pair of its own.
typedef struct shape_scaling {
  bool is_on;
  ptrdiff_t stride;    // from one element's pair to the next one's, or 0 if they are alike
  shape_values values; // from the first element's pair on
  float scale, bias;   // of elements that are alike
} shape_scaling;

// This reads a pair that is shared, so call it outside the loops that store: the compiler must
// assume that any store may change the pair.
SHAPE_KERNEL shape_scaling shape_scaling_of(const shape_patch *patch, ptrdiff_t pair,
                                            ptrdiff_t stride) {
  shape_scaling scaling = {patch->is_scaled, 0, patch->values, 1, 0};
  if (!patch->is_scaled) return scaling;
  scaling.stride = stride;
  if (stride == 0) {
    scaling.scale = patch->values.scale[pair];
    scaling.bias = shape_bias_at(&patch->values, pair);
  } else {
    scaling.values = shape_values_at(patch->values, pair);
  }
  return scaling;
}

// The scaling of the elements from `first` on.
SHAPE_KERNEL shape_scaling shape_scaling_from(shape_scaling scaling, ptrdiff_t first) {
  if (scaling.stride != 0) scaling.values = shape_values_at(scaling.values, first * scaling.stride);
  return scaling;
}

// Casts `count` neighbouring elements one by one, where vectors cannot.
SHAPE_KERNEL void shape_cast_elements(char *dst, shape_dtype to, const char *src, shape_dtype from,
                                      int count, shape_scaling scaling) {
  for (ptrdiff_t i = 0; i < count; i++) {
    char *target = dst + i * shape_bytes_of(to);
    const char *source = src + i * shape_bytes_of(from);
    if (!scaling.is_on) {
      shape_cast_element(target, to, source, from);
      continue;
    }
    if (scaling.stride != 0) {
      scaling.scale = scaling.values.scale[i * scaling.stride];
      scaling.bias = shape_bias_at(&scaling.values, i * scaling.stride);
    }
    shape_scale_element(target, to, source, from, scaling.scale, scaling.bias);
  }
}

#endif
