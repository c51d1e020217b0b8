// shape_copy: checks its arguments, plans as the compiler would, and runs each task at once.
#include "copy.h"

#include <shape/convert.h>
#include <shape/detail/algebra.h>

typedef struct {
  shape_transfer transfer;
  int part, parts;
} job;

static bool run_task(void *context, const shape_task *task, const shape_nest *nest) {
  const shape_transfer *transfer = context;
  shape_kernel *kernel = shape_find_kernel(task, transfer->to, transfer->from, transfer->width);
#if SHAPE_VECTOR_BYTES
  if (!kernel && shape_nest_size(nest) >= SHAPE_FEWEST_IN_PASSES) {
    shape_copy_in_passes(transfer, nest);
    return true;
  }
#else
  (void)nest;
#endif
  shape_call call;
  shape_call_prepare(&call, kernel ? kernel : shape_kernel_plain, task, transfer->to,
                     transfer->from);
  shape_call_run(&call, transfer->dst, transfer->src);
  return true;
}

// Narrows a nest to one thread's share, and says whether anything is left. Threads divide the
// outermost loop that gives each several turns, or else the longest.
static bool keep_share(shape_nest *nest, int part, int parts) {
  shape_plan_loop *shared = NULL;
  for (int i = nest->padding ? 1 : 0; i < nest->count; i++) {
    shape_plan_loop *loop = &nest->loop[i];
    bool is_even = loop->extent % parts == 0 || loop->extent / parts >= 8;
    if (!shared || is_even || loop->extent > shared->extent) shared = loop;
  }
  if (!shared) return part == 0;
  ptrdiff_t extent = (ptrdiff_t)shared->extent;
  shape_share share = shape_share_of(extent, extent / parts >= 512 ? 64 : 1, part, parts);
  nest->dst_start += share.first * shared->dst;
  nest->src_start += share.first * shared->src;
  shared->extent = share.count;
  shape_nest_simplify(nest);
  return share.count > 0;
}

static bool run_nest(void *context, shape_nest *nest) {
  job *j = context;
  if (j->parts > 1 && !keep_share(nest, j->part, j->parts)) return true;
  return shape_plan_tasks(nest, j->transfer.to, j->transfer.from, run_task, &j->transfer);
}

void shape_copy_checked(const shape_tensor *dst, const shape_tensor *src, int width, int part,
                        int parts) {
  job j = {{dst->data, src->data, dst->dtype, src->dtype, width}, part, parts};
  shape_plan_nests(&dst->layout, &src->layout, run_nest, &j);
}

static shape_status copy_share(const shape_tensor *dst, const shape_tensor *src, int part,
                               int parts) {
  shape_status status = shape_tensor_check(dst);
  if (!status) status = shape_tensor_check(src);
  if (status) return status;
  if (dst->layout.rank != src->layout.rank) return SHAPE_MISMATCH;
  for (int axis = 0; axis < dst->layout.rank; axis++)
    if (dst->layout.extent[axis] != src->layout.extent[axis]) return SHAPE_MISMATCH;
  if (dst->read_only) return SHAPE_READ_ONLY;
  if (shape_layout_overlaps(&dst->layout)) return SHAPE_OVERLAP;
  // Views may interleave without sharing an element, so only this much of the rule is checked.
  if (dst->data == src->data && shape_layout_span(&dst->layout) > 0)
    return dst->dtype == src->dtype && shape_layout_equal(&dst->layout, &src->layout)
               ? SHAPE_OK
               : SHAPE_OVERLAP;
  shape_copy_checked(dst, src, shape_copy_width(), part, parts);
  return SHAPE_OK;
}

shape_status shape_copy(const shape_tensor *dst, const shape_tensor *src) {
  return copy_share(dst, src, 0, 1);
}

shape_status shape_copy_part(shape_tensor dst, shape_tensor src, const int *axes, int part,
                             int parts) {
  if (part < 0 || part >= parts) return SHAPE_OUT_OF_RANGE;
  shape_status status = shape_layout_permute(&src.layout, axes);
  return status ? status : copy_share(&dst, &src, part, parts);
}
