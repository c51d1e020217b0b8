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

// Copies every element, matching axes by position and casting as `convert` does. Block padding in
// `dst` becomes zero. The two must not share memory.
shape_status shape_copy(const shape_tensor *dst, const shape_tensor *src);

SHAPE_END_C

#endif
