// The kernels of shape_copy for runs and tiles that are too small to gain from wide vectors.
#include "instance.h"

#if SHAPE_VECTOR_BYTES
// Item bytes, height and columns: every tile below a full one that the planner may choose.
// clang-format off
#define TILES(X) BOTH(X, 1, 16, 8) BOTH(X, 1, 8, 16) BOTH(X, 1, 8, 8) BOTH(X, 1, 16, 4) \
                 BOTH(X, 1, 4, 16) BOTH(X, 2, 8, 4) BOTH(X, 2, 4, 8) BOTH(X, 2, 4, 4) \
                 BOTH(X, 2, 8, 2) BOTH(X, 2, 2, 8) BOTH(X, 4, 4, 2) BOTH(X, 4, 2, 4)
#define MOVES(X) X(16) X(8) X(4) X(2) X(1)
// clang-format on

TILES(DEFINE_TILE)
MOVES(DEFINE_MOVE)

shape_kernel *shape_find_small_kernel(const shape_task *task, shape_dtype to, shape_dtype from) {
  int64_t item_bytes = task->run.extent * shape_dtype_bytes(from);
  if (to != from) return NULL;
  TILES(FIND_TILE)
  MOVES(FIND_MOVE)
  return NULL;
}
#endif
