// The kernels of two operands. Each reads element i of both before it writes element i, so the
// output may lie over either.
#include "fixed_point.h"
#include "tiny.shape.h"

// A run that is shorter than the output repeats, as a bias does.
static int32_t operand(const tiny_run *run, ptrdiff_t i, int32_t zero_point) {
  return tiny_run_get(run, i % run->dim_i) - zero_point;
}

// Terms are added on one scale, with 20 more bits so that little is lost in getting there.
static int32_t to_common_scale(int32_t value, int32_t multiplier, int32_t shift) {
  return rescale(value * (1 << 20), multiplier, shift);
}

int tiny_add(const tiny_add_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t input = operand(&args->input, i, args->input_zero_point);
    int32_t other = operand(&args->other, i, args->other_zero_point);
    int32_t sum = to_common_scale(input, args->input_multiplier, args->input_shift) +
                  to_common_scale(other, args->other_multiplier, args->other_shift);
    int32_t result = rescale(sum, args->multiplier, args->shift) + args->output_zero_point;
    tiny_run_set(&args->output, i, (int8_t)clamp(result, args->min, args->max));
  }
  return 0;
}

int tiny_sub(const tiny_sub_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t input = operand(&args->input, i, args->input_zero_point);
    int32_t other = operand(&args->other, i, args->other_zero_point);
    int32_t difference = to_common_scale(input, args->input_multiplier, args->input_shift) -
                         to_common_scale(other, args->other_multiplier, args->other_shift);
    int32_t result = rescale(difference, args->multiplier, args->shift) + args->output_zero_point;
    tiny_run_set(&args->output, i, (int8_t)clamp(result, args->min, args->max));
  }
  return 0;
}

int tiny_mul(const tiny_mul_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t input = operand(&args->input, i, args->input_zero_point);
    int32_t other = operand(&args->other, i, args->other_zero_point);
    int32_t product = input * other;
    int32_t result = rescale(product, args->multiplier, args->shift) + args->output_zero_point;
    tiny_run_set(&args->output, i, (int8_t)clamp(result, args->min, args->max));
  }
  return 0;
}

// `other` is the slope below 0.
int tiny_prelu(const tiny_prelu_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t input = operand(&args->input, i, args->input_zero_point);
    int32_t slope = operand(&args->other, i, args->other_zero_point);
    int32_t result = input >= 0 ? rescale(input, args->multiplier, args->shift)
                                : rescale(input * slope, args->alpha_multiplier, args->alpha_shift);
    tiny_run_set(&args->output, i, saturate(result + args->output_zero_point));
  }
  return 0;
}

// These two have no scales, so import gives them only operands that are quantised alike.
int tiny_maximum(const tiny_maximum_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t input = operand(&args->input, i, 0), other = operand(&args->other, i, 0);
    tiny_run_set(&args->output, i, (int8_t)(input > other ? input : other));
  }
  return 0;
}

int tiny_minimum(const tiny_minimum_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t input = operand(&args->input, i, 0), other = operand(&args->other, i, 0);
    tiny_run_set(&args->output, i, (int8_t)(input < other ? input : other));
  }
  return 0;
}
