// A blob's own memory: one allocation, with `capacity` floats of data and then as many of diff.
// New memory is always obtained before the old is released, so a failure changes nothing.
#include <shape/blob.h>
#include <shape/detail/algebra.h>

#if __STDC_HOSTED__
#include <stdlib.h>
#endif

enum { PAIR_BYTES = 2 * sizeof(float) };

static void *allocate(const shape_allocator *allocator, size_t bytes) {
  if (allocator->allocate) return allocator->allocate(allocator->context, bytes);
#if __STDC_HOSTED__
  return malloc(bytes);
#else
  return NULL;
#endif
}

static void give_back(const shape_allocator *allocator, void *memory, size_t bytes) {
  if (allocator->release) allocator->release(allocator->context, memory, bytes);
#if __STDC_HOSTED__
  if (!allocator->allocate) free(memory);
#endif
}

static void release(const shape_blob *blob) {
  if (blob->capacity) give_back(&blob->allocator, blob->data, (size_t)blob->capacity * PAIR_BYTES);
}

shape_status shape_blob_init(shape_blob *blob, const shape_allocator *allocator) {
  if (!blob || (allocator && !allocator->allocate)) return SHAPE_BAD_ARGUMENT;
  *blob = (shape_blob){.allocator = allocator ? *allocator : (shape_allocator){0}};
  return SHAPE_OK;
}

void shape_blob_free(shape_blob *blob) {
  if (!blob) return;
  release(blob);
  *blob = (shape_blob){.allocator = blob->allocator};
}

// Gives `made`, a copy of a blob, the shape of `model` and room for it. Nothing is released or
// filled yet.
static shape_status make_room(shape_blob *made, const shape_blob *model) {
  made->dims = model->dims;
  made->count = model->count;
  if (made->capacity == 0) made->data = made->diff = NULL;
  if (made->count <= made->capacity) return SHAPE_OK;

  int64_t bytes = shape_checked_multiply(made->count, PAIR_BYTES);
  if (bytes < 0 || bytes / 2 >= SHAPE_BYTES_LIMIT || (ptrdiff_t)bytes != bytes)
    return SHAPE_OVERFLOW;
  void *memory = allocate(&made->allocator, (size_t)bytes);
  if (!memory) return SHAPE_NO_MEMORY;
  if ((uintptr_t)memory % sizeof(float) != 0) {
    give_back(&made->allocator, memory, (size_t)bytes);
    return SHAPE_MISALIGNED;
  }
  made->data = memory;
  made->diff = made->data + made->count;
  made->capacity = made->count;
  return SHAPE_OK;
}

static void commit(shape_blob *blob, const shape_blob *made) {
  if (made->capacity != blob->capacity) release(blob);
  *blob = *made;
}

shape_status shape_blob_reshape_like(shape_blob *blob, const shape_blob *other) {
  if (!blob || !other) return SHAPE_BAD_ARGUMENT;
  shape_blob made = *blob;
  shape_status status = make_room(&made, other);
  if (status) return status;
  shape_blob_fill(&made, SHAPE_BLOB_DATA, 0);
  shape_blob_fill(&made, SHAPE_BLOB_DIFF, 0);
  commit(blob, &made);
  return SHAPE_OK;
}

shape_status shape_blob_reshape(shape_blob *blob, const int64_t *extents, int rank) {
  shape_blob model = {0};
  shape_status status = shape_dims_init(&model.dims, extents, rank);
  if (!status) status = shape_count(extents, rank, &model.count);
  return status ? status : shape_blob_reshape_like(blob, &model);
}

static void move_floats(float *dst, const float *src, int64_t count) {
  if (count < 1) return;
#if SHAPE_GNU
  __builtin_memmove(dst, src, (size_t)count * sizeof(float));
#else
  memmove(dst, src, (size_t)count * sizeof(float));
#endif
}

shape_status shape_blob_copy(shape_blob *dst, const shape_blob *src, unsigned flags) {
  if (!dst || !src || flags > (SHAPE_BLOB_WITH_DIFF | SHAPE_BLOB_RESHAPE))
    return SHAPE_BAD_ARGUMENT;
  shape_blob made = *dst;
  bool reshaped = dst->count != src->count || !shape_dims_equal(&dst->dims, &src->dims);
  if (reshaped) {
    shape_status status = flags & SHAPE_BLOB_RESHAPE ? make_room(&made, src) : SHAPE_MISMATCH;
    if (status) return status;
  }
  move_floats(made.data, src->data, made.count);
  if (flags & SHAPE_BLOB_WITH_DIFF)
    move_floats(made.diff, src->diff, made.count);
  else if (reshaped)
    shape_blob_fill(&made, SHAPE_BLOB_DIFF, 0);
  commit(dst, &made);
  return SHAPE_OK;
}
