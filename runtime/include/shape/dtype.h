// Element types. f16 and bf16 are stored as their bits in a uint16_t, and bool as one byte.
#ifndef SHAPE_DTYPE_H
#define SHAPE_DTYPE_H

#include <shape/detail/compiler.h>
#include <shape/detail/dtype_table.h>

SHAPE_BEGIN_C

// The numbers are stable: the fingerprints in images depend on them.
typedef enum shape_dtype {
  SHAPE_F16,
  SHAPE_BF16,
  SHAPE_F32,
  SHAPE_F64,
  SHAPE_I8,
  SHAPE_I16,
  SHAPE_I32,
  SHAPE_I64,
  SHAPE_U8,
  SHAPE_U16,
  SHAPE_U32,
  SHAPE_U64,
  SHAPE_BOOL
} shape_dtype;

// As the language writes it ("f32"), or NULL for a value that is no element type.
const char *shape_dtype_name(shape_dtype dtype);

// 0 for a value that is no element type.
SHAPE_INLINE int shape_dtype_bytes(shape_dtype dtype) {
#define SHAPE_CASE_BYTES(dtype, name, kind, bytes, ...)                                            \
  case dtype: return bytes;
  switch (dtype) { SHAPE_DTYPES(SHAPE_CASE_BYTES) } // NOLINT(bugprone-branch-clone)
  return 0;
}

SHAPE_END_C

#endif
