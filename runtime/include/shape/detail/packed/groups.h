// What each of ggml's block types means, said once for both the accessors and the vector kernels.
//
// In every type, 16 consecutive values form a group. They share their scales, and their bits lie at
// the same place in 16 consecutive bytes, so that a vector can unpack them at once. A type's
// decoder, shape_group_of_q4_0 and so on, only says where that is. Each value of the group is then
//
//   (d * scale) * (q - zero)  ±  (m * minimum)
//
// That gives ggml's results bit for bit, and a fused multiply-add cannot change them: an f16 has 11
// significant bits, the integers have at most 12 between them, and so each product is exact.
#ifndef SHAPE_DETAIL_PACKED_GROUPS_H
#define SHAPE_DETAIL_PACKED_GROUPS_H

#include <shape/detail/element.h>
#include <shape/packed.h>

#define SHAPE_GROUP_VALUES 16U

// Some bits of each value of a group: value i has `width` bits at `shift` in `bytes[i]`.
typedef struct shape_fields {
  const uint8_t *bytes;
  unsigned width; // 0 if there are none
  unsigned shift;
} shape_fields;

typedef enum shape_minimum_use {
  SHAPE_NO_MINIMUM,
  SHAPE_ADDS_MINIMUM,
  SHAPE_SUBTRACTS_MINIMUM
} shape_minimum_use;

// The bits of `q` are `low`, and above them either `high` or one bit of `fifth_bits`. Eight bits
// are a signed number.
typedef struct shape_group {
  shape_fields low, high;
  bool has_fifth_bits;
  const uint8_t *fifth_bits; // two bytes, with the first value in the lowest bit
  int zero;
  uint16_t d, m; // the bits of an f16, the same for all groups of a block
  int scale, minimum;
  shape_minimum_use minimum_use;
} shape_group;

// ggml spreads a block's values over its bytes in laps. The first `lap` values take the lowest
// `width` bits of `lap` bytes, and the next `lap` values take the bits above. When those bytes are
// full, the next `lap` bytes begin. This finds the fields of the values from `first` on.
SHAPE_INLINE shape_fields shape_fields_at(const uint8_t *bytes, unsigned lap, unsigned width,
                                          unsigned first) {
  unsigned laps_in_byte = 8 / width;
  unsigned laps_done = first / lap;
  unsigned byte = laps_done / laps_in_byte * lap + first % lap;
  shape_fields fields = {bytes + byte, width, laps_done % laps_in_byte * width};
  return fields;
}

SHAPE_INLINE int shape_field(shape_fields fields, unsigned index) {
  return fields.bytes[index] >> fields.shift & ((1 << fields.width) - 1);
}

// The field of one number among those that are spread in this way.
SHAPE_INLINE int shape_field_at(const uint8_t *bytes, unsigned lap, unsigned width,
                                unsigned index) {
  return shape_field(shape_fields_at(bytes, lap, width, index), 0);
}

// A group whose values are d * (q - zero), to which a decoder adds what else its type has.
SHAPE_INLINE shape_group shape_group_from(const uint16_t *d, shape_fields low, int zero) {
  shape_group group = {low, {NULL, 0, 0}, false, NULL, zero, 0, 0, 1, 1, SHAPE_NO_MINIMUM};
  group.d = shape_load_u16(d);
  return group;
}

SHAPE_INLINE void shape_group_add_minimum(shape_group *group, const uint16_t *m) {
  group->m = shape_load_u16(m);
  group->minimum_use = SHAPE_ADDS_MINIMUM;
}

SHAPE_INLINE void shape_group_subtract_minimum(shape_group *group, const uint16_t *m, int minimum) {
  group->m = shape_load_u16(m);
  group->minimum = minimum;
  group->minimum_use = SHAPE_SUBTRACTS_MINIMUM;
}

SHAPE_INLINE void shape_group_add_fifth_bits(shape_group *group, const uint8_t *bits) {
  group->has_fifth_bits = true;
  group->fifth_bits = bits;
}

// The decoders. Each takes the index in the block of a group's first value.

SHAPE_INLINE shape_group shape_group_of_q4_0(const shape_q4_0 *block, unsigned first) {
  return shape_group_from(&block->d, shape_fields_at(block->qs, 16, 4, first), 8);
}

SHAPE_INLINE shape_group shape_group_of_q4_1(const shape_q4_1 *block, unsigned first) {
  shape_group group = shape_group_from(&block->d, shape_fields_at(block->qs, 16, 4, first), 0);
  shape_group_add_minimum(&group, &block->m);
  return group;
}

