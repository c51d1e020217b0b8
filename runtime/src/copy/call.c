// From a planned task to a kernel and its arguments.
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
  if (task->kind == SHAPE_KERNEL_ZERO) return shape_kernel_zero;
  if (width == 0) return shape_kernel_plain;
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

static shape_loop scaled(shape_plan_loop loop, int dst, int src) {
  return shape_loop_of((ptrdiff_t)loop.extent, (ptrdiff_t)loop.dst * dst,
                       (ptrdiff_t)loop.src * src);
}

void shape_call_prepare(shape_call *call, shape_kernel *kernel, const shape_task *task,
                        shape_dtype to, shape_dtype from) {
  int to_bytes = shape_dtype_bytes(to), from_bytes = shape_dtype_bytes(from);
  bool as_bytes = to == from && kernel != shape_kernel_plain;
  int unit = as_bytes ? to_bytes : 1;
  call->kernel = kernel;
  call->to = as_bytes ? SHAPE_U8 : to;
  call->from = as_bytes ? SHAPE_U8 : from;
  call->patch = (shape_patch){.run = (ptrdiff_t)task->run.extent * unit,
                              .inner = scaled(task->inner, unit, unit),
                              .inner_next = scaled(task->inner_next, unit, unit),
                              .outer = scaled(task->outer, unit, unit),
                              .outer_next = scaled(task->outer_next, unit, unit),
                              .batch = scaled(task->batch, unit, unit),
                              .padding = (ptrdiff_t)task->around.padding *
                                         (task->kind == SHAPE_KERNEL_RUNS ? unit : 1),
                              .lanes = task->lanes,
                              .tile_inner = task->tile_inner,
                              .tile_outer = task->tile_outer};
  call->dst_start = (ptrdiff_t)task->around.dst_start * to_bytes;
  call->src_start = (ptrdiff_t)task->around.src_start * from_bytes;
  call->count = task->around.count;
  for (int i = 0; i < call->count; i++)
    call->around[i] = scaled(task->around.loop[i], to_bytes, from_bytes);
}

static void run_loops(const shape_call *call, int count, char *dst, const char *src) {
  if (count == 0) {
    call->kernel(dst, call->to, src, call->from, &call->patch);
    return;
  }
  const shape_loop *loop = &call->around[count - 1];
  for (ptrdiff_t i = 0; i < loop->extent; i++)
    run_loops(call, count - 1, dst + i * loop->dst, src + i * loop->src);
}

void shape_call_run(const shape_call *call, char *dst, const char *src) {
  run_loops(call, call->count, dst + call->dst_start, src + call->src_start);
}
