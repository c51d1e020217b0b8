// Turns an arena's members into buffers for the planner, verifies the plan, and holds it against
// the arena's limit.
#include "plan/arena_members.h"

#include "plan/arena_in_place.h"
#include "plan/estimate.h"
#include "sema/fingerprint.h"
#include "support/text.h"

#include <shape/detail/algebra.h>
#include <stdlib.h>

// The arenas of a file share FILE_WORK, in order. However little is left, each may use MEMBER_WORK
// for each of its members, which is ample for a network.
#define FILE_WORK (4 * ARENA_MAX_WORK)
enum { MEMBER_WORK = 20000 };

enum { LISTED_MEMBERS = 50 }; // in the error for a plan over its limit

typedef struct placement {
  pool *memory;
  diagnostics *report;
  type *t;
  const open_sizes *sizes;
  arena_buffer *buffers; // by member
} placement;

static int compare_sizes(const void *left, const void *right) {
  const arena_buffer *a = *(const arena_buffer *const *)left;
  const arena_buffer *b = *(const arena_buffer *const *)right;
  if (a->bytes != b->bytes) return a->bytes > b->bytes ? -1 : 1;
  return (a > b) - (a < b);
}

// The members that live in a step, largest first.
static const char *list_live_members(const placement *b, int step) {
  LIST(const arena_buffer *) live = {0};
  for (const arena_buffer *p = b->buffers; p < b->buffers + b->t->members.count; p++)
    if (p->bytes && p->first <= step && step <= p->last) LIST_PUSH(b->memory, live, p);
  if (live.count) qsort(live.items, live.count, sizeof(const arena_buffer *), compare_sizes);

  text list = {0};
  for (size_t i = 0; i < live.count && i < LISTED_MEMBERS; i++) {
    text_separate(&list, ", ");
    text_format(&list, "'%s' (%lld)", b->t->members.items[live.items[i] - b->buffers].name,
                (long long)live.items[i]->bytes);
  }
  if (live.count > LISTED_MEMBERS) text_format(&list, " and %zu more", live.count - LISTED_MEMBERS);
  return text_finish(&list, b->memory);
}

static bool check_size(const placement *p) {
  const type *t = p->t;
  const arena *plan = t->arena;
  if (t->bytes >= SHAPE_BYTES_LIMIT) {
    diagnostics_error(p->report, t->id.where,
                      "'%s' is too large: a layout has fewer than 2^61 bytes", t->id.name);
    return false;
  }
  if (t->bytes <= plan->limit) return true;
  const identity *step = &plan->steps.items[plan->fullest_step];
  diagnostics_error(
      p->report, plan->limit_where, "arena '%s' needs %lld bytes, %lld over its limit of %lld",
      t->id.name, (long long)t->bytes, (long long)(t->bytes - plan->limit), (long long)plan->limit);
  diagnostics_note(p->report, step->where, "the fullest step is '%s', with %lld bytes: %s",
                   step->name, (long long)plan->lower_bound,
                   list_live_members(p, plan->fullest_step));
  return false;
}

// A member that lies over another takes no room of its own.
static int64_t room_of(const placement *p, const member *m) {
  if (m->is_over) return 0;
  if (!p->t->is_open) return m->room;
  return shape_checked_round_up(estimate_member_bytes(p->memory, p->sizes, m),
                                p->t->arena->member_align);
}

static in_place_problem list_buffers(const placement *p) {
  const arena *details = p->t->arena;
  int step_count = (int)details->steps.count;
  for (size_t i = 0; i < p->t->members.count; i++) {
    const member *m = &p->t->members.items[i];
    const arena_life *life = &details->lives[i];
    int64_t bytes = room_of(p, m);
    p->buffers[i] = (arena_buffer){.bytes = bytes,
                                   .align = bytes ? m->align : 1,
                                   .first = life->is_input ? -1 : life->first,
                                   .last = life->is_result ? step_count : life->last};
  }
  return (in_place_problem){p->buffers, p->t->members.count, step_count, details->permits.items,
                            details->permits.count};
}

static void record_offsets(const placement *p) {
  member *members = p->t->members.items;
  const arena *details = p->t->arena;
  for (size_t i = 0; i < p->t->members.count; i++)
    members[i].offset = p->buffers[members[i].family].offset;
  for (size_t i = 0; i < details->permits.count; i++) {
    const arena_permit *permit = &details->permits.items[i];
    if (members[permit->output].offset != members[permit->input].offset) continue;
    details->lives[permit->output].replaces = &members[permit->input];
    details->lives[permit->input].is_replaced = true;
  }
}

static int compare_offsets(const void *left, const void *right) {
  const arena_buffer *a = *(const arena_buffer *const *)left;
  const arena_buffer *b = *(const arena_buffer *const *)right;
  if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
  return (a > b) - (a < b);
}

// Stacked from the lowest to the highest, the members are no higher than in the plan for the
// estimates. Those that lie over others come last, in the order declared.
static void record_stacking(const placement *p) {
  size_t count = p->t->members.count;
  const arena_buffer **by_offset = POOL_ARRAY(p->memory, const arena_buffer *, count);
  for (size_t i = 0; i < count; i++) {
    if (p->t->members.items[i].is_over) p->buffers[i].offset = INT64_MAX;
    by_offset[i] = &p->buffers[i];
  }
  qsort((void *)by_offset, count, sizeof(const arena_buffer *), compare_offsets);
  size_t *stacking = POOL_ARRAY(p->memory, size_t, count);
  for (size_t i = 0; i < count; i++) stacking[i] = (size_t)(by_offset[i] - p->buffers);
  p->t->arena->stacking = stacking;
}

bool plan_arena(pool *memory, type *t, const open_sizes *sizes, int64_t *work_spent,
                diagnostics *report) {
  size_t count = t->members.count;
  const placement p = {memory, report, t, sizes, POOL_ARRAY(memory, arena_buffer, count)};
  const in_place_problem problem = list_buffers(&p);
  int64_t least = MEMBER_WORK * (int64_t)count, left = FILE_WORK - *work_spent;
  arena_plan plan = arena_plan_in_place(&problem, left > least ? left : least);
  *work_spent += plan.work;
  if (!arena_verify_in_place(&problem, plan.bytes)) {
    diagnostics_error(report, t->id.where, "the plan for '%s' is unsound: this is a bug in shapec",
                      t->id.name);
    return false;
  }
  if (t->is_open) {
    record_stacking(&p);
    return true;
  }
  record_offsets(&p);
  t->bytes = plan.bytes;
  t->arena->lower_bound = plan.lower_bound;
  t->arena->fullest_step = plan.fullest_step;
  t->arena->smallest = plan.smallest;
  t->fingerprint = fingerprint_type(t);
  return check_size(&p);
}
