// The kernels that shape_copy carries. An instance is a kernel of <shape/detail/convert.h> for
// which the few fields of a patch that decide its instructions are fixed; extents and strides stay
// variable.
//
// Each of the files kernels_*.c has a list of instances, best first. It expands that list twice:
// into the functions, and into a table that says which tasks each can do.
#ifndef SHAPE_COPY_INSTANCE_H
#define SHAPE_COPY_INSTANCE_H

#include "copy.h"

#include <shape/detail/convert.h>

SHAPE_BEGIN_PRIVATE

// Each gives the best of its file's instances for a task, up to a width of vectors, or NULL.
shape_kernel *shape_find_for_runs(const shape_task *task, shape_dtype to, shape_dtype from,
                                  int width);
shape_kernel *shape_find_for_pixels(const shape_task *task, shape_dtype to, shape_dtype from,
                                    int width);
shape_kernel *shape_find_for_tiles(const shape_task *task, shape_dtype to, shape_dtype from,
                                   int width);

// Whether some instance regroups as the task does, if only without its cast and its scale.
bool shape_can_move_pixels(const shape_task *task, shape_dtype from, int width);

SHAPE_END_PRIVATE

// Each of these keeps its rows of a list only if the build has what they need.
#if SHAPE_VECTOR_BYTES >= 64
#define IF_64(...) __VA_ARGS__
#else
#define IF_64(...)
#endif
#if SHAPE_VECTOR_BYTES >= 32
#define IF_32(...) __VA_ARGS__
#define IF_16_IS_WIDEST(...)
#else
#define IF_32(...)
#define IF_16_IS_WIDEST(...) __VA_ARGS__
#endif
#if SHAPE_VECTOR_CASTS
#define IF_CASTS(...) __VA_ARGS__
#else
#define IF_CASTS(...)
#endif

// What an instance does to each element. One that only moves is given elements as bytes.
typedef struct element_work {
  uint8_t to, from;
  bool is_scaled;
} element_work;

#define MOVES SHAPE_U8, SHAPE_U8, false
#define CASTS(to, from) SHAPE_##to, SHAPE_##from, false
#define SCALES(to, from) SHAPE_##to, SHAPE_##from, true

static inline element_work work_of(const shape_task *task, shape_dtype to, shape_dtype from) {
  if (to == from && !task->around.is_scaled) return (element_work){MOVES};
  return (element_work){(uint8_t)to, (uint8_t)from, task->around.is_scaled};
}

static inline bool is_same_work(element_work a, element_work b) {
  return a.to == b.to && a.from == b.from && a.is_scaled == b.is_scaled;
}

// Fixes what is the same for every instance: the library pads with zeros only, and after elements.
SHAPE_KERNEL void fix_work(shape_patch *patch, bool is_scaled) {
  patch->is_scaled = is_scaled;
  patch->lead = 0;
  patch->values.fill = 0;
  if (is_scaled) {
    patch->padding = 0;
    return;
  }
  patch->run_scale = 0;
  patch->inner.scale = 0;
  patch->inner_next.scale = 0;
  patch->outer.scale = 0;
  patch->outer_next.scale = 0;
  patch->batch.scale = 0;
}

// Defines move_KERNEL_WIDTH and convert_KERNEL_WIDTH, through which instances call a kernel. The
// compiler drops all the casts from the first just once, and not again for every instance.
#define DEFINE_CALLERS(kernel, width)                                                              \
  SHAPE_KERNEL SHAPE_TARGET_##width void convert_##kernel##_##width(                               \
      void *dst, const void *src, shape_patch *patch, shape_dtype to, shape_dtype from,            \
      bool is_scaled) {                                                                            \
    fix_work(patch, is_scaled);                                                                    \
    shape_v##width##_##kernel(dst, to, src, from, patch);                                          \
  }                                                                                                \
  SHAPE_KERNEL SHAPE_TARGET_##width void move_##kernel##_##width(void *dst, const void *src,       \
                                                                 shape_patch *patch) {             \
    convert_##kernel##_##width(dst, src, patch, MOVES);                                            \
  }

#define DEFINE_CALLERS_OF_EACH_WIDTH(kernel)                                                       \
  DEFINE_CALLERS(kernel, 16) IF_32(DEFINE_CALLERS(kernel, 32)) IF_64(DEFINE_CALLERS(kernel, 64))

// Defines an instance. `fix` and `call` are statements about `dst`, `src` and `patch`.
#define DEFINE_INSTANCE(name, width, fix, call)                                                    \
  SHAPE_FUNCTION SHAPE_OPTIMISED SHAPE_TARGET_##width void name(                                   \
      void *dst, shape_dtype to, const void *src, shape_dtype from, const shape_patch *given) {    \
    SHAPE_PATH_PROLOGUE;                                                                           \
    (void)to, (void)from;                                                                          \
    shape_patch patch = *given;                                                                    \
    fix;                                                                                           \
    call;                                                                                          \
  }

#endif
