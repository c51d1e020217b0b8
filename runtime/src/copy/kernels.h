// The kernels that shape_copy has for each vector width. The file that includes this one names the
// width, KERNEL_WIDTH, and the function that finds them, KERNEL_FINDER.
#include "instance.h"

// Item bytes, height and columns. Larger tiles come first.
// clang-format off
#if KERNEL_WIDTH == 64
#define TILES(X) BOTH(X, 1, 64, 16) BOTH(X, 2, 32, 16) BOTH(X, 2, 32, 8) \
                 BOTH(X, 4, 16, 8) BOTH(X, 4, 16, 4) EVEN(X, 8, 8, 4) BOTH(X, 8, 8, 2) \
                 STAGED(X, 1, 64, 16) STAGED(X, 2, 32, 16) STAGED(X, 4, 16, 8)
#elif KERNEL_WIDTH == 32
#define TILES(X) BOTH(X, 1, 32, 16) BOTH(X, 2, 16, 8) BOTH(X, 4, 8, 8) BOTH(X, 4, 8, 4) \
                 EVEN(X, 8, 4, 4) BOTH(X, 8, 4, 2) \
                 STAGED(X, 1, 32, 16) STAGED(X, 2, 16, 8) STAGED(X, 4, 8, 8)
#else
#define TILES(X) BOTH(X, 1, 16, 16) BOTH(X, 2, 8, 8) BOTH(X, 4, 4, 4) BOTH(X, 8, 2, 2)
#endif

// Item bytes, and the items from one pixel to the next in the destination and in the source. Here
// and for casts, the rarer cases are left to a narrower width to keep the build short.
#define SLOTS(X, item) X(item, 1, 2) X(item, 1, 3) X(item, 1, 4) X(item, 2, 1) X(item, 3, 1) \
                       X(item, 4, 1)
#define REPACKS(X, item) X(item, 3, 4) X(item, 4, 3)
#if KERNEL_WIDTH == 16
#define REGROUPS(X) SLOTS(X, 1) SLOTS(X, 2) SLOTS(X, 4) SLOTS(X, 8) \
                    REPACKS(X, 1) REPACKS(X, 2) REPACKS(X, 4) REPACKS(X, 8)
#else
#define REGROUPS(X) SLOTS(X, 1) SLOTS(X, 2) SLOTS(X, 4) REPACKS(X, 1)
#endif

// Destination and source. Other pairs of types go by way of f32.
#define VIA_F32(X, type) X(F32, type) X(type, F32)
#define COMMON_CASTS(X) VIA_F32(X, F16) VIA_F32(X, BF16) VIA_F32(X, I8) VIA_F32(X, U8) \
                        X(F16, U8) X(BF16, U8)
#define USUAL_CASTS(X) VIA_F32(X, F64) VIA_F32(X, I16) VIA_F32(X, I32) VIA_F32(X, U16)
#if KERNEL_WIDTH == 64
#define CASTS(X) COMMON_CASTS(X)
#elif KERNEL_WIDTH == 32
#define CASTS(X) COMMON_CASTS(X) USUAL_CASTS(X)
#elif SHAPE_VECTOR_CASTS
#define CASTS(X) COMMON_CASTS(X) USUAL_CASTS(X) VIA_F32(X, BOOL) X(I8, I32) X(U8, I32)
#else
#define CASTS(X)
#endif
// The commonest casts also get kernels that rearrange in the same pass. Tiles give the kernel, the
// types, the height and the columns, and regroupings the types and the slots.
#define FUSED_TILE(X, dst, src, height, columns) \
  X(transpose, SHAPE_KERNEL_TRANSPOSE, dst, src, height, columns)
#define FUSED_LISTED(X, dst, src, height, columns) \
  X(transpose_listed, SHAPE_KERNEL_LISTED, dst, src, height, columns)
#if KERNEL_WIDTH > 16
#define FUSED_TILES_OF(X, height) \
  FUSED_TILE(X, BF16, F32, height, 8) FUSED_TILE(X, F16, F32, height, 8) \
  FUSED_TILE(X, I8, F32, height, 8) FUSED_TILE(X, U8, F32, height, 8) \
  FUSED_LISTED(X, BF16, F32, height, 4) FUSED_LISTED(X, I8, F32, height, 4)
#define FUSED_TILES(X) FUSED_TILES_OF(X, KERNEL_WIDTH / 4)
#define FUSED_REGROUPS(X) X(F32, U8, 1, 3) X(F32, U8, 1, 4) X(F16, U8, 1, 3) X(U8, F32, 3, 1)
#else
#define FUSED_TILES(X)
#define FUSED_REGROUPS(X)
#endif
// clang-format on

#define PIXEL_BYTES (KERNEL_WIDTH == 64 ? 64 : 32)
#define DEFINE_REGROUP_ITEMS(item)                                                                 \
  SHAPE_KERNEL void regroup_##item##_bytes(void *dst, const void *src, const shape_patch *given) { \
    shape_patch patch = *given;                                                                    \
    patch.run = (item);                                                                            \
    patch.lanes = PIXEL_BYTES / (item);                                                            \
    regroup_bytes(dst, src, &patch);                                                               \
  }
