// Runs a task: turns its roles into the patch that a kernel takes, and calls the kernel once for
// each turn of the loops around it.
#include "copy.h"

#include <shape/detail/traits.h>

// A planned loop whose strides count elements, with each side's multiplied by a factor.
static shape_loop loop_in_units(const shape_plan_loop *loop, int dst_factor, int src_factor) {
  return shape_scaled_loop_of((ptrdiff_t)loop->extent, (ptrdiff_t)loop->dst * dst_factor,
                              (ptrdiff_t)loop->src * src_factor, (ptrdiff_t)loop->scale);
}

// The kernel will see each element as `units` of its own type.
static void make_patch(shape_patch *patch, const shape_task *task, int units) {
  patch->run = (ptrdiff_t)task->run.extent * units;
  patch->run_scale = (ptrdiff_t)task->run.scale;
  patch->inner = loop_in_units(&task->inner, units, units);
  patch->inner_next = loop_in_units(&task->inner_next, units, units);
  patch->outer = loop_in_units(&task->outer, units, units);
  patch->outer_next = loop_in_units(&task->outer_next, units, units);
  patch->batch = loop_in_units(&task->batch, units, units);
  // Padding that follows a run is measured as the run is. Any other counts turns of `inner`.
  int padding_units = task->kind == SHAPE_KERNEL_RUNS ? units : 1;
  patch->lead = 0;
  patch->padding = (ptrdiff_t)task->around.padding * padding_units;
  patch->is_scaled = task->around.is_scaled;
  patch->lanes = task->lanes;
  patch->tile_inner = task->tile_inner;
  patch->tile_outer = task->tile_outer;
}

void shape_call_prepare(shape_call *call, shape_kernel *kernel, const shape_task *task,
                        shape_dtype to, shape_dtype from) {
  const shape_nest *around = &task->around;
  int to_bytes = shape_bytes_of(to), from_bytes = shape_bytes_of(from);
  bool as_bytes = to == from && !around->is_scaled && kernel != shape_kernel_plain;
  call->kernel = kernel;
  call->to = as_bytes ? SHAPE_U8 : to;
  call->from = as_bytes ? SHAPE_U8 : from;
  make_patch(&call->patch, task, as_bytes ? to_bytes : 1);
  call->dst_start = (ptrdiff_t)around->dst_start * to_bytes;
  call->src_start = (ptrdiff_t)around->src_start * from_bytes;
  call->scale_start = (ptrdiff_t)around->scale_start;
  call->count = around->count;
  for (int i = 0; i < call->count; i++)
    call->around[i] = loop_in_units(&around->loop[i], to_bytes, from_bytes);
}

// Runs the innermost `count` of the loops around the kernel.
static void run_loops(shape_call *call, int count, char *dst, const char *src,
                      shape_values values) {
  if (count == 0) {
    call->patch.values = values;
    call->kernel(dst, call->to, src, call->from, &call->patch);
    return;
  }
  const shape_loop *loop = &call->around[count - 1];
  for (ptrdiff_t i = 0; i < loop->extent; i++)
    run_loops(call, count - 1, dst + i * loop->dst, src + i * loop->src,
              shape_values_at(values, i * loop->scale));
}

void shape_call_run(shape_call *call, char *dst, const char *src, const shape_values *values) {
  shape_values first = shape_values_of(values->scale, values->bias, 0); // padding is zeros
  run_loops(call, call->count, dst + call->dst_start, src + call->src_start,
            shape_values_at(first, call->scale_start));
}
