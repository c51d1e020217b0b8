// shape_copy's instances of the kernel that regroups pixels.
#include "instance.h"

#if SHAPE_VECTOR_BYTES

// Rows give the width; the item's bytes, or the work and the types; the slots in the destination
// and in the source; and which way the source runs. A row of pixels must fill the width, or 32
// bytes.
// clang-format off
#define PLANES(MOVE, width, item) \
  MOVE(width, item, 1, 2, FORWARDS) MOVE(width, item, 1, 3, FORWARDS) \
  MOVE(width, item, 1, 4, FORWARDS) MOVE(width, item, 2, 1, FORWARDS) \
  MOVE(width, item, 3, 1, FORWARDS) MOVE(width, item, 4, 1, FORWARDS) \
  MOVE(width, item, 1, 1, MIRRORED)
#define REPACKS(MOVE, width, item) \
  MOVE(width, item, 3, 4, FORWARDS) MOVE(width, item, 4, 3, FORWARDS)
#define COLOURS(MOVE, width) \
  MOVE(width, 1, 3, 3, MIRRORED) MOVE(width, 1, 3, 3, SWAPPED) MOVE(width, 1, 3, 4, SWAPPED) \
  MOVE(width, 1, 1, 3, MIRRORED)
#define COMMON_MOVES(MOVE, width) \
  PLANES(MOVE, width, 1) PLANES(MOVE, width, 2) PLANES(MOVE, width, 4) REPACKS(MOVE, width, 1)
#define FUSED(CONVERT, width) \
  CONVERT(width, CASTS, F32, U8, 1, 3) CONVERT(width, CASTS, F32, U8, 1, 4) \
  CONVERT(width, CASTS, F16, U8, 1, 3) CONVERT(width, CASTS, U8, F32, 3, 1) \
  CONVERT(width, SCALES, F32, U8, 1, 3) CONVERT(width, SCALES, F32, U8, 3, 3)

#define INSTANCES(MOVE, CONVERT) \
  IF_64(COMMON_MOVES(MOVE, 64) FUSED(CONVERT, 64)) \
  IF_32(COMMON_MOVES(MOVE, 32) COLOURS(MOVE, 32) FUSED(CONVERT, 32) \
        MOVE(32, 4, 3, 3, MIRRORED) MOVE(32, 4, 3, 3, SWAPPED) \
        MOVE(32, 2, 1, 6, FORWARDS) CONVERT(32, SCALES, F32, F32, 3, 3)) \
  COMMON_MOVES(MOVE, 16) PLANES(MOVE, 16, 8) \
  REPACKS(MOVE, 16, 2) REPACKS(MOVE, 16, 4) REPACKS(MOVE, 16, 8) \
  IF_16_IS_WIDEST(COLOURS(MOVE, 16) IF_CASTS(FUSED(CONVERT, 16)))
// clang-format on

// MIRRORED runs backwards along the pixels, and SWAPPED along their channels.
typedef enum { FORWARDS, MIRRORED, SWAPPED, NO_DIRECTION } direction;

typedef struct {
  uint8_t item; // bytes in the source
  uint8_t dst_slots, src_slots;
  uint8_t direction;
} pattern;

// The bytes of a block's plane, in the narrower type.
#define PLANE_BYTES(width) ((width) < 32 ? 32 : (width))

SHAPE_KERNEL void fix_pattern(shape_patch *patch, ptrdiff_t run, int lanes, int dst_slots,
                              int src_slots, direction way) {
  patch->run = run;
  patch->lanes = lanes;
  patch->outer.dst = run * dst_slots;
  patch->outer.src = run * (way == MIRRORED ? -src_slots : src_slots);
  patch->outer.scale = 0;
  if (src_slots > 1) patch->inner.src = way == SWAPPED ? -run : run;
  if (way == SWAPPED) patch->inner.extent = dst_slots;
}

SHAPE_KERNEL int narrower_bytes(shape_dtype to, shape_dtype from) {
  return (int)shape_least(shape_bytes_of(to), shape_bytes_of(from));
}

