// shape_copy's instances of the kernels that transpose.
#include "instance.h"

#if SHAPE_VECTOR_BYTES

// Rows give the width; the kernel; the item's bytes, or the types; and the tile's height and
// columns. The last rows are every tile below a full one that the planner may choose.
// clang-format off
#define BOTH(MOVE, width, item, height, columns) \
  MOVE(width, transpose, item, height, columns) MOVE(width, transpose_listed, item, height, columns)
#define FUSED(CONVERT, width, height) \
  CONVERT(width, transpose, BF16, F32, height, 8) CONVERT(width, transpose, F16, F32, height, 8) \
  CONVERT(width, transpose, I8, F32, height, 8) CONVERT(width, transpose, U8, F32, height, 8) \
  CONVERT(width, transpose_listed, BF16, F32, height, 4) \
  CONVERT(width, transpose_listed, I8, F32, height, 4)

#define INSTANCES(MOVE, CONVERT) \
  IF_64(BOTH(MOVE, 64, 1, 64, 16) BOTH(MOVE, 64, 2, 32, 16) BOTH(MOVE, 64, 2, 32, 8) \
        BOTH(MOVE, 64, 4, 16, 8) BOTH(MOVE, 64, 4, 16, 4) \
        MOVE(64, transpose, 8, 8, 4) BOTH(MOVE, 64, 8, 8, 2) MOVE(64, transpose, 3, 16, 8) \
        MOVE(64, transpose_staged, 1, 64, 16) MOVE(64, transpose_staged, 2, 32, 16) \
        MOVE(64, transpose_staged, 4, 16, 8) FUSED(CONVERT, 64, 16)) \
  IF_32(BOTH(MOVE, 32, 1, 32, 16) BOTH(MOVE, 32, 2, 16, 8) \
        BOTH(MOVE, 32, 4, 8, 8) BOTH(MOVE, 32, 4, 8, 4) \
        MOVE(32, transpose, 8, 4, 4) BOTH(MOVE, 32, 8, 4, 2) \
        MOVE(32, transpose, 3, 8, 8) MOVE(32, transpose, 6, 4, 4) \
        MOVE(32, transpose_staged, 1, 32, 16) MOVE(32, transpose_staged, 2, 16, 8) \
        MOVE(32, transpose_staged, 4, 8, 8) FUSED(CONVERT, 32, 8)) \
  IF_16_IS_WIDEST(MOVE(16, transpose, 3, 4, 8)) \
  BOTH(MOVE, 16, 1, 16, 16) BOTH(MOVE, 16, 2, 8, 8) BOTH(MOVE, 16, 4, 4, 4) \
  BOTH(MOVE, 16, 8, 2, 2) \
  BOTH(MOVE, 16, 1, 16, 8) BOTH(MOVE, 16, 1, 8, 16) BOTH(MOVE, 16, 1, 8, 8) \
  BOTH(MOVE, 16, 1, 16, 4) BOTH(MOVE, 16, 1, 4, 16) \
  BOTH(MOVE, 16, 2, 8, 4) BOTH(MOVE, 16, 2, 4, 8) BOTH(MOVE, 16, 2, 4, 4) \
  BOTH(MOVE, 16, 2, 8, 2) BOTH(MOVE, 16, 2, 2, 8) BOTH(MOVE, 16, 4, 4, 2) BOTH(MOVE, 16, 4, 2, 4)
// clang-format on

SHAPE_KERNEL void fix_tile(shape_patch *patch, int run, int height, int columns) {
  patch->run = run;
  patch->tile_inner = height;
  patch->tile_outer = columns;
}

#define DEFINE_MOVE(width, kernel, item, height, columns)                                          \
  DEFINE_INSTANCE(kernel##_##width##_##item##_##height##_##columns, width,                         \
                  fix_tile(&patch, item, height, columns),                                         \
                  move_##kernel##_##width(dst, src, &patch))
#define DEFINE_CONVERSION(width, kernel, to, from, height, columns)                                \
  DEFINE_INSTANCE(kernel##_##width##_##to##_##from, width, fix_tile(&patch, 1, height, columns),   \
                  convert_##kernel##_##width(dst, src, &patch, CASTS(to, from)))

DEFINE_CALLERS_OF_EACH_WIDTH(transpose)
DEFINE_CALLERS_OF_EACH_WIDTH(transpose_listed)
DEFINE_CALLERS_OF_EACH_WIDTH(transpose_staged)
INSTANCES(DEFINE_MOVE, DEFINE_CONVERSION)

typedef struct {
  shape_kernel *kernel;
  element_work work;
  uint8_t width;
  uint8_t kind;
  uint8_t run; // in bytes if it only moves
  uint8_t height, columns;
} instance;

#define KIND_OF_transpose SHAPE_KERNEL_TRANSPOSE
#define KIND_OF_transpose_listed SHAPE_KERNEL_LISTED
#define KIND_OF_transpose_staged SHAPE_KERNEL_STAGED
#define LIST_MOVE(width, kernel, item, height, columns)                                            \
  {kernel##_##width##_##item##_##height##_##columns,                                               \
   {MOVES},                                                                                        \
   width,                                                                                          \
   KIND_OF_##kernel,                                                                               \
   item,                                                                                           \
   height,                                                                                         \
   columns},
#define LIST_CONVERSION(width, kernel, to, from, height, columns)                                  \
  {kernel##_##width##_##to##_##from,                                                               \
   {CASTS(to, from)},                                                                              \
   width,                                                                                          \
   KIND_OF_##kernel,                                                                               \
   1,                                                                                              \
   height,                                                                                         \
   columns},

static const instance instances[] = {INSTANCES(LIST_MOVE, LIST_CONVERSION)};

shape_kernel *shape_find_for_tiles(const shape_task *task, shape_dtype to, shape_dtype from,
                                   int width) {
  element_work work = work_of(task, to, from);
  int64_t run = task->run.extent;
  int64_t height = task->tile_inner;
  int64_t columns = task->tile_outer;
  if (to == from) {
    run *= shape_bytes_of(from);
  } else {
    // Any tile that fits saves a pass, even if it is larger than the one that the planner chose.
    height = task->inner.extent * task->inner_next.extent + task->around.padding;
    columns = task->outer.extent * task->outer_next.extent;
    if (columns > task->lanes) columns = task->lanes;
  }
  for (size_t i = 0; i < sizeof instances / sizeof *instances; i++) {
    const instance *it = &instances[i];
    if (it->run != run || it->kind != task->kind || !is_same_work(it->work, work)) continue;
    if (it->width <= width && it->height <= height && it->columns <= columns) return it->kernel;
  }
  return NULL;
}

#endif
