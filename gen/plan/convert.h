// The plan of a conversion between fixed layouts: the runtime's planner chooses the tasks, and this
// adds how threads share each of them.
#ifndef SHAPEC_PLAN_CONVERT_H
#define SHAPEC_PLAN_CONVERT_H

#include "support/pool.h"

#include <shape/detail/convert/plan.h>

// Blocks that do not divide each other can need a task for every few elements. Past this many, code
// that works out each element's offset is the better bargain.
enum { CONVERT_MOST_TASKS = 48 };

typedef struct convert_task {
  shape_task work;
  int64_t size;                  // elements written
  const shape_plan_loop *shared; // the loop of `work` that threads divide
  int64_t grain;                 // the fewest turns of it that the kernel can take
} convert_task;

typedef struct convert_plan {
  LIST(const convert_task *) tasks;
  bool by_element; // there would be too many tasks, and there are none
} convert_plan;

// Axes match by position.
convert_plan convert_plan_make(pool *memory, const shape_layout *dst, shape_dtype to,
                               const shape_layout *src, shape_dtype from);

#endif
