// From a task of a plan to a function that generated code can call.
#ifndef SHAPE_DETAIL_CONVERT_TASK_H
#define SHAPE_DETAIL_CONVERT_TASK_H

#include <shape/detail/convert/channels.h>
#include <shape/detail/convert/runs.h>
#include <shape/detail/convert/transpose.h>

SHAPE_KERNEL void shape_fill_runs(void *dst, shape_dtype to, const shape_patch *patch) {
  shape_fill_plainly(dst, to, patch);
}

SHAPE_KERNEL void shape_task_fill_runs(void *dst, shape_dtype to, const void *src, shape_dtype from,
                                       const shape_patch *patch) {
  (void)src, (void)from;
  shape_fill_runs(dst, to, patch);
}

// Whether a patch has none of what only the plain kernel does.
SHAPE_KERNEL bool shape_is_simple(const shape_patch *patch) {
  bool is_backwards = patch->inner.src < 0 || patch->outer.src < 0;
  return !patch->is_scaled && !patch->lead && !patch->values.fill && !is_backwards;
}

SHAPE_KERNEL bool shape_holds_tile(const shape_patch *patch) {
  return patch->inner.extent * patch->inner_next.extent + patch->padding >= patch->tile_inner &&
         patch->outer.extent * patch->outer_next.extent >= patch->tile_outer;
}

#define SHAPE_DEFINE_FALLBACK(kernel, fits)                                                        \
  SHAPE_KERNEL void shape_task_##kernel(void *dst, shape_dtype to, const void *src,                \
                                        shape_dtype from, const shape_patch *patch) {              \
    if (shape_is_simple(patch) && (fits))                                                          \
      shape_##kernel(dst, to, src, from, patch);                                                   \
    else                                                                                           \
      shape_copy_plainly(dst, to, src, from, patch);                                               \
  }
SHAPE_DEFINE_FALLBACK(copy_runs, patch->run >= patch->lanes)
SHAPE_DEFINE_FALLBACK(regroup, patch->outer.extent >= patch->lanes &&
                                   patch->outer.src <= patch->inner.extent * patch->run)
SHAPE_DEFINE_FALLBACK(transpose, shape_holds_tile(patch))
SHAPE_DEFINE_FALLBACK(transpose_listed, shape_holds_tile(patch))
SHAPE_DEFINE_FALLBACK(transpose_staged, patch->inner.extent >= 64 && shape_holds_tile(patch))

// Defines `name`, which calls `kernel` on the patch that `make_patch(open)` returns.
#define SHAPE_DEFINE_TASK(name, kernel, to, from, make_patch)                                      \
  SHAPE_KERNEL void name(void *dst, const void *src, const ptrdiff_t *open, shape_values values) { \
    shape_patch patch = make_patch(open);                                                          \
    patch.values = values;                                                                         \
    shape_task_##kernel(dst, to, src, from, &patch);                                               \
  }

#endif
