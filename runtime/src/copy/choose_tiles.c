// When and how to transpose. <shape/detail/convert/tiles.h> explains the terms.
#include "choose.h"

enum {
  CACHE_WAY = 4096,        // addresses this far apart share a set in the first cache
  CACHE_WAYS = 8,          // lines that a set holds
  BAND = 256,              // source rows that a transposition works on at once
  WIDEST_STRIP = 128,      // columns
  FEWEST_STAGED = 1 << 17, // bytes
  PERFECT_FIT = 16,
};

// What an item costs in a tile whose columns, or whose rows, have 64, 32 or 16 bytes.
static const int height_costs[] = {10, 13, 20};
static const int width_costs[] = {10, 11, 13};

// How well whole tiles of 32 bytes or more would fit a side of the plane, up to PERFECT_FIT.
static int64_t fit(int64_t extent, int item) {
  int64_t bytes = extent * item;
  if (bytes >= WIDEST || bytes == WIDEST / 2) return PERFECT_FIT;
  return bytes * PERFECT_FIT / WIDEST;
}

// The scales of a tile's rows are loaded as one vector, so rows with scales must stay evenly
// spaced.
static void lengthen_inner(shape_task *task) {
  int64_t stride = task->inner.extent * task->run.extent;
  const shape_nest *rest = &task->around;
  bool is_continued = rest->count > 0 && rest->loop[0].dst == stride;
  if (is_continued && task->inner.scale == 0 && rest->loop[0].scale == 0)
    task->inner_next = take_innermost(&task->around);
}

static void lengthen_outer(shape_task *task) {
  int64_t stride = task->outer.extent * task->run.extent;
  task->outer_next = shape_take_by_src(&task->around, stride);
}

// Lengthens short sides of the plane by the loops that continue them. Both may want the same one,
// so the side that fits worse goes first.
static void lengthen_sides(shape_task *task, int item) {
  int64_t inner_fit = task->around.padding ? PERFECT_FIT : fit(task->inner.extent, item);
  int64_t outer_fit = fit(task->outer.extent, item);
  bool inner_is_first = inner_fit < outer_fit;
  if (inner_is_first) lengthen_inner(task);
  if (outer_fit < PERFECT_FIT) lengthen_outer(task);
  if (inner_fit < PERFECT_FIT && !inner_is_first) lengthen_inner(task);
}

// How many of `rows` rows, `bytes` apart, fall in one set of the cache.
static int64_t crowding(int64_t rows, int64_t bytes) {
  int64_t lowest_bit = bytes & -bytes;
  int64_t period = bytes % CACHE_WAY == 0 ? CACHE_WAY : lowest_bit;
  return rows * period / CACHE_WAY;
}

// A strip is as wide as leaves half of each set in the cache to the source. It is narrower than a
// cache line only if the source's lines can wait there for the next strip. If they cannot, and the
// rows in the destination would evict each other, it is staged.
static void choose_strip(shape_task *task, int64_t size, int item, shape_dtype to,
                         shape_dtype from) {
  int64_t dst_row = shape_magnitude(task->outer.dst) * shape_bytes_of(to);
  int64_t src_row = shape_magnitude(task->inner.src) * shape_bytes_of(from);
  int line = WIDEST / item;
  task->lanes = WIDEST_STRIP;
  while (task->lanes > line && crowding(task->lanes, dst_row) >= CACHE_WAYS) task->lanes /= 2;

  if (task->kind == SHAPE_KERNEL_LISTED || crowding(line, dst_row) < CACHE_WAYS) return;
  bool is_small = size < FEWEST_STAGED / shape_bytes_of(from);
  bool is_thin = task->inner.extent * item < 4 * (int64_t)WIDEST || task->outer.extent < line;
  if (is_small || is_thin) return;

  int narrower = line / 2;
  while (crowding(narrower, dst_row) > CACHE_WAYS) narrower /= 2;
  bool source_can_wait = crowding(BAND, src_row) <= CACHE_WAYS;
  if (narrower * item >= NARROWEST && source_can_wait) {
    task->lanes = narrower;
    if (task->tile_outer > narrower) task->tile_outer = narrower;
  } else if (crowding(line, dst_row) > CACHE_WAYS) {
    task->kind = SHAPE_KERNEL_STAGED;
  }
}

