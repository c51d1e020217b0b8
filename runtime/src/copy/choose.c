// From a nest of loops to a kernel and its tiles.
//
// Take u8[h: 480, w: 640, c: 3] to u8[c: 3, h: 480, w: 640]. Its nest has two loops:
//
//   loop   extent   stride in dst   stride in src
//   h, w   307200         1               3
//   c         3        307200             1
//
// One loop is dense in the destination and the other in the source, so together they make a plane
// that must be turned over. If one side of the plane is 2 to 4 channels, as here, pixels are
// regrouped; otherwise the plane is transposed in tiles. A loop that is dense on both sides is a
// run. A short run moves through these kernels as one item, and whatever fits neither kernel is
// copied run by run.
//
// Choosing is taking loops out of the nest and giving each a role in the task. Those that are left
// go around the kernel's call. Tiles are sized for vectors of 64 bytes, and kernels cut them down.
#include <shape/detail/convert/plan.h>
#include <shape/detail/signed.h>

enum {
  WIDEST = 64,             // bytes of a vector, and of a cache line
  NARROWEST = 16,          // bytes of a vector
  LARGEST_ITEM = 8,        // bytes
  MOST_SLOTS = 4,          // items in a pixel
  CACHE_WAY = 4096,        // addresses this far apart share a set in the first cache
  CACHE_WAYS = 8,          // lines that a set holds
  BAND = 256,              // source rows that a transposition works on at once
  WIDEST_STRIP = 128,      // columns
  FEWEST_STAGED = 1 << 17, // bytes
  PERFECT_FIT = 16,
};

typedef enum { IN_DST, IN_SRC } side;

static const shape_plan_loop no_loop = {.extent = 1};

// The loop that has this stride on one side, or -1.
static int find_loop(const shape_nest *nest, side where, int64_t stride) {
  for (int i = 0; i < nest->count; i++) {
    const shape_plan_loop *loop = &nest->loop[i];
    if ((where == IN_DST ? loop->dst : loop->src) == stride) return i;
  }
  return -1;
}

// Removes a loop from a nest. If there is no such loop, gives one of a single turn.
static shape_plan_loop take_loop(shape_nest *nest, int index) {
  if (index < 0 || index >= nest->count) return no_loop;
  shape_plan_loop loop = nest->loop[index];
  nest->count--;
  for (int i = index; i < nest->count; i++) nest->loop[i] = nest->loop[i + 1];
  return loop;
}

static shape_plan_loop take_innermost(shape_nest *nest) {
  return take_loop(nest, 0);
}

static shape_plan_loop take_with_stride(shape_nest *nest, side where, int64_t stride) {
  return take_loop(nest, find_loop(nest, where, stride));
}

// The largest power of two that passes neither `value` nor `limit`, which is one itself.
static int power_of_two_within(int64_t value, int limit) {
  while (limit > value) limit /= 2;
  return limit;
}

static bool has_run(const shape_nest *nest) {
  if (nest->count == 0) return false;
  const shape_plan_loop *first = &nest->loop[0];
  bool is_dense_in_source = nest->only_fills || first->src == 1 || first->extent == 1;
  return first->dst == 1 && is_dense_in_source;
}

// Puts every loop around the kernel, but for the run if `with_run`.
static void start_task(shape_task *task, shape_kernel_kind kind, const shape_nest *nest,
                       bool with_run) {
  task->kind = kind;
  shape_nest_copy(&task->around, nest);
  task->run = with_run ? take_innermost(&task->around) : no_loop;
  task->inner_next = no_loop;
  task->outer_next = no_loop;
  task->lanes = 1;
  task->tile_inner = 1;
  task->tile_outer = 1;
}

// The bytes of an item in the source, or 0 if vectors cannot hold it as one lane.
static int item_bytes(const shape_task *task, shape_dtype from) {
  int64_t bytes = task->run.extent * shape_dtype_bytes(from);
  bool is_power_of_two = (bytes & (bytes - 1)) == 0;
  return bytes <= LARGEST_ITEM && is_power_of_two ? (int)bytes : 0;
}

// The items from one pixel to the next, or 0 if that is not a whole number up to MOST_SLOTS.
static int slots_of(int64_t stride, int64_t run) {
  if (stride < 0) return 0;
  if (run == 1) return stride <= MOST_SLOTS ? (int)stride : 0;
  return stride % run == 0 && stride / run <= MOST_SLOTS ? (int)(stride / run) : 0;
}

