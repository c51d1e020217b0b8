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

// TensorFlow's quantiser leaves this one in floats, between a `dequantize` and a `quantize`.
int tiny_elu(const tiny_elu_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    float x = tiny_real_run_get(&args->input, i);
    tiny_real_run_set(&args->output, i, x < 0 ? expm1f(x) : x);
  }
  return 0;
}

// The remaining kernels apply a function to the real numbers, and have the same fields.
typedef struct real_mapping {
  tiny_run input, output;
  float input_scale, output_scale;
  int32_t input_zero_point, output_zero_point;
} real_mapping;

#define REAL_MAPPING(args)                                                                         \
  &(const real_mapping) {                                                                          \
    (args)->input, (args)->output, (args)->input_scale, (args)->output_scale,                      \
        (args)->input_zero_point, (args)->output_zero_point                                        \
  }

static int map_reals(const real_mapping *map, float (*function)(float)) {
  for (ptrdiff_t i = 0; i < map->output.dim_i; i++) {
    float x = map->input_scale * (float)(tiny_run_get(&map->input, i) - map->input_zero_point);
    float steps = function(x) * (1 / map->output_scale);
    tiny_run_set(&map->output, i, nearest_element(steps, map->output_zero_point));
  }
  return 0;
}

static float logistic(float x) {
  return 1 / (1 + expf(-x));
}

static float gelu(float x) {
  const float root_of_half = 0.70710678F;
  return 0.5F * x * erfcf(-x * root_of_half);
}

int tiny_logistic(const tiny_logistic_args *args, void *context) {
  (void)context;
  return map_reals(REAL_MAPPING(args), logistic);
}

int tiny_tanh(const tiny_tanh_args *args, void *context) {
  (void)context;
  return map_reals(REAL_MAPPING(args), tanhf);
}

int tiny_gelu(const tiny_gelu_args *args, void *context) {
  (void)context;
  return map_reals(REAL_MAPPING(args), gelu);
}
