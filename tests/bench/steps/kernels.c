// The kernels, in the form that docs/kernels.md advises, and their arenas' `_run`.
#include "contenders.h"

#ifdef __clang__ // which warns of `inline` on a function that other files can call
#define INLINED __attribute__((always_inline))
#else
#define INLINED inline __attribute__((always_inline))
#endif

enum { MOST_CHANNELS = 32 };

static INLINED void convolve(float *restrict out, const float *restrict in,
                             const float *restrict filter, const net_convolve_args *a) {
  for (ptrdiff_t y = 0; y < a->output.dim_h; y++)
    for (ptrdiff_t x = 0; x < a->output.dim_w; x++) {
      float sums[MOST_CHANNELS];
      for (ptrdiff_t o = 0; o < a->output.dim_c; o++) sums[o] = 0;
      for (ptrdiff_t h = 0; h < a->filter.dim_h; h++)
        for (ptrdiff_t w = 0; w < a->filter.dim_w; w++)
          for (ptrdiff_t i = 0; i < a->input.dim_c; i++)
            for (ptrdiff_t o = 0; o < a->output.dim_c; o++)
              sums[o] += in[net_map_offset(&a->input, y * a->stride + h, x * a->stride + w, i)] *
                         filter[net_filters_offset(&a->filter, h, w, i, o)];
      for (ptrdiff_t o = 0; o < a->output.dim_c; o++)
        out[net_map_offset(&a->output, y, x, o)] = sums[o];
    }
}

INLINED int net_convolve(const net_convolve_args *args, void *context) {
  (void)context;
  convolve(args->output.data, args->input.data, args->filter.data, args);
  return 0;
}

static INLINED void depthwise(int8_t *restrict out, const int8_t *restrict in,
                              const int8_t *restrict filter, const net_depthwise_args *a) {
  for (ptrdiff_t y = 0; y < a->output.dim_h; y++)
    for (ptrdiff_t x = 0; x < a->output.dim_w; x++) {
      int32_t sums[MOST_CHANNELS];
      for (ptrdiff_t c = 0; c < a->output.dim_c; c++) sums[c] = 0;
      for (ptrdiff_t h = 0; h < a->filter.dim_h; h++)
        for (ptrdiff_t w = 0; w < a->filter.dim_w; w++)
          for (ptrdiff_t c = 0; c < a->output.dim_c; c++)
            sums[c] += in[net_bytes_offset(&a->input, y + h, x + w, c)] *
                       filter[net_bytes_offset(&a->filter, h, w, c)];
      for (ptrdiff_t c = 0; c < a->output.dim_c; c++)
        out[net_bytes_offset(&a->output, y, x, c)] = (int8_t)(sums[c] >> a->shift);
    }
}

INLINED int net_depthwise(const net_depthwise_args *args, void *context) {
  (void)context;
  depthwise(args->output.data, args->input.data, args->filter.data, args);
  return 0;
}

static INLINED void pool(float *restrict out, const float *restrict in, const net_pool_args *a) {
  for (ptrdiff_t y = 0; y < a->output.dim_h; y++)
    for (ptrdiff_t x = 0; x < a->output.dim_w; x++) {
      float sums[MOST_CHANNELS];
      for (ptrdiff_t c = 0; c < a->output.dim_c; c++) sums[c] = 0;
      for (ptrdiff_t h = 0; h < a->window; h++)
        for (ptrdiff_t w = 0; w < a->window; w++)
          for (ptrdiff_t c = 0; c < a->output.dim_c; c++)
            sums[c] += in[net_map_offset(&a->input, y * a->window + h, x * a->window + w, c)];
      for (ptrdiff_t c = 0; c < a->output.dim_c; c++)
        out[net_map_offset(&a->output, y, x, c)] = sums[c];
    }
}

INLINED int net_pool(const net_pool_args *args, void *context) {
  (void)context;
  pool(args->output.data, args->input.data, args);
  return 0;
}

INLINED int net_add_relu(const net_add_relu_args *args, void *context) {
  (void)context;
  const net_run in = args->input, other = args->other, out = args->output;
  for (ptrdiff_t i = 0; i < out.dim_i; i++) {
    float sum = net_run_get(&in, i) + net_run_get(&other, i);
    net_run_set(&out, i, sum > 0 ? sum : 0);
  }
  return 0;
}

__attribute__((flatten)) void run_convolutions(void *arena, const net_weights *weights) {
  net_convolutions_run(arena, weights, NULL);
}

__attribute__((flatten)) void run_depthwises(void *arena, const net_weights *weights) {
  net_depthwises_run(arena, weights, NULL);
}

__attribute__((flatten)) void run_pools(void *arena, const net_weights *weights) {
  (void)weights;
  net_pools_run(arena, NULL);
}

__attribute__((flatten)) void run_sums(void *arena, const net_weights *weights) {
  (void)weights;
  net_sums_run(arena, NULL);
}
