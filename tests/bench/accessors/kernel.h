// What run.py calls. Each contender is a shared library with a table of the same six kernels, in
// the same loops, so that only the way to reach an element differs. A source that is built with
// RUN_TIME_EXTENTS=1 learns its extents from the operands; otherwise they are constants.
#ifndef SHAPEC_BENCH_KERNEL_H
#define SHAPEC_BENCH_KERNEL_H

#include <shape/detail/compiler.h>

#include <float.h>

#ifndef RUN_TIME_EXTENTS
#define RUN_TIME_EXTENTS 0
#endif

// A kernel sees its parameters and nothing of its caller, as if it were in a file of its own.
#define KERNEL __attribute__((noinline)) void

// Row-major.
typedef struct operand {
  void *data;
  int64_t extent[4];
} operand;

// The output comes first.
typedef void kernel(const operand *operands);

static inline float larger(float a, float b) {
  return a > b ? a : b;
}

SHAPE_BEGIN_C
// Convolution, depthwise convolution, pooling, stencil, matrix product, gather.
extern kernel *const kernels[6];
extern kernel *const restrict_kernels[6]; // C++ only: see peers.hpp
SHAPE_END_C

#endif
