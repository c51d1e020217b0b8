// Plans a copy as the compiler would, and runs each nest as soon as it is cut. Nothing is stored,
// so a copy needs no heap however many nests it has.
#include "copy.h"

enum {
  FEWEST_IN_PASSES = 64, // elements that repay planning several passes
  EVEN_ENOUGH = 8,       // with this many turns in each share, one more hardly matters
  LONG_SHARE = 512,      // turns; such shares begin at multiples of
  LONG_GRAIN = 64,       // this, so that threads seldom write to one cache line
};

// Threads divide the outermost loop that divides evenly enough, or else the longest. NULL if there
// is none to divide.
static shape_plan_loop *loop_to_share(shape_nest *nest, int parts) {
  shape_plan_loop *shared = NULL;
  for (int i = shape_nest_is_padded(nest) ? 1 : 0; i < nest->count; i++) {
    shape_plan_loop *loop = &nest->loop[i];
    bool is_even = loop->extent % parts == 0 || loop->extent / parts >= EVEN_ENOUGH;
    if (!shared || is_even || loop->extent > shared->extent) shared = loop;
  }
  return shared;
}

// Narrows a nest to one thread's share, and says whether anything is left.
static bool keep_share(shape_nest *nest, int part, int parts) {
  shape_plan_loop *shared = loop_to_share(nest, parts);
  if (!shared) return part == 0;
  ptrdiff_t extent = (ptrdiff_t)shared->extent;
  ptrdiff_t grain = extent / parts >= LONG_SHARE ? LONG_GRAIN : 1;
  shape_share share = shape_share_of(extent, grain, part, parts);
  nest->dst_start += share.first * shared->dst;
  nest->src_start += share.first * shared->src;
  nest->scale_start += share.first * shared->scale;
  shared->extent = share.count;
  shape_nest_simplify(nest);
  return share.count > 0;
}

// Fills `length` elements at each turn of a nest's outer loops, `offset` from its first element.
static void fill_beside(const shape_transfer *transfer, const shape_nest *nest, int64_t offset,
                        int64_t length) {
  if (length == 0) return;
  shape_nest strip;
  shape_nest_copy(&strip, nest);
  strip.dst_start += offset;
  strip.loop[0].extent = length;
  shape_nest_fill(&strip, transfer->dst, transfer->to, transfer->values.fill);
}

// Writes a nest's padding, and leaves the nest without it.
static void take_padding(const shape_transfer *transfer, shape_nest *nest) {
  fill_beside(transfer, nest, -nest->lead, nest->lead);
  fill_beside(transfer, nest, nest->loop[0].extent, nest->padding);
  nest->lead = 0;
  nest->padding = 0;
  shape_nest_simplify(nest);
}

static void run_task(const shape_transfer *transfer, shape_kernel *kernel, const shape_task *task) {
  shape_call call;
  shape_call_prepare(&call, kernel, task, transfer->to, transfer->from);
  shape_call_run(&call, transfer->dst, transfer->src, &transfer->values);
}

// False, with nothing written, if the nest had better be done without its padding.
static bool copy_nest(const shape_transfer *transfer, const shape_nest *nest) {
  bool is_padded = shape_nest_is_padded(nest);
  // The library's kernels pad only with zeros, and only where they do not scale.
  if (is_padded && (nest->fill != SHAPE_FILL_ZERO || nest->is_scaled)) return false;
  shape_task task;
  if (!shape_choose_library_task(&task, nest, transfer->to, transfer->from, transfer->width))
    return false;

  shape_kernel *kernel = shape_find_kernel(&task, transfer->to, transfer->from, transfer->width);
#if SHAPE_VECTOR_BYTES
  if (!kernel && shape_nest_size(nest) >= FEWEST_IN_PASSES) {
    if (shape_copy_in_passes(transfer, nest)) return true;
    if (is_padded) return false;
  }
#endif
  run_task(transfer, kernel ? kernel : shape_kernel_plain, &task);
  return true;
}

void shape_nest_run(const shape_transfer *transfer, shape_nest *nest) {
  if (nest->only_fills) {
    shape_nest_fill(nest, transfer->dst, transfer->to, transfer->values.fill);
  } else if (!copy_nest(transfer, nest)) {
    take_padding(transfer, nest);
    copy_nest(transfer, nest);
  }
}

static bool run_nest(void *context, shape_nest *nest, const int64_t *corner) {
  const shape_transfer *transfer = context;
  (void)corner;
  shape_nest_simplify(nest);
  if (transfer->parts > 1 && !keep_share(nest, transfer->part, transfer->parts)) return true;
  shape_nest_run(transfer, nest);
  return true;
}

void shape_copy_checked(const shape_mapping *mapping, const shape_transfer *transfer) {
  shape_transfer context = *transfer;
  shape_plan_nests(mapping, run_nest, &context);
}
