// A short cut for shape_copy. On a small tensor, checking and planning take far longer than
// copying.
//
// Most copies are between tensors without blocks or flips, whose numbers are too small to overflow.
// One look at each axis then both vets them and makes their nest. Anything else, and so every
// error, is left to the full checks. A nest of a few items is not worth choosing a kernel for,
// either.
#include "copy.h"

#include <shape/detail/traits.h>

enum {
  NUMBER_BITS = 24,  // of an extent or a stride, so that no sum of their products overflows
  MOST_ITEMS = 32,   // that are moved one by one,
  MOST_MOVED = 4096, // if they have no more elements than this
  MOST_CAST = 63,    // elements that are gathered into a buffer to be cast
  FEWEST_IN_VECTORS = 16,
};

static bool is_plain_tensor(const shape_tensor *tensor) {
  if (!tensor || !tensor->data || (unsigned)tensor->dtype >= SHAPE_PLAIN_DTYPE_COUNT) return false;
  uintptr_t misalignment = (uintptr_t)tensor->data & (uintptr_t)(shape_bytes_of(tensor->dtype) - 1);
  return misalignment == 0 && tensor->layout.block_count == 0 &&
         (unsigned)tensor->layout.rank <= SHAPE_MAX_RANK;
}

// False unless the extents are equal, and every number is small and not negative.
static bool make_nest(shape_nest *nest, const shape_layout *dst, const shape_layout *src) {
  SHAPE_MEMSET(nest, 0, offsetof(shape_nest, loop));
  int64_t reach = 0; // of both sides together
  int64_t count = 1;
  for (int axis = dst->rank - 1; axis >= 0; axis--) {
    shape_plan_loop loop = {.extent = dst->extent[axis], dst->stride[axis], src->stride[axis]};
    bool are_small = (uint64_t)(loop.extent | loop.dst | loop.src) >> NUMBER_BITS == 0;
    if (!are_small || loop.extent == 0 || loop.extent != src->extent[axis]) return false;
    if (loop.extent == 1) continue;
    if (count >> NUMBER_BITS) return false;
    count *= loop.extent;
    reach += loop.extent * (loop.dst + loop.src);
    nest->loop[nest->count++] = loop;
  }
  return reach <= (int64_t)(PTRDIFF_MAX / sizeof(uint64_t));
}

// Whether the loops are in order, each reaching past those inside it in the destination. Then no
// two elements there overlap.
static bool is_nested(const shape_nest *nest) {
  int64_t inside = 0;
  for (const shape_plan_loop *loop = nest->loop; loop < nest->loop + nest->count; loop++) {
    if (loop->dst <= inside) return false;
    inside += (loop->extent - 1) * loop->dst;
  }
  return true;
}

// With a constant size this is a load and a store for each item.
SHAPE_KERNEL void move_along(char *dst, const char *src, shape_loop loop, size_t item_bytes) {
  for (ptrdiff_t i = 0; i < loop.extent; i++)
    SHAPE_MEMCPY(dst + i * loop.dst, src + i * loop.src, item_bytes);
}

// Moves an item at each turn of the loops from `first` to `last`. Elements have `size` bytes.
static void move_items(char *dst, const char *src, const shape_plan_loop *first,
                       const shape_plan_loop *last, int size, size_t item_bytes) {
  const shape_loop loop = shape_loop_of((ptrdiff_t)last->extent, (ptrdiff_t)last->dst * size,
                                        (ptrdiff_t)last->src * size);
  if (last > first) {
    for (ptrdiff_t i = 0; i < loop.extent; i++)
      move_items(dst + i * loop.dst, src + i * loop.src, first, last - 1, size, item_bytes);
    return;
  }
  switch (item_bytes) {
  case 1: move_along(dst, src, loop, 1); break;
  case 2: move_along(dst, src, loop, 2); break;
  case 4: move_along(dst, src, loop, 4); break;
  case 8: move_along(dst, src, loop, 8); break;
  default: move_along(dst, src, loop, item_bytes); break;
  }
}

