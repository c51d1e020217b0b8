// Loads and stores of one packed value: shape_load_q4_0(data, offset) and so on, where `offset`
// counts values from the start of the block at `data`, and may be negative.
#ifndef SHAPE_DETAIL_PACKED_ELEMENT_H
#define SHAPE_DETAIL_PACKED_ELEMENT_H

#include <shape/detail/dtype_table.h>
#include <shape/detail/packed/groups.h>

// Where in its block the value at `offset` lies. `values`, the size of a block, is a power of two.
SHAPE_INLINE unsigned shape_index_in_block(ptrdiff_t offset, unsigned values) {
  return (unsigned)((size_t)offset % values);
}

// The block that holds the value at `offset`. The division is exact, and so becomes one shift.
SHAPE_INLINE ptrdiff_t shape_block_index(ptrdiff_t offset, unsigned values) {
  return (offset & -(ptrdiff_t)values) / (ptrdiff_t)values;
}

SHAPE_INLINE uint8_t shape_load_u4(const uint8_t *data, ptrdiff_t offset) {
  unsigned shift = 4 * shape_index_in_block(offset, 2);
  return (uint8_t)(data[shape_block_index(offset, 2)] >> shift & 15);
}

SHAPE_INLINE int8_t shape_load_i4(const uint8_t *data, ptrdiff_t offset) {
  return (int8_t)((shape_load_u4(data, offset) ^ 8) - 8);
}

// Stores the four low bits of `bits`, and keeps the other half of the byte.
SHAPE_INLINE void shape_store_nibble(uint8_t *data, ptrdiff_t offset, unsigned bits) {
  unsigned shift = 4 * shape_index_in_block(offset, 2);
  uint8_t *pair = data + shape_block_index(offset, 2);
  *pair = (uint8_t)((*pair & (0xf0U >> shift)) | (bits & 15U) << shift);
}

// The four bits of a value, which saturates as in any cast to an integer.
SHAPE_INLINE uint8_t shape_nibble_of_u4(uint8_t value) {
  return value > 15 ? (uint8_t)15 : value;
}

SHAPE_INLINE uint8_t shape_nibble_of_i4(int8_t value) {
  if (value < -8) value = -8;
  if (value > 7) value = 7;
  return (uint8_t)(value & 15);
}

// `byte` has the bits of an int8_t or a uint8_t.
SHAPE_INLINE uint8_t shape_nibble_of(uint8_t byte, bool is_signed) {
  return is_signed ? shape_nibble_of_i4((int8_t)byte) : shape_nibble_of_u4(byte);
}

SHAPE_INLINE void shape_store_u4(uint8_t *data, ptrdiff_t offset, uint8_t value) {
  shape_store_nibble(data, offset, shape_nibble_of_u4(value));
}

SHAPE_INLINE void shape_store_i4(uint8_t *data, ptrdiff_t offset, int8_t value) {
  shape_store_nibble(data, offset, shape_nibble_of_i4(value));
}

// NOLINTBEGIN(bugprone-macro-parentheses): `stored` names a type.
#define SHAPE_DEFINE_QUANTISED_LOAD(dtype, name, kind, bytes, block, stored, value)                \
  SHAPE_INLINE float shape_load_##name(const stored *data, ptrdiff_t offset) {                     \
    unsigned index = shape_index_in_block(offset, block);                                          \
    unsigned in_group = index % SHAPE_GROUP_VALUES;                                                \
    shape_group group =                                                                            \
        shape_group_of_##name(data + shape_block_index(offset, block), index - in_group);          \
    return shape_group_value(&group, shape_f16_to_float(group.d), shape_f16_to_float(group.m),     \
                             in_group);                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)
SHAPE_QUANTISED_DTYPES(SHAPE_DEFINE_QUANTISED_LOAD)

#endif
