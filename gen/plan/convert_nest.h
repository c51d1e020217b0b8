// Nests whose extents, strides and starts are formulas, and the stages that make tasks of them.
#ifndef SHAPEC_PLAN_CONVERT_NEST_H
#define SHAPEC_PLAN_CONVERT_NEST_H

#include "plan/convert_sides.h"

typedef struct convert_nest {
  convert_box box;
  int length_count;
  formula length[SHAPE_MAX_RANK]; // those of the box's that may be 0
  int count;
  convert_loop loop[SHAPE_MAX_LOOPS];
} convert_nest;

// One case while it is planned.
typedef struct convert_planner {
  pool *memory;
  const convert_sides *sides;
  convert_case *result;
  const char *failure; // why there is no plan
} convert_planner;

// convert_cut.c: adds the tasks of every nest. False after a failure.
bool convert_cut(convert_planner *p);

// convert_nest.c: adds the task of a nest, and more for padding that no kernel writes in passing.
// It changes the nest. False after a failure.
bool convert_add_nest(convert_planner *p, convert_nest *nest);

// convert_short.c: NULL, or the task that takes this one's place when its open loops are short.
const convert_task *convert_for_short_loops(pool *memory, const conversion *k, convert_task *task);

// convert_share.c: sets the task's shared loop, if it is worth sharing, and its grain.
void convert_share(const convert_sides *sides, convert_task *task);

#endif
