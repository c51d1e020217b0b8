// Between float and the bits of f16 and bf16. Narrowing rounds to nearest, ties to even, and a
// NaN stays a NaN.
#ifndef SHAPE_DETAIL_HALF_H
#define SHAPE_DETAIL_HALF_H

#include <shape/detail/compiler.h>

SHAPE_INLINE uint32_t shape_float_to_bits(float value) {
  uint32_t bits;
  SHAPE_MEMCPY(&bits, &value, sizeof bits);
  return bits;
}

SHAPE_INLINE float shape_float_from_bits(uint32_t bits) {
  float value;
  SHAPE_MEMCPY(&value, &bits, sizeof value);
  return value;
}

SHAPE_INLINE float shape_bf16_to_float(uint16_t half) {
  return shape_float_from_bits((uint32_t)half << 16);
}

SHAPE_INLINE uint16_t shape_bf16_from_float(float value) {
  uint32_t bits = shape_float_to_bits(value);
  if ((bits & 0x7fffffffU) > 0x7f800000U) return (uint16_t)(bits >> 16 | 0x40U);
  return (uint16_t)((bits + 0x7fffU + (bits >> 16 & 1U)) >> 16);
}

SHAPE_INLINE float shape_f16_to_float(uint16_t half) {
  uint32_t sign = (uint32_t)(half & 0x8000U) << 16;
  uint32_t magnitude = half & 0x7fffU;
  if (magnitude >= 0x7c00U) return shape_float_from_bits(sign | 0x7f800000U | magnitude << 13);
  if (magnitude >= 0x400U) return shape_float_from_bits(sign | ((magnitude << 13) + (112U << 23)));
  // A subnormal counts units of 2^-24.
  return shape_float_from_bits(sign | shape_float_to_bits((float)magnitude / 16777216.0F));
}

SHAPE_INLINE uint16_t shape_f16_from_float(float value) {
  uint32_t bits = shape_float_to_bits(value);
  uint32_t sign = bits >> 16 & 0x8000U;
  uint32_t magnitude = bits & 0x7fffffffU;
  if (magnitude > 0x7f800000U) return (uint16_t)(sign | 0x7e00U | (magnitude >> 13 & 0x3ffU));
  if (magnitude >= 0x477ff000U) return (uint16_t)(sign | 0x7c00U); // 65520 and up
  if (magnitude < 0x33000000U) return (uint16_t)sign;              // below 2^-25

  uint32_t exponent = magnitude >> 23;
  bool normal = exponent > 112U;
  uint32_t shift = normal ? 13U : 126U - exponent;
  uint32_t digits = normal ? magnitude - (112U << 23) : (magnitude & 0x7fffffU) | 0x800000U;
  digits += (UINT32_C(1) << (shift - 1U)) - 1U + (digits >> shift & 1U);
  return (uint16_t)(sign | digits >> shift);
}

#endif
