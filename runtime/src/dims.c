// Lists of extents. Their fields are public, so each function first checks the list that it gets.
#include <shape/detail/algebra.h>
#include <shape/dims.h>

static shape_status check_dims(const shape_dims *dims) {
  return dims ? shape_extents_check(dims->dim, dims->rank) : SHAPE_BAD_ARGUMENT;
}

static shape_status check_axis(const shape_dims *dims, int axis) {
  shape_status status = check_dims(dims);
  if (status) return status;
  return axis < 0 || axis >= dims->rank ? SHAPE_BAD_AXIS : SHAPE_OK;
}

static void remove_axes(shape_dims *dims, int first, int count) {
  dims->rank -= count;
  for (int axis = first; axis < dims->rank; axis++) dims->dim[axis] = dims->dim[axis + count];
}

shape_status shape_dims_init(shape_dims *dims, const int64_t *extents, int rank) {
  shape_status status = dims ? shape_extents_check(extents, rank) : SHAPE_BAD_ARGUMENT;
  if (status) return status;
  dims->rank = rank;
  for (int axis = 0; axis < rank; axis++) dims->dim[axis] = extents[axis];
  return SHAPE_OK;
}

shape_status shape_dims_set_rank(shape_dims *dims, int rank) {
  shape_status status = check_dims(dims);
  if (status) return status;
  if (rank < 0 || rank > SHAPE_MAX_RANK) return SHAPE_BAD_RANK;
  for (int axis = dims->rank; axis < rank; axis++) dims->dim[axis] = 1;
  dims->rank = rank;
  return SHAPE_OK;
}

shape_status shape_dims_set(shape_dims *dims, int axis, int64_t extent, bool grow_for_one) {
  shape_status status = check_dims(dims);
  if (status) return status;
  if (axis < 0) return SHAPE_BAD_AXIS;
  if (axis >= SHAPE_MAX_RANK) return SHAPE_BAD_RANK;
  if (extent < 0) return SHAPE_NEGATIVE;
  if (axis >= dims->rank) {
    if (extent == 1 && !grow_for_one) return SHAPE_OK;
    shape_dims_set_rank(dims, axis + 1);
  }
  dims->dim[axis] = extent;
  return SHAPE_OK;
}

shape_status shape_dims_increment(shape_dims *dims, int axis, int64_t step) {
  shape_status status = check_axis(dims, axis);
  if (status) return status;
  uint64_t sum = (uint64_t)dims->dim[axis] + (uint64_t)step;
  if (sum > INT64_MAX) return step < 0 ? SHAPE_NEGATIVE : SHAPE_OVERFLOW;
  dims->dim[axis] = (int64_t)sum;
  return SHAPE_OK;
}

shape_status shape_dims_collapse(shape_dims *dims, int first, int n) {
  shape_status status = n < 0 ? SHAPE_BAD_ARGUMENT : check_dims(dims);
  if (status) return status;
  if (first < 0 || first > dims->rank) return SHAPE_BAD_AXIS;
  if (n > dims->rank - first) n = dims->rank - first;
  if (n == 0) return SHAPE_OK;
  status = shape_count(dims->dim + first, n, &dims->dim[first]);
  if (!status) remove_axes(dims, first + 1, n - 1);
  return status;
}

shape_status shape_dims_collapse_from(shape_dims *dims, int first) {
  return shape_dims_collapse(dims, first, SHAPE_MAX_RANK);
}

shape_status shape_dims_remove(shape_dims *dims, int axis) {
  shape_status status = check_axis(dims, axis);
  if (!status) remove_axes(dims, axis, 1);
  return status;
}

shape_status shape_dims_reverse(shape_dims *dims) {
  shape_status status = check_dims(dims);
  if (status) return status;
  for (int64_t *outer = dims->dim, *inner = outer + dims->rank; outer < inner; outer++) {
    int64_t extent = *--inner;
    *inner = *outer;
    *outer = extent;
  }
  return SHAPE_OK;
}

shape_status shape_dims_broadcast(shape_dims *out, const shape_dims *a, const shape_dims *b) {
  shape_status status = out ? check_dims(a) : SHAPE_BAD_ARGUMENT;
  if (!status) status = check_dims(b);
  if (status) return status;
  const shape_dims *shorter = a->rank < b->rank ? a : b;
  shape_dims made = *(shorter == a ? b : a);
  int64_t *aligned = made.dim + (made.rank - shorter->rank);
  for (int axis = 0; axis < shorter->rank; axis++) {
    int64_t extent = shorter->dim[axis];
    if (aligned[axis] == 1) aligned[axis] = extent;
    if (extent != 1 && extent != aligned[axis]) return SHAPE_MISMATCH;
  }
  *out = made;
  return SHAPE_OK;
}

bool shape_dims_equal(const shape_dims *a, const shape_dims *b) {
  if (check_dims(a) || !b || a->rank != b->rank) return false;
  for (int axis = 0; axis < a->rank; axis++)
    if (a->dim[axis] != b->dim[axis]) return false;
  return true;
}

shape_status shape_dims_format(const shape_dims *dims, char *text, size_t bytes) {
  shape_status status = text ? check_dims(dims) : SHAPE_BAD_ARGUMENT;
  if (status) return status;
  // From the end, as division gives the last digit first.
  char made[SHAPE_DIMS_TEXT_BYTES], *end = made + sizeof made, *start = end;
  *--start = '\0';
  *--start = ']';
  for (int axis = dims->rank - 1; axis >= 0; axis--) {
    int64_t extent = dims->dim[axis], digit;
    do {
      extent = shape_divide(extent, 10, &digit);
      *--start = (char)('0' + digit);
    } while (extent);
    if (axis == 0) break;
    *--start = ' ';
    *--start = ',';
  }
  *--start = '[';
  if ((size_t)(end - start) > bytes) return SHAPE_TOO_SHORT;
  SHAPE_MEMCPY(text, start, (size_t)(end - start));
  return SHAPE_OK;
}
