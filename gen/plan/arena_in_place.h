// Plans an arena in which some steps may write a result over an operand.
//
// Here a life may begin at step -1, if the buffer has a value before the first step, and may end
// one past the last step, if its value is needed afterwards. So an operand can be overwritten in a
// step just if its life ends there, and by a result whose life begins there.
#ifndef SHAPEC_PLAN_ARENA_IN_PLACE_H
#define SHAPEC_PLAN_ARENA_IN_PLACE_H

#include "plan/arena.h"
#include "sema/program.h"

typedef struct in_place_problem {
  arena_buffer *buffers;
  size_t count;
  int step_count;
  const arena_permit *permits; // in the order of their steps; they name buffers by index
  size_t permit_count;
} in_place_problem;

// Sets every offset. The plan is no larger than one that uses no permit.
arena_plan arena_plan_in_place(const in_place_problem *problem, int64_t work_limit);

// Whether the buffers are aligned, inside `bytes`, and apart except where a permit lets one start
// at the first byte of another that dies as it is born. Shares no code with the planner.
bool arena_verify_in_place(const in_place_problem *problem, int64_t bytes);

#endif
