// The activations that take one element at a time, and so can work in place.
#include "fixed_point.h"
#include "tiny.shape.h"

#include <math.h>

int tiny_clip(const tiny_clip_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t value = tiny_run_get(&args->input, i) - args->input_zero_point;
    int32_t result = rescale(value, args->multiplier, args->shift) + args->output_zero_point;
    tiny_run_set(&args->output, i, (int8_t)clamp(result, args->min, args->max));
  }
  return 0;
}

// Its `min` is the element that stands for 0.
int tiny_relu(const tiny_relu_args *args, void *context) {
  const tiny_clip_args clip = {args->input,
                               args->output,
                               args->multiplier,
                               args->shift,
                               args->input_zero_point,
                               args->output_zero_point,
                               args->min,
                               args->max};
  return tiny_clip(&clip, context);
}

int tiny_leaky_relu(const tiny_leaky_relu_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t value = tiny_run_get(&args->input, i) - args->input_zero_point;
    int32_t result = value >= 0 ? rescale(value, args->multiplier, args->shift)
                                : rescale(value, args->alpha_multiplier, args->alpha_shift);
    tiny_run_set(&args->output, i, saturate(result + args->output_zero_point));
  }
  return 0;
}

// The element that is nearest to a real number from -1 to 1.
static int8_t nearest(float real, float scale, int32_t zero_point) {
  return saturate((int32_t)roundf(real * (1 / scale)) + zero_point);
}

int tiny_logistic(const tiny_logistic_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    float x = args->input_scale * (float)(tiny_run_get(&args->input, i) - args->input_zero_point);
    tiny_run_set(&args->output, i,
                 nearest(1 / (1 + expf(-x)), args->output_scale, args->output_zero_point));
  }
  return 0;
}

int tiny_tanh(const tiny_tanh_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    float x = args->input_scale * (float)(tiny_run_get(&args->input, i) - args->input_zero_point);
    tiny_run_set(&args->output, i, nearest(tanhf(x), args->output_scale, args->output_zero_point));
  }
  return 0;
}
