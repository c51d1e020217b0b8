// The planner of conversions, which the compiler calls at build time and shape_copy at run time.
// Two layouts become nests of loops with constant strides, and each nest becomes tasks: calls of a
// kernel inside the loops that remain. A plan is the same for every target.
#ifndef SHAPE_DETAIL_CONVERT_PLAN_H
#define SHAPE_DETAIL_CONVERT_PLAN_H

#include <shape/dtype.h>
#include <shape/layout.h>

SHAPE_BEGIN_C

// One for each axis, and one for each block on either side.
#define SHAPE_MAX_LOOPS (SHAPE_MAX_RANK + 2 * SHAPE_MAX_BLOCKS)

typedef struct shape_plan_loop {
  int64_t extent;
  int64_t dst; // the stride in the destination
  int64_t src;
  unsigned axes; // a bit for each axis that it walks
} shape_plan_loop;

typedef struct shape_nest {
  int64_t dst_start;
  int64_t src_start;
  int64_t padding; // zeros that follow the first loop, whose stride in the destination is then 1
  bool zero;       // it only writes zeros
  int count;
  shape_plan_loop loop[SHAPE_MAX_LOOPS]; // innermost in the destination first
} shape_nest;

typedef enum shape_kernel_kind {
  SHAPE_KERNEL_RUNS,
  SHAPE_KERNEL_ZERO,
  SHAPE_KERNEL_REGROUP,
  SHAPE_KERNEL_TRANSPOSE,
  SHAPE_KERNEL_STAGED,
  SHAPE_KERNEL_LISTED
} shape_kernel_kind;

// A shape_patch, its kernel and the loops around it. Loops that are absent have an extent of 1.
typedef struct shape_task {
  shape_kernel_kind kind;
  shape_plan_loop run, inner, inner_next, outer, outer_next, batch;
  int lanes, tile_inner, tile_outer;
  shape_nest around; // also holds the starts and the padding
} shape_task;

// Visitors return false to stop, and then so does the function that called them. A nest is theirs
// to change. `nest` is the part of the work that `task` does.
typedef bool shape_nest_visitor(void *context, shape_nest *nest);
typedef bool shape_task_visitor(void *context, const shape_task *task, const shape_nest *nest);

// Visits nests that together write every element and all block padding of `dst` once. The layouts
// have the same extents, and no elements of `dst` overlap.
bool shape_plan_nests(const shape_layout *dst, const shape_layout *src, shape_nest_visitor *visit,
                      void *context);

// Copies only the loops that are in use.
void shape_nest_copy(shape_nest *copy, const shape_nest *nest);

// Sorts the loops, drops those of one turn and merges those that continue each other.
void shape_nest_simplify(shape_nest *nest);

// The elements that a nest writes.
int64_t shape_nest_size(const shape_nest *nest);

// Visits the tasks of a simplified nest, of which there are at most SHAPE_MAX_TASKS. Changes it.
#define SHAPE_MAX_TASKS 3
bool shape_plan_tasks(shape_nest *nest, shape_dtype to, shape_dtype from, shape_task_visitor *visit,
                      void *context);

SHAPE_END_C

#endif
