// Loads of one value from a packed block: shape_load_q4_0(block, index) and so on, where `index`
// counts values from the start of the block and lies inside it. They define what every faster
// decoder must also give.
//
// The results are ggml's, bit for bit, and a fused multiply-add cannot change them: an f16 has 11
// significant bits, a scale and a value have at most 13 between them, and so every product is
// exact. Only the last addition rounds.
#ifndef SHAPE_DETAIL_PACKED_ELEMENT_H
#define SHAPE_DETAIL_PACKED_ELEMENT_H

#include <shape/detail/element.h>
#include <shape/packed.h>

// Field `index` of a byte that is cut into fields of `width` bits, from its low end.
SHAPE_INLINE int shape_bit_field(uint8_t byte, unsigned width, unsigned index) {
  return byte >> (width * index) & ((1 << width) - 1);
}

// ggml spreads consecutive values over consecutive bytes, so that a vector unpacks many at once:
// `run` values take the lowest fields of `run` bytes, the next `run` take the fields above, and
// when those bytes are full the next `run` bytes begin.
SHAPE_INLINE int shape_spread_field(const uint8_t *bytes, unsigned run, unsigned width,
                                    unsigned index) {
  unsigned fields = 8 / width, lap = index / run;
  return shape_bit_field(bytes[lap / fields * run + index % run], width, lap % fields);
}

SHAPE_INLINE uint8_t shape_load_u4(const uint8_t *pair, unsigned index) {
  return (uint8_t)shape_bit_field(*pair, 4, index);
}

SHAPE_INLINE int8_t shape_load_i4(const uint8_t *pair, unsigned index) {
  return (int8_t)((shape_load_u4(pair, index) ^ 8) - 8);
}

// Stores keep the other half of the byte, and the four low bits of the value.
SHAPE_INLINE void shape_store_u4(uint8_t *pair, unsigned index, uint8_t value) {
  unsigned shift = 4 * index;
  *pair = (uint8_t)((*pair & (0xf0U >> shift)) | (value & 0xfU) << shift);
}

SHAPE_INLINE void shape_store_i4(uint8_t *pair, unsigned index, int8_t value) {
  shape_store_u4(pair, index, (uint8_t)value);
}

SHAPE_INLINE float shape_load_q4_0(const shape_q4_0 *block, unsigned index) {
  int q = shape_spread_field(block->qs, 16, 4, index);
  return shape_load_f16(&block->d) * (float)(q - 8);
}

SHAPE_INLINE float shape_load_q4_1(const shape_q4_1 *block, unsigned index) {
  int q = shape_spread_field(block->qs, 16, 4, index);
  return shape_load_f16(&block->d) * (float)q + shape_load_f16(&block->m);
}

SHAPE_INLINE int shape_q5_value(const uint8_t *qs, const uint8_t *qh, unsigned index) {
  return shape_spread_field(qs, 16, 4, index) | shape_bit_field(qh[index / 8], 1, index % 8) << 4;
}

SHAPE_INLINE float shape_load_q5_0(const shape_q5_0 *block, unsigned index) {
  return shape_load_f16(&block->d) * (float)(shape_q5_value(block->qs, block->qh, index) - 16);
}

SHAPE_INLINE float shape_load_q5_1(const shape_q5_1 *block, unsigned index) {
  int q = shape_q5_value(block->qs, block->qh, index);
  return shape_load_f16(&block->d) * (float)q + shape_load_f16(&block->m);
}

SHAPE_INLINE float shape_load_q8_0(const shape_q8_0 *block, unsigned index) {
  return shape_load_f16(&block->d) * (float)block->qs[index];
}

SHAPE_INLINE float shape_load_q2_k(const shape_q2_k *block, unsigned index) {
  uint8_t group = block->scales[index / 16];
  float scale = shape_load_f16(&block->d) * (float)shape_bit_field(group, 4, 0);
  float minimum = shape_load_f16(&block->dmin) * (float)shape_bit_field(group, 4, 1);
  return scale * (float)shape_spread_field(block->qs, 32, 2, index) - minimum;
}

SHAPE_INLINE float shape_load_q3_k(const shape_q3_k *block, unsigned index) {
  unsigned group = index / 16;
  int scale = shape_spread_field(block->scales, 8, 4, group) |
              shape_spread_field(block->scales + 8, 4, 2, group) << 4;
  int q = shape_spread_field(block->qs, 32, 2, index) |
          shape_spread_field(block->hmask, 32, 1, index) << 2;
  return shape_load_f16(&block->d) * (float)(scale - 32) * (float)(q - 4);
}

// One of the 6-bit numbers of q4_k and q5_k: `which` is 0 for a group's scale and 1 for its
// minimum. Those of groups 0 to 3 have a byte each. The others have half of one of the last four
// bytes, and the two bits that the first ones leave over.
SHAPE_INLINE int shape_k_factor(const uint8_t *scales, unsigned which, unsigned group) {
  uint8_t first = scales[4 * which + group % 4];
  if (group < 4) return first & 63;
  return shape_bit_field(scales[4 + group], 4, which) | first >> 6 << 4;
}

SHAPE_INLINE float shape_load_q4_k(const shape_q4_k *block, unsigned index) {
  unsigned group = index / 32;
  float scale = shape_load_f16(&block->d) * (float)shape_k_factor(block->scales, 0, group);
  float minimum = shape_load_f16(&block->dmin) * (float)shape_k_factor(block->scales, 1, group);
  return scale * (float)shape_spread_field(block->qs, 32, 4, index) - minimum;
}

SHAPE_INLINE float shape_load_q5_k(const shape_q5_k *block, unsigned index) {
  unsigned group = index / 32;
  float scale = shape_load_f16(&block->d) * (float)shape_k_factor(block->scales, 0, group);
  float minimum = shape_load_f16(&block->dmin) * (float)shape_k_factor(block->scales, 1, group);
  int q = shape_spread_field(block->qs, 32, 4, index) | shape_spread_field(block->qh, 32, 1, index)
                                                            << 4;
  return scale * (float)q - minimum;
}

SHAPE_INLINE float shape_load_q6_k(const shape_q6_k *block, unsigned index) {
  int q = shape_spread_field(block->ql, 64, 4, index) | shape_spread_field(block->qh, 32, 2, index)
                                                            << 4;
  return shape_load_f16(&block->d) * (float)block->scales[index / 16] * (float)(q - 32);
}

#endif
