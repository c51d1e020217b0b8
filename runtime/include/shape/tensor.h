// The generic fallback: a pointer, an element type and any layout that the language can state.
#ifndef SHAPE_TENSOR_H
#define SHAPE_TENSOR_H

#include <shape/dtype.h>
#include <shape/layout.h>

SHAPE_BEGIN_C

// Owns nothing. Copy it freely.
typedef struct shape_tensor {
  void *data; // the element at offset 0
  shape_dtype dtype;
  bool read_only;
  shape_layout layout;
} shape_tensor;

// A row-major tensor over `bytes` of `memory`, which must be aligned to the element's size, or to 2
// bytes for ggml's types. For those, rows that are not whole blocks give SHAPE_MISMATCH.
shape_status shape_tensor_init(shape_tensor *tensor, void *memory, size_t bytes, shape_dtype dtype,
                               const int64_t *extents, int rank);
shape_status shape_tensor_init_const(shape_tensor *tensor, const void *memory, size_t bytes,
                                     shape_dtype dtype, const int64_t *extents, int rank);

// The same for any layout. The memory must hold every element and all block padding.
shape_status shape_tensor_wrap(shape_tensor *tensor, void *memory, size_t bytes, shape_dtype dtype,
                               const shape_layout *layout);
shape_status shape_tensor_wrap_const(shape_tensor *tensor, const void *memory, size_t bytes,
                                     shape_dtype dtype, const shape_layout *layout);

// The address of an element, or of the block that holds it. `indices` has an entry for each axis,
// and may be NULL at rank 0.
shape_status shape_tensor_at(const shape_tensor *tensor, const int64_t *indices, void **element);
shape_status shape_tensor_at_const(const shape_tensor *tensor, const int64_t *indices,
                                   const void **element);

// An element of any type as a double, cast as `convert` does. Integers past 2^53 get rounded.
// ggml's types cannot be set: that is SHAPE_UNSUPPORTED.
shape_status shape_tensor_get(const shape_tensor *tensor, const int64_t *indices, double *value);
shape_status shape_tensor_set(const shape_tensor *tensor, const int64_t *indices, double value);

// Copies every element, matching axes by position and casting as `convert` does. Block padding in
// `dst` becomes zero. The two must not share memory. Of ggml's types, only q4_0 and q8_0 can be
// made from another type: the rest give SHAPE_UNSUPPORTED.
shape_status shape_copy(const shape_tensor *dst, const shape_tensor *src);

// The same, where each element becomes (float)x * scale + bias before it is cast, with both results
// rounded. `scale` and `bias` have an entry for each index of `axis`, or a single one if that is
// -1. A null `bias` is zeros. SHAPE_UNSUPPORTED if either tensor is f64.
shape_status shape_copy_scaled(const shape_tensor *dst, const shape_tensor *src, int axis,
                               const float *scale, const float *bias);

// Sets every element to `value`, cast as shape_tensor_set does. Block padding becomes zero.
shape_status shape_fill(const shape_tensor *dst, double value);

SHAPE_END_C

#endif
