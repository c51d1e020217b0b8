// The cast of one element, which defines what every vector kernel must also give. Casts round to
// nearest, ties to even; those to integers saturate, with NaN as 0. With constant element types
// the switches fold away.
//
// f16 and bf16 are reached through a float that is rounded to odd: its last bit records whether
// anything was lost, so the second rounding gives what a single one would.
#ifndef SHAPE_DETAIL_CONVERT_CAST_H
#define SHAPE_DETAIL_CONVERT_CAST_H

#include <shape/detail/convert/target.h>
#include <shape/detail/element.h>
#include <shape/detail/traits.h>

// The largest value of an integer type.
SHAPE_KERNEL uint64_t shape_dtype_highest(shape_dtype dtype) {
  return UINT64_MAX >> ((64 - 8 * shape_bytes_of(dtype) + shape_dtype_is_signed(dtype)) & 63);
}

SHAPE_KERNEL int64_t shape_dtype_lowest(shape_dtype dtype) {
  return shape_dtype_is_signed(dtype) ? -(int64_t)shape_dtype_highest(dtype) - 1 : 0;
}

SHAPE_KERNEL uint64_t shape_load_bits(const void *element, int bytes) {
  switch (bytes) {
  case 1: return shape_load_u8((const uint8_t *)element);
  case 2: return shape_load_u16((const uint16_t *)element);
  case 4: return shape_load_u32((const uint32_t *)element);
  default: return shape_load_u64((const uint64_t *)element);
  }
}

SHAPE_KERNEL void shape_store_bits(void *element, int bytes, uint64_t bits) {
  switch (bytes) {
  case 1: shape_store_u8((uint8_t *)element, (uint8_t)bits); break;
  case 2: shape_store_u16((uint16_t *)element, (uint16_t)bits); break;
  case 4: shape_store_u32((uint32_t *)element, (uint32_t)bits); break;
  default: shape_store_u64((uint64_t *)element, bits); break;
  }
}

SHAPE_FUNCTION float shape_odd_from_unsigned(uint64_t value) {
  float scale = 1;
  for (; value >> 24; scale *= 2) value = value >> 1 | (value & 1);
  return (float)(int32_t)value * scale;
}

SHAPE_FUNCTION float shape_odd_from_double(double value) {
  uint32_t bits = shape_float_to_bits((float)value);
  double nearest = (double)shape_float_from_bits(bits);
  if (nearest < value || nearest > value) {
    bool beyond = (nearest > value) == (value > 0);
    bits = (bits - (beyond ? 1U : 0U)) | 1U;
  }
  return shape_float_from_bits(bits);
}

SHAPE_KERNEL void shape_put_half(void *dst, shape_dtype to, float value) {
  shape_store_u16((uint16_t *)dst,
                  to == SHAPE_F16 ? shape_f16_from_float(value) : shape_bf16_from_float(value));
}

SHAPE_KERNEL void shape_put_unsigned(void *dst, shape_dtype to, uint64_t value) {
  uint64_t highest = to == SHAPE_BOOL ? 1 : shape_dtype_highest(to);
  if (shape_dtype_is_half(to))
    shape_put_half(dst, to, value >> 24 ? shape_odd_from_unsigned(value) : (float)(int32_t)value);
  else if (to == SHAPE_F32)
    shape_store_f32((float *)dst, (float)value);
  else if (to == SHAPE_F64)
    shape_store_f64((double *)dst, (double)value);
  else
    shape_store_bits(dst, shape_bytes_of(to), value > highest ? highest : value);
}

SHAPE_KERNEL void shape_put_signed(void *dst, shape_dtype to, int64_t value) {
  int64_t lowest = shape_dtype_lowest(to);
  if (to == SHAPE_F32)
    shape_store_f32((float *)dst, (float)value);
  else if (to == SHAPE_F64)
    shape_store_f64((double *)dst, (double)value);
  else if (value >= 0 || to == SHAPE_BOOL)
    shape_put_unsigned(dst, to, (uint64_t)value);
  else if (shape_dtype_is_half(to))
    shape_put_half(dst, to, -shape_odd_from_unsigned(0 - (uint64_t)value));
  else
    shape_store_bits(dst, shape_bytes_of(to), (uint64_t)(value < lowest ? lowest : value));
}

