// Questions about an element type, answered from the table in dtype_table.h. Each is one look-up,
// which folds away when the type is a constant. Unless it says otherwise, a function needs a valid
// type: one for which shape_dtype_bytes is not 0.
#ifndef SHAPE_DETAIL_TRAITS_H
#define SHAPE_DETAIL_TRAITS_H

#include <shape/dtype.h>

typedef enum shape_dtype_kind {
  SHAPE_KIND_FLOAT,
  SHAPE_KIND_SIGNED,
  SHAPE_KIND_UNSIGNED,
  SHAPE_KIND_BOOL
} shape_dtype_kind;

// The valid types are the numbers below these counts, and the plain ones come first.
#define SHAPE_ROW_PLUS_ONE(...) +1 // NOLINT(bugprone-macro-parentheses): a term of a sum
enum {
  SHAPE_PLAIN_DTYPE_COUNT = 0 SHAPE_PLAIN_DTYPES(SHAPE_ROW_PLUS_ONE),
  SHAPE_DTYPE_COUNT = 0 SHAPE_DTYPES(SHAPE_ROW_PLUS_ONE)
};

// Not SHAPE_INLINE, since a CUDA device cannot read these arrays. src/dtype.c checks that the rows
// are in the order of the enumerators.
#if SHAPE_GNU
#define SHAPE_TRAIT static inline __attribute__((always_inline, unused))
#else
#define SHAPE_TRAIT static inline
#endif

// The same as shape_dtype_bytes. Kernels ask so often that its switch would double the time that
// they take to compile.
SHAPE_TRAIT int shape_bytes_of(shape_dtype dtype) {
#define SHAPE_ROW_BYTES(dtype, name, kind, bytes, ...) bytes,
  static const unsigned char bytes[] = {SHAPE_DTYPES(SHAPE_ROW_BYTES)};
  return bytes[dtype];
}

SHAPE_TRAIT shape_dtype_kind shape_kind_of(shape_dtype dtype) {
#define SHAPE_ROW_KIND(dtype, name, kind, ...) SHAPE_KIND_##kind,
  static const unsigned char kinds[] = {SHAPE_DTYPES(SHAPE_ROW_KIND)};
  return (shape_dtype_kind)kinds[dtype];
}

SHAPE_TRAIT bool shape_dtype_is_float(shape_dtype dtype) {
  return shape_kind_of(dtype) == SHAPE_KIND_FLOAT;
}

SHAPE_TRAIT bool shape_dtype_is_half(shape_dtype dtype) {
  return dtype == SHAPE_F16 || dtype == SHAPE_BF16;
}

// Whether it is a signed integer.
SHAPE_TRAIT bool shape_dtype_is_signed(shape_dtype dtype) {
  return shape_kind_of(dtype) == SHAPE_KIND_SIGNED;
}

#endif
