// When and how to regroup pixels. <shape/detail/convert/pixels.h> explains the terms.
#include "choose.h"

enum {
  MOST_SLOTS = 8,
  FEWEST_IN_SHORT_ROW = 9, // pixels; rows of fewer are better joined up and transposed
};

// The items from one pixel to the next, or 0 if that is not a whole number up to MOST_SLOTS.
static int slots_of(int64_t stride, int64_t run) {
  int64_t distance = shape_magnitude(stride);
  if (distance > MOST_SLOTS * run) return 0;
  return (int)distance % (int)run == 0 ? (int)distance / (int)run : 0;
}

// Whether all the turns of a loop stay within one pixel of the source.
static bool walks_channels(const shape_plan_loop *loop, int slots, int64_t run) {
  int step = slots_of(loop->src, run);
  return step > 0 && loop->extent <= MOST_SLOTS && (loop->extent - 1) * step < slots;
}

// The destination holds whole pixels, and the source holds planes or pixels.
static bool choose_interleaving(shape_task *task, shape_dtype to) {
  shape_nest *rest = &task->around;
  int64_t run = task->run.extent;
  task->inner = take_innermost(rest);
  task->outer = take_innermost(rest);
  int64_t dst_slots = rest->lead + task->inner.extent + rest->padding;
  if (slots_of(task->outer.dst, run) != dst_slots || !is_lane(item_bytes(task, to))) return false;
  int src_slots = slots_of(task->outer.src, run);
  if (src_slots <= 1) return src_slots == 1;
  if (task->inner.extent == 1) task->inner.src = 0; // it has no second turn
  return task->inner.extent == 1 || walks_channels(&task->inner, src_slots, run);
}

// The destination holds planes, and the source pixels, of which any channels may be wanted. One
// plane that runs backwards also counts.
static bool choose_splitting(shape_task *task) {
  shape_nest *rest = &task->around;
  int64_t run = task->run.extent;
  task->outer = take_innermost(rest);
  int src_slots = slots_of(task->outer.src, run);
  if (src_slots == 0 || task->outer.src == run || shape_nest_is_padded(rest)) return false;
  for (int i = 0; i < rest->count; i++) {
    if (!walks_channels(&rest->loop[i], src_slots, run)) continue;
    task->inner = shape_take_loop(rest, i);
    if (task->inner.src < 0) shape_nest_reverse(rest, &task->inner);
    break;
  }
  return true;
}

// The pixels that a block keeps, or 0 if rows are too short for any block.
static int pixels_at_once(const shape_task *task, shape_dtype to, shape_dtype from) {
  int src_item = (int)item_bytes(task, from);
  int dst_item = (int)item_bytes(task, to);
  int item = src_item < dst_item ? src_item : dst_item;
  int64_t pixels = task->outer.extent;
  bool has_scale_for_each = task->outer.scale != 0;
  if (has_scale_for_each && task->run.extent > 1) return 0;
  if (pixels >= WIDEST / item) return WIDEST / item;

  // A block also converts the pixels that a short row lacks, and those have no scales.
  if (has_scale_for_each) return 0;
  return pixels >= FEWEST_IN_SHORT_ROW || pixels * item >= 2 * (int64_t)NARROWEST ? (int)pixels : 0;
}

bool shape_choose_regroup(shape_task *task, const shape_nest *nest, shape_dtype to,
                          shape_dtype from, bool with_run) {
  shape_task_start(task, SHAPE_KERNEL_REGROUP, nest, with_run);
  shape_nest *rest = &task->around;
  if (rest->count == 0 || !is_lane(item_bytes(task, from))) return false;
  const shape_plan_loop *densest = &rest->loop[0];
  if (densest->dst != task->run.extent) return false;

  bool dst_has_pixels = rest->lead + densest->extent + rest->padding <= MOST_SLOTS;
  if (dst_has_pixels ? !choose_interleaving(task, to) : !choose_splitting(task)) return false;
  task->lanes = pixels_at_once(task, to, from);
  task->outer_next = take_innermost(rest);
  return task->lanes > 0;
}
