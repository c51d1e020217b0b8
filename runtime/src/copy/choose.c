// From a nest of loops to a kernel and its tiles.
//
// Take u8[h: 480, w: 640, c: 3] to u8[c: 3, h: 480, w: 640]. Its nest has two loops:
//
//   loop   extent   stride in dst   stride in src
//   h, w   307200         1               3
//   c         3        307200             1
//
// One loop is dense in the destination and the other in the source, so together they make a plane
// that must be turned over. If one side of the plane is 2 to 8 channels, as here, pixels are
// regrouped (choose_pixels.c); otherwise the plane is transposed (choose_tiles.c). A loop that is
// dense on both sides is a run. A short run moves through these kernels as one item, and whatever
// fits neither kernel is copied run by run.
//
// Choosing is taking loops out of the nest and giving each a role in the task. Those that are left
// go around the kernel's call. Tiles are sized for vectors of 64 bytes, and kernels cut them down.
#include "choose.h"

enum { FEWEST_FOR_TABLE = 1024 }; // elements

static const shape_plan_loop no_loop = {.extent = 1};

shape_plan_loop shape_take_loop(shape_nest *nest, int index) {
  if (index >= nest->count) return no_loop;
  shape_plan_loop loop = nest->loop[index];
  nest->count--;
  for (int i = index; i < nest->count; i++) nest->loop[i] = nest->loop[i + 1];
  return loop;
}

shape_plan_loop shape_take_by_src(shape_nest *nest, int64_t stride) {
  int index = 0;
  while (index < nest->count && shape_magnitude(nest->loop[index].src) != stride) index++;
  shape_plan_loop loop = shape_take_loop(nest, index);
  if (loop.src < 0) shape_nest_reverse(nest, &loop);
  return loop;
}

void shape_task_start(shape_task *task, shape_kernel_kind kind, const shape_nest *nest,
                      bool with_run) {
  task->kind = kind;
  shape_nest_copy(&task->around, nest);
  task->run = with_run ? take_innermost(&task->around) : no_loop;
  task->inner = no_loop;
  task->inner_next = no_loop;
  task->outer_next = no_loop;
  task->lanes = 1;
  task->tile_inner = 1;
  task->tile_outer = 1;
}

int shape_cheapest_length(int64_t extent, int item, int longest, const int costs[3]) {
  int best = power_of_two_within(extent, NARROWEST / item);
  int least_cost = INT16_MAX;
  int sample = extent < 1024 ? (int)extent : 1024; // beyond this the waste is too small to count
  for (int length = WIDEST / item, i = 0; i < 3; length /= 2, i++) {
    if (length > extent || length > longest) continue;
    int covered = (sample + length - 1) & -length;
    if (covered * costs[i] >= least_cost) continue;
    least_cost = covered * costs[i];
    best = length;
  }
  return best;
}

static bool has_run(const shape_nest *nest) {
  if (nest->count == 0) return false;
  const shape_plan_loop *first = &nest->loop[0];
  bool is_dense_in_source = nest->only_fills || first->src == 1 || first->extent == 1;
  return first->dst == 1 && is_dense_in_source;
}

// The loop with the least stride in the source; 0 if there is none.
static int nearest_in_source(const shape_nest *nest) {
  int nearest = 0;
  for (int i = 1; i < nest->count; i++)
    if (shape_magnitude(nest->loop[i].src) < shape_magnitude(nest->loop[nearest].src)) nearest = i;
  return nearest;
}

// Bytes that become halves or scaled bytes are looked up in a table, if there are many for each
// scale. Kernels do so when they are given 64 lanes.
static bool repays_table(const shape_task *task, const shape_nest *nest) {
  for (int i = 0; i < nest->count; i++)
    if (nest->loop[i].scale != 0) return task->run.extent >= FEWEST_FOR_TABLE;
  return shape_nest_size(nest) >= FEWEST_FOR_TABLE;
}

