// The casts of the plain loops, written so that the compiler may vectorise them.
#include "bench.h"

#include <math.h>
#include <string.h>

// Local copies, which no store can change.
#define BENCH_LOCAL_PAIRS                                                                          \
  const float scale[3] = {bench_scale[0], bench_scale[1], bench_scale[2]};                         \
  const float bias[3] = {bench_bias[0], bench_bias[1], bench_bias[2]}

static inline float from_f32(float value) {
  return value;
}

static inline float from_u8(uint8_t value) {
  return value;
}

static inline float from_bf16(uint16_t bits) {
  return shape_bf16_to_float(bits);
}

static inline float from_f16(uint16_t bits) {
  return shape_f16_to_float(bits);
}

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
