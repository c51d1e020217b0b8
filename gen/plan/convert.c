// Threads divide one loop of each task: the outermost that has enough shares, so that each thread
// writes long stretches, or else the one that has most. A share is never shorter than a tile, so
// the tiles that overlap at its ends stay inside it.
#include "plan/convert.h"

enum { ENOUGH_SHARES = 32, LONGEST_TILE = 64 };

typedef struct {
  pool *memory;
  shape_dtype to, from;
  convert_plan plan;
} planner;

static void offer_loop(convert_task *task, const shape_plan_loop *loop, int64_t grain) {
  if (!loop->axes && loop != &task->work.run) return; // the patch has no such loop
  if (grain > loop->extent) grain = loop->extent;
  int64_t shares = task->shared ? task->shared->extent / task->grain : 0;
  if (shares >= ENOUGH_SHARES || loop->extent / grain <= shares) return;
  task->shared = loop;
  task->grain = grain;
}

// A side of the plane is divided by the loop that lengthens it, if there is one.
static void offer_side(convert_task *task, const shape_plan_loop *side,
                       const shape_plan_loop *next) {
  if (next->extent > 1)
    offer_loop(task, next, (LONGEST_TILE - 1) / side->extent + 1);
  else
    offer_loop(task, side, LONGEST_TILE);
}

static void choose_shared_loop(convert_task *task) {
  const shape_task *work = &task->work;
  for (int i = work->around.count - 1; i >= 0; i--) offer_loop(task, &work->around.loop[i], 1);
  offer_loop(task, &work->batch, 1);
  if (work->kind == SHAPE_KERNEL_RUNS || work->kind == SHAPE_KERNEL_FILL) {
    offer_loop(task, &work->outer, 1);
    offer_loop(task, &work->inner, 1);
    offer_loop(task, &work->run, LONGEST_TILE);
    return;
  }
  offer_side(task, &work->outer, &work->outer_next);
  if (work->kind != SHAPE_KERNEL_REGROUP && !work->around.padding)
    offer_side(task, &work->inner, &work->inner_next);
}

static bool add_task(void *context, const shape_task *work, const shape_nest *nest) {
  planner *p = context;
  if (p->plan.tasks.count == CONVERT_MOST_TASKS) return false;
  convert_task *task = POOL_NEW(p->memory, convert_task);
  task->work = *work;
  task->size = shape_nest_size(nest);
  choose_shared_loop(task);
  LIST_PUSH(p->memory, p->plan.tasks, task);
  return true;
}

static bool add_nest(void *context, shape_nest *nest, const int64_t *corner) {
  planner *p = context;
  shape_task task;
  shape_nest_simplify(nest);
  if (shape_choose_task(&task, nest, p->to, p->from)) return add_task(p, &task, nest);
  shape_nest zeros = *nest;
  zeros.only_fills = true;
  zeros.dst_start += nest->loop[0].extent;
  zeros.loop[0].extent = nest->padding;
  for (int i = 0; i < zeros.count; i++) zeros.loop[i].src = 0;
  zeros.padding = 0;
  nest->padding = 0;
  return add_nest(p, nest, corner) && add_nest(p, &zeros, corner);
}

convert_plan convert_plan_make(pool *memory, const shape_layout *dst, shape_dtype to,
                               const shape_layout *src, shape_dtype from) {
  planner p = {.memory = memory, .to = to, .from = from};
  const shape_mapping mapping = {.dst = dst, .src = src, .scale_axis = -1};
  return shape_plan_nests(&mapping, add_nest, &p) ? p.plan : (convert_plan){.by_element = true};
}
