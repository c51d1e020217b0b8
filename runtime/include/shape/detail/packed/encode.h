// Encoders of runs, for the four packed types that can be written: shape_encode_i4, _u4, _q4_0 and
// _q8_0. They take an array of the type that `_get` returns.
//
// The two quantisers give the bits of ggml's reference quantisers, built without fused
// multiply-adds. Their loops have constant lengths and no branches, so compilers vectorise them.
#ifndef SHAPE_DETAIL_PACKED_ENCODE_H
#define SHAPE_DETAIL_PACKED_ENCODE_H

#include <shape/detail/packed/element.h>
#include <shape/detail/packed/wide.h>

// Writes `count` values at the offsets from `first` on. For a quantised type, both are whole
// blocks.
typedef void shape_encoder(void *data, ptrdiff_t first, const void *values, ptrdiff_t count);

// At -O3 gcc would unroll a loop of 16 turns before it vectorises, and then do that badly.
#if SHAPE_FOLDS && SHAPE_GCC_VERSION >= 8
#define SHAPE_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define SHAPE_KEEP_LOOP
#endif

SHAPE_KERNEL void shape_join_pairs(uint8_t *SHAPE_RESTRICT pairs,
                                   const uint8_t *SHAPE_RESTRICT values, ptrdiff_t count,
                                   bool is_signed) {
  SHAPE_KEEP_LOOP
  for (ptrdiff_t i = 0; i < count; i++)
    pairs[i] = (uint8_t)(shape_nibble_of(values[2 * i], is_signed) |
                         shape_nibble_of(values[2 * i + 1], is_signed) << 4);
}

// A run may begin and end in the middle of a byte, whose other half it keeps.
SHAPE_KERNEL void shape_encode_nibbles(uint8_t *SHAPE_RESTRICT data, ptrdiff_t first,
                                       const uint8_t *SHAPE_RESTRICT values, ptrdiff_t count,
                                       bool is_signed) {
  if (count > 0 && shape_index_in_block(first, 2) == 1) {
    shape_store_nibble(data, first++, shape_nibble_of(*values++, is_signed));
    count--;
  }
  uint8_t *pairs = data + shape_block_index(first, 2);
#if SHAPE_VECTOR_BYTES
  for (; count >= 32; count -= 32, pairs += 16, values += 32)
    shape_join_pairs(pairs, values, 16, is_signed);
#endif
  shape_join_pairs(pairs, values, count / 2, is_signed);
  if (count % 2)
    shape_store_nibble(pairs, count - 1, shape_nibble_of(values[count - 1], is_signed));
}

SHAPE_FUNCTION void shape_encode_i4(void *data, ptrdiff_t first, const void *values,
                                    ptrdiff_t count) {
  shape_encode_nibbles((uint8_t *)data, first, (const uint8_t *)values, count, true);
}

SHAPE_FUNCTION void shape_encode_u4(void *data, ptrdiff_t first, const void *values,
                                    ptrdiff_t count) {
  shape_encode_nibbles((uint8_t *)data, first, (const uint8_t *)values, count, false);
}

#define SHAPE_QUANTISED_AT_ONCE 32
#define SHAPE_INFINITE_MAGNITUDE INT32_C(0x7f800000)

// The bits of a float without its sign, which are in the same order as the magnitudes.
SHAPE_KERNEL int32_t shape_magnitude_bits(const float *value) {
  return (int32_t)(shape_float_to_bits(shape_load_f32(value)) & INT32_MAX);
}

// The bits of the largest magnitude among a block's values, of which NaNs are left out.
SHAPE_KERNEL int32_t shape_largest_magnitude(const float *values) {
  int32_t largest = 0;
  for (int i = 0; i < SHAPE_QUANTISED_AT_ONCE; i++) {
    int32_t magnitude = shape_magnitude_bits(values + i);
    if (magnitude > SHAPE_INFINITE_MAGNITUDE) magnitude = 0;
    if (magnitude > largest) largest = magnitude;
  }
  return largest;
}

// Divides a block's values by `d` as ggml does, through its reciprocal. The compiler must store the
// products, and so can neither fuse them with a later sum nor keep them in a wider type.
SHAPE_KERNEL void shape_divide_block(float (*quotients)[SHAPE_QUANTISED_AT_ONCE],
                                     const float *values, float d) {
  bool is_zero = shape_magnitude_bits(&d) == 0;
  float reciprocal = is_zero ? 0.0F : 1.0F / d;
#if SHAPE_GNU && !defined(__CUDACC__)
  for (int i = 0; i < SHAPE_QUANTISED_AT_ONCE; i++)
    (*quotients)[i] = shape_load_f32(values + i) * reciprocal;
  __asm__("" : "+m"(*quotients));
#else
  for (int i = 0; i < SHAPE_QUANTISED_AT_ONCE; i++)
    ((volatile float *)*quotients)[i] = shape_load_f32(values + i) * reciprocal;
#endif
}

