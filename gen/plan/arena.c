// Plans an arena. The buffers are cut into groups that share no step, and first fit gives each a
// plan. If that is above the lower bound, a third of the work goes into a search at the bound,
// where tight steps prune best, and the rest into bisecting between the bound and the best plan so
// far.
#include "plan/arena.h"

#include "plan/arena_group.h"

#include <stdlib.h>
#include <string.h>

typedef struct planner {
  pool memory;
  LIST(arena_group) groups;
  int count;     // of the items in all groups
  int64_t align; // the largest
  int64_t grain; // every plan's size is a multiple of this
} planner;

// A buffer's birth or death. Births sort before the deaths of the same step.
typedef struct event {
  int64_t time; // twice the step, plus 1 for a death
  int buffer;
} event;

static int compare_events(const void *left, const void *right) {
  const event *a = left, *b = right;
  if (a->time != b->time) return a->time < b->time ? -1 : 1;
  return a->buffer - b->buffer;
}

static event *list_events(planner *p, const arena_buffer *buffers, size_t count) {
  event *events = POOL_ARRAY(&p->memory, event, 2 * count), *next = events;
  for (size_t i = 0; i < count; i++) {
    if (buffers[i].bytes == 0) continue;
    *next++ = (event){2 * (int64_t)buffers[i].first, (int)i};
    *next++ = (event){2 * (int64_t)buffers[i].last + 1, (int)i};
    p->count++;
  }
  qsort(events, 2 * (size_t)p->count, sizeof *events, compare_events);
  return events;
}

// Sweeps through time. A section ends at each death that follows a birth, and a group wherever
// nothing is left alive.
static void find_groups(planner *p, const arena_buffer *buffers, size_t count, arena_plan *plan) {
  const event *events = list_events(p, buffers, count);
  int *item_of = POOL_ARRAY(&p->memory, int, count);
  arena_group group = {.items = POOL_ARRAY(&p->memory, arena_item, count), .top = INT64_MAX};
  int64_t live = 0;
  for (int i = 0; i < 2 * p->count; i++) {
    int index = events[i].buffer;
    const arena_buffer *buffer = &buffers[index];
    if (events[i].time % 2 == 0) {
      item_of[index] = group.count;
      group.items[group.count++] =
          (arena_item){buffer->bytes, buffer->align, .first = group.sections, .buffer = index};
      live += buffer->bytes;
      if (live <= plan->lower_bound) continue;
      plan->lower_bound = live;
      plan->fullest_step = buffer->first;
    } else {
      if (events[i - 1].time % 2 == 0) group.sections++;
      group.items[item_of[index]].last = group.sections - 1;
      live -= buffer->bytes;
      if (live > 0) continue;
      group.offsets = POOL_ARRAY(&p->memory, int64_t, (size_t)group.count);
      LIST_PUSH(&p->memory, p->groups, group);
      group = (arena_group){.items = group.items + group.count, .top = INT64_MAX};
    }
  }
}

static void find_grain(planner *p, const arena_buffer *buffers, size_t count) {
  int64_t divisor = 0;
  p->align = 1;
  for (size_t i = 0; i < count; i++) {
    if (buffers[i].align > p->align) p->align = buffers[i].align;
    for (int64_t other = buffers[i].bytes; other != 0;) {
      int64_t remainder = divisor % other;
      divisor = other;
      other = remainder;
    }
  }
  p->grain = divisor > 0 && divisor % p->align == 0 ? divisor : p->align;
}

void arena_group_offer(arena_group *group, const int64_t *offsets) {
  int64_t top = 0;
  for (int i = 0; i < group->count; i++)
    if (offsets[i] + group->items[i].bytes > top) top = offsets[i] + group->items[i].bytes;
  if (top >= group->top) return;
  group->top = top;
  memcpy(group->offsets, offsets, (size_t)group->count * sizeof *offsets);
}

static int64_t planned_bytes(const planner *p) {
  int64_t top = 0;
  for (size_t i = 0; i < p->groups.count; i++)
    if (p->groups.items[i].top > top) top = p->groups.items[i].top;
  return arena_round_up(top, p->align);
}

// Brings every group within `capacity`, spending at most `share` of `*work`.
static arena_outcome try_capacity(planner *p, int64_t capacity, int64_t share, int64_t *work) {
  arena_outcome outcome = ARENA_FOUND;
  *work -= share;
  for (size_t i = 0; i < p->groups.count && outcome == ARENA_FOUND; i++)
    if (p->groups.items[i].top > capacity)
      outcome = arena_search(&p->groups.items[i], capacity, &share);
  *work += share;
  return outcome;
}

// Returns whether the plan is proven to be the smallest.
static bool shrink(planner *p, int64_t bound, int64_t *work) {
  int64_t possible = bound; // nothing smaller can be
  int64_t hopeful = bound;  // nothing smaller has been found, though it was tried
  int64_t capacity = bound, share = *work / 3;
  while (planned_bytes(p) > possible && *work > 0) {
    arena_outcome outcome = try_capacity(p, capacity, share, work);
    if (outcome == ARENA_IMPOSSIBLE) possible = capacity + p->grain;
    if (outcome != ARENA_FOUND) hopeful = capacity + p->grain;
    int64_t best = planned_bytes(p);
    if (hopeful >= best) hopeful = possible;
    capacity = hopeful + (best - hopeful) / p->grain / 2 * p->grain;
    share = *work / 8 + 1;
  }
  return planned_bytes(p) <= possible;
}

// Small problems get little work, so that one whose bound is out of reach is still quick. Large
// ones get less than the most because their work misses the cache.
static int64_t work_for(int64_t count) {
  if (count < 150) return ARENA_MAX_WORK / 150 + count * count * count * 440;
  return count < 2000 ? ARENA_MAX_WORK : ARENA_MAX_WORK / 2;
}

arena_plan arena_plan_buffers(arena_buffer *buffers, size_t count, int64_t work_limit) {
  planner p = {0};
  arena_plan plan = {0};
  find_groups(&p, buffers, count, &plan);
  find_grain(&p, buffers, count);
  int64_t bound = arena_round_up(plan.lower_bound, p.align);
  for (size_t i = 0; i < p.groups.count; i++) arena_fit(&p.groups.items[i], bound);

  int64_t allowed = work_for(p.count) < work_limit ? work_for(p.count) : work_limit;
  int64_t left = allowed;
  plan.smallest = shrink(&p, bound, &left);
  plan.work = allowed - left;
  plan.bytes = planned_bytes(&p);

  for (size_t i = 0; i < count; i++) buffers[i].offset = 0;
  for (size_t i = 0; i < p.groups.count; i++) {
    const arena_group *group = &p.groups.items[i];
    for (int j = 0; j < group->count; j++)
      buffers[group->items[j].buffer].offset = group->offsets[j];
  }
  pool_free(&p.memory);
  return plan;
}