static void choose_tile(shape_task *task, int64_t rows, int64_t columns, int item) {
  int full = NARROWEST / item;
  int tallest = columns < full ? full : WIDEST;
  task->tile_inner = shape_cheapest_length(rows, item, tallest, height_costs);
  // A tile is no wider than its vectors, which have at least 16 bytes, and fills at most 16 of
  // them. Rows of 64 bytes would cost another round of shuffles, and are slower than two of 32.
  int vector_items = task->tile_inner < full ? full : task->tile_inner;
  int widest = power_of_two_within(vector_items, item == 1 ? full : 2 * full);
  task->tile_outer = shape_cheapest_length(columns, item, widest, width_costs);
}

// A tile reads half of a line from each row. If its rows share a set of the cache, they push each
// other out before the next tile reads the other halves, which costs large items more than narrower
// vectors do, unless the wide ones would store whole lines.
static bool evicts_own_rows(const shape_task *task, int item, shape_dtype to, shape_dtype from) {
  if (task->outer.dst * shape_bytes_of(to) % WIDEST == 0) return false;
  if (task->kind != SHAPE_KERNEL_TRANSPOSE || item < 4 || task->tile_inner * item < WIDEST)
    return false;
  int64_t src_row = shape_magnitude(task->inner.src) * shape_bytes_of(from);
  return crowding(task->tile_inner, src_row) > CACHE_WAYS;
}

// A tile that is mostly empty is no faster than single items.
static bool tile_pays(const shape_task *task, int item) {
  int full_area = (NARROWEST / item) * (NARROWEST / item);
  int area = task->tile_inner * task->tile_outer;
  return area >= full_area || (area >= 8 && area >= full_area / 4);
}

// Items of 3 or 6 bytes are spread out to lanes of 4 or 8, in tiles whose rows then have 32 bytes.
static bool choose_triples(shape_task *task, int item, shape_dtype to) {
  int lane = item / 3 * 4;
  task->tile_inner = shape_cheapest_length(task->inner.extent, lane, WIDEST, height_costs);
  task->tile_outer = 2 * NARROWEST / lane;
  task->lanes = WIDEST_STRIP;
  int64_t dst_row = shape_magnitude(task->outer.dst) * shape_bytes_of(to);
  while (task->lanes > 2 * task->tile_outer && crowding(task->lanes, dst_row) >= CACHE_WAYS)
    task->lanes /= 2;
  return task->tile_inner * lane >= NARROWEST && task->outer.extent >= task->tile_outer;
}

// Rows of padding are cleared before the cast, so they can only be plain zeros.
static bool can_pad_tiles(const shape_nest *nest) {
  return nest->lead == 0 && nest->fill == SHAPE_FILL_ZERO && !nest->is_scaled;
}

bool shape_choose_transpose(shape_task *task, const shape_nest *nest, shape_dtype to,
                            shape_dtype from, bool with_run) {
  if (shape_nest_is_padded(nest) && !can_pad_tiles(nest)) return false;
  shape_task_start(task, SHAPE_KERNEL_TRANSPOSE, nest, with_run);
  int64_t run = task->run.extent;
  task->inner = take_innermost(&task->around);
  task->outer = shape_take_by_src(&task->around, run);
  if (task->inner.dst != run || task->outer.extent == 1) return false;
  if (run > 1 && task->inner.scale != 0) return false;
  int64_t bytes = item_bytes(task, from);
  if (bytes == 3 || bytes == 6) return choose_triples(task, (int)bytes, to);
  if (!is_lane(bytes)) return false;

  int item = (int)bytes;
  lengthen_sides(task, item);
  int64_t rows = task->inner.extent * task->inner_next.extent + nest->padding;
  int64_t columns = task->outer.extent * task->outer_next.extent;
  bool is_uneven = rows > task->inner.extent || columns > task->outer.extent;
  if (is_uneven) task->kind = SHAPE_KERNEL_LISTED;
  choose_tile(task, rows, columns, item);
  choose_strip(task, shape_nest_size(nest), item, to, from);
  if (evicts_own_rows(task, item, to, from)) task->tile_inner /= 2;
  return tile_pays(task, item);
}