// The elements of a run that are taken at once. A cast is quickest when the narrower type fills a
// vector, unless overlapping the last such vector wastes too much of a short run.
static int lanes_for_run(const shape_task *task, const shape_nest *nest, shape_dtype to,
                         shape_dtype from) {
  int64_t run = task->run.extent;
  int whole_vector = WIDEST / shape_bytes_of(to);
  if (to == from && !nest->is_scaled) return power_of_two_within(run, whole_vector);
  if (shape_bytes_of(from) == 1 && shape_bytes_of(to) <= 2)
    return power_of_two_within(run, repays_table(task, nest) ? 64 : 32);
  bool wastes_little = (run & (whole_vector - 1)) == 0 || run >= 4 * (int64_t)whole_vector;
  return power_of_two_within(run, whole_vector > 16 && wastes_little ? whole_vector : 16);
}

// Any nest can be copied in runs, if only of one element.
static void choose_runs(shape_task *task, const shape_nest *nest, shape_dtype to,
                        shape_dtype from) {
  shape_task_start(task, nest->only_fills ? SHAPE_KERNEL_FILL : SHAPE_KERNEL_RUNS, nest,
                   has_run(nest));
  shape_nest *rest = &task->around;
  int64_t run_bytes = item_bytes(task, from);
  task->inner = take_innermost(rest);

  // Short runs that are neighbours in the source are copied while their lines are in the cache.
  int nearest = nearest_in_source(rest);
  bool has_nearer = rest->count > 0 &&
                    shape_magnitude(rest->loop[nearest].src) < shape_magnitude(task->inner.src);
  bool skips_lines = shape_magnitude(task->inner.src) * shape_bytes_of(from) - run_bytes >= WIDEST;
  bool in_bands = has_nearer && skips_lines && run_bytes < 4 * (int64_t)WIDEST;
  task->outer = shape_take_loop(rest, in_bands ? nearest : 0);
  if (nest->only_fills) return;

  task->lanes = lanes_for_run(task, nest, to, from);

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

// Whether the nest has a run that may move as one item.
static bool has_item(const shape_nest *nest) {
  return has_run(nest) && !shape_nest_is_padded(nest) && nest->loop[0].scale == 0;
}

// Gives the task its batch, and whatever no other kernel took to the one for runs.
static bool finish_task(shape_task *task, const shape_nest *nest, shape_dtype to, shape_dtype from,
                        bool is_chosen) {
  if (!is_chosen) choose_runs(task, nest, to, from);
  task->batch = take_innermost(&task->around);
  return is_chosen || !shape_nest_is_padded(nest) || has_run(nest);
}

// A run of a whole vector or more needs no rearranging.
static bool needs_rearranging(const shape_nest *nest, shape_dtype to, shape_dtype from) {
  if (nest->only_fills || nest->count == 0) return false;
  int64_t run = has_run(nest) ? nest->loop[0].extent : 1;
  return run * shape_bytes_of(from) < NARROWEST || run * shape_bytes_of(to) < NARROWEST;
}

bool shape_choose_task(shape_task *task, const shape_nest *nest, shape_dtype to, shape_dtype from) {
  if (!needs_rearranging(nest, to, from)) return finish_task(task, nest, to, from, false);
  bool with_run = has_item(nest);
  bool is_chosen = (with_run && shape_choose_regroup(task, nest, to, from, true)) ||
                   shape_choose_regroup(task, nest, to, from, false) ||
                   shape_choose_transpose(task, nest, to, from, with_run);
  return finish_task(task, nest, to, from, is_chosen);
}

bool shape_choose_common_task(shape_task *task, const shape_nest *nest, shape_dtype to,
                              shape_dtype from) {
  bool is_chosen = needs_rearranging(nest, to, from) &&
                   shape_choose_transpose(task, nest, to, from, has_item(nest)) &&
                   is_lane(item_bytes(task, from));
  return finish_task(task, nest, to, from, is_chosen);
}
