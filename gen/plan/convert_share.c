// Threads divide one loop of each task: the outermost that has enough shares, so that each thread
// writes long stretches, or else the one that has most. A share is whole tiles, so that no kernel
// is left with less than one.
#include "plan/convert_nest.h"

enum {
  ENOUGH_SHARES = 32,
  LONGEST_TILE = 64,
  FEWEST_SHARED = 1024, // elements; a smaller task is left to the first thread
};

typedef struct {
  convert_task *task;
  bool has_batch; // the first axis is open, and likely to be short
  int64_t shares; // of the best loop so far
} sharing;

// An open first axis above two long ones is taken for a batch, which often has a single index.
static bool has_batch(const convert_sides *sides) {
  const shape_layout *dst = &sides->dst.guess;
  int long_axes = 0;
  for (int i = 1; i < dst->rank; i++) long_axes += dst->extent[i] >= ENOUGH_SHARES;
  return long_axes >= 2 && convert_axis_is_open(sides, 0);
}

static void offer_loop(sharing *s, const convert_loop *loop, int64_t grain) {
  const shape_plan_loop *guess = &loop->guess;
  if (guess->dst == 1 && convert_box_is_padded(&s->task->box)) return;
  if (grain > guess->extent) grain = guess->extent;
  int64_t shares = guess->is_open ? ENOUGH_SHARES : guess->extent / grain;
  if (s->has_batch && guess->axes == 1U) shares = 2;
  if (s->shares >= ENOUGH_SHARES || shares <= s->shares) return;
  s->task->shared = loop;
  s->task->grain = grain;
  s->shares = shares;
}

static void offer_role(sharing *s, convert_role role, int64_t grain) {
  const convert_loop *loop = s->task->role[role];
  if (loop->guess.axes) offer_loop(s, loop, grain);
}

// A side of the plane is divided by the loop that lengthens it, if there is one.
static void offer_side(sharing *s, convert_role side, convert_role next) {
  if (s->task->role[next]->guess.axes)
    offer_role(s, next, (LONGEST_TILE - 1) / s->task->role[side]->guess.extent + 1);
  else
    offer_role(s, side, LONGEST_TILE);
}

void convert_share(const convert_sides *sides, convert_task *task) {
  sharing s = {task, has_batch(sides), 1};
  if (formula_is_constant(task->size) && task->size.constant < FEWEST_SHARED) return;
  for (size_t i = task->around.count; i-- > 0;) offer_loop(&s, task->around.items[i], 1);
  offer_role(&s, ROLE_BATCH, 1);
  if (task->kind == SHAPE_KERNEL_RUNS || task->kind == SHAPE_KERNEL_FILL) {
    offer_role(&s, ROLE_OUTER, 1);
    offer_role(&s, ROLE_INNER, 1);
    offer_role(&s, ROLE_RUN, LONGEST_TILE);
    return;
  }
  offer_side(&s, ROLE_OUTER, ROLE_OUTER_NEXT);
  if (task->kind != SHAPE_KERNEL_REGROUP) offer_side(&s, ROLE_INNER, ROLE_INNER_NEXT);
}
