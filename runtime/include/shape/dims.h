// A list of extents, outermost first. Entries past the rank are never read.
#ifndef SHAPE_DIMS_H
#define SHAPE_DIMS_H

#include <shape/layout.h>

SHAPE_BEGIN_C

typedef struct shape_dims {
  int rank;
  int64_t dim[SHAPE_MAX_RANK];
} shape_dims;

// Enough for shape_dims_format to write any dims.
#define SHAPE_DIMS_TEXT_BYTES 256

// `extents` may be NULL at rank 0.
shape_status shape_dims_init(shape_dims *dims, const int64_t *extents, int rank);

// The extent of an axis, or 1 if it is absent.
SHAPE_INLINE int64_t shape_dims_get(const shape_dims *dims, int axis) {
  return axis >= 0 && axis < dims->rank && axis < SHAPE_MAX_RANK ? dims->dim[axis] : 1;
}

// The innermost three extents, `x` first.
SHAPE_INLINE int64_t shape_dims_x(const shape_dims *dims) {
  return shape_dims_get(dims, dims->rank - 1);
}

SHAPE_INLINE int64_t shape_dims_y(const shape_dims *dims) {
  return shape_dims_get(dims, dims->rank - 2);
}

SHAPE_INLINE int64_t shape_dims_z(const shape_dims *dims) {
  return shape_dims_get(dims, dims->rank - 3);
}

// Setting an absent axis raises the rank, and the axes skipped get an extent of 1. An `extent` of 1
// does so only with `grow_for_one`.
shape_status shape_dims_set(shape_dims *dims, int axis, int64_t extent, bool grow_for_one);

// Drops the last axes, or appends axes of extent 1.
shape_status shape_dims_set_rank(shape_dims *dims, int rank);

// `step` may be negative.
shape_status shape_dims_increment(shape_dims *dims, int axis, int64_t step);

// Replaces `n` axes from `first` on, or as many as there are, by their product.
shape_status shape_dims_collapse(shape_dims *dims, int first, int n);
shape_status shape_dims_collapse_from(shape_dims *dims, int first);

shape_status shape_dims_remove(shape_dims *dims, int axis);

// To or from a list that has the innermost axis first.
shape_status shape_dims_reverse(shape_dims *dims);

// By NumPy's rule: aligned at the innermost axis, extents must be equal or 1. `out` may be `a` or
// `b`.
shape_status shape_dims_broadcast(shape_dims *out, const shape_dims *a, const shape_dims *b);

bool shape_dims_equal(const shape_dims *a, const shape_dims *b);

// Writes text such as "[2, 3, 4]". `bytes` must leave room for the final NUL.
shape_status shape_dims_format(const shape_dims *dims, char *text, size_t bytes);

SHAPE_END_C

#endif
