// The plan of a conversion between fixed layouts: the runtime's planner chooses the steps, and this
// adds how threads share each of them.
#ifndef SHAPEC_PLAN_CONVERT_H
#define SHAPEC_PLAN_CONVERT_H

#include "support/pool.h"

#include <shape/detail/convert/plan.h>

// Blocks that do not divide each other can need a step for every few elements. Past this many, code
// that works out each element's offset is the better bargain.
enum { CONVERT_MOST_STEPS = 48 };

typedef struct convert_step {
  shape_step work;
  int64_t size;                  // elements written
  const shape_plan_loop *shared; // the loop of `work` that threads divide
  int64_t grain;                 // the fewest steps of it that the kernel can take
} convert_step;

typedef struct convert_plan {
  LIST(const convert_step *) steps;
  bool by_element; // there would be too many steps, and there are none
} convert_plan;

// Axes match by position.
convert_plan convert_plan_make(pool *memory, const shape_layout *dst, shape_dtype to,
                               const shape_layout *src, shape_dtype from);

#endif
