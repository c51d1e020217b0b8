// The vector kernels. They are written once, in the folder vector/, which is included here once for
// each width that the build has. In those files SHAPE_WIDTH is the width in bytes, and
// SHAPE_V(name) is shape_v16_name, shape_v32_name or shape_v64_name. A function may call those of a
// narrower width, whose instructions every wider path has. vector/width.h lists the files in
// reading order.
#ifndef SHAPE_DETAIL_CONVERT_VECTOR_H
#define SHAPE_DETAIL_CONVERT_VECTOR_H

#include <shape/detail/convert/plain.h>

#if SHAPE_VECTOR_BYTES

#include <shape/detail/convert/pixels.h>
#include <shape/detail/convert/tiles.h>

// Whether values of a type can travel in lanes of 32 bits on their way to or from `other`.
SHAPE_KERNEL bool shape_fits_lanes(shape_dtype dtype, shape_dtype other) {
  if (dtype == SHAPE_F64) return other == SHAPE_F32 || shape_bytes_of(other) <= 2;
  if (dtype == SHAPE_I32) return other != SHAPE_BF16; // by way of a float it would round twice
  return dtype != SHAPE_U32 && shape_bytes_of(dtype) <= 4;
}

// Whether vector kernels can do this to elements. The plain ones do the rest.
SHAPE_KERNEL bool shape_has_vector_cast(shape_dtype to, shape_dtype from, bool is_scaled) {
  if (to == from && !is_scaled) return true;
  if (!SHAPE_VECTOR_CASTS) return false;
  if (is_scaled) return shape_fits_lanes(from, SHAPE_F32) && shape_fits_lanes(to, SHAPE_F32);
  if (to == SHAPE_BOOL) return shape_bytes_of(from) <= 4;
  return shape_fits_lanes(from, to) && shape_fits_lanes(to, from);
}

// The bits of some floats.
#define SHAPE_POWER_BITS(exponent) ((127 + (exponent)) << 23) // 2 to this power
#define SHAPE_INFINITY_BITS SHAPE_POWER_BITS(128)
#define SHAPE_QUIET_BIT (1 << 22) // of a NaN

// The fill, repeated to make 8 bytes.
SHAPE_KERNEL uint64_t shape_fill_word(uint64_t fill, shape_dtype to) {
  int bytes = shape_bytes_of(to);
  if (bytes <= 1) fill |= fill << 8;
  if (bytes <= 2) fill |= fill << 16;
  if (bytes <= 4) fill |= fill << 32;
  return fill;
}

#define SHAPE_PASTE_NAME(width, name) shape_v##width##_##name
#define SHAPE_NAME(width, name) SHAPE_PASTE_NAME(width, name)
#define SHAPE_V(name) SHAPE_NAME(SHAPE_WIDTH, name)
#define SHAPE_HALF(name) SHAPE_NAME(SHAPE_HALF_WIDTH, name)

// The type in which vectors are passed around, whatever their lanes hold.
#define SHAPE_VECTOR SHAPE_V(i32)

// A shuffle takes a list of constants: for each lane of its result, which lane of its two operands
// goes there. SHAPE_LIST(n, rule, c) is the list rule(0, n, c), rule(1, n, c), ... for n lanes.
#define SHAPE_LIST_2(rule, i, n, c) rule((i), n, c), rule(((i) + 1), n, c)
#define SHAPE_LIST_4(rule, i, n, c) SHAPE_LIST_2(rule, i, n, c), SHAPE_LIST_2(rule, (i) + 2, n, c)
#define SHAPE_LIST_8(rule, i, n, c) SHAPE_LIST_4(rule, i, n, c), SHAPE_LIST_4(rule, (i) + 4, n, c)
#define SHAPE_LIST_16(rule, i, n, c) SHAPE_LIST_8(rule, i, n, c), SHAPE_LIST_8(rule, (i) + 8, n, c)
#define SHAPE_LIST_32(rule, i, n, c)                                                               \
  SHAPE_LIST_16(rule, i, n, c), SHAPE_LIST_16(rule, (i) + 16, n, c)
#define SHAPE_LIST_64(rule, i, n, c)                                                               \
  SHAPE_LIST_32(rule, i, n, c), SHAPE_LIST_32(rule, (i) + 32, n, c)
#define SHAPE_PASTE_LIST(n, rule, c) SHAPE_LIST_##n(rule, 0, n, c)
#define SHAPE_LIST(n, rule, c) SHAPE_PASTE_LIST(n, rule, c)

// The rules. The examples have operands abcd and ABCD. NOLINTBEGIN(bugprone-macro-parentheses)
#define SHAPE_FROM(i, n, c) (i + c)                            // bcdA if c is 1
#define SHAPE_BACKWARDS(i, n, c) (n - 1 - i)                   // dcba
#define SHAPE_ZIP(i, n, c) (i / 2 + c * n / 2 + i % 2 * n)     // aAbB if c is 0, and cCdD if 1
#define SHAPE_UNZIP(i, n, c) (2 * i + c)                       // acAC if c is 0, and bdBD if 1
#define SHAPE_UNZIP_PAIRS(i, n, c) (i / 2 * 4 + i % 2 + 2 * c) // abAB if c is 0, and cdCD if 1
#define SHAPE_DEAL(i, n, c) (i % (n / c) * c + i / (n / c))    // into c heaps: acbd if c is 2
#define SHAPE_DROP_FOURTHS(i, n, c) (i / 3 * 4 + i % 3)        // abcA
#define SHAPE_UNZIP_WITHIN(i, n, c, group)                                                         \
  (i / group * group + (2 * i + c) % group + i % group * 2 / group * n)
#define SHAPE_UNZIP_PIECES(i, n, c) SHAPE_UNZIP_WITHIN(i, n, c, (n * 16 / SHAPE_WIDTH))
#define SHAPE_ZIP_WITHIN(i, n, c, group)                                                           \
  (i / group * group + i % group / 2 + c * group / 2 + i % 2 * n)
#define SHAPE_ZIP_PIECES(i, n, c) SHAPE_ZIP_WITHIN(i, n, c, (n * 16 / SHAPE_WIDTH))
// NOLINTEND(bugprone-macro-parentheses)

#define SHAPE_WIDTH 16
#include <shape/detail/convert/vector/width.h>
#if SHAPE_VECTOR_BYTES >= 32
#define SHAPE_WIDTH 32
#include <shape/detail/convert/vector/width.h> // NOLINT(readability-duplicate-include)
#endif
#if SHAPE_VECTOR_BYTES >= 64
#define SHAPE_WIDTH 64
#include <shape/detail/convert/vector/width.h> // NOLINT(readability-duplicate-include)
#endif

#endif
#endif
