// Decoders of runs: shape_decode_q4_0 and so on, which turn packed values into an array of the type
// that `_get` returns. Whole blocks go through vectors, a group of 16 values at a time. Any other
// value is loaded on its own.
#ifndef SHAPE_DETAIL_PACKED_DECODE_H
#define SHAPE_DETAIL_PACKED_DECODE_H

#include <shape/detail/packed/element.h>
#include <shape/detail/packed/wide.h>

// Reads the `count` values at the offsets `first`, `first + stride` and so on from `data`.
typedef void shape_decoder(void *values, const void *data, ptrdiff_t first, ptrdiff_t stride,
                           ptrdiff_t count);

#if SHAPE_VECTOR_BYTES
// One lane for each value of a group. The compiler cuts the larger types to the vectors it has.
typedef int8_t shape_group_i8 __attribute__((vector_size(16)));
typedef uint8_t shape_group_u8 __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint16_t shape_group_pairs __attribute__((vector_size(16)));
typedef int16_t shape_group_i16 __attribute__((vector_size(32)));
typedef int32_t shape_group_i32 __attribute__((vector_size(64)));
typedef float shape_group_f32 __attribute__((vector_size(64), aligned(4), may_alias));

// The fields, moved to bit `place` of each lane. x86 cannot shift bytes, so pairs of them are
// shifted, and the mask removes what crosses from a neighbour.
SHAPE_KERNEL shape_group_u8 shape_group_fields(shape_fields fields, unsigned place) {
  shape_group_pairs pairs = (shape_group_pairs) * (const shape_group_u8 *)fields.bytes;
  if (fields.shift >= place)
    pairs >>= fields.shift - place;
  else
    pairs <<= place - fields.shift;
  return (shape_group_u8)pairs & (uint8_t)(((1U << fields.width) - 1) << place);
}

// 16 in each lane whose bit is set.
SHAPE_KERNEL shape_group_u8 shape_group_fifth_bits(const uint8_t *bits) {
  typedef uint64_t halves __attribute__((vector_size(16)));
  const uint64_t in_each_byte = UINT64_MAX / 255;
  const shape_group_u8 own_bit = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  const halves spread = {bits[0] * in_each_byte, bits[1] * in_each_byte};
  return (shape_group_u8)(((shape_group_u8)spread & own_bit) == own_bit) & 16;
}

// q - zero for each value.
SHAPE_KERNEL shape_group_i8 shape_group_integers(const shape_group *group) {
  shape_group_u8 q = shape_group_fields(group->low, 0);
  if (group->high.width) q |= shape_group_fields(group->high, group->low.width);
  if (group->has_fifth_bits) q |= shape_group_fifth_bits(group->fifth_bits);
  return (shape_group_i8)(q - (uint8_t)group->zero);
}

// Scales a vector of floats, of any width, as shape_group_value does.
#define SHAPE_SCALE_GROUP(floats, group, d, m)                                                     \
  do {                                                                                             \
    (floats) *= (d) * (float)(group)->scale;                                                       \
    if ((group)->minimum_use == SHAPE_ADDS_MINIMUM) (floats) += (m) * (float)(group)->minimum;     \
    if ((group)->minimum_use == SHAPE_SUBTRACTS_MINIMUM)                                           \
      (floats) -= (m) * (float)(group)->minimum;                                                   \
  } while (0)
#endif

// Each path has a way to widen an f16, and one to write the values of a group.

SHAPE_KERNEL float shape_narrow_half(uint16_t half) {
  return shape_f16_to_float(half);
}

SHAPE_KERNEL void shape_narrow_put_group(float *values, const shape_group *group, float d,
                                         float m) {
  // 32-bit NEON flushes subnormals, but the smallest product here is 2^-24.
#if SHAPE_VECTOR_BYTES
  shape_group_i16 halves = __builtin_convertvector(shape_group_integers(group), shape_group_i16);
  shape_group_i32 words = __builtin_convertvector(halves, shape_group_i32);
  shape_group_f32 floats = __builtin_convertvector(words, shape_group_f32);
  SHAPE_SCALE_GROUP(floats, group, d, m);
  *(shape_group_f32 *)values = floats;
#else
  for (unsigned i = 0; i < SHAPE_GROUP_VALUES; i++)
    shape_store_f32(values + i, shape_group_value(group, d, m, i));
#endif
}

#ifdef SHAPE_PACKED_WIDE
SHAPE_PACKED_WIDE SHAPE_KERNEL float shape_wide_half(uint16_t half) {
  float value;
  __asm__("vcvtph2ps {%1, %0|%0, %1}" : "=x"(value) : "x"(shape_float_from_bits(half)));
  return value;
}

// Writes the values of the first 8 lanes. gcc would take two steps to widen them.
SHAPE_PACKED_WIDE SHAPE_KERNEL void shape_wide_put_eight(float *values, shape_group_i8 integers,
                                                         const shape_group *group, float d,
                                                         float m) {
  typedef int32_t eight_words __attribute__((vector_size(32)));
  typedef float eight_floats __attribute__((vector_size(32), aligned(4), may_alias));
  eight_words words;
  __asm__("vpmovsxbd {%1, %0|%0, %1}" : "=x"(words) : "x"(integers));
  eight_floats floats = __builtin_convertvector(words, eight_floats);
  SHAPE_SCALE_GROUP(floats, group, d, m);
  *(eight_floats *)values = floats;
}