#define DEFINE_REGROUP(item, dst_slots, src_slots)                                                 \
  MOVER(regroup_##item##_##dst_slots##_##src_slots, regroup_##item,                                \
        (patch.outer.dst = (ptrdiff_t)(item) * (dst_slots),                                        \
         patch.outer.src = (ptrdiff_t)(item) * (src_slots)))
#define FIND_REGROUP(item, dst_slots, src_slots)                                                   \
  if (item_bytes == (item) && dst == (dst_slots) && src == (src_slots))                            \
    return regroup_##item##_##dst_slots##_##src_slots;

#define DEFINE_CAST(dst_type, src_type)                                                            \
  INSTANCE(cast_##dst_type##_##src_type, (patch.lanes = 16, patch.padding = 0),                    \
           shape_copy_runs(dst, SHAPE_##dst_type, src, SHAPE_##src_type, &patch))
#define FIND_CAST(dst_type, src_type)                                                              \
  if (to == SHAPE_##dst_type && from == SHAPE_##src_type) return cast_##dst_type##_##src_type;

#define DEFINE_FUSED_TILE(kernel, kind, dst_type, src_type, height, columns)                       \
  INSTANCE(kernel##_##dst_type##_##src_type,                                                       \
           (patch.run = 1, patch.tile_inner = (height), patch.tile_outer = (columns)),             \
           shape_##kernel(dst, SHAPE_##dst_type, src, SHAPE_##src_type, &patch))
#define FIND_FUSED_TILE(kernel, its_kind, dst_type, src_type, height, columns)                     \
  if (task->kind == (its_kind) && to == SHAPE_##dst_type && from == SHAPE_##src_type &&            \
      holds_tile(task, height, columns))                                                           \
    return kernel##_##dst_type##_##src_type;

#define DEFINE_FUSED_REGROUP(dst_type, src_type, dst_slots, src_slots)                             \
  INSTANCE(regroup_##dst_type##_##src_type##_##dst_slots##_##src_slots,                            \
           (patch.run = 1, patch.lanes = PIXEL_BYTES / shape_bytes_of(SHAPE_##src_type),           \
            patch.outer.dst = (dst_slots), patch.outer.src = (src_slots)),                         \
           shape_regroup(dst, SHAPE_##dst_type, src, SHAPE_##src_type, &patch))
#define FIND_FUSED_REGROUP(dst_type, src_type, dst_slots, src_slots)                               \
  if (to == SHAPE_##dst_type && from == SHAPE_##src_type && task->run.extent == 1 &&               \
      dst == (dst_slots) && src == (src_slots))                                                    \
    return regroup_##dst_type##_##src_type##_##dst_slots##_##src_slots;

TILES(DEFINE_TILE)
FUSED_TILES(DEFINE_FUSED_TILE)
FUSED_REGROUPS(DEFINE_FUSED_REGROUP)
DEFINE_REGROUP_ITEMS(1)
DEFINE_REGROUP_ITEMS(2)
DEFINE_REGROUP_ITEMS(4)
DEFINE_REGROUP_ITEMS(8)
REGROUPS(DEFINE_REGROUP)
CASTS(DEFINE_CAST)
DEFINE_MOVE(64)
DEFINE_MOVE(32)

static shape_kernel *find_regroup(const shape_task *task, shape_dtype to, shape_dtype from,
                                  int64_t item_bytes) {
  int64_t dst = task->outer.dst / task->run.extent, src = task->outer.src / task->run.extent;
  if (task->lanes * item_bytes < PIXEL_BYTES) return NULL;
  FUSED_REGROUPS(FIND_FUSED_REGROUP)
  if (to != from) return NULL;
  REGROUPS(FIND_REGROUP)
  return NULL;
}

// A tile that fits saves a pass, even if it is not the one that the planner chose.
SHAPE_FUNCTION bool holds_tile(const shape_task *task, int height, int columns) {
  return task->run.extent == 1 && task->lanes >= columns &&
         task->inner.extent * task->inner_next.extent + task->around.padding >= height &&
         task->outer.extent * task->outer_next.extent >= columns;
}

static shape_kernel *find_cast(const shape_task *task, shape_dtype to, shape_dtype from) {
  FUSED_TILES(FIND_FUSED_TILE)
  if (task->kind != SHAPE_KERNEL_RUNS || task->lanes < 16 || task->around.padding) return NULL;
  (void)to, (void)from; // the list may be empty
  CASTS(FIND_CAST)
  return NULL;
}

shape_kernel *KERNEL_FINDER(const shape_task *task, shape_dtype to, shape_dtype from) {
  int64_t item_bytes = task->run.extent * shape_bytes_of(from);
  if (task->kind == SHAPE_KERNEL_REGROUP) return find_regroup(task, to, from, item_bytes);
  if (to != from) return find_cast(task, to, from);
  TILES(FIND_TILE)
  FIND_MOVE(64)
  FIND_MOVE(32)
  return NULL;
}
