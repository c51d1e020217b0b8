// A blob holds floats and their gradients, row-major, in a shape that can change at run time.
#ifndef SHAPE_BLOB_H
#define SHAPE_BLOB_H

#include <shape/dims.h>
#include <shape/tensor.h>

SHAPE_BEGIN_C

// `allocate` returns memory that is aligned for a float, or NULL. `release` gets the same pointer
// and size back; it may be NULL for memory that is reclaimed in some other way.
typedef struct shape_allocator {
  void *(*allocate)(void *context, size_t bytes);
  void (*release)(void *context, void *memory, size_t bytes);
  void *context;
} shape_allocator;

// Read the fields freely, but change them only through the functions. All zeros is a blob that has
// no shape yet and uses malloc.
typedef struct shape_blob {
  float *data;
  float *diff;
  shape_dims dims;
  int64_t count;
  int64_t capacity; // the largest count that fits in the blob's own memory; 0 for a view
  shape_allocator allocator;
} shape_blob;

typedef enum shape_blob_part { SHAPE_BLOB_DATA, SHAPE_BLOB_DIFF } shape_blob_part;

// Flags for shape_blob_copy.
#define SHAPE_BLOB_WITH_DIFF 1U
#define SHAPE_BLOB_RESHAPE 2U

// A blob with no shape and no elements. `allocator` is copied; NULL stands for malloc and free.
shape_status shape_blob_init(shape_blob *blob, const shape_allocator *allocator);

// Releases the blob's own memory, if it has any, and leaves it as shape_blob_init did.
void shape_blob_free(shape_blob *blob);

// Gives the blob a new shape, filled with zeros, in its present memory if that is large enough.
// Views of the blob become invalid. A view that is reshaped gets memory of its own, and leaves what
// it viewed as it was.
shape_status shape_blob_reshape(shape_blob *blob, const int64_t *extents, int rank);
shape_status shape_blob_reshape_like(shape_blob *blob, const shape_blob *other);

// Copies data, and diff too with SHAPE_BLOB_WITH_DIFF. Shapes that differ are an error, unless
// SHAPE_BLOB_RESHAPE lets `dst` be reshaped. `src` may be `dst` or a view of it.
shape_status shape_blob_copy(shape_blob *dst, const shape_blob *src, unsigned flags);

// Makes `view` a view of two arrays of `bytes` each. It is overwritten, not freed.
shape_status shape_blob_wrap(shape_blob *view, float *data, float *diff, size_t bytes,
                             const int64_t *extents, int rank);

// Makes `view` a view of one index of axis 0, where its extent is 1. It is overwritten, not freed,
// so it may be `blob` itself only if that is a view.
shape_status shape_blob_item(shape_blob *view, const shape_blob *blob, int64_t index);

// One part as a shape_tensor over the same memory.
shape_status shape_blob_tensor(const shape_blob *blob, shape_blob_part part, shape_tensor *tensor);

// The extents of axes 0 to 3: 1 for an absent axis, and 0 if the blob has no shape.
int64_t shape_blob_num(const shape_blob *blob);
int64_t shape_blob_channels(const shape_blob *blob);
int64_t shape_blob_height(const shape_blob *blob);
int64_t shape_blob_width(const shape_blob *blob);

// The product of the extents of the axes from `begin` up to, but without, `end`.
shape_status shape_blob_count(const shape_blob *blob, int begin, int end, int64_t *count);

// `indices` are for the first `n` axes; the rest are 0.
shape_status shape_blob_offset(const shape_blob *blob, const int64_t *indices, int n,
                               int64_t *offset);

// The address of an element, by indices as above or by its offset.
shape_status shape_blob_at(const shape_blob *blob, shape_blob_part part, const int64_t *indices,
                           int n, float **element);
shape_status shape_blob_at_offset(const shape_blob *blob, shape_blob_part part, int64_t offset,
                                  float **element);

// data -= rate × diff
void shape_blob_update(const shape_blob *blob, float rate);

void shape_blob_fill(const shape_blob *blob, shape_blob_part part, float value);
void shape_blob_scale(const shape_blob *blob, shape_blob_part part, float factor);
double shape_blob_sum_abs(const shape_blob *blob, shape_blob_part part);
double shape_blob_sum_squares(const shape_blob *blob, shape_blob_part part);

SHAPE_END_C

#endif
