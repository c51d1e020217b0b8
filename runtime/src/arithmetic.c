// Checked arithmetic on extents, strides and indices.
#include <shape/detail/algebra.h>

int64_t shape_checked_add(int64_t a, int64_t b) {
  return a < 0 || b < 0 || a > INT64_MAX - b ? -1 : a + b;
}

int64_t shape_checked_multiply(int64_t a, int64_t b) {
  if (a < 0 || b < 0) return -1;
  bool small = (a | b) <= INT32_MAX; // spares the division
  return small || b == 0 || a <= INT64_MAX / b ? a * b : -1;
}

int64_t shape_checked_round_up(int64_t value, int64_t multiple) {
  if (value < 0) return -1;
  int64_t rest = value % multiple;
  return rest ? shape_checked_add(value, multiple - rest) : value;
}

int64_t shape_span_bytes(int64_t span, shape_dtype dtype, int64_t align) {
  int64_t bytes = shape_checked_multiply(span, shape_dtype_bytes(dtype));
  bytes = shape_checked_round_up(bytes, align);
  return bytes < SHAPE_BYTES_LIMIT ? bytes : -1;
}

shape_status shape_extents_check(const int64_t *dims, int rank) {
  if (rank < 0 || rank > SHAPE_MAX_RANK) return SHAPE_BAD_RANK;
  if (rank > 0 && !dims) return SHAPE_BAD_ARGUMENT;
  for (int axis = 0; axis < rank; axis++)
    if (dims[axis] < 0) return SHAPE_NEGATIVE;
  return SHAPE_OK;
}

shape_status shape_count(const int64_t *dims, int rank, int64_t *count) {
  shape_status status = count ? shape_extents_check(dims, rank) : SHAPE_BAD_ARGUMENT;
  if (status) return status;
  int64_t product = 1;
  // A zero also clears an earlier overflow, so the order of the extents does not matter.
  for (int axis = 0; axis < rank; axis++)
    product = dims[axis] ? shape_checked_multiply(product, dims[axis]) : 0;
  if (product < 0) return SHAPE_OVERFLOW;
  *count = product;
  return SHAPE_OK;
}

shape_status shape_strides(const int64_t *dims, int rank, int64_t *strides) {
  shape_layout layout;
  shape_status status = shape_layout_arrange(&layout, dims, rank, NULL, NULL);
  if (status) return status;
  if (rank > 0 && !strides) return SHAPE_BAD_ARGUMENT;
  for (int axis = 0; axis < rank; axis++) strides[axis] = layout.stride[axis];
  return SHAPE_OK;
}

int64_t shape_index(const int64_t *strides, const int64_t *indices, int rank, int from_axis) {
  if (rank < 0 || from_axis < 0 || (from_axis < rank && !(strides && indices))) return -1;
  int64_t index = 0;
  for (int axis = from_axis; axis < rank; axis++)
    index = shape_checked_add(index, shape_checked_multiply(strides[axis], indices[axis]));
  return index;
}

shape_status shape_unravel(const int64_t *dims, int rank, int64_t index, int64_t *indices) {
  int64_t count;
  shape_status status = shape_count(dims, rank, &count);
  if (status) return status;
  if (rank > 0 && !indices) return SHAPE_BAD_ARGUMENT;
  if (index < 0 || index >= count) return SHAPE_OUT_OF_RANGE;
  for (int axis = rank - 1; axis >= 0; axis--) {
    int64_t extent = dims[axis];
    indices[axis] = index % extent;
    index /= extent;
  }
  return SHAPE_OK;
}
