// The kernels that make one element of each window. A pool leaves out the padding under its window.
#include "fixed_point.h"
#include "tiny.shape.h"

// The two pools have the same fields.
typedef struct pooling {
  tiny_map input, output;
  int32_t window_h, window_w, stride_h, stride_w, pad_top, pad_left, min, max;
} pooling;

#define POOLING(args)                                                                              \
  {(args)->input,    (args)->output,  (args)->window_h, (args)->window_w, (args)->stride_h,        \
   (args)->stride_w, (args)->pad_top, (args)->pad_left, (args)->min,      (args)->max}

typedef struct window_totals {
  int32_t count, sum, largest;
} window_totals;

static window_totals add_up(const pooling *pool, ptrdiff_t n, ptrdiff_t y, ptrdiff_t x,
                            ptrdiff_t c) {
  ptrdiff_t top = y * pool->stride_h - pool->pad_top, left = x * pool->stride_w - pool->pad_left;
  window_totals totals = {0, 0, INT8_MIN};
  for (ptrdiff_t h = top < 0 ? 0 : top; h < top + pool->window_h && h < pool->input.dim_h; h++)
    for (ptrdiff_t w = left < 0 ? 0 : left; w < left + pool->window_w && w < pool->input.dim_w;
         w++) {
      int8_t value = tiny_map_get(&pool->input, n, h, w, c);
      totals.count++;
      totals.sum += value;
      if (value > totals.largest) totals.largest = (int32_t)value;
    }
  return totals;
}

// Halves are rounded away from zero.
static int32_t average(window_totals totals) {
  int32_t half = totals.sum > 0 ? totals.count / 2 : -(totals.count / 2);
  return (totals.sum + half) / totals.count;
}

static int run_pool(const pooling *pool, bool averages) {
  for (ptrdiff_t n = 0; n < pool->output.dim_n; n++)
    for (ptrdiff_t y = 0; y < pool->output.dim_h; y++)
      for (ptrdiff_t x = 0; x < pool->output.dim_w; x++)
        for (ptrdiff_t c = 0; c < pool->output.dim_c; c++) {
          window_totals totals = add_up(pool, n, y, x, c);
          if (totals.count == 0) return 1; // the window lies wholly in the padding
          int32_t value = averages ? average(totals) : totals.largest;
          tiny_map_set(&pool->output, n, y, x, c, (int8_t)clamp(value, pool->min, pool->max));
        }
  return 0;
}

int tiny_average_pool_2d(const tiny_average_pool_2d_args *args, void *context) {
  (void)context;
  const pooling pool = POOLING(args);
  return run_pool(&pool, true);
}

int tiny_max_pool_2d(const tiny_max_pool_2d_args *args, void *context) {
  (void)context;
  const pooling pool = POOLING(args);
  return run_pool(&pool, false);
}