static bool drops_channels(const shape_task *task) {
  return task->outer.src > task->inner.extent * task->run.extent;
}

// Whether the destination holds whole pixels, and the source planes or pixels of another size.
static bool can_interleave(const shape_task *task) {
  int64_t run = task->run.extent, channels = task->inner.extent;
  int dst_slots = slots_of(task->outer.dst, run), src_slots = slots_of(task->outer.src, run);
  if (dst_slots != channels + task->around.padding) return false;
  if (src_slots == 1) return true;
  bool widens = src_slots == 3 && dst_slots == 4;
  bool narrows = src_slots == 4 && dst_slots == 3;
  return channels == 3 && task->inner.src == run && (widens || narrows);
}

// Whether the source holds pixels, all or some of whose channels go to planes.
static bool can_split(const shape_task *task) {
  int src_slots = slots_of(task->outer.src, task->run.extent);
  return src_slots >= 2 && task->inner.extent <= src_slots && !task->around.padding;
}

// `inner` gets the channels and `outer` the pixels.
static bool choose_regroup(shape_task *task, const shape_nest *nest, shape_dtype from,
                           bool with_run) {
  start_task(task, SHAPE_KERNEL_REGROUP, nest, with_run);
  shape_nest *rest = &task->around;
  int item = item_bytes(task, from);
  shape_plan_loop densest = take_innermost(rest);
  if (!item || densest.dst != task->run.extent) return false;

  if (densest.extent + nest->padding <= MOST_SLOTS) {
    task->inner = densest;
    task->outer = take_innermost(rest);
    if (!can_interleave(task)) return false;
  } else {
    task->inner = take_with_stride(rest, IN_SRC, task->run.extent);
    task->outer = densest;
    if (!can_split(task)) return false;
  }
  int64_t pixels = task->outer.extent;
  if (drops_channels(task)) pixels--; // the last may end early, and is done on its own
  task->lanes = power_of_two_within(pixels, WIDEST / item);
  return task->lanes * item >= 2 * NARROWEST;
}

// The side of a tile, in items, that covers `extent` at the least cost. `costs` are those of an
// item when a side has 64, 32 or 16 bytes. Overlapping the last tile wastes more of a larger one.
static int choose_side(int64_t extent, int item, int longest, const int costs[3]) {
  int best = power_of_two_within(extent, NARROWEST / item);
  int64_t least_cost = INT64_MAX;
  int64_t sample = extent < 1024 ? extent : 1024; // beyond this the waste is too small to count
  for (int i = 0; i < 3; i++) {
    int length = (WIDEST >> i) / item;
    if (length > extent || length > longest) continue;
    int64_t tiles = (sample + length - 1) / length;
    int64_t cost = tiles * length * costs[i];
    if (cost >= least_cost) continue;
    least_cost = cost;
    best = length;
  }
  return best;
}

// How well whole tiles of 32 bytes or more would fit a side of the plane, up to PERFECT_FIT.
static int64_t fit(int64_t extent, int item) {
  int64_t bytes = extent * item;
  if (bytes >= WIDEST || bytes == WIDEST / 2) return PERFECT_FIT;
  return bytes * PERFECT_FIT / WIDEST;
}

static void lengthen_inner(shape_task *task) {
  int64_t stride = task->inner.extent * task->run.extent;
  task->inner_next = take_with_stride(&task->around, IN_DST, stride);
}

static void lengthen_outer(shape_task *task) {
  int64_t stride = task->outer.extent * task->run.extent;
  task->outer_next = take_with_stride(&task->around, IN_SRC, stride);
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
  int64_t dst_row = task->outer.dst * shape_dtype_bytes(to);
  int64_t src_row = shape_magnitude(task->inner.src) * shape_dtype_bytes(from);
  int line = WIDEST / item;
  task->lanes = WIDEST_STRIP;
  while (task->lanes > line && crowding(task->lanes, dst_row) >= CACHE_WAYS) task->lanes /= 2;

  if (task->kind == SHAPE_KERNEL_LISTED || crowding(line, dst_row) < CACHE_WAYS) return;
  bool is_small = size < FEWEST_STAGED / shape_dtype_bytes(from);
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
  static const int row_costs[] = {10, 13, 20}, column_costs[] = {10, 11, 13};
  int full = NARROWEST / item;
  int tallest = columns < full ? full : WIDEST;
  task->tile_inner = choose_side(rows, item, tallest, row_costs);
  // A tile is no wider than its vectors, which have at least 16 bytes, and fills at most 16 of
  // them. Rows of 64 bytes would cost another round of shuffles, and are slower than two of 32.
  int vector_items = task->tile_inner < full ? full : task->tile_inner;
  int widest = power_of_two_within(vector_items, item == 1 ? full : 2 * full);
  task->tile_outer = choose_side(columns, item, widest, column_costs);
}

