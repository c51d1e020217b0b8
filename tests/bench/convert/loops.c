// The casts of the plain loops, written so that the compiler may vectorise them.
#include "bench.h"

#include <math.h>
#include <string.h>

static inline float to_f32(float value) {
  return value;
}

static inline uint8_t to_u8(float value) {
  return (uint8_t)rintf(value > 0 ? (value < 255 ? value : 255) : 0);
}

static inline int8_t to_i8(float value) {
  return (int8_t)rintf(value > -128 ? (value < 127 ? value : 127) : -128);
}

static inline uint16_t to_bf16(float value) {
  return shape_bf16_from_float(value);
}

static inline uint16_t to_f16(float value) {
#ifdef __FLT16_MAX__
  __extension__ _Float16 half = (_Float16)value;
  uint16_t bits;
  memcpy(&bits, &half, sizeof bits);
  return bits;
#else
  return shape_f16_from_float(value);
#endif
}

#include "cases_loops.inc"
