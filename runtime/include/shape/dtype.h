// Element types. f16 and bf16 are stored as their bits in a uint16_t, and bool as one byte.
// The packed types keep several values in a block: two in a byte for i4 and u4, and for the others
// a struct from <shape/packed.h>. Extents, strides, offsets and spans always count values.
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
  SHAPE_BOOL,
  SHAPE_I4,
  SHAPE_U4,
  SHAPE_Q4_0,
  SHAPE_Q4_1,
  SHAPE_Q5_0,
  SHAPE_Q5_1,
  SHAPE_Q8_0,
  SHAPE_Q2_K,
  SHAPE_Q3_K,
  SHAPE_Q4_K,
  SHAPE_Q5_K,
  SHAPE_Q6_K
} shape_dtype;

// As the language writes it ("f32"), or NULL for a value that is no element type.
const char *shape_dtype_name(shape_dtype dtype);

// The bytes of an element, or of a packed type's block. 0 for a value that is no element type.
SHAPE_INLINE int shape_dtype_bytes(shape_dtype dtype) {
#define SHAPE_CASE_BYTES(dtype, name, kind, bytes, ...)                                            \
  case dtype: return bytes;
  switch (dtype) { SHAPE_DTYPES(SHAPE_CASE_BYTES) } // NOLINT(bugprone-branch-clone)
  return 0;
}

// The values in a block: 1 unless the type is packed, and 0 for a value that is no element type.
SHAPE_INLINE int shape_dtype_block(shape_dtype dtype) {
#define SHAPE_CASE_BLOCK(dtype, name, kind, bytes, block, ...)                                     \
  case dtype: return block;
  switch (dtype) { SHAPE_DTYPES(SHAPE_CASE_BLOCK) } // NOLINT(bugprone-branch-clone)
  return 0;
}

SHAPE_END_C

#endif
