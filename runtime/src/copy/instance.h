// Makes a kernel for shape_copy from one of <shape/convert.h>, by fixing the few fields of a patch
// that decide its instructions. Extents and strides stay variable.
#ifndef SHAPE_COPY_INSTANCE_H
#define SHAPE_COPY_INSTANCE_H

#include "copy.h"

#include <shape/convert.h>

// The compiler drops the casts from each of these once, and not again for every instance.
#define DEFINE_MOVER(kernel)                                                                       \
  SHAPE_KERNEL void kernel##_bytes(void *dst, const void *src, const shape_patch *patch) {         \
    shape_##kernel(dst, SHAPE_U8, src, SHAPE_U8, patch);                                           \
  }
DEFINE_MOVER(copy_runs)
DEFINE_MOVER(regroup)
DEFINE_MOVER(transpose)
DEFINE_MOVER(transpose_listed)
DEFINE_MOVER(transpose_staged)

#define INSTANCE(name, settings, call)                                                             \
  static void name(void *dst, shape_dtype to, const void *src, shape_dtype from,                   \
                   const shape_patch *given) {                                                     \
    shape_patch patch = *given;                                                                    \
    (void)to, (void)from, settings;                                                                \
    call;                                                                                          \
  }

#define MOVER(name, kernel, settings) INSTANCE(name, settings, kernel##_bytes(dst, src, &patch))

// For each list of kernels, DEFINE_ makes them and FIND_ returns the first that can do `task`.

#define DEFINE_TILE(kernel, kind, item, height, columns)                                           \
  MOVER(kernel##_##item##_##height##_##columns, kernel,                                            \
        (patch.run = (item), patch.tile_inner = (height), patch.tile_outer = (columns)))
#define FIND_TILE(kernel, its_kind, item, height, columns)                                         \
  if (task->kind == (its_kind) && item_bytes == (item) && task->tile_inner >= (height) &&          \
      task->tile_outer >= (columns))                                                               \
    return kernel##_##item##_##height##_##columns;
#define EVEN(action, item, height, columns)                                                        \
  action(transpose, SHAPE_KERNEL_TRANSPOSE, item, height, columns)
#define LISTED(action, item, height, columns)                                                      \
  action(transpose_listed, SHAPE_KERNEL_LISTED, item, height, columns)
#define STAGED(action, item, height, columns)                                                      \
  action(transpose_staged, SHAPE_KERNEL_STAGED, item, height, columns)
#define BOTH(action, item, height, columns)                                                        \
  EVEN(action, item, height, columns) LISTED(action, item, height, columns)

// Only the longest move takes runs of twice its length or more. This tells the compiler so.
SHAPE_KERNEL ptrdiff_t shorter_than_two(ptrdiff_t run, ptrdiff_t bytes) {
  return bytes < SHAPE_CACHE_LINE ? bytes + (run & (bytes - 1)) : run;
}

// Runs of exactly one vector, as between blocked layouts, get a loop of their own.
#define DEFINE_MOVE(bytes)                                                                         \
  MOVER(move_##bytes, copy_runs,                                                                   \
        (patch.lanes = (bytes), patch.run = shorter_than_two(patch.run, bytes)))                   \
  MOVER(move_just_##bytes, copy_runs, (patch.run = patch.lanes = (bytes), patch.padding = 0))
#define FIND_MOVE(bytes)                                                                           \
  if (task->kind == SHAPE_KERNEL_RUNS && item_bytes >= (bytes))                                    \
    return item_bytes == (bytes) && !task->around.padding ? move_just_##bytes : move_##bytes;

#endif