// Rounds towards zero. Infinity and NaN, for which C has no answer, give 0, as in ggml on x86.
SHAPE_KERNEL int32_t shape_truncate(float value) {
  uint32_t bits = shape_float_to_bits(value);
  bool is_finite = (int32_t)(bits & INT32_MAX) < SHAPE_INFINITE_MAGNITUDE;
  return (int32_t)shape_float_from_bits(bits & (is_finite ? UINT32_MAX : 0));
}

// The first value of the largest magnitude becomes -8, and sets the scale for the rest.
SHAPE_KERNEL void shape_quantise_q4_0(shape_q4_0 *SHAPE_RESTRICT block,
                                      const float *SHAPE_RESTRICT values) {
  int32_t largest = shape_largest_magnitude(values);
  int32_t first = SHAPE_QUANTISED_AT_ONCE;
  for (int32_t i = 0; i < SHAPE_QUANTISED_AT_ONCE; i++) {
    int32_t place = shape_magnitude_bits(values + i) == largest ? i : SHAPE_QUANTISED_AT_ONCE;
    if (place < first) first = place;
  }
  float extreme = largest > 0 ? shape_load_f32(values + first) : 0.0F;
  float d = extreme / -8;
  shape_store_f16(&block->d, d);

  float quotients[SHAPE_QUANTISED_AT_ONCE];
  uint8_t q[SHAPE_QUANTISED_AT_ONCE];
  shape_divide_block(&quotients, values, d);
  for (int i = 0; i < SHAPE_QUANTISED_AT_ONCE; i++)
    q[i] = shape_nibble_of_u4((uint8_t)shape_truncate(quotients[i] + 8.5F));
  SHAPE_KEEP_LOOP
  for (int i = 0; i < 16; i++) block->qs[i] = (uint8_t)(q[i] | q[16 + i] << 4);
}

// The largest magnitude becomes 127, and halves are rounded away from zero.
SHAPE_KERNEL void shape_quantise_q8_0(shape_q8_0 *SHAPE_RESTRICT block,
                                      const float *SHAPE_RESTRICT values) {
  float d = shape_float_from_bits((uint32_t)shape_largest_magnitude(values)) / 127;
  shape_store_f16(&block->d, d);

  // Adding 0.5 itself would carry the float just below it up to 1.
  const uint32_t nearly_half = UINT32_C(0x3effffff), sign = UINT32_C(0x80000000);
  float quotients[SHAPE_QUANTISED_AT_ONCE];
  shape_divide_block(&quotients, values, d);
  for (int i = 0; i < SHAPE_QUANTISED_AT_ONCE; i++) {
    float away = shape_float_from_bits((shape_float_to_bits(quotients[i]) & sign) | nearly_half);
    block->qs[i] = (int8_t)shape_truncate(quotients[i] + away);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name types and attributes.
#define SHAPE_DEFINE_QUANTISER(path, attributes, name)                                             \
  attributes SHAPE_FUNCTION void shape_##path##_quantise_##name(                                   \
      shape_##name *SHAPE_RESTRICT blocks, const float *SHAPE_RESTRICT values, ptrdiff_t count) {  \
    SHAPE_PROLOGUE_##path;                                                                         \
    for (ptrdiff_t i = 0; i < count / SHAPE_QUANTISED_AT_ONCE; i++)                                \
      shape_quantise_##name(blocks + i, values + i * SHAPE_QUANTISED_AT_ONCE);                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
SHAPE_PACKED_PATHS(SHAPE_DEFINE_QUANTISER, q4_0)
SHAPE_PACKED_PATHS(SHAPE_DEFINE_QUANTISER, q8_0)

SHAPE_FUNCTION void shape_encode_q4_0(void *data, ptrdiff_t first, const void *values,
                                      ptrdiff_t count) {
  shape_q4_0 *blocks = (shape_q4_0 *)data + first / SHAPE_QUANTISED_AT_ONCE;
  SHAPE_PACKED_CALL(quantise_q4_0, (blocks, (const float *)values, count));
}

SHAPE_FUNCTION void shape_encode_q8_0(void *data, ptrdiff_t first, const void *values,
                                      ptrdiff_t count) {
  shape_q8_0 *blocks = (shape_q8_0 *)data + first / SHAPE_QUANTISED_AT_ONCE;
  SHAPE_PACKED_CALL(quantise_q8_0, (blocks, (const float *)values, count));
}

#endif
