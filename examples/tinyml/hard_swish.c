// Hard swish: x times a gate, which rises in a straight line from 0 at x = -3 to 1 at x = 3.
//
// TFLite works it out in 16 bits, so a "fraction" here is a real number times 2^15.
#include "fixed_point.h"
#include "tiny.shape.h"

#include <math.h>

// It stands for fraction * 2^(shift - 15).
typedef struct short_factor {
  int32_t fraction;
  int shift;
} short_factor;

static short_factor factor_of(float real) {
  short_factor factor;
  factor.fraction = clamp((int32_t)roundf(frexpf(real, &factor.shift) * 32768), 0, INT16_MAX);
  return factor;
}

static int32_t times_short_fraction(int32_t value, int32_t fraction) {
  return (value * fraction + (1 << 14)) >> 15;
}

static int32_t shift_left_in_16_bits(int32_t value, int bits) {
  return clamp(value * (1 << (bits < 15 ? bits : 15)), INT16_MIN, INT16_MAX);
}

// `third` takes x to x / 3 as a fraction. The last bit of a shift to the left comes after the
// product, so that only a result that is out of range saturates.
static int32_t gate_of(int32_t x, short_factor third) {
  if (third.shift > 0) x = shift_left_in_16_bits(x, third.shift - 1);
  x = times_short_fraction(x, third.fraction);
  if (third.shift > 0) x = shift_left_in_16_bits(x, 1);
  if (third.shift < 0) x = shift_right_rounding(x, -third.shift);
  return (x + (1 << 15)) >> 1;
}

int tiny_hard_swish(const tiny_hard_swish_args *args, void *context) {
  (void)context;
  const int32_t finer = 128; // a centred element has room for 7 more bits
  float fine_scale = args->input_scale / (float)finer;
  short_factor third = factor_of(fine_scale / (3.0F / 32768));
  short_factor to_output = factor_of(fine_scale / args->output_scale);
  if (to_output.shift > 0 || to_output.shift < -31 || third.shift < -31) return 1;

  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t x = (tiny_run_get(&args->input, i) - args->input_zero_point) * finer;
    int32_t gated = gate_of(x, third) * times_short_fraction(x, to_output.fraction) / (1 << 15);
    int32_t result = shift_right_rounding(gated, -to_output.shift) + args->output_zero_point;
    tiny_run_set(&args->output, i, saturate(result));
  }
  return 0;
}
