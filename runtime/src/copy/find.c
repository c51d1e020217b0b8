// From a task to one of the kernels that the library was built with.
#include "copy.h"

int shape_copy_width(void) {
#if SHAPE_DISPATCH
  // Every processor with AVX2 and FMA has F16C, which older compilers cannot ask about.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 16;
  bool widest = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi");
  return widest ? 64 : 32;
#else
  return SHAPE_VECTOR_BYTES ? 16 : 0;
#endif
}

shape_kernel *shape_find_kernel(const shape_task *task, shape_dtype to, shape_dtype from,
                                int width) {
  if (width == 0) return shape_kernel_plain;
  bool drops_channels =
      task->kind == SHAPE_KERNEL_REGROUP && task->outer.src > task->inner.extent * task->run.extent;
  if (task->around.is_scaled || drops_channels) return NULL;
  shape_kernel *kernel = NULL;
#if SHAPE_DISPATCH
  if (width >= 64) kernel = shape_find_kernel_64(task, to, from);
  if (!kernel && width >= 32) kernel = shape_find_kernel_32(task, to, from);
#endif
#if SHAPE_VECTOR_BYTES
  if (!kernel) kernel = shape_find_kernel_16(task, to, from);
  if (!kernel) kernel = shape_find_small_kernel(task, to, from);
  if (!kernel && task->kind == SHAPE_KERNEL_RUNS && task->lanes >= 16 && !task->around.padding) {
    if (!SHAPE_VECTOR_CASTS) return shape_kernel_plain;
    if (shape_dtype_bytes(from) >= 4) return shape_kernel_wide;
  }
#else
  (void)to, (void)from;
#endif
  return kernel;
}
