// The planner of conversions, which the compiler calls at build time and shape_copy at run time.
//
// It works in three stages. shape_plan_nests cuts the destination into boxes, in each of which the
// offsets on both sides follow from a nest of loops with constant strides. shape_nest_simplify puts
// a nest's loops in order and joins those that continue each other. shape_choose_task then picks a
// kernel and gives it the innermost loops. A plan is the same for every target.
//
// docs/architecture.md explains the words, and follows one conversion through these stages.
#ifndef SHAPE_DETAIL_CONVERT_PLAN_H
#define SHAPE_DETAIL_CONVERT_PLAN_H

#include <shape/dtype.h>
#include <shape/layout.h>

SHAPE_BEGIN_PRIVATE

// One for each axis, and one for each block on either side.
#define SHAPE_MAX_LOOPS (SHAPE_MAX_RANK + 2 * SHAPE_MAX_BLOCKS)

// Which element of the source goes where. Axes match by position.
typedef struct shape_mapping {
  const shape_layout *dst; // no two of its elements overlap
  const shape_layout *src; // NULL if every element gets the fill
  const int64_t *start;    // by axis, where `src` lands in `dst`; NULL if their extents are equal
  bool is_scaled;
  int scale_axis; // the axis whose indices each have a scale and a bias, or -1
} shape_mapping;

// Strides count elements.
typedef struct shape_plan_loop {
  int64_t extent;
  int64_t dst;      // the stride in the destination
  int64_t src;      // in the source
  int64_t scale;    // in the arrays of scales and biases
  uint16_t axes;    // a bit for each axis that it walks
  uint8_t number;   // by which the compiler knows it again in a task; 0 at run time
  bool is_open;     // `extent` stands in for one that is known only at run time
  bool is_reversed; // shape_nest_reverse has turned it round
} shape_plan_loop;

// What an element gets that has none in the source.
typedef enum shape_fill_kind {
  SHAPE_FILL_ZERO, // it is block padding
  SHAPE_FILL_VALUE // it lies around a source that is shorter, and gets the caller's fill
} shape_fill_kind;

typedef struct shape_nest {
  // Where the first turn of every loop is.
  int64_t dst_start;
  int64_t src_start;
  int64_t scale_start;

  // This many elements before and after those of loop[0] are filled in the same pass. If there are
  // any, that loop has a stride of 1 in the destination, and stays even with an extent of 1.
  int64_t lead;
  int64_t padding;

  shape_fill_kind fill; // for the padding, or for every element if `only_fills`
  bool only_fills;      // it has no source, and then no padding
  bool is_scaled;
  int count;
  shape_plan_loop loop[SHAPE_MAX_LOOPS];
} shape_nest;

// `nest` is the visitor's to change, and is not yet simplified: each loop walks one axis, and those
// of a blocked axis come lowest digit first. `corner` has the indices in the destination of the
// box's first element. A visitor returns false to stop, and then so does shape_plan_nests.
typedef bool shape_nest_visitor(void *context, shape_nest *nest, const int64_t *corner);

// Visits nests that together write every element and all block padding of the destination once.
bool shape_plan_nests(const shape_mapping *mapping, shape_nest_visitor *visit, void *context);

// Makes the strides in the destination positive and sorts the loops by them, innermost first. Drops
// loops of one turn, and joins those that continue each other.
void shape_nest_simplify(shape_nest *nest);

// Makes `loop` run backwards over the same elements, and moves the nest's starts to its other end.
// The loop is the nest's, or was taken from it.
void shape_nest_reverse(shape_nest *nest, shape_plan_loop *loop);

// Copies only the loops that are in use.
void shape_nest_copy(shape_nest *copy, const shape_nest *nest);

// The elements that a nest writes, its padding included.
int64_t shape_nest_size(const shape_nest *nest);

SHAPE_INLINE bool shape_nest_is_padded(const shape_nest *nest) {
  return nest->lead > 0 || nest->padding > 0;
}

typedef enum shape_kernel_kind {
  SHAPE_KERNEL_RUNS,
  SHAPE_KERNEL_FILL,
  SHAPE_KERNEL_REGROUP,
  SHAPE_KERNEL_TRANSPOSE,
  SHAPE_KERNEL_STAGED,
  SHAPE_KERNEL_LISTED
} shape_kernel_kind;

// A kernel, the loops and tiles of its shape_patch, and the loops around its call. A role that no
// loop has gets one with an extent of 1.
typedef struct shape_task {
  shape_kernel_kind kind;
  shape_plan_loop run, inner, inner_next, outer, outer_next, batch;
  int lanes, tile_inner, tile_outer;
  shape_nest around; // also holds the starts, the padding and whether it is scaled
} shape_task;

// Makes a task of a simplified nest. It only gives loops their roles and may reverse them; it
// changes no extent. False if the nest is padded and had better be done without its padding.
bool shape_choose_task(shape_task *task, const shape_nest *nest, shape_dtype to, shape_dtype from);

SHAPE_END_PRIVATE

#endif
