// From a nest of loops to kernels and tiles.
//
// Elements that lie together on both sides form a run. If that is short enough to be one item in a
// vector, the loops whose items lie together in the destination and in the source make a plane,
// which is regrouped if it has 2 to 4 channels and is otherwise transposed. Whatever is left is
// copied run by run. Tiles are sized for vectors of 64 bytes; kernels cut them down as they need.
#include <shape/detail/convert/plan.h>

enum {
  WIDEST = 64,             // bytes of a vector, and of a cache line
  NARROWEST = 16,          // bytes of a vector
  CACHE_WAY = 4096,        // addresses this far apart share a set in the first cache
  CACHE_WAYS = 8,          // lines that a set holds
  BAND = 256,              // source rows that a transposition works on at once
  WIDEST_STRIP = 128,      // columns
  FEWEST_STAGED = 1 << 17, // bytes
};

static const shape_plan_loop no_loop = {1, 0, 0, 0};

// The loop with this stride in the destination or the source, or -1.
static int find_loop(const shape_nest *nest, bool in_dst, int64_t stride) {
  for (int i = 0; i < nest->count; i++)
    if ((in_dst ? nest->loop[i].dst : nest->loop[i].src) == stride) return i;
  return -1;
}

static shape_plan_loop take_loop(shape_nest *nest, int index) {
  if (index < 0 || index >= nest->count) return no_loop;
  shape_plan_loop loop = nest->loop[index];
  for (nest->count--; index < nest->count; index++) nest->loop[index] = nest->loop[index + 1];
  return loop;
}

static int power_of_two_within(int64_t value, int limit) {
  while (limit > value) limit /= 2;
  return limit;
}

static bool has_run(const shape_nest *nest) {
  const shape_plan_loop *first = &nest->loop[0];
  return nest->count && first->dst == 1 && (nest->zero || first->src == 1 || first->extent == 1);
}

static void start_step(shape_step *step, shape_kernel_kind kind, const shape_nest *nest,
                       bool with_run) {
  step->kind = kind;
  shape_nest_copy(&step->around, nest);
  step->inner_next = no_loop;
  step->outer_next = no_loop;
  step->lanes = step->tile_inner = step->tile_outer = 1;
  step->run = take_loop(&step->around, with_run ? 0 : -1);
}

// The bytes of an item in the source, or 0 if vectors cannot hold it as one lane.
static int item_bytes(const shape_step *step, shape_dtype from) {
  int64_t bytes = step->run.extent * shape_dtype_bytes(from);
  return bytes <= 8 && (bytes & (bytes - 1)) == 0 ? (int)bytes : 0;
}

// How many items make a pixel of this stride, or 0 if that is not 1 to 4.
static int pixel_step(int64_t stride, int64_t run) {
  return stride % run == 0 && stride / run <= 4 ? (int)(stride / run) : 0;
}

static bool drops_channels(const shape_step *step) {
  return step->kind == SHAPE_KERNEL_REGROUP &&
         step->outer.src > step->inner.extent * step->run.extent;
}

static bool choose_regroup(shape_step *step, const shape_nest *nest, shape_dtype from,
                           bool with_run) {
  start_step(step, SHAPE_KERNEL_REGROUP, nest, with_run);
  shape_nest *rest = &step->around;
  int64_t run = step->run.extent;
  int item = item_bytes(step, from);
  shape_plan_loop first = take_loop(rest, 0);
  if (!item || first.dst != run) return false;

  bool interleaves = first.extent + nest->padding <= 4;
  step->inner = interleaves ? first : take_loop(rest, find_loop(rest, false, run));
  step->outer = interleaves ? take_loop(rest, 0) : first;
  int64_t channels = step->inner.extent;
  int dst = pixel_step(step->outer.dst, run), src = pixel_step(step->outer.src, run);
  bool repacks = dst + src == 7 && step->inner.src == run && channels == 3;
  if (interleaves ? dst != channels + nest->padding || (src != 1 && !repacks)
                  : src < 2 || channels > src || nest->padding)
    return false;
  int64_t pixels = step->outer.extent - drops_channels(step);
  step->lanes = power_of_two_within(pixels, WIDEST / item);
  return step->lanes * item >= 2 * NARROWEST;
}

