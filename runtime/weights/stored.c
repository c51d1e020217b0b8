#include "stored.h"

#include <shape/detail/dtype_table.h>

#define MOST_BYTES ((INT64_C(1) << 61) - 1)

const char *shape_stored_format(const element_type *type) {
  // Each is the name of its enumerator, without the prefix.
#define ROW_FORMAT(dtype, ...) [dtype] = &#dtype[sizeof "SHAPE_" - 1],
  static const char *const formats[] = {SHAPE_PLAIN_DTYPES(ROW_FORMAT)};
  return type->raw ? type->raw : formats[type->dtype];
}

static bool has_unknown_extent(const format_shape *shape) {
  for (size_t axis = 0; axis < shape->rank; axis++)
    if (shape->extent[axis] < 0) return true;
  return false;
}

// As strides are computed: unknown and empty axes count as 1.
static bool is_too_large(const format_shape *shape, int64_t element_bytes) {
  int64_t room = MOST_BYTES / element_bytes;
  for (size_t axis = 0; axis < shape->rank; axis++)
    if (shape->extent[axis] > 0) room /= shape->extent[axis];
  return room == 0;
}

int64_t shape_stored_bytes(const format_shape *shape, shape_dtype dtype) {
  if (has_unknown_extent(shape)) return -1;
  int64_t bytes = shape_dtype_bytes(dtype);
  for (size_t axis = 0; axis < shape->rank; axis++) bytes *= shape->extent[axis];
  return bytes;
}

// Takes the axes that the axis of bytes replaces off the shape, and returns their elements.
static int64_t take_row(format_shape *shape, const element_type *type) {
  if (type->count == 1) return 1;
  bool has_whole_rows = shape->rank > 0 && shape->extent[shape->rank - 1] % type->count == 0;
  if (has_whole_rows) return shape->extent[--shape->rank];
  int64_t count = shape_stored_bytes(shape, SHAPE_U8);
  shape->rank = 0;
  return count;
}

const char *shape_stored_shape(format_shape *result, const element_type *type,
                               const format_shape *shape) {
  static const char too_deep[] = "has more than 12 axes", too_large[] = "has 2^61 bytes or more";
  if (shape->rank > SHAPE_MAX_RANK) return too_deep;
  *result = (format_shape){.rank = shape->rank};
  for (size_t axis = 0; axis < shape->rank; axis++)
    result->extent[axis] = shape->extent[axis] < 0 ? EXTENT_UNKNOWN : shape->extent[axis];
  if (is_too_large(result, shape_dtype_bytes(type->dtype))) return too_large;
  if (!element_type_has_byte_axis(type)) return NULL;

  int64_t row = take_row(result, type);
  int64_t blocks = (row + type->count - 1) / type->count;
  if (result->rank == SHAPE_MAX_RANK) return too_deep;
  if (type->bytes > 0 && blocks > MOST_BYTES / type->bytes) return too_large;
  format_add_extent(result, row < 0 ? EXTENT_UNKNOWN : blocks * type->bytes);
  return is_too_large(result, 1) ? too_large : NULL;
}

bool shape_stored_agree(const int64_t *a, int a_rank, const int64_t *b, int b_rank, bool is_ggml) {
  if (a_rank != b_rank && !is_ggml) return false;
  for (int from_end = 1; from_end <= a_rank || from_end <= b_rank; from_end++) {
    int64_t in_a = from_end <= a_rank ? a[a_rank - from_end] : 1;
    int64_t in_b = from_end <= b_rank ? b[b_rank - from_end] : 1;
    if (in_a != in_b) return false;
  }
  return true;
}
