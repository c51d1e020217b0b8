// The kernels by hand: `restrict` pointers and index arithmetic.
#include "fixed.shape.h"
#include "kernel.h"

#define EXTENT(run_time, constant) (RUN_TIME_EXTENTS ? (run_time) : (constant))

KERNEL convolve(float *restrict out, const float *restrict in, const float *restrict filter,
                const operand *o) {
  const ptrdiff_t outputs = EXTENT(o[0].extent[0], BENCH_CONV_OUT_DIM_C);
  const ptrdiff_t height = EXTENT(o[0].extent[1], BENCH_CONV_OUT_DIM_H);
  const ptrdiff_t width = EXTENT(o[0].extent[2], BENCH_CONV_OUT_DIM_W);
  const ptrdiff_t inputs = EXTENT(o[2].extent[1], BENCH_CONV_FILTER_DIM_I);
  const ptrdiff_t rows = EXTENT(o[2].extent[2], BENCH_CONV_FILTER_DIM_H);
  const ptrdiff_t columns = EXTENT(o[2].extent[3], BENCH_CONV_FILTER_DIM_W);
  const ptrdiff_t in_height = height + rows - 1, in_width = width + columns - 1;
  for (ptrdiff_t c = 0; c < outputs; c++)
    for (ptrdiff_t y = 0; y < height; y++) {
      for (ptrdiff_t x = 0; x < width; x++) out[(c * height + y) * width + x] = 0;
      for (ptrdiff_t i = 0; i < inputs; i++)
        for (ptrdiff_t v = 0; v < rows; v++)
          for (ptrdiff_t u = 0; u < columns; u++) {
            const float weight = filter[((c * inputs + i) * rows + v) * columns + u];
            for (ptrdiff_t x = 0; x < width; x++)
              out[(c * height + y) * width + x] +=
                  weight * in[(i * in_height + y + v) * in_width + x + u];
          }
    }
}

KERNEL depthwise(float *restrict out, const float *restrict in, const float *restrict filter,
                 const operand *o) {
  const ptrdiff_t height = EXTENT(o[0].extent[0], BENCH_DEPTH_OUT_DIM_H);
  const ptrdiff_t width = EXTENT(o[0].extent[1], BENCH_DEPTH_OUT_DIM_W);
  const ptrdiff_t channels = EXTENT(o[0].extent[2], BENCH_DEPTH_OUT_DIM_C);
  const ptrdiff_t rows = EXTENT(o[2].extent[0], BENCH_DEPTH_FILTER_DIM_H);
  const ptrdiff_t columns = EXTENT(o[2].extent[1], BENCH_DEPTH_FILTER_DIM_W);
  const ptrdiff_t in_width = width + columns - 1;
  for (ptrdiff_t y = 0; y < height; y++)
    for (ptrdiff_t x = 0; x < width; x++)
      for (ptrdiff_t c = 0; c < channels; c++) {
        float sum = 0;
        for (ptrdiff_t v = 0; v < rows; v++)
          for (ptrdiff_t u = 0; u < columns; u++)
            sum += in[((y + v) * in_width + x + u) * channels + c] *
                   filter[(v * columns + u) * channels + c];
        out[(y * width + x) * channels + c] = sum;
      }
}

KERNEL pool(float *restrict out, const float *restrict in, const operand *o) {
  const ptrdiff_t channels = EXTENT(o[0].extent[0], BENCH_POOL_OUT_DIM_C);
  const ptrdiff_t height = EXTENT(o[0].extent[1], BENCH_POOL_OUT_DIM_H);
  const ptrdiff_t width = EXTENT(o[0].extent[2], BENCH_POOL_OUT_DIM_W);
  const ptrdiff_t in_height = 2 * height + 1, in_width = 2 * width + 1;
  for (ptrdiff_t c = 0; c < channels; c++)
    for (ptrdiff_t y = 0; y < height; y++)
      for (ptrdiff_t x = 0; x < width; x++) {
        float most = -FLT_MAX;
        for (ptrdiff_t v = 0; v < 3; v++)
          for (ptrdiff_t u = 0; u < 3; u++)
            most = larger(most, in[(c * in_height + 2 * y + v) * in_width + 2 * x + u]);
        out[(c * height + y) * width + x] = most;
      }
}

KERNEL stencil(float *restrict out, const float *restrict in, const operand *o) {
  const ptrdiff_t height = EXTENT(o[0].extent[0], BENCH_GRID_DIM_H);
  const ptrdiff_t width = EXTENT(o[0].extent[1], BENCH_GRID_DIM_W);
  for (ptrdiff_t y = 1; y < height - 1; y++)
    for (ptrdiff_t x = 1; x < width - 1; x++)
      out[y * width + x] = in[(y - 1) * width + x] + in[(y + 1) * width + x] +
                           in[y * width + x - 1] + in[y * width + x + 1] - 4 * in[y * width + x];
}

KERNEL multiply(float *restrict out, const float *restrict left, const float *restrict right,
                const operand *o) {
  const ptrdiff_t rows = EXTENT(o[0].extent[0], BENCH_M);
  const ptrdiff_t columns = EXTENT(o[0].extent[1], BENCH_N);
  const ptrdiff_t depth = EXTENT(o[1].extent[1], BENCH_K);
  for (ptrdiff_t i = 0; i < rows; i++) {
    for (ptrdiff_t j = 0; j < columns; j++) out[i * columns + j] = 0;
    for (ptrdiff_t k = 0; k < depth; k++) {
      const float factor = left[i * depth + k];
      for (ptrdiff_t j = 0; j < columns; j++)
        out[i * columns + j] += factor * right[k * columns + j];
    }
  }
}

KERNEL gather(float *restrict out, const float *restrict table, const int32_t *restrict picks,
              const operand *o) {
  const ptrdiff_t rows = EXTENT(o[0].extent[0], BENCH_GATHER_ROWS);
  const ptrdiff_t columns = EXTENT(o[0].extent[1], BENCH_GATHER_PICKS);
  const ptrdiff_t choices = EXTENT(o[1].extent[1], BENCH_GATHER_FROM);
  for (ptrdiff_t i = 0; i < rows; i++)
    for (ptrdiff_t j = 0; j < columns; j++) out[i * columns + j] = table[i * choices + picks[j]];
}

static void run_convolve(const operand *o) {
  convolve(o[0].data, o[1].data, o[2].data, o);
}
static void run_depthwise(const operand *o) {
  depthwise(o[0].data, o[1].data, o[2].data, o);
}
static void run_pool(const operand *o) {
  pool(o[0].data, o[1].data, o);
}
static void run_stencil(const operand *o) {
  stencil(o[0].data, o[1].data, o);
}
static void run_multiply(const operand *o) {
  multiply(o[0].data, o[1].data, o[2].data, o);
}
static void run_gather(const operand *o) {
  gather(o[0].data, o[1].data, o[2].data, o);
}

kernel *const kernels[] = {run_convolve, run_depthwise, run_pool,
                           run_stencil,  run_multiply,  run_gather};
