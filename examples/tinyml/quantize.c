// The kernels that carry the same real numbers to another scale or element type.
#include "fixed_point.h"
#include "tiny.shape.h"

int tiny_quantize(const tiny_quantize_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t value = tiny_run_get(&args->input, i) - args->input_zero_point;
    int32_t result = rescale(value, args->multiplier, args->shift) + args->output_zero_point;
    tiny_run_set(&args->output, i, saturate(result));
  }
  return 0;
}

int tiny_quantize_to_u8(const tiny_quantize_to_u8_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t value = tiny_run_get(&args->input, i) - args->input_zero_point;
    int32_t result = rescale(value, args->multiplier, args->shift) + args->output_zero_point;
    tiny_unsigned_run_set(&args->output, i, (uint8_t)clamp(result, 0, UINT8_MAX));
  }
  return 0;
}

int tiny_quantize_u8(const tiny_quantize_u8_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t value = tiny_unsigned_run_get(&args->input, i) - args->input_zero_point;
    int32_t result = rescale(value, args->multiplier, args->shift) + args->output_zero_point;
    tiny_run_set(&args->output, i, saturate(result));
  }
  return 0;
}

int tiny_quantize_f32(const tiny_quantize_f32_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    float steps = tiny_real_run_get(&args->input, i) / args->output_scale;
    tiny_run_set(&args->output, i, nearest_element(steps, args->output_zero_point));
  }
  return 0;
}

int tiny_dequantize(const tiny_dequantize_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    int32_t value = tiny_run_get(&args->input, i) - args->input_zero_point;
    tiny_real_run_set(&args->output, i, (float)value * args->input_scale);
  }
  return 0;
}