// The side of a tile, in items, that covers `extent` at the least cost, given the cost of an item
// when a side has 64, 32 or 16 bytes. Overlapping the last tile wastes more of a larger one.
static int choose_side(int64_t extent, int item, int longest, const int *costs) {
  int best = power_of_two_within(extent, NARROWEST / item);
  int64_t least = INT64_MAX, sample = extent < 1024 ? extent : 1024;
  for (int i = 0; i < 3; i++) {
    int side = (WIDEST >> i) / item;
    int64_t cost = (sample + side - 1) / side * side * costs[i];
    if (side > extent || side > longest || cost >= least) continue;
    least = cost;
    best = side;
  }
  return best;
}

// In sixteenths, how well whole tiles of 32 bytes or more would fit a side.
static int64_t fit(int64_t extent, int item) {
  int64_t bytes = extent * item;
  return bytes >= WIDEST || bytes == WIDEST / 2 ? 16 : bytes * 16 / WIDEST;
}

// Lengthens short sides of the plane by the loops that continue them. Both may want the same one,
// which goes to the side that fits worse.
static void lengthen_sides(shape_step *step, int item) {
  shape_nest *rest = &step->around;
  int64_t inner = rest->padding ? 16 : fit(step->inner.extent, item);
  int64_t outer = fit(step->outer.extent, item);
  for (int turn = 0; turn < 2; turn++) {
    bool is_inner = (inner < outer) == (turn == 0);
    if ((is_inner ? inner : outer) == 16) continue;
    int64_t stride = (is_inner ? step->inner : step->outer).extent * step->run.extent;
    *(is_inner ? &step->inner_next : &step->outer_next) =
        take_loop(rest, find_loop(rest, is_inner, stride));
  }
}

// How many of `rows` rows, `bytes` apart, fall in one set of the cache.
static int64_t crowding(int64_t rows, int64_t bytes) {
  int64_t period = bytes % CACHE_WAY ? bytes & -bytes : CACHE_WAY;
  return rows * period / CACHE_WAY;
}

// A strip is as wide as leaves half of each set in the cache to the source. It is narrower than a
// cache line only if the source's lines can wait there for the next strip. If they cannot, and the
// rows in the destination would evict each other, it is staged.
static void choose_strip(shape_step *step, int64_t size, int item, shape_dtype to,
                         shape_dtype from) {
  int64_t dst = step->outer.dst * shape_dtype_bytes(to);
  int64_t src = step->inner.src * shape_dtype_bytes(from);
  int line = WIDEST / item;
  step->lanes = WIDEST_STRIP;
  while (step->lanes > line && crowding(step->lanes, dst) >= CACHE_WAYS) step->lanes /= 2;
  if (step->kind == SHAPE_KERNEL_LISTED || size < FEWEST_STAGED / shape_dtype_bytes(from) ||
      step->inner.extent * item < 4 * (int64_t)WIDEST || step->outer.extent < line ||
      crowding(line, dst) < CACHE_WAYS)
    return;
  int narrower = line / 2;
  while (crowding(narrower, dst) > CACHE_WAYS) narrower /= 2;
  if (narrower * item >= NARROWEST && crowding(BAND, src) <= CACHE_WAYS) {
    step->lanes = narrower;
    if (step->tile_outer > narrower) step->tile_outer = narrower;
  } else if (crowding(line, dst) > CACHE_WAYS) {
    step->kind = SHAPE_KERNEL_STAGED;
  }
}

static bool choose_transpose(shape_step *step, const shape_nest *nest, shape_dtype to,
                             shape_dtype from) {
  static const int row_costs[] = {10, 13, 20}, column_costs[] = {10, 11, 13};
  start_step(step, SHAPE_KERNEL_TRANSPOSE, nest, has_run(nest) && !nest->padding);
  shape_nest *rest = &step->around;
  int item = item_bytes(step, from);
  step->inner = take_loop(rest, 0);
  step->outer = take_loop(rest, find_loop(rest, false, step->run.extent));
  if (!item || step->inner.dst != step->run.extent || step->outer.extent == 1) return false;
  lengthen_sides(step, item);

  int64_t rows = step->inner.extent * step->inner_next.extent + nest->padding;
  int64_t columns = step->outer.extent * step->outer_next.extent;
  int full = NARROWEST / item;
  step->tile_inner = choose_side(rows, item, columns < full ? full : WIDEST, row_costs);
  // A tile is no wider than its vectors, which have at least 16 bytes, and fills at most 16 of
  // them. Rows of 64 bytes would cost another round of shuffles, and are slower than two of 32.
  int widest = power_of_two_within(step->tile_inner < full ? full : step->tile_inner,
                                   item == 1 ? full : 2 * full);
  step->tile_outer = choose_side(columns, item, widest, column_costs);
  if (rows > step->inner.extent || columns > step->outer.extent) step->kind = SHAPE_KERNEL_LISTED;
  choose_strip(step, shape_nest_size(nest), item, to, from);
  // A tile that is mostly empty is no faster than single items.
  int area = step->tile_inner * step->tile_outer;
  return area >= full * full || (area >= 8 && area >= full * full / 4);
}

