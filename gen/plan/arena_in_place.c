// Buffers that are written over each other, one step after another, form a *chain* with one offset.
// Three plans are tried, until one reaches the lower bound:
//
// - Chains of buffers of equal size. Each is one long-lived buffer to the ordinary planner.
// - Chains of any sizes. These are not rectangles, so they are placed by first fit, largest first,
//   and others may use the room that a chain leaves where it is thin.
// - No chains.
#include "plan/arena_in_place.h"

#include <stdlib.h>

// First fit compares every pair of buffers.
enum { MOST_UNEVEN_BUFFERS = 5000 };

#define NO_BUFFER SIZE_MAX

typedef enum { LINK_NONE, LINK_EVEN, LINK_ANY } link_rule;

typedef struct planner {
  pool memory;
  const in_place_problem *problem;
  size_t *next, *previous; // by buffer, in its chain
  int64_t *offsets;        // by buffer: the plan that is being tried
  int64_t work_left;
  arena_plan best;
} planner;

static int64_t smaller(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static int64_t round_up(int64_t value, int64_t align) {
  return (value + align - 1) / align * align;
}

// The bytes that a permit would save in its step; 0 if the lives do not allow it.
static int64_t saving_of(const in_place_problem *problem, const arena_permit *permit) {
  const arena_buffer *output = &problem->buffers[permit->output];
  const arena_buffer *input = &problem->buffers[permit->input];
  bool is_possible = output->first == permit->step && input->last == permit->step;
  return is_possible ? smaller(output->bytes, input->bytes) : 0;
}

// Returns how many links it adds.
static size_t add_links(planner *p, bool only_even) {
  const in_place_problem *problem = p->problem;
  size_t added = 0;
  for (size_t i = 0; i < problem->permit_count; i++) {
    const arena_permit *permit = &problem->permits[i];
    bool is_even = problem->buffers[permit->output].bytes == problem->buffers[permit->input].bytes;
    bool is_free = p->next[permit->input] == NO_BUFFER && p->previous[permit->output] == NO_BUFFER;
    if (!is_free || (only_even && !is_even) || saving_of(problem, permit) == 0) continue;
    p->next[permit->input] = permit->output;
    p->previous[permit->output] = permit->input;
    added++;
  }
  return added;
}

static size_t link_chains(planner *p, link_rule rule) {
  for (size_t i = 0; i < p->problem->count; i++) p->next[i] = p->previous[i] = NO_BUFFER;
  size_t links = rule == LINK_NONE ? 0 : add_links(p, true);
  return rule == LINK_ANY ? links + add_links(p, false) : links;
}

// The smallest rectangle around the chain that begins at `head`, within the arena's steps.
static arena_buffer outline(const planner *p, size_t head) {
  arena_buffer whole = p->problem->buffers[head];
  for (size_t i = p->next[head]; i != NO_BUFFER; i = p->next[i]) {
    const arena_buffer *piece = &p->problem->buffers[i];
    if (piece->bytes > whole.bytes) whole.bytes = piece->bytes;
    if (piece->align > whole.align) whole.align = piece->align;
    whole.last = piece->last;
  }
  if (whole.first < 0) whole.first = 0;
  if (whole.last >= p->problem->step_count) whole.last = p->problem->step_count - 1;
  return whole;
}

static void set_offset(planner *p, size_t head, int64_t offset) {
  for (size_t i = head; i != NO_BUFFER; i = p->next[i]) p->offsets[i] = offset;
}

static void keep_if_better(planner *p, int64_t bytes) {
  if (bytes >= p->best.bytes) return;
  p->best.bytes = bytes;
  for (size_t i = 0; i < p->problem->count; i++) p->problem->buffers[i].offset = p->offsets[i];
}

static arena_plan plan_outlines(planner *p) {
  size_t count = p->problem->count;
  arena_buffer *outlines = POOL_ARRAY(&p->memory, arena_buffer, count);
  for (size_t i = 0; i < count; i++)
    outlines[i] = p->previous[i] == NO_BUFFER ? outline(p, i) : (arena_buffer){.align = 1};
  arena_plan plan = arena_plan_buffers(outlines, count, p->work_left);
  p->work_left -= smaller(plan.work, p->work_left);
  p->best.work += plan.work;
  for (size_t i = 0; i < count; i++)
    if (p->previous[i] == NO_BUFFER) set_offset(p, i, outlines[i].offset);
  keep_if_better(p, plan.bytes);
  return plan;
}

typedef struct chain {
  size_t head;
  arena_buffer outline;
} chain;

static int compare_chains(const void *left, const void *right) {
  const chain *a = left, *b = right;
  if (a->outline.bytes != b->outline.bytes) return a->outline.bytes > b->outline.bytes ? -1 : 1;
  return a->head < b->head ? -1 : 1;
}

// Offsets that a chain cannot have: those above `low` and below `high`.
typedef struct barred {
  int64_t low, high;
} barred;

static int compare_barred(const void *left, const void *right) {
  const barred *a = left, *b = right;
  return (a->low > b->low) - (a->low < b->low);
}

// The size of the chain's largest buffer that lives at the same time as `other`.
static int64_t thickness_beside(const planner *p, size_t head, const arena_buffer *other) {
  int64_t bytes = 0;
  for (size_t i = head; i != NO_BUFFER; i = p->next[i]) {
    const arena_buffer *piece = &p->problem->buffers[i];
    bool meets = piece->first <= other->last && other->first <= piece->last;
    if (meets && piece->bytes > bytes) bytes = piece->bytes;
  }
  return bytes;
}

// A buffer that is not yet placed has a negative offset. `ranges` has room for one for each buffer.
static int64_t lowest_fit(const planner *p, const chain *placing, barred *ranges) {
  size_t count = 0;
  for (size_t i = 0; i < p->problem->count; i++) {
    const arena_buffer *other = &p->problem->buffers[i];
    if (p->offsets[i] < 0 || other->bytes == 0) continue;
    int64_t bytes = thickness_beside(p, placing->head, other);
    if (bytes) ranges[count++] = (barred){p->offsets[i] - bytes, p->offsets[i] + other->bytes};
  }
  qsort(ranges, count, sizeof *ranges, compare_barred);
  int64_t offset = 0;
  for (size_t i = 0; i < count && ranges[i].low < offset; i++)
    if (ranges[i].high > offset) offset = round_up(ranges[i].high, placing->outline.align);
  return offset;
}

static void plan_by_first_fit(planner *p, int64_t align) {
  size_t count = p->problem->count, chain_count = 0;
  chain *chains = POOL_ARRAY(&p->memory, chain, count);
  barred *ranges = POOL_ARRAY(&p->memory, barred, count);
  for (size_t i = 0; i < count; i++) {
    p->offsets[i] = -1;
    if (p->previous[i] == NO_BUFFER) chains[chain_count++] = (chain){i, outline(p, i)};
  }
  qsort(chains, chain_count, sizeof *chains, compare_chains);
  int64_t top = 0;
  for (const chain *placing = chains; placing < chains + chain_count; placing++) {
    int64_t offset = lowest_fit(p, placing, ranges);
    set_offset(p, placing->head, offset);
    if (offset + placing->outline.bytes > top) top = offset + placing->outline.bytes;
  }
  keep_if_better(p, round_up(top, align));
}

// By step: the bytes of the buffers that live in it.
static int64_t *list_loads(planner *p) {
  const in_place_problem *problem = p->problem;
  int64_t *loads = POOL_ARRAY(&p->memory, int64_t, (size_t)problem->step_count + 2);
  for (const arena_buffer *b = problem->buffers; b < problem->buffers + problem->count; b++) {
    loads[b->first < 0 ? 0 : b->first] += b->bytes;
    loads[b->last + 1] -= b->bytes;
  }
  for (int step = 1; step < problem->step_count; step++) loads[step] += loads[step - 1];
  return loads;
}

static int find_fullest(const int64_t *loads, int step_count) {
  int fullest = 0;
  for (int step = 1; step < step_count; step++)
    if (loads[step] > loads[fullest]) fullest = step;
  return fullest;
}

// In a step, no result saves more than its best permit does, and no operand does either.
static void subtract_savings(planner *p, int64_t *loads) {
  const in_place_problem *problem = p->problem;
  int64_t *as_output = POOL_ARRAY(&p->memory, int64_t, problem->count);
  int64_t *as_input = POOL_ARRAY(&p->memory, int64_t, problem->count);
  int64_t by_outputs = 0, by_inputs = 0;
  for (size_t i = 0; i < problem->permit_count; i++) {
    const arena_permit *permit = &problem->permits[i];
    int64_t saving = saving_of(problem, permit);
    if (saving > as_output[permit->output]) {
      by_outputs += saving - as_output[permit->output];
      as_output[permit->output] = saving;
    }
    if (saving > as_input[permit->input]) {
      by_inputs += saving - as_input[permit->input];
      as_input[permit->input] = saving;
    }
    if (i + 1 < problem->permit_count && permit[1].step == permit->step) continue;
    loads[permit->step] -= smaller(by_outputs, by_inputs);
    by_outputs = by_inputs = 0;
  }
}

static void plan_with_permits(planner *p) {
  const int64_t work_limit = p->work_left;
  const in_place_problem *problem = p->problem;
  int64_t align = 1, *loads = list_loads(p);
  for (size_t i = 0; i < problem->count; i++)
    if (problem->buffers[i].align > align) align = problem->buffers[i].align;
  int64_t bound_without_chains = round_up(loads[find_fullest(loads, problem->step_count)], align);
  subtract_savings(p, loads);
  p->best.fullest_step = find_fullest(loads, problem->step_count);
  p->best.lower_bound = loads[p->best.fullest_step];
  int64_t bound = round_up(p->best.lower_bound, align);

  size_t even_links = link_chains(p, LINK_EVEN);
  plan_outlines(p);
  if (p->best.bytes > bound && problem->count <= MOST_UNEVEN_BUFFERS) {
    link_chains(p, LINK_ANY);
    plan_by_first_fit(p, align);
  }
  if (p->best.bytes > bound_without_chains && even_links > 0) {
    p->work_left = work_limit; // so that this is the very plan that there would be without permits
    link_chains(p, LINK_NONE);
    plan_outlines(p);
  }
  p->best.smallest = p->best.bytes == bound;
}

arena_plan arena_plan_in_place(const in_place_problem *problem, int64_t work_limit) {
  planner p = {.problem = problem, .work_left = work_limit, .best.bytes = INT64_MAX};
  p.next = POOL_ARRAY(&p.memory, size_t, problem->count);
  p.previous = POOL_ARRAY(&p.memory, size_t, problem->count);
  p.offsets = POOL_ARRAY(&p.memory, int64_t, problem->count);
  if (link_chains(&p, LINK_ANY) > 0)
    plan_with_permits(&p);
  else
    p.best = plan_outlines(&p);
  pool_free(&p.memory);
  return p.best;
}