#define DEFINE_MOVE(width, item, dst_slots, src_slots, way)                                        \
  DEFINE_INSTANCE(                                                                                 \
      move_##width##_##item##_##dst_slots##_##src_slots##_##way, width,                            \
      fix_pattern(&patch, item, PLANE_BYTES(width) / (item), dst_slots, src_slots, way),           \
      move_regroup_##width(dst, src, &patch))
#define DEFINE_CONVERSION(width, work, to, from, dst_slots, src_slots)                             \
  DEFINE_INSTANCE(convert_##width##_##work##_##to##_##from##_##dst_slots##_##src_slots, width,     \
                  fix_pattern(&patch, 1,                                                           \
                              PLANE_BYTES(width) / narrower_bytes(SHAPE_##to, SHAPE_##from),       \
                              dst_slots, src_slots, FORWARDS),                                     \
                  convert_regroup_##width(dst, src, &patch, work(to, from)))

DEFINE_CALLERS_OF_EACH_WIDTH(regroup)
INSTANCES(DEFINE_MOVE, DEFINE_CONVERSION)

typedef struct {
  shape_kernel *kernel;
  element_work work;
  uint8_t width;
  pattern pattern; // its item is 0 if the instance converts single elements
} instance;

#define LIST_MOVE(width, item, dst_slots, src_slots, way)                                          \
  {move_##width##_##item##_##dst_slots##_##src_slots##_##way,                                      \
   {MOVES},                                                                                        \
   width,                                                                                          \
   {item, dst_slots, src_slots, way}},
#define LIST_CONVERSION(width, work, to, from, dst_slots, src_slots)                               \
  {convert_##width##_##work##_##to##_##from##_##dst_slots##_##src_slots,                           \
   {work(to, from)},                                                                               \
   width,                                                                                          \
   {0, dst_slots, src_slots, FORWARDS}},

static const instance instances[] = {INSTANCES(LIST_MOVE, LIST_CONVERSION)};

static direction direction_of(const shape_task *task, int src_slots) {
  int64_t run = task->run.extent;
  bool channels_ascend = src_slots == 1 || task->inner.extent == 1 || task->inner.src == run;
  if (channels_ascend) return task->outer.src < 0 ? MIRRORED : FORWARDS;
  bool is_swapped = task->inner.src == -run && task->outer.src > 0 && !task->around.padding;
  return is_swapped ? SWAPPED : NO_DIRECTION;
}

static pattern pattern_of(const shape_task *task, int item) {
  int run = (int)task->run.extent;
  int src_step = (int)task->outer.src / run;
  int src_slots = src_step < 0 ? -src_step : src_step;
  return (pattern){(uint8_t)item, (uint8_t)((int)task->outer.dst / run), (uint8_t)src_slots,
                   (uint8_t)direction_of(task, src_slots)};
}

static bool is_same_pattern(pattern a, pattern b) {
  return a.item == b.item && a.dst_slots == b.dst_slots && a.src_slots == b.src_slots &&
         a.direction == b.direction;
}

static shape_kernel *find(element_work work, pattern wanted, int64_t row_bytes, int width) {
  for (size_t i = 0; i < sizeof instances / sizeof *instances; i++) {
    const instance *it = &instances[i];
    if (!is_same_pattern(it->pattern, wanted) || !is_same_work(it->work, work)) continue;
    if (it->width <= width && row_bytes >= PLANE_BYTES(it->width)) return it->kernel;
  }
  return NULL;
}

static shape_kernel *find_move(const shape_task *task, shape_dtype from, int width) {
  int item = (int)task->run.extent * shape_bytes_of(from);
  return find((element_work){MOVES}, pattern_of(task, item), task->outer.extent * item, width);
}

shape_kernel *shape_find_for_pixels(const shape_task *task, shape_dtype to, shape_dtype from,
                                    int width) {
  if (to == from && !task->around.is_scaled) return find_move(task, from, width);
  if (task->run.extent > 1 || task->outer.scale != 0) return NULL;
  int64_t row_bytes = task->outer.extent * narrower_bytes(to, from);
  return find(work_of(task, to, from), pattern_of(task, 0), row_bytes, width);
}

bool shape_can_move_pixels(const shape_task *task, shape_dtype from, int width) {
  return find_move(task, from, width) != NULL;
}

#endif
