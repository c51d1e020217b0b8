// Loads and stores of one aligned element, which stay correct when the same bytes are also used
// as another type: shape_load_f32, shape_store_f32, and so on for every element type.
#ifndef SHAPE_DETAIL_ELEMENT_H
#define SHAPE_DETAIL_ELEMENT_H

#include <shape/detail/half.h>

// NOLINTBEGIN(bugprone-macro-parentheses): `type` names a type.
#if SHAPE_GNU || defined(__CUDA_ARCH__)
// Unlike memcpy, this keeps the alignment, so GPUs and small cores still load whole words.
// A load goes through the very type that a store does, without const: otherwise gcc does not see
// that they are one place, and reloads in a loop what it has just stored.
#define SHAPE_DEFINE_ELEMENT(name, type)                                                           \
  typedef type SHAPE_MAY_ALIAS shape_aliasing_##name;                                              \
  SHAPE_INLINE type shape_load_##name(const type *element) {                                       \
    union {                                                                                        \
      const type *given;                                                                           \
      shape_aliasing_##name *as_stored;                                                            \
    } pointer = {element};                                                                         \
    return *pointer.as_stored;                                                                     \
  }                                                                                                \
  SHAPE_INLINE void shape_store_##name(type *element, type value) {                                \
    *(shape_aliasing_##name *)element = value;                                                     \
  }
#else
#define SHAPE_DEFINE_ELEMENT(name, type)                                                           \
  SHAPE_INLINE type shape_load_##name(const type *element) {                                       \
    type value;                                                                                    \
    SHAPE_MEMCPY(&value, element, sizeof value);                                                   \
    return value;                                                                                  \
  }                                                                                                \
  SHAPE_INLINE void shape_store_##name(type *element, type value) {                                \
    SHAPE_MEMCPY(element, &value, sizeof value);                                                   \
  }
#endif
// NOLINTEND(bugprone-macro-parentheses)

SHAPE_DEFINE_ELEMENT(f32, float)
SHAPE_DEFINE_ELEMENT(f64, double)
SHAPE_DEFINE_ELEMENT(i8, int8_t)
SHAPE_DEFINE_ELEMENT(i16, int16_t)
SHAPE_DEFINE_ELEMENT(i32, int32_t)
SHAPE_DEFINE_ELEMENT(i64, int64_t)
SHAPE_DEFINE_ELEMENT(u8, uint8_t)
SHAPE_DEFINE_ELEMENT(u16, uint16_t)
SHAPE_DEFINE_ELEMENT(u32, uint32_t)
SHAPE_DEFINE_ELEMENT(u64, uint64_t)

SHAPE_INLINE float shape_load_f16(const uint16_t *element) {
  return shape_f16_to_float(shape_load_u16(element));
}

SHAPE_INLINE void shape_store_f16(uint16_t *element, float value) {
  shape_store_u16(element, shape_f16_from_float(value));
}

SHAPE_INLINE float shape_load_bf16(const uint16_t *element) {
  return shape_bf16_to_float(shape_load_u16(element));
}

SHAPE_INLINE void shape_store_bf16(uint16_t *element, float value) {
  shape_store_u16(element, shape_bf16_from_float(value));
}

// Read as a byte: a wrapped buffer may hold values other than 0 and 1.
SHAPE_INLINE bool shape_load_bool(const bool *element) {
  return shape_load_u8((const uint8_t *)element) != 0;
}

SHAPE_INLINE void shape_store_bool(bool *element, bool value) {
  shape_store_u8((uint8_t *)element, value ? 1 : 0);
}

#endif
