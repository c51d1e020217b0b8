// From a task of a plan to a function that generated code can call. Start reading here.
//
// For each task, a generated header has a function that returns its patch, and one line:
//
//   SHAPE_DEFINE_TASK(name, regroup, SHAPE_F32, SHAPE_U8, make_patch)
//
// This defines name(dst, src, open, values), where `open` holds the extents and strides that are
// known only at run time. The kernel is inlined into it, and as all else in the patch is constant,
// only the instructions for this one task remain. A build that dispatches gets such a function for
// each path. The kernels are:
//
//   copy_runs, fill_runs                            vector/runs.h
//   regroup                                         pixels.h, vector/regroup.h
//   transpose, transpose_staged, transpose_listed   tiles.h, vector/transpose.h
//
// They all convert elements as cast.h and scale.h say, in vector/cast.h and vector/table.h. plain.h
// does the same work without vectors.
#ifndef SHAPE_DETAIL_CONVERT_TASK_H
#define SHAPE_DETAIL_CONVERT_TASK_H

#include <shape/detail/convert/plain.h>
#include <shape/detail/convert/processor.h>
#include <shape/detail/convert/vector.h>

// The values go one by one, so that the compiler can see a constant among them, such as a null
// bias.
#define SHAPE_TASK_PARAMETERS                                                                      \
  void *dst, const void *src, const ptrdiff_t *open, const float *scale, const float *bias,        \
      uint64_t fill

// Defines what generated code calls.
#define SHAPE_DEFINE_ENTRY(name, callee)                                                           \
  SHAPE_KERNEL void name(void *dst, const void *src, const ptrdiff_t *open, shape_values values) { \
    callee(dst, src, open, values.scale, values.bias, values.fill);                                \
  }

// Defines a function that calls one version of a kernel.
#define SHAPE_DEFINE_CALLER(name, attributes, prologue, kernel, to, from, make_patch)              \
  SHAPE_FUNCTION SHAPE_FLATTEN attributes void name(SHAPE_TASK_PARAMETERS) {                       \
    prologue;                                                                                      \
    shape_patch patch = make_patch(open);                                                          \
    patch.values = shape_values_of(scale, bias, fill);                                             \
    kernel(dst, to, src, from, &patch);                                                            \
  }

