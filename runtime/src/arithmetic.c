// Checked arithmetic on extents, strides and indices.
//
// Nothing here, nor in dims and view steps, uses the 64-bit `/` or `%`: on a 32-bit core they bring
// in nearly a kilobyte of the compiler's library.
#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

// Static, since -fPIC keeps an exported function from being inlined into the loops below.
static inline int64_t add(int64_t a, int64_t b) {
  return a < 0 || b < 0 || a > INT64_MAX - b ? -1 : a + b;
}

static inline int64_t multiply(int64_t a, int64_t b) {
  if (a < 0 || b < 0) return -1;
  return shape_product_overflows((uint64_t)a, (uint64_t)b) ? -1 : a * b;
}

int64_t shape_checked_add(int64_t a, int64_t b) {
  return add(a, b);
}

int64_t shape_checked_multiply(int64_t a, int64_t b) {
  return multiply(a, b);
}

int64_t shape_divide(int64_t value, int64_t divisor, int64_t *rest) {
  uint64_t quotient = (uint64_t)value, left = 0;
  if ((size_t)(value | divisor) == (uint64_t)(value | divisor)) {
    quotient = (size_t)value / (size_t)divisor;
    left = (size_t)value % (size_t)divisor;
  } else {
    // Long division: the value's bits leave at the top as the quotient's enter at the bottom.
    for (int bit = 0; bit < 64; bit++) {
      left = left << 1 | quotient >> 63;
      quotient <<= 1;
      if (left < (uint64_t)divisor) continue;
      left -= (uint64_t)divisor;
      quotient |= 1;
    }
  }
  if (rest) *rest = (int64_t)left;
  return (int64_t)quotient;
}

int64_t shape_checked_round_up(int64_t value, int64_t multiple) {
  if (value < 0) return -1;
  int64_t rest;
  shape_divide(value, multiple, &rest);
  return rest ? add(value, multiple - rest) : value;
}

int64_t shape_span_bytes(int64_t span, shape_dtype dtype, int64_t align) {
  int64_t blocks = span;
  if (span > 0 && shape_dtype_is_packed(dtype))
    blocks = ((span - 1) >> shape_block_shift(dtype)) + 1;
  int64_t bytes = multiply(blocks, shape_dtype_bytes(dtype));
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
  for (int axis = 0; axis < rank; axis++) product = dims[axis] ? multiply(product, dims[axis]) : 0;
  if (product < 0) return SHAPE_OVERFLOW;
  *count = product;
  return SHAPE_OK;
}

shape_status shape_strides(const int64_t *dims, int rank, int64_t *strides) {
  int64_t count, stride = 1, made[SHAPE_MAX_RANK];
  shape_status status = shape_count(dims, rank, &count);
  if (status) return status;
  if (rank > 0 && !strides) return SHAPE_BAD_ARGUMENT;
  for (int axis = rank - 1; axis >= 0; axis--) {
    if (stride < 0) return SHAPE_OVERFLOW;
    made[axis] = stride;
    if (dims[axis]) stride = multiply(stride, dims[axis]);
  }
  for (int axis = 0; axis < rank; axis++) strides[axis] = made[axis];
  return SHAPE_OK;
}

int64_t shape_index(const int64_t *strides, const int64_t *indices, int rank, int from_axis) {
  if (rank < 0 || from_axis < 0 || (from_axis < rank && !(strides && indices))) return -1;
  int64_t index = 0;
  for (int axis = from_axis; axis < rank; axis++)
    index = add(index, multiply(strides[axis], indices[axis]));
  return index;
}

shape_status shape_unravel(const int64_t *dims, int rank, int64_t index, int64_t *indices) {
  int64_t count;
  shape_status status = shape_count(dims, rank, &count);
  if (status) return status;
  if (rank > 0 && !indices) return SHAPE_BAD_ARGUMENT;
  if (index < 0 || index >= count) return SHAPE_OUT_OF_RANGE;
  for (int axis = rank - 1; axis >= 0; axis--)
    index = shape_divide(index, dims[axis], &indices[axis]);
  return SHAPE_OK;
}
