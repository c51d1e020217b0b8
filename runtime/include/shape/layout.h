// Layouts: where each element of a tensor lies. Axes are numbered from 0, outermost first, and
// everything counts elements.
#ifndef SHAPE_LAYOUT_H
#define SHAPE_LAYOUT_H

#include <shape/status.h>

SHAPE_BEGIN_C

#define SHAPE_MAX_RANK 12
#define SHAPE_MAX_BLOCKS 12

// One digit of a blocked axis's index. An axis's later blocks are its lower digits.
typedef struct shape_block {
  int axis;
  int64_t size;
  int64_t stride;
} shape_block;

typedef struct shape_layout {
  int rank;
  int block_count;
  int64_t extent[SHAPE_MAX_RANK];
  int64_t stride[SHAPE_MAX_RANK]; // of a blocked axis: from one whole group of blocks to the next
  shape_block block[SHAPE_MAX_BLOCKS];
} shape_layout;

// The language's `order`, `block` and `pitch`, from which strides follow.
typedef struct shape_arrangement {
  int order[SHAPE_MAX_RANK];     // every axis, outermost in memory first
  int64_t pitch[SHAPE_MAX_RANK]; // by axis: its stride is a multiple of this; 0 for any
  int block_count;
  shape_block block[SHAPE_MAX_BLOCKS]; // outermost first; their strides are ignored
} shape_arrangement;

// The product of the extents; 1 at rank 0, where `dims` may be NULL.
shape_status shape_count(const int64_t *dims, int rank, int64_t *count);

// Row-major strides, for which an extent of 0 counts as 1.
shape_status shape_strides(const int64_t *dims, int rank, int64_t *strides);

// The sum of stride × index over the axes from `from_axis` on. Both arrays have `rank` entries.
// -1 if an argument is negative or the sum overflows.
int64_t shape_index(const int64_t *strides, const int64_t *indices, int rank, int from_axis);

// The inverse of shape_index for row-major strides.
shape_status shape_unravel(const int64_t *dims, int rank, int64_t index, int64_t *indices);

// A layout with computed strides, row-major if `arrangement` is NULL. `span`, which may be NULL,
// gets the elements stored, padding included.
shape_status shape_layout_arrange(shape_layout *layout, const int64_t *extents, int rank,
                                  const shape_arrangement *arrangement, int64_t *span);

// A layout with the given strides, each 0 or more.
shape_status shape_layout_strided(shape_layout *layout, const int64_t *extents, int rank,
                                  const int64_t *strides);

// The elements from the lowest offset to the highest, both included; 0 if there is none.
int64_t shape_layout_span(const shape_layout *layout);

// `indices` are known to be in range. The offset is negative for an element that a flip has put
// below the first.
int64_t shape_layout_offset(const shape_layout *layout, const int64_t *indices);

// Whether every element lies at the same offset in both. Strides that are never used, as on an
// axis of extent 1, do not count. Blocks must be the same.
bool shape_layout_equal(const shape_layout *a, const shape_layout *b);

SHAPE_END_C

#endif
