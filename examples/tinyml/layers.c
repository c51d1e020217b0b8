// The kernels that sum products of an input and a filter. Padding stands for the real number 0, so
// a tap that falls outside the input adds nothing.
#include "fixed_point.h"
#include "tiny.shape.h"

// What turns a channel's sum into an element of the output. Each kernel with a filter has them.
typedef struct output_stage {
  tiny_channels bias, multiplier;
  tiny_shifts shift;
  int32_t zero_point, min, max;
} output_stage;

#define OUTPUT_STAGE(args)                                                                         \
  {(args)->bias, (args)->multiplier, (args)->shift, (args)->output_zero_point,                     \
   (args)->min,  (args)->max}

static int8_t finish(const output_stage *stage, ptrdiff_t out, int32_t sum) {
  int32_t scaled =
      rescale(sum + tiny_channels_get(&stage->bias, out),
              tiny_channels_get(&stage->multiplier, out), tiny_shifts_get(&stage->shift, out));
  return (int8_t)clamp(scaled + stage->zero_point, stage->min, stage->max);
}

static int32_t dot(const int8_t *input, int32_t zero_point, const int8_t *filter, ptrdiff_t count) {
  int32_t sum = 0;
  for (ptrdiff_t i = 0; i < count; i++) sum += (input[i] - zero_point) * filter[i];
  return sum;
}

static bool is_inside(const tiny_map *map, ptrdiff_t y, ptrdiff_t x) {
  return y >= 0 && y < map->dim_h && x >= 0 && x < map->dim_w;
}

// The sum for one element of the output.
static int32_t convolve(const tiny_conv_2d_args *args, ptrdiff_t n, ptrdiff_t y, ptrdiff_t x,
                        ptrdiff_t out) {
  const tiny_filters *filter = &args->filter;
  ptrdiff_t group = out / (filter->dim_out / args->groups);
  int32_t sum = 0;
  for (ptrdiff_t h = 0; h < filter->dim_h; h++)
    for (ptrdiff_t w = 0; w < filter->dim_w; w++) {
      ptrdiff_t tap_y = y * args->stride_h + h * args->dilation_h - args->pad_top;
      ptrdiff_t tap_x = x * args->stride_w + w * args->dilation_w - args->pad_left;
      if (!is_inside(&args->input, tap_y, tap_x)) continue;
      sum +=
          dot(tiny_map_at_const(&args->input, n, tap_y, tap_x, group * filter->dim_in),
              args->input_zero_point, tiny_filters_at_const(filter, out, h, w, 0), filter->dim_in);
    }
  return sum;
}

int tiny_conv_2d(const tiny_conv_2d_args *args, void *context) {
  (void)context;
  const output_stage stage = OUTPUT_STAGE(args);
  const tiny_map output = args->output;
  for (ptrdiff_t n = 0; n < output.dim_n; n++)
    for (ptrdiff_t y = 0; y < output.dim_h; y++)
      for (ptrdiff_t x = 0; x < output.dim_w; x++)
        for (ptrdiff_t c = 0; c < output.dim_c; c++)
          tiny_map_set(&output, n, y, x, c, finish(&stage, c, convolve(args, n, y, x, c)));
  return 0;
}

// Each channel of the input gives one or more neighbouring channels of the output.
static int32_t convolve_channel(const tiny_depthwise_conv_2d_args *args, ptrdiff_t n, ptrdiff_t y,
                                ptrdiff_t x, ptrdiff_t out) {
  const tiny_depth_filters *filter = &args->filter;
  ptrdiff_t in = out / (filter->dim_out / args->input.dim_c);
  int32_t sum = 0;
  for (ptrdiff_t h = 0; h < filter->dim_h; h++)
    for (ptrdiff_t w = 0; w < filter->dim_w; w++) {
      ptrdiff_t tap_y = y * args->stride_h + h * args->dilation_h - args->pad_top;
      ptrdiff_t tap_x = x * args->stride_w + w * args->dilation_w - args->pad_left;
      if (!is_inside(&args->input, tap_y, tap_x)) continue;
      int32_t value = tiny_map_get(&args->input, n, tap_y, tap_x, in) - args->input_zero_point;
      sum += value * tiny_depth_filters_get(filter, h, w, out);
    }
  return sum;
}