static void choose_runs(shape_step *step, const shape_nest *nest, shape_dtype to,
                        shape_dtype from) {
  start_step(step, nest->zero ? SHAPE_KERNEL_ZERO : SHAPE_KERNEL_RUNS, nest, has_run(nest));
  shape_nest *rest = &step->around;
  int64_t bytes = step->run.extent * shape_dtype_bytes(from);
  step->inner = take_loop(rest, 0);
  // Short runs that are neighbours in the source are copied while their lines are in the cache.
  int nearest = 0;
  for (int i = 1; i < rest->count; i++)
    if (rest->loop[i].src < rest->loop[nearest].src) nearest = i;
  bool crosses =
      rest->count && rest->loop[nearest].src < step->inner.src && bytes < 4 * (int64_t)WIDEST;
  step->outer = take_loop(rest, crosses ? nearest : 0);
  if (nest->zero) return;

  step->lanes =
      power_of_two_within(step->run.extent, to == from ? WIDEST / shape_dtype_bytes(to) : 16);
  if (step->inner.extent < 8 && step->outer.extent > step->inner.extent && bytes < WIDEST) {
    shape_plan_loop longer = step->outer;
    step->outer = step->inner;
    step->inner = longer;
    crosses = true;
  }
  int tile = bytes < NARROWEST ? 64 : 16;
  if (crosses && step->inner.extent > tile) step->tile_inner = tile;
}

// Narrows a nest to the one pixel that follows those of its loop `pixels`.
static void keep_next_pixel(shape_nest *nest, shape_plan_loop *pixels) {
  nest->dst_start += pixels->extent * pixels->dst;
  nest->src_start += pixels->extent * pixels->src;
  pixels->extent = 1;
  shape_nest_simplify(nest);
}

// False if no kernel writes the nest's padding along with its elements.
static bool choose_step(shape_step *step, const shape_nest *nest, shape_dtype to,
                        shape_dtype from) {
  bool in_vectors =
      !nest->zero &&
      ((has_run(nest) && !nest->padding && choose_regroup(step, nest, from, true)) ||
       choose_regroup(step, nest, from, false) || choose_transpose(step, nest, to, from));
  if (!in_vectors) choose_runs(step, nest, to, from);
  step->batch = take_loop(&step->around, 0);
  return in_vectors || !nest->padding || has_run(nest);
}

// Moves a nest's padding to a nest of its own.
static void part_from_padding(shape_nest *nest, shape_nest *zeros) {
  shape_nest_copy(zeros, nest);
  zeros->zero = true;
  zeros->dst_start += nest->loop[0].extent;
  zeros->loop[0].extent = nest->padding;
  zeros->src_start = zeros->padding = nest->padding = 0;
  for (int i = 0; i < zeros->count; i++) zeros->loop[i].src = 0;
  shape_nest_simplify(nest);
  shape_nest_simplify(zeros);
}

bool shape_plan_steps(shape_nest *nest, shape_dtype to, shape_dtype from, shape_step_visitor *visit,
                      void *context) {
  shape_step step;
  shape_nest zeros;
  bool is_whole = choose_step(&step, nest, to, from);
  if (!is_whole) {
    part_from_padding(nest, &zeros);
    choose_step(&step, nest, to, from);
  }
  // The last pixel of the source may end before the channels that are dropped.
  if (drops_channels(&step)) {
    shape_plan_loop *pixels = &nest->loop[find_loop(nest, true, step.outer.dst)];
    pixels->extent = --step.outer.extent;
    if (!visit(context, &step, nest)) return false;
    keep_next_pixel(nest, pixels);
    choose_runs(&step, nest, to, from);
    step.batch = take_loop(&step.around, 0);
  }
  if (!visit(context, &step, nest)) return false;
  return is_whole || (choose_step(&step, &zeros, to, from) && visit(context, &step, &zeros));
}
