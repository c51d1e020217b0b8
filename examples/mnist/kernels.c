// The float kernels that kernels.shape declares. Every extent comes from the arguments, so they run
// any network of these five operators.
#include "kernels.shape.h"

#include <math.h>

// A pixel of a map, in any of its channels.
typedef struct pixel {
  ptrdiff_t n, y, x;
} pixel;

// A window may reach into the padding, and a pool's may hang over the end.
static bool is_inside(const kernels_map *map, pixel at) {
  return at.y >= 0 && at.y < map->dim_h && at.x >= 0 && at.x < map->dim_w;
}

// Adds what one input pixel gives, through the filters' place (dy, dx), to an output pixel.
static void accumulate(const kernels_conv_2d_args *args, pixel to, pixel from, ptrdiff_t dy,
                       ptrdiff_t dx) {
  for (ptrdiff_t in = 0; in < args->input.dim_c; in++) {
    float value = kernels_map_get(&args->input, from.n, from.y, from.x, in);
    for (ptrdiff_t out = 0; out < args->output.dim_c; out++)
      *kernels_map_at(&args->output, to.n, to.y, to.x, out) +=
          value * kernels_filters_get(&args->filter, out, dy, dx, in);
  }
}

static void convolve_pixel(const kernels_conv_2d_args *args, pixel to) {
  for (ptrdiff_t out = 0; out < args->output.dim_c; out++)
    kernels_map_set(&args->output, to.n, to.y, to.x, out, kernels_biases_get(&args->bias, out));
  for (ptrdiff_t dy = 0; dy < args->filter.dim_h; dy++)
    for (ptrdiff_t dx = 0; dx < args->filter.dim_w; dx++) {
      pixel from = {to.n, to.y * args->stride_h + dy - args->pad_top,
                    to.x * args->stride_w + dx - args->pad_left};
      if (is_inside(&args->input, from)) accumulate(args, to, from, dy, dx);
    }
}

int kernels_conv_2d(const kernels_conv_2d_args *args, void *context) {
  (void)context;
  for (ptrdiff_t n = 0; n < args->output.dim_n; n++)
    for (ptrdiff_t y = 0; y < args->output.dim_h; y++)
      for (ptrdiff_t x = 0; x < args->output.dim_w; x++) convolve_pixel(args, (pixel){n, y, x});
  return 0;
}

static float largest_in_window(const kernels_max_pool_2d_args *args, pixel to, ptrdiff_t c) {
  float largest = -INFINITY;
  for (ptrdiff_t dy = 0; dy < args->window_h; dy++)
    for (ptrdiff_t dx = 0; dx < args->window_w; dx++) {
      pixel from = {to.n, to.y * args->stride_h + dy - args->pad_top,
                    to.x * args->stride_w + dx - args->pad_left};
      if (!is_inside(&args->input, from)) continue;
      float value = kernels_map_get(&args->input, from.n, from.y, from.x, c);
      if (value > largest) largest = value;
    }
  return largest;
}

int kernels_max_pool_2d(const kernels_max_pool_2d_args *args, void *context) {
  (void)context;
  for (ptrdiff_t n = 0; n < args->output.dim_n; n++)
    for (ptrdiff_t y = 0; y < args->output.dim_h; y++)
      for (ptrdiff_t x = 0; x < args->output.dim_w; x++)
        for (ptrdiff_t c = 0; c < args->output.dim_c; c++)
          kernels_map_set(&args->output, n, y, x, c, largest_in_window(args, (pixel){n, y, x}, c));
  return 0;
}

int kernels_fully_connected(const kernels_fully_connected_args *args, void *context) {
  (void)context;
  for (ptrdiff_t n = 0; n < args->output.dim_n; n++)
    for (ptrdiff_t out = 0; out < args->output.dim_c; out++) {
      float sum = kernels_biases_get(&args->bias, out);
      for (ptrdiff_t in = 0; in < args->input.dim_c; in++)
        sum += kernels_rows_get(&args->input, n, in) * kernels_matrix_get(&args->filter, out, in);
      kernels_rows_set(&args->output, n, out, sum);
    }
  return 0;
}

// `other` may be shorter than the input, as one number for each channel is. It then repeats.
int kernels_add(const kernels_add_args *args, void *context) {
  (void)context;
  for (ptrdiff_t start = 0; start < args->output.dim_i; start += args->other.dim_i)
    for (ptrdiff_t i = 0; i < args->other.dim_i; i++) {
      float sum = kernels_run_get(&args->input, start + i) + kernels_run_get(&args->other, i);
      kernels_run_set(&args->output, start + i, sum);
    }
  return 0;
}

int kernels_relu(const kernels_relu_args *args, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < args->output.dim_i; i++) {
    float value = kernels_run_get(&args->input, i);
    kernels_run_set(&args->output, i, value < 0 ? 0 : value);
  }
  return 0;
}
