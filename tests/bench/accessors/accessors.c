// The kernels through shapec's accessors, on the types of fixed.shape or of dynamic.shape. With
// FIXED_BY_D they are those of open.shape, which run.py makes by opening each constant of
// fixed.shape and then fixing it with -D.
#include "kernel.h"

#if RUN_TIME_EXTENTS
#include "dynamic.shape.h"
#define OPEN(type, name, o, ...)                                                                   \
  type name[1];                                                                                    \
  if (type##_init(name, (o).data, SIZE_MAX, __VA_ARGS__) != SHAPE_OK) return
#elif defined(FIXED_BY_D)
#include "open.shape.h"
#define OPEN(type, name, o, ...)                                                                   \
  type name[1];                                                                                    \
  if (type##_init(name, (o).data, SIZE_MAX, &(bench_sizes){0}) != SHAPE_OK) return
#else
#include "fixed.shape.h"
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
//
// With RESTRICT_DATA as well, the kernel takes each handle's elements again as a restrict pointer,
// which it puts in the handle. That is the form that docs/sizes.md advises.
#ifdef RESTRICT_DATA
#define OPERAND
#define HANDLE(type, name) type name, void *restrict name##_data
#define PASS(name) *(name), (name)->data
#define ADDRESS(name) ((name).data = name##_data, &(name))
#else
#define OPERAND restrict
#define HANDLE(type, name) type name
#define PASS(name) *(name)
#define ADDRESS(name) &(name)
#endif

#ifdef BY_VALUE
#define LOOPS SHAPE_INLINE void
#define CALL_2(name, a, b) name##_by_value(PASS(a), PASS(b))
#define CALL_3(name, a, b, c) name##_by_value(PASS(a), PASS(b), PASS(c))
#else
#define LOOPS KERNEL
#define CALL_2(name, a, b) name(a, b)
#define CALL_3(name, a, b, c) name(a, b, c)
#endif

LOOPS convolve(bench_conv_out *OPERAND out, const bench_conv_in *OPERAND in,
               const bench_conv_filter *OPERAND filter) {
  const ptrdiff_t width = bench_conv_out_dim_w(out);
  for (ptrdiff_t c = 0; c < bench_conv_out_dim_c(out); c++)
    for (ptrdiff_t y = 0; y < bench_conv_out_dim_h(out); y++) {
      for (ptrdiff_t x = 0; x < width; x++) bench_conv_out_set(out, c, y, x, 0);
      for (ptrdiff_t i = 0; i < bench_conv_filter_dim_i(filter); i++)
        for (ptrdiff_t v = 0; v < bench_conv_filter_dim_h(filter); v++)
          for (ptrdiff_t u = 0; u < bench_conv_filter_dim_w(filter); u++) {
            const float weight = bench_conv_filter_get(filter, c, i, v, u);
            for (ptrdiff_t x = 0; x < width; x++)
              bench_conv_out_set(out, c, y, x,
                                 bench_conv_out_get(out, c, y, x) +
                                     weight * bench_conv_in_get(in, i, y + v, x + u));
          }
    }
}

LOOPS depthwise(bench_depth_out *OPERAND out, const bench_depth_in *OPERAND in,
                const bench_depth_filter *OPERAND filter) {
  for (ptrdiff_t y = 0; y < bench_depth_out_dim_h(out); y++)
    for (ptrdiff_t x = 0; x < bench_depth_out_dim_w(out); x++)
      for (ptrdiff_t c = 0; c < bench_depth_out_dim_c(out); c++) {
        float sum = 0;
        for (ptrdiff_t v = 0; v < bench_depth_filter_dim_h(filter); v++)
          for (ptrdiff_t u = 0; u < bench_depth_filter_dim_w(filter); u++)
            sum +=
                bench_depth_in_get(in, y + v, x + u, c) * bench_depth_filter_get(filter, v, u, c);
        bench_depth_out_set(out, y, x, c, sum);
      }
}

LOOPS pool(bench_pool_out *OPERAND out, const bench_pool_in *OPERAND in) {
  for (ptrdiff_t c = 0; c < bench_pool_out_dim_c(out); c++)
    for (ptrdiff_t y = 0; y < bench_pool_out_dim_h(out); y++)
      for (ptrdiff_t x = 0; x < bench_pool_out_dim_w(out); x++) {
        float most = -FLT_MAX;
        for (ptrdiff_t v = 0; v < 3; v++)
          for (ptrdiff_t u = 0; u < 3; u++)
            most = larger(most, bench_pool_in_get(in, c, 2 * y + v, 2 * x + u));
        bench_pool_out_set(out, c, y, x, most);
      }
}

LOOPS stencil(bench_grid *OPERAND out, const bench_grid *OPERAND in) {
  for (ptrdiff_t y = 1; y < bench_grid_dim_h(out) - 1; y++)
    for (ptrdiff_t x = 1; x < bench_grid_dim_w(out) - 1; x++)
      bench_grid_set(out, y, x,
                     bench_grid_get(in, y - 1, x) + bench_grid_get(in, y + 1, x) +
                         bench_grid_get(in, y, x - 1) + bench_grid_get(in, y, x + 1) -
                         4 * bench_grid_get(in, y, x));
}

LOOPS multiply(bench_product *OPERAND out, const bench_left *OPERAND left,
               const bench_right *OPERAND right) {
  const ptrdiff_t columns = bench_product_dim_column(out);
  for (ptrdiff_t i = 0; i < bench_product_dim_row(out); i++) {
    for (ptrdiff_t j = 0; j < columns; j++) bench_product_set(out, i, j, 0);
    for (ptrdiff_t k = 0; k < bench_left_dim_column(left); k++) {
      const float factor = bench_left_get(left, i, k);
      for (ptrdiff_t j = 0; j < columns; j++)
        bench_product_set(out, i, j,
                          bench_product_get(out, i, j) + factor * bench_right_get(right, k, j));
    }
  }
}

LOOPS gather(bench_gathered *OPERAND out, const bench_table *OPERAND table,
             const bench_picks *OPERAND picks) {
  for (ptrdiff_t i = 0; i < bench_gathered_dim_row(out); i++)
    for (ptrdiff_t j = 0; j < bench_gathered_dim_column(out); j++)
      bench_gathered_set(out, i, j, bench_table_get(table, i, bench_picks_get(picks, j)));
}

#ifdef BY_VALUE
KERNEL convolve_by_value(HANDLE(bench_conv_out, out), HANDLE(bench_conv_in, in),
                         HANDLE(bench_conv_filter, filter)) {
  convolve(ADDRESS(out), ADDRESS(in), ADDRESS(filter));
}

KERNEL depthwise_by_value(HANDLE(bench_depth_out, out), HANDLE(bench_depth_in, in),
                          HANDLE(bench_depth_filter, filter)) {
  depthwise(ADDRESS(out), ADDRESS(in), ADDRESS(filter));
}

KERNEL pool_by_value(HANDLE(bench_pool_out, out), HANDLE(bench_pool_in, in)) {
  pool(ADDRESS(out), ADDRESS(in));
}

KERNEL stencil_by_value(HANDLE(bench_grid, out), HANDLE(bench_grid, in)) {
  stencil(ADDRESS(out), ADDRESS(in));
}

KERNEL multiply_by_value(HANDLE(bench_product, out), HANDLE(bench_left, left),
                         HANDLE(bench_right, right)) {
  multiply(ADDRESS(out), ADDRESS(left), ADDRESS(right));
}

KERNEL gather_by_value(HANDLE(bench_gathered, out), HANDLE(bench_table, table),
                       HANDLE(bench_picks, picks)) {
  gather(ADDRESS(out), ADDRESS(table), ADDRESS(picks));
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
