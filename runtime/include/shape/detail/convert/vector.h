// Vector code for each width that the target has. It is written once, in the files included at the
// end, where SHAPE_WIDTH is the width in bytes and SHAPE_V(name) is shape_v16_name and so on.
#ifndef SHAPE_DETAIL_CONVERT_VECTOR_H
#define SHAPE_DETAIL_CONVERT_VECTOR_H

#include <shape/detail/convert/cast.h>
#include <shape/detail/convert/patch.h>

// Where the rows of a tile lie, in bytes: at the offsets in `table`, or evenly.
typedef struct shape_rows {
  bool is_listed;
  const ptrdiff_t *table;
  ptrdiff_t stride;
} shape_rows;

SHAPE_KERNEL ptrdiff_t shape_row(shape_rows rows, int row) {
  return rows.is_listed ? rows.table[row] : row * rows.stride;
}

// Whether values of a type can travel in lanes of 32 bits on their way to or from `other`.
SHAPE_KERNEL bool shape_fits_lanes(shape_dtype dtype, shape_dtype other) {
  if (dtype == SHAPE_F64) return other == SHAPE_F32 || shape_bytes_of(other) <= 2;
  if (dtype == SHAPE_I32) return other != SHAPE_BF16;
  return dtype != SHAPE_U32 && shape_bytes_of(dtype) <= 4;
}

SHAPE_KERNEL bool shape_has_vector_cast(shape_dtype to, shape_dtype from) {
  if (to == SHAPE_BOOL) return shape_bytes_of(from) <= 4;
  return shape_fits_lanes(from, to) && shape_fits_lanes(to, from);
}

#if SHAPE_VECTOR_BYTES

#define SHAPE_PASTE(width, name) shape_v##width##_##name
#define SHAPE_NAME(width, name) SHAPE_PASTE(width, name)
#define SHAPE_V(name) SHAPE_NAME(SHAPE_WIDTH, name)

// The lists f(i, n, c), f(i + 1, n, c), ... that shuffles take.
#define SHAPE_LIST_2(f, i, n, c) f((i), n, c), f(((i) + 1), n, c)
#define SHAPE_LIST_4(f, i, n, c) SHAPE_LIST_2(f, i, n, c), SHAPE_LIST_2(f, (i) + 2, n, c)
#define SHAPE_LIST_8(f, i, n, c) SHAPE_LIST_4(f, i, n, c), SHAPE_LIST_4(f, (i) + 4, n, c)
#define SHAPE_LIST_16(f, i, n, c) SHAPE_LIST_8(f, i, n, c), SHAPE_LIST_8(f, (i) + 8, n, c)
#define SHAPE_LIST_32(f, i, n, c) SHAPE_LIST_16(f, i, n, c), SHAPE_LIST_16(f, (i) + 16, n, c)
#define SHAPE_LIST_64(f, i, n, c) SHAPE_LIST_32(f, i, n, c), SHAPE_LIST_32(f, (i) + 32, n, c)
#define SHAPE_LIST_OF(n, f, c) SHAPE_LIST_##n(f, 0, n, c)
#define SHAPE_LIST(n, f, c) SHAPE_LIST_OF(n, f, c)

// Which of the 2n lanes of two vectors goes to lane i. NOLINTBEGIN(bugprone-macro-parentheses)
#define SHAPE_FROM(i, n, c) (i + c)
#define SHAPE_ZIP(i, n, c) (i / 2 + c * n / 2 + i % 2 * n)
#define SHAPE_UNZIP(i, n, c) (2 * i + c)
#define SHAPE_UNZIP_PAIRS(i, n, c) (i / 2 * 4 + i % 2 + 2 * c)
#define SHAPE_ZIP_WITHIN(i, n, c, group)                                                           \
  (i / group * group + i % group / 2 + c * group / 2 + i % 2 * n)
#define SHAPE_ZIP_PIECES(i, n, c) SHAPE_ZIP_WITHIN(i, n, c, (n * 16 / SHAPE_WIDTH))
#define SHAPE_BLEND_THIRD(i, n, c) (i + (i % 3 == c) * n)
#define SHAPE_GATHER_THIRD(i, n, c) ((3 * i + c) % n)
#define SHAPE_SCATTER_THIRD(i, n, c) ((i + n - c) * 43 % n) // 3 × 43 is 1 modulo 64
// NOLINTEND(bugprone-macro-parentheses)

#define SHAPE_WIDTH 16
#include <shape/detail/convert/width.h>
#if SHAPE_VECTOR_BYTES >= 32
#define SHAPE_WIDTH 32
#include <shape/detail/convert/width.h> // NOLINT(readability-duplicate-include)
#endif
#if SHAPE_VECTOR_BYTES >= 64
#define SHAPE_WIDTH 64
#include <shape/detail/convert/width.h> // NOLINT(readability-duplicate-include)
#endif

// Calls the function for a width that the target has.
#if SHAPE_VECTOR_BYTES >= 64
#define SHAPE_AT_WIDTH(width, name, arguments)                                                     \
  ((width) == 64   ? shape_v64_##name arguments                                                    \
   : (width) == 32 ? shape_v32_##name arguments                                                    \
                   : shape_v16_##name arguments)
#elif SHAPE_VECTOR_BYTES >= 32
#define SHAPE_AT_WIDTH(width, name, arguments)                                                     \
  ((width) == 32 ? shape_v32_##name arguments : shape_v16_##name arguments)
#else
#define SHAPE_AT_WIDTH(width, name, arguments) ((void)(width), shape_v16_##name arguments)
#endif

// Moves `count` elements that lie together on both sides. `count` is a constant power of two.
SHAPE_KERNEL void shape_cast_lanes(char *dst, shape_dtype to, const char *src, shape_dtype from,
                                   int count) {
  ptrdiff_t to_bytes = shape_bytes_of(to), from_bytes = shape_bytes_of(from);
  if (to == from) {
    int bytes = count * (int)to_bytes, width = (int)shape_least(bytes, SHAPE_VECTOR_BYTES);
    SHAPE_UNROLL
    for (int i = 0; i < bytes; i += width)
      if (width < 16)
        shape_v16_store_piece(dst, shape_v16_load_piece(src, width), width);
      else
        SHAPE_AT_WIDTH(width, move, (dst + i, src + i));
    return;
  }
#if SHAPE_VECTOR_CASTS
  if (count >= 4 && shape_has_vector_cast(to, from)) {
    int lanes = (int)shape_least(count, SHAPE_VECTOR_BYTES / 4);
    SHAPE_UNROLL
    for (int i = 0; i < count; i += lanes)
      SHAPE_AT_WIDTH(4 * lanes, cast, (dst + i * to_bytes, to, src + i * from_bytes, from));
    return;
  }
#endif
  for (int i = 0; i < count; i++)
    shape_cast_element(dst + i * to_bytes, to, src + i * from_bytes, from);
}

#endif
#endif
