// Walks a shape_tensor in runs of elements that lie side by side in memory:
//
//   shape_iterator run;
//   if (shape_iterator_init(&run, &tensor, SHAPE_MEMORY_ORDER) != SHAPE_OK) ...
//   while (shape_iterator_next(&run)) add_floats(run.data, run.count);
//
// Each element comes once, and padding never does.
#ifndef SHAPE_ITERATOR_H
#define SHAPE_ITERATOR_H

#include <shape/detail/walk.h>
#include <shape/tensor.h>

SHAPE_BEGIN_C

typedef enum shape_order {
  SHAPE_INDEX_ORDER, // the last axis changes fastest
  SHAPE_MEMORY_ORDER // the smallest stride changes fastest, which gives the longest runs
} shape_order;

typedef struct shape_iterator {
  void *data;        // the run's first element; not to be written if the tensor is read-only
  size_t count;      // its elements: 1 or more
  shape_walk detail; // private
} shape_iterator;

// The iterator keeps no pointer to `tensor` itself. A packed type gives SHAPE_UNSUPPORTED.
shape_status shape_iterator_init(shape_iterator *iterator, const shape_tensor *tensor,
                                 shape_order order);

// Moves to the first run, and then to each next one. False when none is left.
SHAPE_FUNCTION bool shape_iterator_next(shape_iterator *iterator) {
  if (SHAPE_UNLIKELY(iterator->detail.runs_left == 0)) return shape_walk_turn(iterator);
  iterator->detail.runs_left--;
  iterator->data = (char *)iterator->data + iterator->detail.step_bytes;
  return true;
}

SHAPE_END_C

#endif
