// What the parts of the arena planner share. They work on groups: sets of buffers that are linked
// by their lifetimes and share no step with any other. Time is counted in sections, the steps whose
// live buffers are not all live in some other step too. No other step can constrain a plan.
#ifndef SHAPEC_PLAN_ARENA_GROUP_H
#define SHAPEC_PLAN_ARENA_GROUP_H

#include "support/pool.h"

#include <stdint.h>

typedef struct arena_item {
  int64_t bytes; // more than 0
  int64_t align;
  int first, last; // sections of the group, both included
  int buffer;      // its index in the caller's problem
} arena_item;

typedef struct arena_group {
  arena_item *items; // in order of `first`
  int count;
  int sections;
  int64_t *offsets; // of each item, in the best plan so far
  int64_t top;      // where the highest item ends in that plan
} arena_group;

static inline int64_t arena_round_up(int64_t bytes, int64_t align) {
  return (bytes + align - 1) & -align;
}

// Takes `offsets` as the group's plan if it is lower than the one that the group has.
void arena_group_offer(arena_group *group, const int64_t *offsets);

// Offers first-fit plans, largest first, until one is within `capacity`.
void arena_fit(arena_group *group, int64_t capacity);

typedef enum arena_outcome { ARENA_FOUND, ARENA_IMPOSSIBLE, ARENA_UNDECIDED } arena_outcome;

// Looks for a plan within `capacity` and offers it. Counts `*work` down, and gives up below 0.
arena_outcome arena_search(arena_group *group, int64_t capacity, int64_t *work);

#endif
