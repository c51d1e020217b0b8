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
  SHAPE_KIND_BOOL,
  SHAPE_KIND_QUANTISED // ggml's blocks
} shape_dtype_kind;

// The valid types are the numbers below these counts, and the plain ones come first.
#define SHAPE_ROW_PLUS_ONE(...) +1 // NOLINT(bugprone-macro-parentheses): a term of a sum
enum {
  SHAPE_PLAIN_DTYPE_COUNT = 0 SHAPE_PLAIN_DTYPES(SHAPE_ROW_PLUS_ONE),
  SHAPE_DTYPE_COUNT = 0 SHAPE_DTYPES(SHAPE_ROW_PLUS_ONE)
};

// A set of types fits the bits of a uint32_t. The arrays below have as many entries, and wrap their
// index, or else gcc would warn of paths on which a type is invalid.
#define SHAPE_DTYPE_LIMIT 32U
SHAPE_STATIC_ASSERT(SHAPE_DTYPE_COUNT <= SHAPE_DTYPE_LIMIT, "too many element types");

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
  static const unsigned char bytes[SHAPE_DTYPE_LIMIT] = {SHAPE_DTYPES(SHAPE_ROW_BYTES)};
  return bytes[(unsigned)dtype & (SHAPE_DTYPE_LIMIT - 1)];
}

SHAPE_TRAIT shape_dtype_kind shape_kind_of(shape_dtype dtype) {
#define SHAPE_ROW_KIND(dtype, name, kind, ...) SHAPE_KIND_##kind,
  static const unsigned char kinds[SHAPE_DTYPE_LIMIT] = {SHAPE_DTYPES(SHAPE_ROW_KIND)};
  return (shape_dtype_kind)kinds[(unsigned)dtype & (SHAPE_DTYPE_LIMIT - 1)];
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

// Whether several values share a block. False for a value that is no element type.
SHAPE_TRAIT bool shape_dtype_is_packed(shape_dtype dtype) {
  return shape_dtype_block(dtype) > 1;
}

SHAPE_TRAIT bool shape_dtype_is_quantised(shape_dtype dtype) {
  return shape_kind_of(dtype) == SHAPE_KIND_QUANTISED;
}

// Whether other types can be converted to it. Each type can be read, and copied to itself.
SHAPE_TRAIT bool shape_dtype_is_writable(shape_dtype dtype) {
  return !shape_dtype_is_quantised(dtype) || dtype == SHAPE_Q4_0 || dtype == SHAPE_Q8_0;
}

// The plain type of what `_get` returns for a packed type. A plain type stands for itself.
SHAPE_TRAIT shape_dtype shape_unpacked_dtype(shape_dtype dtype) {
  if (!shape_dtype_is_packed(dtype)) return dtype;
  if (shape_dtype_is_quantised(dtype)) return SHAPE_F32;
  return shape_dtype_is_signed(dtype) ? SHAPE_I8 : SHAPE_U8;
}

// The alignment of an element or a block. The widest field of a quantised block is an f16.
SHAPE_TRAIT int shape_dtype_align(shape_dtype dtype) {
  return shape_dtype_is_quantised(dtype) ? 2 : shape_bytes_of(dtype);
}

// A block has 2 to this power of values, so that no caller needs a 64-bit division.
SHAPE_TRAIT int shape_block_shift(shape_dtype dtype) {
  int shift = 0;
  while (shape_dtype_block(dtype) >> shift > 1) shift++;
  return shift;
}

// The distance in bytes, of either sign, to the block that holds the value at `offset`. It must
// fit.
SHAPE_TRAIT int64_t shape_offset_bytes(int64_t offset, shape_dtype dtype) {
  int shift = shape_block_shift(dtype);
  int64_t blocks = offset < 0 ? ~(~offset >> shift) : offset >> shift;
  return blocks * shape_bytes_of(dtype);
}

#endif
