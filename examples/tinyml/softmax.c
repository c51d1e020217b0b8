// Softmax in integers alone: exp(x - largest) over the sum of all such, in steps of 1/256.
//
// A name that ends in _qN holds a real number times 2^N. A "fraction" is one with 31 such bits.
#include "fixed_point.h"
#include "tiny.shape.h"

#define ALMOST_ONE INT32_MAX

static int32_t shift_left_saturating(int32_t value, int bits) {
  if (value > INT32_MAX >> bits) return INT32_MAX;
  if (value < INT32_MIN >> bits) return INT32_MIN;
  return value * (1 << bits);
}

// exp(x) for a fraction from -1/4 to 0: Taylor's series around -1/8, up to the fourth power.
static int32_t exp_near_zero(int32_t x) {
  const int32_t exp_of_centre = 1895147668, one_third = 715827883;
  int32_t d = x + (1 << 28);
  int32_t d2 = times_fraction(d, d), d3 = times_fraction(d2, d), d4 = times_fraction(d2, d2);
  int32_t twice_higher_terms = times_fraction(shift_right_rounding(d4, 2) + d3, one_third) + d2;
  int32_t series = d + shift_right_rounding(twice_higher_terms, 1);
  return exp_of_centre + times_fraction(exp_of_centre, series);
}

// exp(x) as a fraction, for x from -32 to 0. Each bit of the whole quarters in x is one factor.
static int32_t exp_of_negative(int32_t x_q26) {
  // exp(-1/4), exp(-1/2), exp(-1) and so on to exp(-16).
  static const int32_t factors[] = {1672461947, 1302514674, 790015084, 290630308,
                                    39332535,   720401,     242};
  const int32_t quarter_q26 = 1 << 24;
  if (x_q26 == 0) return ALMOST_ONE;
  int32_t rest_q26 = (x_q26 & (quarter_q26 - 1)) - quarter_q26;
  int32_t quarters = (rest_q26 - x_q26) / quarter_q26;
  int32_t result = exp_near_zero(rest_q26 * (1 << 5));
  for (int bit = 0; bit < 7; bit++)
    if (quarters >> bit & 1) result = times_fraction(result, factors[bit]);
  return result;
}

// 1 / (2 * half), for a fraction from 1/2 to 1: three steps of Newton's method.
static int32_t reciprocal_of_twice(int32_t half) {
  const int32_t one_q29 = 1 << 29;
  int32_t guess_q29 = 1515870810 + times_fraction(half, -1010580540); // (48 - 32 * half) / 17
  for (int step = 0; step < 3; step++) {
    int32_t error_q29 = one_q29 - times_fraction(half, guess_q29);
    guess_q29 += shift_left_saturating(times_fraction(guess_q29, error_q29), 2);
  }
  return shift_left_saturating(guess_q29, 1);
}

// exp(x - largest) as a fraction, from the difference of the two elements.
static int32_t weight_of(const tiny_softmax_args *args, int32_t difference) {
  if (difference < args->diff_min) return 0;
  return exp_of_negative(rescale(difference, args->multiplier, args->shift));
}

static void softmax_row(const tiny_softmax_args *args, ptrdiff_t n) {
  const tiny_rows *input = &args->input;
  int32_t largest = INT8_MIN;
  for (ptrdiff_t c = 0; c < input->dim_c; c++)
    if (tiny_rows_get(input, n, c) > largest) largest = (int32_t)tiny_rows_get(input, n, c);

  // The sum is at least 1. It is taken apart as 2^power times a number from 1 to 2.
  uint64_t sum_q19 = 0;
  for (ptrdiff_t c = 0; c < input->dim_c; c++)
    sum_q19 +=
        (uint32_t)shift_right_rounding(weight_of(args, tiny_rows_get(input, n, c) - largest), 12);
  int power = 0;
  while (sum_q19 >> (20 + power) > 0) power++;
  int32_t reciprocal = reciprocal_of_twice((int32_t)(sum_q19 << 11 >> power));

  int spare_bits = power + 31 - 8;
  for (ptrdiff_t c = 0; c < input->dim_c; c++) {
    int32_t weight = weight_of(args, tiny_rows_get(input, n, c) - largest);
    int32_t steps =
        spare_bits > 31 ? 0 : shift_right_rounding(times_fraction(reciprocal, weight), spare_bits);
    tiny_rows_set(&args->output, n, c, saturate(steps + INT8_MIN));
  }
}

int tiny_softmax(const tiny_softmax_args *args, void *context) {
  (void)context;
  for (ptrdiff_t n = 0; n < args->input.dim_n; n++) softmax_row(args, n);
  return 0;
}