int tiny_depthwise_conv_2d(const tiny_depthwise_conv_2d_args *args, void *context) {
  (void)context;
  const output_stage stage = OUTPUT_STAGE(args);
  const tiny_map output = args->output;
  for (ptrdiff_t n = 0; n < output.dim_n; n++)
    for (ptrdiff_t y = 0; y < output.dim_h; y++)
      for (ptrdiff_t x = 0; x < output.dim_w; x++)
        for (ptrdiff_t c = 0; c < output.dim_c; c++)
          tiny_map_set(&output, n, y, x, c, finish(&stage, c, convolve_channel(args, n, y, x, c)));
  return 0;
}

// Element (y, x) of the input adds to the output from (y, x) * stride - pad on. This goes the other
// way, and gathers what reaches one element of the output, so that it needs no space for the sums.
static int32_t gather(const tiny_transpose_conv_args *args, ptrdiff_t n, ptrdiff_t y, ptrdiff_t x,
                      ptrdiff_t out) {
  const tiny_filters *filter = &args->filter;
  ptrdiff_t padded_y = y + args->pad_top, padded_x = x + args->pad_left;
  int32_t sum = 0;
  for (ptrdiff_t h = padded_y % args->stride_h; h < filter->dim_h; h += args->stride_h)
    for (ptrdiff_t w = padded_x % args->stride_w; w < filter->dim_w; w += args->stride_w) {
      ptrdiff_t tap_y = (padded_y - h) / args->stride_h, tap_x = (padded_x - w) / args->stride_w;
      if (!is_inside(&args->input, tap_y, tap_x)) continue;
      sum += dot(tiny_map_at_const(&args->input, n, tap_y, tap_x, 0), args->input_zero_point,
                 tiny_filters_at_const(filter, out, h, w, 0), filter->dim_in);
    }
  return sum;
}

int tiny_transpose_conv(const tiny_transpose_conv_args *args, void *context) {
  (void)context;
  const output_stage stage = OUTPUT_STAGE(args);
  const tiny_map output = args->output;
  for (ptrdiff_t n = 0; n < output.dim_n; n++)
    for (ptrdiff_t y = 0; y < output.dim_h; y++)
      for (ptrdiff_t x = 0; x < output.dim_w; x++)
        for (ptrdiff_t c = 0; c < output.dim_c; c++)
          tiny_map_set(&output, n, y, x, c, finish(&stage, c, gather(args, n, y, x, c)));
  return 0;
}

int tiny_fully_connected(const tiny_fully_connected_args *args, void *context) {
  (void)context;
  const output_stage stage = OUTPUT_STAGE(args);
  for (ptrdiff_t n = 0; n < args->output.dim_n; n++)
    for (ptrdiff_t out = 0; out < args->output.dim_c; out++) {
      int32_t sum = dot(tiny_rows_at_const(&args->input, n, 0), args->input_zero_point,
                        tiny_matrix_at_const(&args->filter, out, 0), args->filter.dim_in);
      tiny_rows_set(&args->output, n, out, finish(&stage, out, sum));
    }
  return 0;
}

int tiny_batch_matmul(const tiny_batch_matmul_args *args, void *context) {
  (void)context;
  const tiny_matrices input = args->input, other = args->other, output = args->output;
  for (ptrdiff_t n = 0; n < output.dim_n; n++)
    for (ptrdiff_t row = 0; row < output.dim_row; row++)
      for (ptrdiff_t column = 0; column < output.dim_column; column++) {
        int32_t sum = 0;
        for (ptrdiff_t i = 0; i < input.dim_column; i++)
          sum += (tiny_matrices_get(&input, n, row, i) - args->input_zero_point) *
                 (tiny_matrices_get(&other, n, i, column) - args->other_zero_point);
        int32_t result = rescale(sum, args->multiplier, args->shift) + args->output_zero_point;
        tiny_matrices_set(&output, n, row, column, saturate(result));
      }
  return 0;
}
