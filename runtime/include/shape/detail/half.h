// Between float and the bits of f16 and bf16. Narrowing rounds to nearest, ties to even. A NaN
// keeps its sign and the top of its payload, and comes out quiet unless it is a bf16 being widened.
//
// Those are the rules of the processors' own instructions, which are used where the build has them.
// Arithmetic on the bits does the same everywhere else.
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
  // x86 has an instruction too, but it turns subnormals into 0.
#if SHAPE_GNU && defined(__aarch64__) && defined(__ARM_FEATURE_BF16_SCALAR_ARITHMETIC)
  uint32_t half;
  __asm__("bfcvt %h0, %s1" : "=w"(half) : "w"(value));
  return (uint16_t)half;
#else
  uint32_t bits = shape_float_to_bits(value);
  bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
  if (is_nan) return (uint16_t)(bits >> 16 | 0x40U);
  return (uint16_t)((bits + 0x7fffU + (bits >> 16 & 1U)) >> 16);
#endif
}

// A float's exponent has a bias of 127, and an f16's one of 15.
#define SHAPE_F16_REBIAS (UINT32_C(112) << 23)

SHAPE_INLINE float shape_f16_widen_bits(uint16_t half) {
  uint32_t sign = (uint32_t)(half & 0x8000U) << 16;
  uint32_t magnitude = half & 0x7fffU;
  if (magnitude >= 0x7c00U) {
    uint32_t quiet = magnitude > 0x7c00U ? UINT32_C(0x400000) : 0;
    return shape_float_from_bits(sign | 0x7f800000U | quiet | magnitude << 13);
  }
  bool is_normal = magnitude >= 0x400U;
  if (is_normal) return shape_float_from_bits(sign | ((magnitude << 13) + SHAPE_F16_REBIAS));
  // A subnormal counts units of 2^-24.
  return shape_float_from_bits(sign | shape_float_to_bits((float)magnitude / 16777216.0F));
}

SHAPE_INLINE uint16_t shape_f16_narrow_bits(float value) {
  uint32_t bits = shape_float_to_bits(value);
  uint32_t sign = bits >> 16 & 0x8000U;
  uint32_t magnitude = bits & 0x7fffffffU;
  if (magnitude > 0x7f800000U) return (uint16_t)(sign | 0x7e00U | (magnitude >> 13 & 0x3ffU));
  if (magnitude >= 0x477ff000U) return (uint16_t)(sign | 0x7c00U); // 65520 and up
  if (magnitude < 0x33000000U) return (uint16_t)sign;              // below 2^-25

  uint32_t exponent = magnitude >> 23;
  bool is_normal = exponent > 112U;
  uint32_t shift = is_normal ? 13U : 126U - exponent;
  uint32_t digits = is_normal ? magnitude - SHAPE_F16_REBIAS : (magnitude & 0x7fffffU) | 0x800000U;
  digits += (UINT32_C(1) << (shift - 1U)) - 1U + (digits >> shift & 1U);
  return (uint16_t)(sign | digits >> shift);
}

// The compiler's own type is best, since loops over it can be vectorised. Where the processor has
// the instructions and the compiler has no such type, they are written out.
#if !SHAPE_GNU || defined(__CUDACC__)
#elif defined(__clang__) && defined(__F16C__)
#define SHAPE_NATIVE_F16 __fp16
#elif defined(__F16C__) && defined(__FLT16_MANT_DIG__)
#define SHAPE_NATIVE_F16 _Float16
#elif defined(__F16C__)
#define SHAPE_WIDEN_F16(out, in) __asm__("vcvtph2ps {%1, %0|%0, %1}" : "=x"(out) : "x"(in))
#define SHAPE_NARROW_F16(out, in) __asm__("vcvtps2ph {$0, %1, %0|%0, %1, 0}" : "=x"(out) : "x"(in))
#elif defined(__ARM_FP) && defined(__ARM_FP16_FORMAT_IEEE) && (__ARM_FP & 2)
#define SHAPE_NATIVE_F16 __fp16
#elif defined(__arm__) && defined(__ARM_FP) && defined(__ARM_FEATURE_FMA) // VFPv4, as in Cortex-M4
#define SHAPE_WIDEN_F16(out, in) __asm__("vcvtb.f32.f16 %0, %1" : "=t"(out) : "t"(in))
#define SHAPE_NARROW_F16(out, in) __asm__("vcvtb.f16.f32 %0, %1" : "=t"(out) : "t"(in))
#endif

#ifdef SHAPE_NATIVE_F16
__extension__ typedef SHAPE_NATIVE_F16 shape_native_f16;
#endif

SHAPE_INLINE float shape_f16_to_float(uint16_t half) {
#if defined(SHAPE_NATIVE_F16)
  shape_native_f16 native;
  SHAPE_MEMCPY(&native, &half, sizeof native);
  return (float)native;
#elif defined(SHAPE_WIDEN_F16)
  float value;
  SHAPE_WIDEN_F16(value, shape_float_from_bits(half));
  return value;
#else
  return shape_f16_widen_bits(half);
#endif
}

SHAPE_INLINE uint16_t shape_f16_from_float(float value) {
#if defined(SHAPE_NATIVE_F16)
  shape_native_f16 native = (shape_native_f16)value;
  uint16_t half;
  SHAPE_MEMCPY(&half, &native, sizeof half);
  return half;
#elif defined(SHAPE_NARROW_F16)
  float half;
  SHAPE_NARROW_F16(half, value);
  return (uint16_t)shape_float_to_bits(half);
#else
  return shape_f16_narrow_bits(value);
#endif
}

#endif
