// Views of blobs and the way to their elements. A view is just a blob with a capacity of 0 whose
// pointers lie in other memory, so there is no base to keep in step. Nothing here allocates.
#include "part.h"

#include <shape/detail/algebra.h>
#include <shape/detail/lend.h>

static bool has_shape(const shape_blob *blob) {
  return blob->dims.rank > 0 || blob->count > 0;
}

static bool is_part(shape_blob_part part) {
  return part == SHAPE_BLOB_DATA || part == SHAPE_BLOB_DIFF;
}

shape_blob shape_blob_from(float *data, float *diff, const int64_t *extents, int rank) {
  shape_blob view = {.data = data, .diff = diff};
  shape_dims_init(&view.dims, extents, rank);
  shape_count(extents, rank, &view.count);
  return view;
}

shape_status shape_blob_wrap(shape_blob *view, float *data, float *diff, size_t bytes,
                             const int64_t *extents, int rank) {
  shape_tensor part;
  if (!view) return SHAPE_BAD_ARGUMENT;
  shape_status status = shape_tensor_init(&part, data, bytes, SHAPE_F32, extents, rank);
  if (!status) status = shape_tensor_init(&part, diff, bytes, SHAPE_F32, extents, rank);
  if (!status) *view = shape_blob_from(data, diff, extents, rank);
  return status;
}

shape_status shape_blob_item(shape_blob *view, const shape_blob *blob, int64_t index) {
  if (!view || !blob || (view == blob && blob->capacity > 0)) return SHAPE_BAD_ARGUMENT;
  if (blob->dims.rank == 0) return has_shape(blob) ? SHAPE_BAD_AXIS : SHAPE_EMPTY;
  if (index < 0 || index >= blob->dims.dim[0]) return SHAPE_OUT_OF_RANGE;
  shape_blob made = *blob;
  made.count /= made.dims.dim[0];
  made.dims.dim[0] = 1;
  made.capacity = 0;
  if (made.count > 0) {
    made.data += index * made.count;
    made.diff += index * made.count;
  }
  *view = made;
  return SHAPE_OK;
}

shape_status shape_blob_tensor(const shape_blob *blob, shape_blob_part part, shape_tensor *tensor) {
  if (!blob || !is_part(part)) return SHAPE_BAD_ARGUMENT;
  if (!has_shape(blob)) return SHAPE_EMPTY;
  return shape_tensor_init(tensor, shape_blob_floats(blob, part), SIZE_MAX, SHAPE_F32,
                           blob->dims.dim, blob->dims.rank);
}

static int64_t extent_of(const shape_blob *blob, int axis) {
  return has_shape(blob) ? shape_dims_get(&blob->dims, axis) : 0;
}

int64_t shape_blob_num(const shape_blob *blob) {
  return extent_of(blob, 0);
}

int64_t shape_blob_channels(const shape_blob *blob) {
  return extent_of(blob, 1);
}

int64_t shape_blob_height(const shape_blob *blob) {
  return extent_of(blob, 2);
}

int64_t shape_blob_width(const shape_blob *blob) {
  return extent_of(blob, 3);
}

shape_status shape_blob_count(const shape_blob *blob, int begin, int end, int64_t *count) {
  if (!blob) return SHAPE_BAD_ARGUMENT;
  if (!has_shape(blob)) return SHAPE_EMPTY;
  if (begin < 0 || begin > end || end > blob->dims.rank) return SHAPE_BAD_AXIS;
  return shape_count(blob->dims.dim + begin, end - begin, count);
}

shape_status shape_blob_offset(const shape_blob *blob, const int64_t *indices, int n,
                               int64_t *offset) {
  if (!blob || !offset || n < 0 || (n > 0 && !indices)) return SHAPE_BAD_ARGUMENT;
  if (blob->count == 0) return SHAPE_EMPTY;
  if (n > blob->dims.rank) return SHAPE_BAD_AXIS;
  int64_t sum = 0;
  for (int axis = 0; axis < blob->dims.rank; axis++) {
    int64_t index = axis < n ? indices[axis] : 0;
    if (index < 0 || index >= blob->dims.dim[axis]) return SHAPE_OUT_OF_RANGE;
    sum = sum * blob->dims.dim[axis] + index;
  }
  *offset = sum;
  return SHAPE_OK;
}

shape_status shape_blob_at_offset(const shape_blob *blob, shape_blob_part part, int64_t offset,
                                  float **element) {
  if (!blob || !element || !is_part(part)) return SHAPE_BAD_ARGUMENT;
  if (blob->count == 0) return SHAPE_EMPTY;
  if (offset < 0 || offset >= blob->count) return SHAPE_OUT_OF_RANGE;
  *element = shape_blob_floats(blob, part) + offset;
  return SHAPE_OK;
}

shape_status shape_blob_at(const shape_blob *blob, shape_blob_part part, const int64_t *indices,
                           int n, float **element) {
  int64_t offset;
  shape_status status = shape_blob_offset(blob, indices, n, &offset);
  return status ? status : shape_blob_at_offset(blob, part, offset, element);
}