#define SHAPE_DEFINE_PLAIN_CALLER(name, kernel, ...)                                               \
  SHAPE_DEFINE_CALLER(name##_plain, , (void)0, shape_plain_##kernel, __VA_ARGS__)

#if !SHAPE_VECTOR_BYTES

#define SHAPE_DEFINE_TASK(name, kernel, to, from, make_patch)                                      \
  SHAPE_DEFINE_PLAIN_CALLER(name, kernel, to, from, make_patch)                                    \
  SHAPE_DEFINE_ENTRY(name, name##_plain)

#else

// Whether a patch is large enough for each kernel's tile, on every path.

SHAPE_KERNEL bool shape_fits_fill_runs(const shape_patch *patch) {
  (void)patch;
  return true;
}

SHAPE_KERNEL bool shape_fits_copy_runs(const shape_patch *patch) {
  return patch->run >= patch->lanes;
}

SHAPE_KERNEL bool shape_fits_regroup(const shape_patch *patch) {
  return patch->outer.extent >= patch->lanes;
}

SHAPE_KERNEL bool shape_fits_transpose(const shape_patch *patch) {
  return patch->inner.extent >= patch->tile_inner && patch->outer.extent >= patch->tile_outer;
}

SHAPE_KERNEL bool shape_fits_transpose_staged(const shape_patch *patch) {
  return patch->inner.extent >= SHAPE_CACHE_LINE && patch->outer.extent >= patch->tile_outer;
}

SHAPE_KERNEL bool shape_fits_transpose_listed(const shape_patch *patch) {
  ptrdiff_t down = (patch->inner.extent + patch->padding) * patch->inner_next.extent;
  ptrdiff_t across = patch->outer.extent * patch->outer_next.extent;
  return patch->inner.extent > 0 && down >= patch->tile_inner && across >= patch->tile_outer;
}

SHAPE_KERNEL bool shape_is_empty(const shape_patch *patch) {
  return patch->inner_next.extent == 0 || patch->outer.extent == 0 ||
         patch->outer_next.extent == 0 || patch->batch.extent == 0 ||
         (patch->inner.extent == 0 && !shape_pads_inner(patch)) ||
         (patch->run == 0 && !shape_is_padded(patch));
}

// gcc's aligned moves of wide vectors would fault on the stack that it gives them on Windows. This
// has the assembler write the unaligned ones in their place, which are as fast.
#if SHAPE_MISALIGNS_STACK
#define SHAPE_REPLACE_MOVE(aligned, unaligned)                                                     \
  ".macro " aligned " operands:vararg\n" unaligned " \\operands\n.endm\n"
// clang-format off
#define SHAPE_PATH_PROLOGUE                                                                        \
  __asm__(".ifndef .Lshape_moves_replaced\n"                                                       \
          ".set .Lshape_moves_replaced, 1\n"                                                       \
          SHAPE_REPLACE_MOVE("vmovaps", "vmovups")                                                 \
          SHAPE_REPLACE_MOVE("vmovapd", "vmovupd")                                                 \
          SHAPE_REPLACE_MOVE("vmovdqa", "vmovdqu")                                                 \
          SHAPE_REPLACE_MOVE("vmovdqa32", "vmovdqu32")                                             \
          SHAPE_REPLACE_MOVE("vmovdqa64", "vmovdqu64")                                             \
          ".endif")
// clang-format on
#else
#define SHAPE_PATH_PROLOGUE (void)0
#endif

// Defines name_16, name_32 or name_64.
#define SHAPE_DEFINE_PATH(name, width, kernel, ...)                                                \
  SHAPE_DEFINE_CALLER(name##_##width, SHAPE_TARGET_##width, SHAPE_PATH_PROLOGUE,                   \
                      shape_v##width##_##kernel, __VA_ARGS__)

#if SHAPE_DISPATCHES

// Whether a patch is known to be so small that choosing a path would cost more than it saves.
SHAPE_KERNEL bool shape_is_tiny(const shape_patch *patch) {
  ptrdiff_t runs = patch->inner.extent * patch->inner_next.extent * patch->outer.extent *
                   patch->outer_next.extent * patch->batch.extent;
  bool is_tiny = runs * patch->run <= 16;
  return __builtin_constant_p(is_tiny) && is_tiny;
}

#define SHAPE_DEFINE_PATHS(name, ...)                                                              \
  SHAPE_DEFINE_PATH(name, 16, __VA_ARGS__)                                                         \
  SHAPE_DEFINE_PATH(name, 32, __VA_ARGS__)                                                         \
  SHAPE_DEFINE_PATH(name, 64, __VA_ARGS__)

#define SHAPE_TAKE_PATH(name, patch, ...)                                                          \
  switch (shape_is_tiny(patch) ? 16 : shape_path()) {                                              \
  case 64: name##_64(__VA_ARGS__); break;                                                          \
  case 32: name##_32(__VA_ARGS__); break;                                                          \
  default: name##_16(__VA_ARGS__); break;                                                          \
  }

#elif SHAPE_VECTOR_BYTES == 64
#define SHAPE_DEFINE_PATHS(name, ...) SHAPE_DEFINE_PATH(name, 64, __VA_ARGS__)
#define SHAPE_TAKE_PATH(name, patch, ...) name##_64(__VA_ARGS__);
#elif SHAPE_VECTOR_BYTES == 32
#define SHAPE_DEFINE_PATHS(name, ...) SHAPE_DEFINE_PATH(name, 32, __VA_ARGS__)
#define SHAPE_TAKE_PATH(name, patch, ...) name##_32(__VA_ARGS__);
#else
#define SHAPE_DEFINE_PATHS(name, ...) SHAPE_DEFINE_PATH(name, 16, __VA_ARGS__)
#define SHAPE_TAKE_PATH(name, patch, ...) name##_16(__VA_ARGS__);
#endif

#define SHAPE_DEFINE_TASK(name, kernel, to, from, make_patch)                                      \
  SHAPE_DEFINE_PLAIN_CALLER(name, kernel, to, from, make_patch)                                    \
  SHAPE_DEFINE_PATHS(name, kernel, to, from, make_patch)                                           \
  SHAPE_FUNCTION SHAPE_OPTIMISED void name##_choose(SHAPE_TASK_PARAMETERS) {                       \
    const shape_patch patch = make_patch(open);                                                    \
    if (shape_is_empty(&patch)) return;                                                            \
    if (!shape_fits_##kernel(&patch) || !shape_has_vector_cast(to, from, patch.is_scaled)) {       \
      name##_plain(dst, src, open, scale, bias, fill);                                             \
      return;                                                                                      \
    }                                                                                              \
    SHAPE_TAKE_PATH(name, &patch, dst, src, open, scale, bias, fill)                               \
  }                                                                                                \
  SHAPE_DEFINE_ENTRY(name, name##_choose)

#endif
#endif