SHAPE_PACKED_WIDE SHAPE_KERNEL void shape_wide_put_group(float *values, const shape_group *group,
                                                         float d, float m) {
  shape_group_i8 first = shape_group_integers(group);
  shape_group_i8 second =
      __builtin_shufflevector(first, first, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7);
  shape_wide_put_eight(values, first, group, d, m);
  shape_wide_put_eight(values + 8, second, group, d, m);
}
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name types and attributes.

// shape_narrow_blocks_q4_0 and so on: `count` whole blocks.
#define SHAPE_DEFINE_BLOCKS(path, attributes, name, block, stored)                                 \
  attributes SHAPE_FUNCTION void shape_##path##_blocks_##name(                                     \
      float *SHAPE_RESTRICT values, const stored *SHAPE_RESTRICT blocks, ptrdiff_t count) {        \
    SHAPE_PROLOGUE_##path;                                                                         \
    for (; count > 0; count--, blocks++, values += block) {                                        \
      float d = shape_##path##_half(shape_group_of_##name(blocks, 0).d);                           \
      float m = shape_##path##_half(shape_group_of_##name(blocks, 0).m);                           \
      SHAPE_UNROLL_##path for (unsigned first = 0; first < block; first += SHAPE_GROUP_VALUES) {   \
        shape_group group = shape_group_of_##name(blocks, first);                                  \
        shape_##path##_put_group(values + first, &group, d, m);                                    \
      }                                                                                            \
    }                                                                                              \
  }

#define SHAPE_DEFINE_QUANTISED_BLOCKS(dtype, name, kind, bytes, block, stored, value)              \
  SHAPE_PACKED_PATHS(SHAPE_DEFINE_BLOCKS, name, block, stored)                                     \
  SHAPE_FUNCTION void shape_decode_blocks_##name(float *values, const stored *blocks,              \
                                                 ptrdiff_t count) {                                \
    SHAPE_PACKED_CALL(blocks_##name, (values, blocks, count));                                     \
  }
SHAPE_QUANTISED_DTYPES(SHAPE_DEFINE_QUANTISED_BLOCKS)

// Splits `count` bytes into their halves. `sign` is 8 for i4, whose top bit it extends, or else 0.
SHAPE_KERNEL void shape_split_pairs(uint8_t *values, const uint8_t *pairs, ptrdiff_t count,
                                    uint8_t sign) {
#if SHAPE_VECTOR_BYTES
  for (; count >= 16; count -= 16, pairs += 16, values += 32) {
    const shape_fields first = {pairs, 4, 0}, second = {pairs, 4, 4};
    shape_group_u8 low = (shape_group_fields(first, 0) ^ sign) - sign;
    shape_group_u8 high = (shape_group_fields(second, 0) ^ sign) - sign;
    *(shape_group_u8 *)values =
        __builtin_shufflevector(low, high, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    *(shape_group_u8 *)(values + 16) = __builtin_shufflevector(low, high, 8, 24, 9, 25, 10, 26, 11,
                                                               27, 12, 28, 13, 29, 14, 30, 15, 31);
  }
#endif
  for (; count > 0; count--, pairs++, values += 2) {
    uint8_t pair = *pairs;
    values[0] = (uint8_t)(((pair & 15) ^ sign) - sign);
    values[1] = (uint8_t)((pair >> 4 ^ sign) - sign);
  }
}

SHAPE_FUNCTION void shape_decode_blocks_i4(int8_t *values, const uint8_t *pairs, ptrdiff_t count) {
  shape_split_pairs((uint8_t *)values, pairs, count, 8);
}

SHAPE_FUNCTION void shape_decode_blocks_u4(uint8_t *values, const uint8_t *pairs, ptrdiff_t count) {
  shape_split_pairs(values, pairs, count, 0);
}

#define SHAPE_DEFINE_DECODER(dtype, name, kind, bytes, block, stored, value)                       \
  SHAPE_FUNCTION void shape_decode_##name(void *values, const void *data, ptrdiff_t first,         \
                                          ptrdiff_t stride, ptrdiff_t count) {                     \
    for (ptrdiff_t i = 0; i < count;) {                                                            \
      ptrdiff_t offset = first + i * stride;                                                       \
      ptrdiff_t whole = (count - i) / block;                                                       \
      if (stride == 1 && whole > 0 && shape_index_in_block(offset, block) == 0) {                  \
        const stored *blocks = (const stored *)data + shape_block_index(offset, block);            \
        shape_decode_blocks_##name((value *)values + i, blocks, whole);                            \
        i += whole * block;                                                                        \
      } else {                                                                                     \
        value one = shape_load_##name((const stored *)data, offset);                               \
        SHAPE_MEMCPY((value *)values + i++, &one, sizeof one);                                     \
      }                                                                                            \
    }                                                                                              \
  }
SHAPE_PACKED_DTYPES(SHAPE_DEFINE_DECODER)

// NOLINTEND(bugprone-macro-parentheses)

#endif
