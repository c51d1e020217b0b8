// The private state of a shape_iterator: an odometer, which src/iterator.c describes.
#ifndef SHAPE_DETAIL_WALK_H
#define SHAPE_DETAIL_WALK_H

#include <shape/layout.h>

SHAPE_BEGIN_PRIVATE

typedef struct shape_digit {
  int64_t index;
  int64_t size;
  int64_t weight; // what a step adds to the axis's index; 0 if the axis has no block padding
  ptrdiff_t stride_bytes;
  int axis;
} shape_digit;

typedef struct shape_walk {
  int64_t runs_left; // in this row, after the current one
  ptrdiff_t step_bytes;
  char *row;
  bool started;
  int outer_count;               // digits before those of the row and the run; -1 at the end
  int64_t ahead[SHAPE_MAX_RANK]; // by axis: the indices from the row's first to the extent
  shape_digit digit[SHAPE_MAX_RANK + SHAPE_MAX_BLOCKS + 2];
} shape_walk;

struct shape_iterator;

// Moves to the first run of the next row.
bool shape_walk_turn(struct shape_iterator *iterator);

SHAPE_END_PRIVATE

#endif