// The elements that lie together on both sides of a simplified nest.
static int64_t run_of(const shape_nest *nest) {
  bool has_run = nest->count > 0 && nest->loop[0].dst == 1 && nest->loop[0].src == 1;
  return has_run ? nest->loop[0].extent : 1;
}

static void move_nest(char *dst, const char *src, const shape_nest *nest, int size) {
  int64_t run = run_of(nest);
  int first = run > 1 ? 1 : 0;
  if (first == nest->count)
    SHAPE_MEMCPY(dst, src, (size_t)(run * size));
  else
    move_items(dst, src, &nest->loop[first], &nest->loop[nest->count - 1], size,
               (size_t)(run * size));
}

#if SHAPE_VECTOR_BYTES
// Moves between one side of a nest and a buffer that holds its elements in order.
static void move_buffered(char *dst, const char *src, const shape_nest *nest, int size,
                          bool is_gathering) {
  shape_nest half;
  shape_nest_copy(&half, nest);
  int64_t stride = 1;
  for (shape_plan_loop *loop = half.loop; loop < half.loop + half.count; loop++) {
    *(is_gathering ? &loop->dst : &loop->src) = stride;
    stride *= loop->extent;
  }
  shape_nest_simplify(&half);
  move_nest(dst, src, &half, size);
}

// The plain kernel asks for the types again at each element. It is quicker to gather a few elements
// into one run that is long enough for vectors, cast that, and put them in their places.
static void cast_few(shape_transfer transfer, const shape_nest *nest, int64_t count) {
  uint64_t gathered[MOST_CAST], cast[MOST_CAST];
  char *dst = transfer.dst;
  SHAPE_MEMSET(gathered, 0, FEWEST_IN_VECTORS * sizeof *gathered);
  move_buffered((char *)gathered, transfer.src, nest, shape_bytes_of(transfer.from), true);

  shape_nest run;
  SHAPE_MEMCPY(&run, nest, offsetof(shape_nest, loop));
  run.count = 1;
  run.loop[0] = (shape_plan_loop){.extent = shape_most((ptrdiff_t)count, FEWEST_IN_VECTORS), 1, 1};
  transfer.dst = (char *)cast;
  transfer.src = (const char *)gathered;
  shape_nest_run(&transfer, &run);
  move_buffered(dst, (const char *)cast, nest, shape_bytes_of(transfer.to), false);
}

static bool is_cast_in_buffer(const shape_transfer *transfer, int64_t count, int64_t run) {
  // Casts of wider types mostly go an element at a time in any case.
  bool has_vectors = SHAPE_VECTOR_CASTS && transfer->to != transfer->from &&
                     shape_bytes_of(transfer->to) <= 4 && shape_bytes_of(transfer->from) <= 4 &&
                     (transfer->to == SHAPE_F32 || transfer->from == SHAPE_F32);
  return has_vectors && count > 4 && count <= MOST_CAST && run < FEWEST_IN_VECTORS;
}
#endif

bool shape_copy_quickly(const shape_tensor *dst, const shape_tensor *src) {
  if (!is_plain_tensor(dst) || !is_plain_tensor(src) || dst->read_only) return false;
  if (dst->data == src->data || dst->layout.rank != src->layout.rank) return false;
  shape_nest nest;
  if (!make_nest(&nest, &dst->layout, &src->layout)) return false;
  shape_nest_simplify(&nest);
  if (!is_nested(&nest)) return false;

  int64_t count = shape_nest_size(&nest), run = run_of(&nest);
  if (dst->dtype == src->dtype && count <= run * MOST_ITEMS && count <= MOST_MOVED) {
    move_nest(dst->data, src->data, &nest, shape_bytes_of(dst->dtype));
    return true;
  }
  const shape_transfer transfer = {
      dst->data, src->data, dst->dtype, src->dtype, .width = shape_copy_width(), .parts = 1};
#if SHAPE_VECTOR_BYTES
  if (is_cast_in_buffer(&transfer, count, run)) {
    cast_few(transfer, &nest, count);
    return true;
  }
#endif
  shape_nest_run(&transfer, &nest);
  return true;
}