SHAPE_INLINE shape_group shape_group_of_q5_0(const shape_q5_0 *block, unsigned first) {
  shape_group group = shape_group_from(&block->d, shape_fields_at(block->qs, 16, 4, first), 16);
  shape_group_add_fifth_bits(&group, block->qh + first / 8);
  return group;
}

SHAPE_INLINE shape_group shape_group_of_q5_1(const shape_q5_1 *block, unsigned first) {
  shape_group group = shape_group_from(&block->d, shape_fields_at(block->qs, 16, 4, first), 0);
  shape_group_add_fifth_bits(&group, block->qh + first / 8);
  shape_group_add_minimum(&group, &block->m);
  return group;
}

SHAPE_INLINE shape_group shape_group_of_q8_0(const shape_q8_0 *block, unsigned first) {
  return shape_group_from(&block->d, shape_fields_at((const uint8_t *)block->qs, 32, 8, first), 0);
}

SHAPE_INLINE shape_group shape_group_of_q2_k(const shape_q2_k *block, unsigned first) {
  shape_group group = shape_group_from(&block->d, shape_fields_at(block->qs, 32, 2, first), 0);
  uint8_t factors = block->scales[first / 16];
  group.scale = factors & 15;
  shape_group_subtract_minimum(&group, &block->dmin, factors >> 4);
  return group;
}

SHAPE_INLINE shape_group shape_group_of_q3_k(const shape_q3_k *block, unsigned first) {
  shape_group group = shape_group_from(&block->d, shape_fields_at(block->qs, 32, 2, first), 4);
  group.high = shape_fields_at(block->hmask, 32, 1, first);
  int low = shape_field_at(block->scales, 8, 4, first / 16);
  int high = shape_field_at(block->scales + 8, 4, 2, first / 16);
  group.scale = (low | high << 4) - 32;
  return group;
}

// One of the 6-bit numbers of q4_k and q5_k, for each 32 values: `which` is 0 for the scale and 1
// for the minimum. The first four of each have a byte to themselves. The others have half of one of
// the last four bytes, and the two bits that the first ones leave over.
SHAPE_INLINE int shape_k_factor(const uint8_t *scales, unsigned which, unsigned index) {
  uint8_t own = scales[4 * which + index % 4];
  if (index < 4) return own & 63;
  return (scales[4 + index] >> (4 * which) & 15) | own >> 6 << 4;
}

SHAPE_INLINE shape_group shape_group_of_q4_k(const shape_q4_k *block, unsigned first) {
  shape_group group = shape_group_from(&block->d, shape_fields_at(block->qs, 32, 4, first), 0);
  group.scale = shape_k_factor(block->scales, 0, first / 32);
  shape_group_subtract_minimum(&group, &block->dmin, shape_k_factor(block->scales, 1, first / 32));
  return group;
}

SHAPE_INLINE shape_group shape_group_of_q5_k(const shape_q5_k *block, unsigned first) {
  shape_group group = shape_group_from(&block->d, shape_fields_at(block->qs, 32, 4, first), 0);
  group.high = shape_fields_at(block->qh, 32, 1, first);
  group.scale = shape_k_factor(block->scales, 0, first / 32);
  shape_group_subtract_minimum(&group, &block->dmin, shape_k_factor(block->scales, 1, first / 32));
  return group;
}

SHAPE_INLINE shape_group shape_group_of_q6_k(const shape_q6_k *block, unsigned first) {
  shape_group group = shape_group_from(&block->d, shape_fields_at(block->ql, 64, 4, first), 32);
  group.high = shape_fields_at(block->qh, 32, 2, first);
  group.scale = (int)block->scales[first / 16];
  return group;
}

// Value `index` of a group. `d` and `m` are the group's, as floats.
SHAPE_INLINE float shape_group_value(const shape_group *group, float d, float m, unsigned index) {
  int q = shape_field(group->low, index);
  if (group->low.width == 8) q = (int)((const int8_t *)group->low.bytes)[index];
  if (group->high.width) q |= shape_field(group->high, index) << group->low.width;
  if (group->has_fifth_bits) q |= (group->fifth_bits[index / 8] >> (index % 8) & 1) << 4;

  float product = d * (float)group->scale * (float)(q - group->zero);
  if (group->minimum_use == SHAPE_ADDS_MINIMUM) return product + m * (float)group->minimum;
  if (group->minimum_use == SHAPE_SUBTRACTS_MINIMUM) return product - m * (float)group->minimum;
  return product;
}

#endif