// The nearest integer to a magnitude of `digits` × 2^`exponent`, or UINT64_MAX if it is larger.
// Working on bits needs no libm, and no compiler flag or floating-point unit can change the answer.
SHAPE_KERNEL uint64_t shape_round_magnitude(uint64_t digits, int width, int exponent) {
  if (exponent >= 0) return exponent + width > 64 ? UINT64_MAX : digits << exponent;
  if (exponent < -width) return 0;
  return (digits + (UINT64_C(1) << (-exponent - 1)) - 1 + (digits >> -exponent & 1)) >> -exponent;
}

// From the bits of a float or double, which has `width` digits and `size` bits, to an integer type.
SHAPE_KERNEL void shape_put_rounded(void *dst, shape_dtype to, uint64_t bits, int width, int size) {
  uint64_t sign = UINT64_C(1) << (size - 1), one = UINT64_C(1) << (width - 1);
  uint64_t magnitude = bits & (sign - 1), highest = shape_dtype_highest(to);
  int bias = (1 << (size - width - 1)) - 1;
  int exponent = (int)(magnitude >> (width - 1)) - bias - (width - 1);
  uint64_t whole = shape_round_magnitude((bits & (one - 1)) | one, width, exponent);
  if (to == SHAPE_BOOL)
    whole = magnitude != 0;
  else if (magnitude > sign - one)
    whole = 0;
  else if (bits & sign)
    whole = whole > highest || !shape_dtype_is_signed(to) ? (uint64_t)shape_dtype_lowest(to)
                                                          : 0 - whole;
  else if (whole > highest)
    whole = highest;
  shape_store_bits(dst, shape_bytes_of(to), whole);
}

SHAPE_KERNEL void shape_put_float(void *dst, shape_dtype to, float value) {
  if (shape_dtype_is_half(to))
    shape_put_half(dst, to, value);
  else if (to == SHAPE_F32)
    shape_store_f32((float *)dst, value);
  else if (to == SHAPE_F64)
    shape_store_f64((double *)dst, (double)value);
  else
    shape_put_rounded(dst, to, shape_float_to_bits(value), 24, 32);
}

SHAPE_KERNEL void shape_put_double(void *dst, shape_dtype to, const void *src) {
  if (shape_dtype_is_half(to))
    shape_put_half(dst, to, shape_odd_from_double(shape_load_f64((const double *)src)));
  else if (to == SHAPE_F32)
    shape_store_f32((float *)dst, (float)shape_load_f64((const double *)src));
  else
    shape_put_rounded(dst, to, shape_load_bits(src, 8), 53, 64);
}

// The value of an f16, a bf16 or an f32.
SHAPE_KERNEL float shape_load_float(const void *src, shape_dtype from) {
  if (from == SHAPE_F16) return shape_load_f16((const uint16_t *)src);
  if (from == SHAPE_BF16) return shape_load_bf16((const uint16_t *)src);
  return shape_load_f32((const float *)src);
}

SHAPE_KERNEL int64_t shape_load_signed(const void *src, int bytes) {
  switch (bytes) {
  case 1: return shape_load_i8((const int8_t *)src);
  case 2: return shape_load_i16((const int16_t *)src);
  case 4: return shape_load_i32((const int32_t *)src);
  default: return shape_load_i64((const int64_t *)src);
  }
}

// The value of an unsigned integer or a bool.
SHAPE_KERNEL uint64_t shape_load_unsigned(const void *src, shape_dtype from) {
  uint64_t bits = shape_load_bits(src, shape_bytes_of(from));
  return from == SHAPE_BOOL ? bits != 0 : bits;
}

// Between equal types the bits are kept as they are.
SHAPE_KERNEL void shape_cast_element(void *dst, shape_dtype to, const void *src, shape_dtype from) {
  int bytes = shape_bytes_of(from);
  if (to == from)
    shape_store_bits(dst, bytes, shape_load_bits(src, bytes));
  else if (from == SHAPE_F64)
    shape_put_double(dst, to, src);
  else if (shape_dtype_is_float(from))
    shape_put_float(dst, to, shape_load_float(src, from));
  else if (shape_dtype_is_signed(from))
    shape_put_signed(dst, to, shape_load_signed(src, bytes));
  else
    shape_put_unsigned(dst, to, shape_load_unsigned(src, from));
}

#endif
