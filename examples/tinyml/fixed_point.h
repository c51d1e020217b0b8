// Real numbers in integers, rounded at the places where TFLite's reference kernels round.
//
// A quantised element q stands for (q - zero_point) * scale. A kernel works on q - zero_point in 32
// bits, and then multiplies by a ratio of scales, which it is given as multiplier * 2^(shift - 31).
#ifndef TINYML_FIXED_POINT_H
#define TINYML_FIXED_POINT_H

#include <math.h>
#include <stdint.h>

static inline int32_t clamp(int32_t value, int32_t least, int32_t most) {
  if (value < least) return least;
  return value > most ? most : value;
}

static inline int8_t saturate(int32_t value) {
  return (int8_t)clamp(value, INT8_MIN, INT8_MAX);
}

// `steps` is a real number divided by its scale. Halves are rounded away from zero.
static inline int8_t nearest_element(float steps, int32_t zero_point) {
  float bounded = fminf(fmaxf(roundf(steps), INT16_MIN), INT16_MAX); // so that it fits an integer
  return saturate((int32_t)bounded + zero_point);
}

// value * fraction / 2^31, with halves rounded up. The two are not both INT32_MIN.
static inline int32_t times_fraction(int32_t value, int32_t fraction) {
  return (int32_t)(((int64_t)value * fraction + (1 << 30)) >> 31);
}

// value / 2^bits, with halves rounded away from zero. `bits` is from 0 to 31.
static inline int32_t shift_right_rounding(int32_t value, int32_t bits) {
  uint32_t mask = (UINT32_C(1) << bits) - 1;
  uint32_t largest_rounded_down = (mask >> 1) + (value < 0);
  return (value >> bits) + (((uint32_t)value & mask) > largest_rounded_down);
}

// value * multiplier * 2^(shift - 31), which rounds twice if the shift is to the right.
static inline int32_t rescale(int32_t value, int32_t multiplier, int32_t shift) {
  if (shift > 0) return times_fraction((int32_t)((uint32_t)value << shift), multiplier);
  return shift_right_rounding(times_fraction(value, multiplier), -shift);
}

#endif
