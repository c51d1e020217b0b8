// Which layouts a packed type can have. Its blocks run along one axis, the row axis, which has a
// stride of 1. The 4-bit integers need no more than that: a row may end in the middle of a byte,
// and the next may begin there. For ggml's types each row is whole blocks, and starts on one.
#ifndef SHAPE_DETAIL_PACKED_LAYOUT_H
#define SHAPE_DETAIL_PACKED_LAYOUT_H

#include <shape/detail/traits.h>
#include <shape/layout.h>

// The longest axis of stride 1, or -1 if there is none.
SHAPE_FUNCTION int shape_row_axis(const shape_layout *layout) {
  int found = -1;
  for (int axis = 0; axis < layout->rank; axis++) {
    if (layout->stride[axis] != 1) continue;
    if (found < 0 || layout->extent[axis] >= layout->extent[found]) found = axis;
  }
  return found;
}

// Whether a count of values, of either sign, is a whole number of blocks.
SHAPE_FUNCTION bool shape_is_whole_blocks(int64_t values, shape_dtype dtype) {
  return ((uint64_t)values & (uint64_t)(shape_dtype_block(dtype) - 1)) == 0;
}

// SHAPE_OK if a valid layout suits a packed type. One without elements suits any.
SHAPE_FUNCTION shape_status shape_packed_layout_check(const shape_layout *layout,
                                                      shape_dtype dtype) {
  if (layout->block_count > 0) return SHAPE_BLOCKED_AXIS;
  bool has_one_value = true;
  for (int axis = 0; axis < layout->rank; axis++) {
    if (layout->extent[axis] == 0) return SHAPE_OK;
    if (layout->extent[axis] > 1) has_one_value = false;
  }
  int row = shape_row_axis(layout);
  if (!shape_dtype_is_quantised(dtype))
    return row >= 0 || has_one_value ? SHAPE_OK : SHAPE_NOT_CONTIGUOUS;

  if (row < 0) return SHAPE_NOT_CONTIGUOUS;
  if (!shape_is_whole_blocks(layout->extent[row], dtype)) return SHAPE_MISMATCH;
  for (int axis = 0; axis < layout->rank; axis++) {
    bool is_between_rows = axis != row && layout->extent[axis] > 1;
    if (is_between_rows && !shape_is_whole_blocks(layout->stride[axis], dtype))
      return SHAPE_MISALIGNED;
  }
  return SHAPE_OK;
}

#endif
