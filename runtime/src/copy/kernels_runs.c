// shape_copy's instances of the kernel for runs.
#include "instance.h"

#if SHAPE_VECTOR_BYTES

// MOVE(width, bytes) is for runs of at least so many bytes, and CONVERT(width, lanes, work, to,
// from) for runs of at least so many elements. Other pairs of types go by way of f32. Rarer pairs
// are left to a narrower width, to keep the build short.
// clang-format off
#define BOTH_WAYS(CONVERT, width, lanes, type) \
  CONVERT(width, 16, CASTS, F32, type) CONVERT(width, lanes, CASTS, type, F32)
#define COMMON(CONVERT, width) \
  BOTH_WAYS(CONVERT, width, 16, F16) BOTH_WAYS(CONVERT, width, 16, BF16) \
  BOTH_WAYS(CONVERT, width, 16, I8) BOTH_WAYS(CONVERT, width, 16, U8) \
  CONVERT(width, 16, CASTS, F16, U8) CONVERT(width, 16, CASTS, BF16, U8) \
  CONVERT(width, 16, SCALES, F32, F32)
#define USUAL(CONVERT, width) \
  BOTH_WAYS(CONVERT, width, 16, F64) BOTH_WAYS(CONVERT, width, 16, I16) \
  BOTH_WAYS(CONVERT, width, 16, I32) BOTH_WAYS(CONVERT, width, 16, U16) \
  CONVERT(width, 16, SCALES, F32, U8) CONVERT(width, 16, SCALES, F32, I16)

#define INSTANCES(MOVE, CONVERT) \
  IF_64(MOVE(64, 64)) \
  IF_32(MOVE(32, 64) MOVE(32, 32)) \
  MOVE(16, 64) MOVE(16, 32) MOVE(16, 16) MOVE(16, 8) MOVE(16, 4) MOVE(16, 2) MOVE(16, 1) \
  IF_64(CONVERT(64, 64, CASTS, I8, F32) CONVERT(64, 64, CASTS, U8, F32) \
        CONVERT(64, 32, CASTS, BF16, F32) COMMON(CONVERT, 64)) \
  IF_32(CONVERT(32, 32, CASTS, I8, F32) CONVERT(32, 32, CASTS, U8, F32) \
        COMMON(CONVERT, 32) USUAL(CONVERT, 32)) \
  IF_CASTS(COMMON(CONVERT, 16) USUAL(CONVERT, 16) BOTH_WAYS(CONVERT, 16, 16, BOOL) \
           CONVERT(16, 16, CASTS, I8, I32) CONVERT(16, 16, CASTS, U8, I32) \
           CONVERT(16, 4, SCALES, F32, F32) CONVERT(16, 1, SCALES, F32, F32))
// clang-format on

// Only the longest move takes runs of twice its length or more. This tells the compiler so.
SHAPE_KERNEL void fix_move(shape_patch *patch, int bytes) {
  patch->lanes = bytes;
  if (bytes < SHAPE_CACHE_LINE) patch->run = bytes + (patch->run & (bytes - 1));
}

// Runs of exactly one vector, as between blocked layouts, get a loop of their own.
SHAPE_KERNEL void fix_exact_move(shape_patch *patch, int bytes) {
  patch->lanes = bytes;
  patch->run = bytes;
  patch->padding = 0;
}

SHAPE_KERNEL void fix_conversion(shape_patch *patch, int lanes) {
  patch->lanes = lanes;
  patch->padding = 0;
}

#define DEFINE_MOVE(width, bytes)                                                                  \
  DEFINE_INSTANCE(move_##width##_##bytes, width, fix_move(&patch, bytes),                          \
                  move_copy_runs_##width(dst, src, &patch))                                        \
  DEFINE_INSTANCE(move_exactly_##width##_##bytes, width, fix_exact_move(&patch, bytes),            \
                  move_copy_runs_##width(dst, src, &patch))
#define DEFINE_CONVERSION(width, lanes, work, to, from)                                            \
  DEFINE_INSTANCE(convert_##width##_##lanes##_##work##_##to##_##from, width,                       \
                  fix_conversion(&patch, lanes),                                                   \
                  convert_copy_runs_##width(dst, src, &patch, work(to, from)))

DEFINE_CALLERS_OF_EACH_WIDTH(copy_runs)
INSTANCES(DEFINE_MOVE, DEFINE_CONVERSION)

typedef struct {
  shape_kernel *kernel;
  element_work work;
  uint8_t width;
  uint8_t lanes;
  bool is_exact; // runs must have just that many
  bool pads;
} instance;

#define LIST_MOVE(width, bytes)                                                                    \
  {move_exactly_##width##_##bytes, {MOVES}, width, bytes, true, false},                            \
      {move_##width##_##bytes, {MOVES}, width, bytes, false, true},
#define LIST_CONVERSION(width, lanes, work, to, from)                                              \
  {convert_##width##_##lanes##_##work##_##to##_##from,                                             \
   {work(to, from)},                                                                               \
   width,                                                                                          \
   lanes,                                                                                          \
   false,                                                                                          \
   false},

static const instance instances[] = {INSTANCES(LIST_MOVE, LIST_CONVERSION)};

shape_kernel *shape_find_for_runs(const shape_task *task, shape_dtype to, shape_dtype from,
                                  int width) {
  element_work work = work_of(task, to, from);
  bool only_moves = to == from && !work.is_scaled;
  int64_t run = only_moves ? task->run.extent * shape_bytes_of(from) : task->run.extent;
  bool is_padded = task->around.padding > 0;
  for (size_t i = 0; i < sizeof instances / sizeof *instances; i++) {
    const instance *it = &instances[i];
    if (run < it->lanes || it->width > width || !is_same_work(it->work, work)) continue;
    if (it->is_exact && run > it->lanes) continue;
    bool overlaps_too_much = !only_moves && it->lanes > task->lanes;
    if (!overlaps_too_much && (it->pads || !is_padded)) return it->kernel;
  }
  return NULL;
}

#endif
