// Vector casts for one width. Values travel in lanes of 32 bits, as floats or as signed integers,
// so each element type needs only a way in and a way out. Results are those of cast.h.
#ifdef SHAPE_WIDTH

typedef double SHAPE_V(doubles)
    __attribute__((vector_size(2 * SHAPE_WIDTH), aligned(1), may_alias));
typedef uint64_t SHAPE_V(double_bits)
    __attribute__((vector_size(2 * SHAPE_WIDTH), aligned(1), may_alias));

#ifndef SHAPE_VECTOR_F16
SHAPE_KERNEL SHAPE_VECTOR SHAPE_V(load_f16)(const char *src) {
  SHAPE_VECTOR half = SHAPE_V(load_widened)(src, 2, false), magnitude = half & 0x7fff;
  SHAPE_VECTOR normal = (magnitude << 13) + (112 << 23) + ((magnitude > 0x7bff) & (112 << 23));
  SHAPE_V(f32) subnormal = __builtin_convertvector(magnitude, SHAPE_V(f32)) / 16777216;
  return SHAPE_V(select)(magnitude > 0x3ff, normal, (SHAPE_VECTOR)subnormal) |
         (SHAPE_VECTOR)((SHAPE_V(u32))(half ^ magnitude) << 16);
}

SHAPE_KERNEL void SHAPE_V(store_f16)(char *dst, SHAPE_VECTOR floats) {
  const SHAPE_VECTOR zero = {0};
  SHAPE_VECTOR magnitude = floats & INT32_MAX, scale, is_nan = magnitude > 0x7f800000;
  SHAPE_X86_BINARY("minps", magnitude, magnitude, zero + 0x47800000); // 65536 becomes infinity
  // Adding 2^13 times the leading bit, but at least that of a subnormal, makes the adder round.
  SHAPE_X86_BINARY("maxps", scale, magnitude & 0x7f800000, zero + (113 << 23));
  scale += 13 << 23;
  SHAPE_VECTOR digits = (SHAPE_VECTOR)((SHAPE_V(f32))magnitude + (SHAPE_V(f32))scale) - scale;
  SHAPE_VECTOR half = digits + (scale >> 13) - (126 << 10);
  SHAPE_V(store_narrowed)(dst, SHAPE_I16, half | (is_nan & 0x200) | (floats >> 16 & -0x8000));
}
#endif

SHAPE_KERNEL void SHAPE_V(store_bf16)(char *dst, SHAPE_VECTOR floats) {
  SHAPE_V(u32) bits = (SHAPE_V(u32))floats;
  SHAPE_VECTOR rounded = (SHAPE_VECTOR)(bits + 0x7fff + (bits >> 16 & 1));
  rounded = SHAPE_V(if_nan)(floats, floats | 0x400000, rounded);
#if SHAPE_WIDTH == 64
  rounded = shape_v64_unzip_odd(rounded, rounded, 2);
  shape_v32_store(dst, __builtin_shufflevector(rounded, rounded, SHAPE_LIST(8, SHAPE_FROM, 0)));
#else
  SHAPE_V(store_narrowed)(dst, SHAPE_I16, rounded >> 16);
#endif
}

// On the way to a type narrower than a float, a double is first rounded to odd. For bf16 it keeps
// 12 digits, which even the subnormal floats in its range hold exactly.
SHAPE_KERNEL SHAPE_VECTOR SHAPE_V(load_f64)(const void *src, shape_dtype to) {
  uint64_t lost = to == SHAPE_F32 ? 0 : (UINT64_C(1) << (to == SHAPE_BF16 ? 41 : 29)) - 1;
  SHAPE_V(double_bits) bits = *(const SHAPE_V(double_bits) *)src;
  bits = (bits | ((bits & lost) + lost)) & ~lost;
  return (SHAPE_VECTOR) __builtin_convertvector((SHAPE_V(doubles))bits, SHAPE_V(f32));
}

SHAPE_KERNEL void SHAPE_V(store_f64)(void *dst, SHAPE_VECTOR floats) {
  *(SHAPE_V(doubles) *)dst = __builtin_convertvector((SHAPE_V(f32))floats, SHAPE_V(doubles));
}

SHAPE_KERNEL SHAPE_VECTOR SHAPE_V(load_lanes)(const char *src, shape_dtype from, shape_dtype to) {
  int bytes = shape_bytes_of(from);
  if (from == SHAPE_F64) return SHAPE_V(load_f64)(src, to);
  if (from == SHAPE_F16) return SHAPE_V(load_f16)(src);
  if (bytes == 4) return SHAPE_V(load)(src);
  SHAPE_VECTOR lanes = SHAPE_V(load_widened)(src, bytes, shape_dtype_is_signed(from));
  if (from == SHAPE_BF16) return (SHAPE_VECTOR)((SHAPE_V(u32))lanes << 16);
  return from == SHAPE_BOOL ? (lanes > 0) & 1 : lanes;
}

// Casts a quarter as many elements as the width, between types that shape_has_vector_cast accepts.
SHAPE_KERNEL void SHAPE_V(cast)(char *dst, shape_dtype to, const char *src, shape_dtype from) {
  SHAPE_VECTOR lanes = SHAPE_V(load_lanes)(src, from, to);
  if (to == SHAPE_BOOL)
    lanes = ((shape_dtype_is_float(from) ? lanes & INT32_MAX : lanes) != 0) & 1;
  else if (shape_dtype_is_float(to) && !shape_dtype_is_float(from))
    lanes = (SHAPE_VECTOR) __builtin_convertvector(lanes, SHAPE_V(f32));
  else if (shape_dtype_is_float(from) && !shape_dtype_is_float(to))
    lanes = SHAPE_V(round)(lanes, to);

  if (to == SHAPE_F16)
    SHAPE_V(store_f16)(dst, lanes);
  else if (to == SHAPE_BF16)
    SHAPE_V(store_bf16)(dst, lanes);
  else if (to == SHAPE_F64)
    SHAPE_V(store_f64)(dst, lanes);
  else if (shape_bytes_of(to) == 4)
    SHAPE_V(store)(dst, lanes);
  else
    SHAPE_V(store_narrowed)(dst, to == SHAPE_BOOL ? SHAPE_U8 : to, lanes);
}

#endif
