// The plan of a conversion: the tasks that its generated function does, one after another.
//
// The runtime's planner makes every choice, so a conversion runs the kernels that shape_copy would.
// That planner works on numbers. Where a `?` leaves an extent or a stride open, it is shown a
// stand-in, and the real value is carried beside it as a formula.
#ifndef SHAPEC_PLAN_CONVERT_H
#define SHAPEC_PLAN_CONVERT_H

#include "sema/program.h"

#include <shape/detail/convert/plan.h>

// Formulas name the parameters of the generated function: src->dim_h, start_h.
typedef struct convert_loop {
  formula extent, dst, src;
  shape_plan_loop guess; // the same in numbers, with stand-ins for what is open
} convert_loop;

typedef enum {
  ROLE_RUN,
  ROLE_INNER,
  ROLE_INNER_NEXT,
  ROLE_OUTER,
  ROLE_OUTER_NEXT,
  ROLE_BATCH,
  ROLE_COUNT
} convert_role;

// What a nest has besides its loops. shape_nest explains the fields.
typedef struct convert_box {
  formula dst_start, src_start, scale_start;
  int64_t lead, padding;
  shape_fill_kind fill;
  bool only_fills;
} convert_box;

bool convert_box_is_padded(const convert_box *box);

// An open extent, and the least that fills a tile.
typedef struct convert_tile {
  formula extent;
  int length;
} convert_tile;

typedef struct convert_task {
  shape_kernel_kind kind;
  int lanes, tile_inner, tile_outer;
  convert_box box;
  const convert_loop *role[ROLE_COUNT]; // one that is absent has a single turn, and walks no axis
  LIST(const convert_loop *) around;    // the kernel's call, innermost first
  LIST(formula) lengths;                // of the box, which is empty unless they are all above 0
  formula size;                         // the elements that it writes
  const convert_loop *shared;           // the loop that threads divide, or NULL,
  int64_t grain;                        // in multiples of this many turns

  // Two tasks in a row may do the same box: the first if all these tiles are filled, and else the
  // second.
  LIST(convert_tile) tiles;
  bool is_for_short;
} convert_task;

// A plan for all sizes, or a better one for a single value of a `?`.
typedef struct convert_case {
  const char *field; // "src->dim_c"; NULL for all sizes
  int64_t value;
  LIST(const convert_task *) tasks;
} convert_case;

// A stride of the destination, without its sign, and the least that surely keeps elements apart.
typedef struct convert_gap {
  formula stride, least;
} convert_gap;

typedef enum {
  CONVERT_IN_TASKS,
  CONVERT_BY_ELEMENT, // the layouts are fixed, but their blocks would need too many tasks
  CONVERT_IN_ROWS,    // a side is packed, and its blocks leave no choice of loops
  CONVERT_AT_RUN_TIME // by shape_copy's planner
} convert_method;

typedef struct convert_plan {
  convert_method method;
  const char *reason; // why it is planned at run time

  // For CONVERT_IN_TASKS; the gaps are also for CONVERT_IN_ROWS.
  LIST(convert_case) cases; // the last is for all sizes
  LIST(convert_gap) gaps;   // if one is too small, the destination is searched for an overlap
  bool always_searched;     // whatever the gaps are
} convert_plan;

// Sets `k->plan`.
void plan_conversion(pool *memory, conversion *k);

#endif
