// From a task to one of the kernels that the library was built with.
#include "instance.h"

#include "choose.h"

int shape_copy_width(void) {
  return shape_path();
}

#if SHAPE_VECTOR_BYTES

// Long runs for which no instance casts in vectors are still quicker in one pass than in several.
static shape_kernel *find_for_long_runs(const shape_task *task, shape_dtype from) {
  if (task->lanes < 16 || task->around.padding > 0 || task->around.is_scaled) return NULL;
  if (!SHAPE_VECTOR_CASTS) return shape_kernel_plain;
  return shape_bytes_of(from) >= 4 ? shape_kernel_wide : NULL;
}

shape_kernel *shape_find_kernel(const shape_task *task, shape_dtype to, shape_dtype from,
                                int width) {
  if (width == 0) return shape_kernel_plain;
  if (task->kind == SHAPE_KERNEL_REGROUP) return shape_find_for_pixels(task, to, from, width);
  if (task->kind != SHAPE_KERNEL_RUNS) return shape_find_for_tiles(task, to, from, width);
  shape_kernel *kernel = shape_find_for_runs(task, to, from, width);
  return kernel ? kernel : find_for_long_runs(task, from);
}

// The library has instances for only the usual ways to regroup pixels and to transpose triples.
static bool is_in_library(const shape_task *task, shape_dtype to, shape_dtype from, int width) {
  if (task->kind == SHAPE_KERNEL_REGROUP)
    return shape_can_move_pixels(task, from, width) || shape_find_for_pixels(task, to, from, width);
  if (task->kind == SHAPE_KERNEL_RUNS || is_lane(item_bytes(task, from))) return true;
  return shape_find_for_tiles(task, to, from, width) != NULL;
}

bool shape_choose_library_task(shape_task *task, const shape_nest *nest, shape_dtype to,
                               shape_dtype from, int width) {
  if (!shape_choose_task(task, nest, to, from)) return false;
  return is_in_library(task, to, from, width) || shape_choose_common_task(task, nest, to, from);
}

#else

shape_kernel *shape_find_kernel(const shape_task *task, shape_dtype to, shape_dtype from,
                                int width) {
  (void)task, (void)to, (void)from, (void)width;
  return shape_kernel_plain;
}

bool shape_choose_library_task(shape_task *task, const shape_nest *nest, shape_dtype to,
                               shape_dtype from, int width) {
  (void)width;
  return shape_choose_task(task, nest, to, from);
}

#endif