// A tile that is mostly empty is no faster than single items.
static bool tile_pays(const shape_task *task, int item) {
  int full_area = (NARROWEST / item) * (NARROWEST / item);
  int area = task->tile_inner * task->tile_outer;
  return area >= full_area || (area >= 8 && area >= full_area / 4);
}

// `inner` is dense in the destination and `outer` in the source.
static bool choose_transpose(shape_task *task, const shape_nest *nest, shape_dtype to,
                             shape_dtype from) {
  start_task(task, SHAPE_KERNEL_TRANSPOSE, nest, has_run(nest) && !nest->padding);
  int item = item_bytes(task, from);
  task->inner = take_innermost(&task->around);
  task->outer = take_with_stride(&task->around, IN_SRC, task->run.extent);
  if (!item || task->inner.dst != task->run.extent || task->outer.extent == 1) return false;
  lengthen_sides(task, item);

  int64_t rows = task->inner.extent * task->inner_next.extent + nest->padding;
  int64_t columns = task->outer.extent * task->outer_next.extent;
  bool is_uneven = rows > task->inner.extent || columns > task->outer.extent;
  if (is_uneven) task->kind = SHAPE_KERNEL_LISTED;
  choose_tile(task, rows, columns, item);
  choose_strip(task, shape_nest_size(nest), item, to, from);
  return tile_pays(task, item);
}

// The loop with the least stride in the source; 0 if there is none.
static int nearest_in_source(const shape_nest *nest) {
  int nearest = 0;
  for (int i = 1; i < nest->count; i++)
    if (shape_magnitude(nest->loop[i].src) < shape_magnitude(nest->loop[nearest].src)) nearest = i;
  return nearest;
}

// Any nest can be copied in runs, if only of one element.
static void choose_runs(shape_task *task, const shape_nest *nest, shape_dtype to,
                        shape_dtype from) {
  start_task(task, nest->only_fills ? SHAPE_KERNEL_FILL : SHAPE_KERNEL_RUNS, nest, has_run(nest));
  shape_nest *rest = &task->around;
  int64_t run_bytes = task->run.extent * shape_dtype_bytes(from);
  task->inner = take_innermost(rest);

  // Short runs that are neighbours in the source are copied while their lines are in the cache.
  int nearest = nearest_in_source(rest);
  bool has_nearer = rest->count > 0 &&
                    shape_magnitude(rest->loop[nearest].src) < shape_magnitude(task->inner.src);
  bool in_bands = has_nearer && run_bytes < 4 * (int64_t)WIDEST;
  task->outer = take_loop(rest, in_bands ? nearest : 0);
  if (nest->only_fills) return;

  int most_lanes = to == from ? WIDEST / shape_dtype_bytes(to) : 16;
  task->lanes = power_of_two_within(task->run.extent, most_lanes);

  // A loop of a few turns costs more than its short runs do, so the longer loop goes inside.
  if (task->inner.extent < 8 && task->outer.extent > task->inner.extent && run_bytes < WIDEST) {
    shape_plan_loop longer = task->outer;
    task->outer = task->inner;
    task->inner = longer;
    in_bands = true;
  }
  int band = run_bytes < NARROWEST ? 64 : 16;
  if (in_bands && task->inner.extent > band) task->tile_inner = band;
}

static bool choose_vector_kernel(shape_task *task, const shape_nest *nest, shape_dtype to,
                                 shape_dtype from) {
  if (nest->only_fills || nest->lead) return false;
  if (has_run(nest) && !nest->padding && choose_regroup(task, nest, from, true)) return true;
  return choose_regroup(task, nest, from, false) || choose_transpose(task, nest, to, from);
}

bool shape_choose_task(shape_task *task, const shape_nest *nest, shape_dtype to, shape_dtype from) {
  bool in_vectors = choose_vector_kernel(task, nest, to, from);
  if (!in_vectors) choose_runs(task, nest, to, from);
  task->batch = take_innermost(&task->around);
  return in_vectors || !shape_nest_is_padded(nest) || has_run(nest);
}
