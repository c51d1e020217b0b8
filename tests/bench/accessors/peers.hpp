// The kernels for a C++ library. The including file first defines `tensor<T, extents...>`,
// `view<tensor>(pointer, operand)`, `at(t, indices...)` and `extent(t, axis)`.
//
// Each kernel comes in two forms. The usual one takes its tensors by value. The other takes
// `__restrict` pointers and makes the tensors inside, which gives up the typed signature for speed.
#ifndef SHAPEC_BENCH_PEERS_HPP
#define SHAPEC_BENCH_PEERS_HPP

#include "fixed.shape.h"
#include "kernel.h"

#define LOOPS template <class Out, class A, class B> __attribute__((always_inline)) static void

using unused = tensor<const float, 1>; // in place of a second input

struct convolve {
  using out = tensor<float, BENCH_CONV_OUTPUTS, BENCH_CONV_SIDE, BENCH_CONV_SIDE>;
  using a = tensor<const float, BENCH_CONV_INPUTS, BENCH_CONV_IN_DIM_H, BENCH_CONV_IN_DIM_W>;
  using b = tensor<const float, BENCH_CONV_OUTPUTS, BENCH_CONV_INPUTS, 3, 3>;

  LOOPS loops(Out out, A in, B filter) {
    for (ptrdiff_t c = 0; c < extent(out, 0); c++)
      for (ptrdiff_t y = 0; y < extent(out, 1); y++) {
        for (ptrdiff_t x = 0; x < extent(out, 2); x++) at(out, c, y, x) = 0;
        for (ptrdiff_t i = 0; i < extent(filter, 1); i++)
          for (ptrdiff_t v = 0; v < extent(filter, 2); v++)
            for (ptrdiff_t u = 0; u < extent(filter, 3); u++) {
              const float weight = at(filter, c, i, v, u);
              for (ptrdiff_t x = 0; x < extent(out, 2); x++)
                at(out, c, y, x) += weight * at(in, i, y + v, x + u);
            }
      }
  }
};

struct depthwise {
  using out = tensor<float, BENCH_DEPTH_SIDE, BENCH_DEPTH_SIDE, BENCH_DEPTH_CHANNELS>;
  using a = tensor<const float, BENCH_DEPTH_IN_DIM_H, BENCH_DEPTH_IN_DIM_W, BENCH_DEPTH_CHANNELS>;
  using b = tensor<const float, 3, 3, BENCH_DEPTH_CHANNELS>;

  LOOPS loops(Out out, A in, B filter) {
    for (ptrdiff_t y = 0; y < extent(out, 0); y++)
      for (ptrdiff_t x = 0; x < extent(out, 1); x++)
        for (ptrdiff_t c = 0; c < extent(out, 2); c++) {
          float sum = 0;
          for (ptrdiff_t v = 0; v < extent(filter, 0); v++)
            for (ptrdiff_t u = 0; u < extent(filter, 1); u++)
              sum += at(in, y + v, x + u, c) * at(filter, v, u, c);
          at(out, y, x, c) = sum;
        }
  }
};

struct pool {
  using out = tensor<float, BENCH_POOL_CHANNELS, BENCH_POOL_SIDE, BENCH_POOL_SIDE>;
  using a = tensor<const float, BENCH_POOL_CHANNELS, BENCH_POOL_IN_DIM_H, BENCH_POOL_IN_DIM_W>;
  using b = unused;

  LOOPS loops(Out out, A in, B) {
    for (ptrdiff_t c = 0; c < extent(out, 0); c++)
      for (ptrdiff_t y = 0; y < extent(out, 1); y++)
        for (ptrdiff_t x = 0; x < extent(out, 2); x++) {
          float most = -FLT_MAX;
          for (ptrdiff_t v = 0; v < 3; v++)
            for (ptrdiff_t u = 0; u < 3; u++) most = larger(most, at(in, c, 2 * y + v, 2 * x + u));
          at(out, c, y, x) = most;
        }
  }
};

struct stencil {
  using out = tensor<float, BENCH_GRID_HEIGHT, BENCH_GRID_WIDTH>;
  using a = tensor<const float, BENCH_GRID_HEIGHT, BENCH_GRID_WIDTH>;
  using b = unused;

  LOOPS loops(Out out, A in, B) {
    for (ptrdiff_t y = 1; y < extent(out, 0) - 1; y++)
      for (ptrdiff_t x = 1; x < extent(out, 1) - 1; x++)
        at(out, y, x) = at(in, y - 1, x) + at(in, y + 1, x) + at(in, y, x - 1) + at(in, y, x + 1) -
                        4 * at(in, y, x);
  }
};

struct multiply {
  using out = tensor<float, BENCH_M, BENCH_N>;
  using a = tensor<const float, BENCH_M, BENCH_K>;
  using b = tensor<const float, BENCH_K, BENCH_N>;

  LOOPS loops(Out out, A left, B right) {
    for (ptrdiff_t i = 0; i < extent(out, 0); i++) {
      for (ptrdiff_t j = 0; j < extent(out, 1); j++) at(out, i, j) = 0;
      for (ptrdiff_t k = 0; k < extent(left, 1); k++) {
        const float factor = at(left, i, k);
        for (ptrdiff_t j = 0; j < extent(out, 1); j++) at(out, i, j) += factor * at(right, k, j);
      }
    }
  }
};

struct gather {
  using out = tensor<float, BENCH_GATHER_ROWS, BENCH_GATHER_PICKS>;
  using a = tensor<const float, BENCH_GATHER_ROWS, BENCH_GATHER_FROM>;
  using b = tensor<const int32_t, BENCH_GATHER_PICKS>;

  LOOPS loops(Out out, A table, B picks) {
    for (ptrdiff_t i = 0; i < extent(out, 0); i++)
      for (ptrdiff_t j = 0; j < extent(out, 1); j++)
        at(out, i, j) = at(table, i, ptrdiff_t{at(picks, j)});
  }
};

template <class K> KERNEL by_value(typename K::out out, typename K::a a, typename K::b b) {
  K::loops(out, a, b);
}

template <class K> void run_by_value(const operand *o) {
  by_value<K>(view<typename K::out>(o[0].data, o[0]), view<typename K::a>(o[1].data, o[1]),
              view<typename K::b>(o[2].data, o[2]));
}

template <class K>
KERNEL by_pointer(void *__restrict out, void *__restrict a, void *__restrict b, const operand *o) {
  K::loops(view<typename K::out>(out, o[0]), view<typename K::a>(a, o[1]),
           view<typename K::b>(b, o[2]));
}

template <class K> void run_by_pointer(const operand *o) {
  by_pointer<K>(o[0].data, o[1].data, o[2].data, o);
}

kernel *const kernels[] = {run_by_value<convolve>, run_by_value<depthwise>, run_by_value<pool>,
                           run_by_value<stencil>,  run_by_value<multiply>,  run_by_value<gather>};
kernel *const restrict_kernels[] = {run_by_pointer<convolve>, run_by_pointer<depthwise>,
                                    run_by_pointer<pool>,     run_by_pointer<stencil>,
                                    run_by_pointer<multiply>, run_by_pointer<gather>};

#endif
