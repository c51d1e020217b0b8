// The kernels through shapec's accessors, on the types of fixed.shape or of dynamic.shape.
#include "kernel.h"

#if RUN_TIME_EXTENTS
#include "dynamic.shape.h"
#define EXTENT(run_time, constant) (run_time)
#define OPEN(type, name, o, ...)                                                                   \
  type name[1];                                                                                    \
  if (type##_init(name, (o).data, SIZE_MAX, __VA_ARGS__) != SHAPE_OK) return
#else
#include "fixed.shape.h"
#define EXTENT(run_time, constant) (constant)
#define OPEN(type, name, o, ...) type *const name = type##_wrap((o).data, sizeof(type))
#endif

#define OPEN_1(type, name, o) OPEN(type, name, o, (o).extent[0])
#define OPEN_2(type, name, o) OPEN(type, name, o, (o).extent[0], (o).extent[1])
#define OPEN_3(type, name, o) OPEN(type, name, o, (o).extent[0], (o).extent[1], (o).extent[2])
#define OPEN_4(type, name, o)                                                                      \
  OPEN(type, name, o, (o).extent[0], (o).extent[1], (o).extent[2], (o).extent[3])

// With BY_VALUE a kernel takes its handles as mdspan's takes its spans, and the loops are inlined
// into it. The compiler may then keep the fields in registers, where it dare not load them through
// a pointer ahead of a loop that might not run.
#ifdef BY_VALUE
#define LOOPS SHAPE_INLINE void
#define CALL_2(name, a, b) name##_by_value(*(a), *(b))
#define CALL_3(name, a, b, c) name##_by_value(*(a), *(b), *(c))
#else
#define LOOPS KERNEL
#define CALL_2(name, a, b) name(a, b)
#define CALL_3(name, a, b, c) name(a, b, c)
#endif

LOOPS convolve(bench_conv_out *restrict out, const bench_conv_in *restrict in,
               const bench_conv_filter *restrict filter) {
  const ptrdiff_t width = EXTENT(out->dim_w, BENCH_CONV_OUT_DIM_W);
  for (ptrdiff_t c = 0; c < EXTENT(out->dim_c, BENCH_CONV_OUT_DIM_C); c++)
    for (ptrdiff_t y = 0; y < EXTENT(out->dim_h, BENCH_CONV_OUT_DIM_H); y++) {
      for (ptrdiff_t x = 0; x < width; x++) bench_conv_out_set(out, c, y, x, 0);
      for (ptrdiff_t i = 0; i < EXTENT(filter->dim_i, BENCH_CONV_FILTER_DIM_I); i++)
        for (ptrdiff_t v = 0; v < EXTENT(filter->dim_h, BENCH_CONV_FILTER_DIM_H); v++)
          for (ptrdiff_t u = 0; u < EXTENT(filter->dim_w, BENCH_CONV_FILTER_DIM_W); u++) {
            const float weight = bench_conv_filter_get(filter, c, i, v, u);
            for (ptrdiff_t x = 0; x < width; x++)
              bench_conv_out_set(out, c, y, x,
                                 bench_conv_out_get(out, c, y, x) +
                                     weight * bench_conv_in_get(in, i, y + v, x + u));
          }
    }
}

LOOPS depthwise(bench_depth_out *restrict out, const bench_depth_in *restrict in,
                const bench_depth_filter *restrict filter) {
  for (ptrdiff_t y = 0; y < EXTENT(out->dim_h, BENCH_DEPTH_OUT_DIM_H); y++)
    for (ptrdiff_t x = 0; x < EXTENT(out->dim_w, BENCH_DEPTH_OUT_DIM_W); x++)
      for (ptrdiff_t c = 0; c < EXTENT(out->dim_c, BENCH_DEPTH_OUT_DIM_C); c++) {
        float sum = 0;
        for (ptrdiff_t v = 0; v < EXTENT(filter->dim_h, BENCH_DEPTH_FILTER_DIM_H); v++)
          for (ptrdiff_t u = 0; u < EXTENT(filter->dim_w, BENCH_DEPTH_FILTER_DIM_W); u++)
            sum +=
                bench_depth_in_get(in, y + v, x + u, c) * bench_depth_filter_get(filter, v, u, c);
        bench_depth_out_set(out, y, x, c, sum);
      }
}

LOOPS pool(bench_pool_out *restrict out, const bench_pool_in *restrict in) {
  for (ptrdiff_t c = 0; c < EXTENT(out->dim_c, BENCH_POOL_OUT_DIM_C); c++)
    for (ptrdiff_t y = 0; y < EXTENT(out->dim_h, BENCH_POOL_OUT_DIM_H); y++)
      for (ptrdiff_t x = 0; x < EXTENT(out->dim_w, BENCH_POOL_OUT_DIM_W); x++) {
        float most = -FLT_MAX;
        for (ptrdiff_t v = 0; v < 3; v++)
          for (ptrdiff_t u = 0; u < 3; u++)
            most = larger(most, bench_pool_in_get(in, c, 2 * y + v, 2 * x + u));
        bench_pool_out_set(out, c, y, x, most);
      }
}

LOOPS stencil(bench_grid *restrict out, const bench_grid *restrict in) {
  for (ptrdiff_t y = 1; y < EXTENT(out->dim_h, BENCH_GRID_DIM_H) - 1; y++)
    for (ptrdiff_t x = 1; x < EXTENT(out->dim_w, BENCH_GRID_DIM_W) - 1; x++)
      bench_grid_set(out, y, x,
                     bench_grid_get(in, y - 1, x) + bench_grid_get(in, y + 1, x) +
                         bench_grid_get(in, y, x - 1) + bench_grid_get(in, y, x + 1) -
                         4 * bench_grid_get(in, y, x));
}

LOOPS multiply(bench_product *restrict out, const bench_left *restrict left,
               const bench_right *restrict right) {
  const ptrdiff_t columns = EXTENT(out->dim_column, BENCH_N);
  for (ptrdiff_t i = 0; i < EXTENT(out->dim_row, BENCH_M); i++) {
    for (ptrdiff_t j = 0; j < columns; j++) bench_product_set(out, i, j, 0);
    for (ptrdiff_t k = 0; k < EXTENT(left->dim_column, BENCH_K); k++) {
      const float factor = bench_left_get(left, i, k);
      for (ptrdiff_t j = 0; j < columns; j++)
        bench_product_set(out, i, j,
                          bench_product_get(out, i, j) + factor * bench_right_get(right, k, j));
    }
  }
}

LOOPS gather(bench_gathered *restrict out, const bench_table *restrict table,
             const bench_picks *restrict picks) {
  for (ptrdiff_t i = 0; i < EXTENT(out->dim_row, BENCH_GATHER_ROWS); i++)
    for (ptrdiff_t j = 0; j < EXTENT(out->dim_column, BENCH_GATHER_PICKS); j++)
      bench_gathered_set(out, i, j, bench_table_get(table, i, bench_picks_get(picks, j)));
}

#ifdef BY_VALUE
KERNEL convolve_by_value(bench_conv_out out, bench_conv_in in, bench_conv_filter filter) {
  convolve(&out, &in, &filter);
}

KERNEL depthwise_by_value(bench_depth_out out, bench_depth_in in, bench_depth_filter filter) {
  depthwise(&out, &in, &filter);
}

KERNEL pool_by_value(bench_pool_out out, bench_pool_in in) {
  pool(&out, &in);
}

KERNEL stencil_by_value(bench_grid out, bench_grid in) {
  stencil(&out, &in);
}

KERNEL multiply_by_value(bench_product out, bench_left left, bench_right right) {
  multiply(&out, &left, &right);
}

KERNEL gather_by_value(bench_gathered out, bench_table table, bench_picks picks) {
  gather(&out, &table, &picks);
}
#endif

static void run_convolve(const operand *o) {
  OPEN_3(bench_conv_out, out, o[0]);
  OPEN_3(bench_conv_in, in, o[1]);
  OPEN_4(bench_conv_filter, filter, o[2]);
  CALL_3(convolve, out, in, filter);
}

static void run_depthwise(const operand *o) {
  OPEN_3(bench_depth_out, out, o[0]);
  OPEN_3(bench_depth_in, in, o[1]);
  OPEN_3(bench_depth_filter, filter, o[2]);
  CALL_3(depthwise, out, in, filter);
}

static void run_pool(const operand *o) {
  OPEN_3(bench_pool_out, out, o[0]);
  OPEN_3(bench_pool_in, in, o[1]);
  CALL_2(pool, out, in);
}

static void run_stencil(const operand *o) {
  OPEN_2(bench_grid, out, o[0]);
  OPEN_2(bench_grid, in, o[1]);
  CALL_2(stencil, out, in);
}

static void run_multiply(const operand *o) {
  OPEN_2(bench_product, out, o[0]);
  OPEN_2(bench_left, left, o[1]);
  OPEN_2(bench_right, right, o[2]);
  CALL_3(multiply, out, left, right);
}

static void run_gather(const operand *o) {
  OPEN_2(bench_gathered, out, o[0]);
  OPEN_2(bench_table, table, o[1]);
  OPEN_1(bench_picks, picks, o[2]);
  CALL_3(gather, out, table, picks);
}

kernel *const kernels[] = {run_convolve, run_depthwise, run_pool,
                           run_stencil,  run_multiply,  run_gather};
