// A long double holds every value of every element type, so a cast is one exact load and one
// rounding. On 32-bit Arm it is only a double, and tests there leave out 64-bit integers.
#include "reference.h"

#include "support/random.h"

#include <math.h>
#include <shape/detail/traits.h>
#include <stdlib.h>
#include <string.h>

typedef union {
  int8_t i8;
  int16_t i16;
  int32_t i32;
  int64_t i64;
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
  float f32;
  double f64;
} element;

// A half has `fraction` bits after the point and 15 - `fraction` of exponent.
static long double decode_half(unsigned bits, int fraction) {
  int top = (1 << (15 - fraction)) - 1, exponent = (int)(bits >> fraction) & top;
  unsigned digits = bits & ((1U << fraction) - 1);
  long double value = exponent ? ldexpl(digits + (1U << fraction), exponent - top / 2 - fraction)
                               : ldexpl(digits, 1 - top / 2 - fraction);
  if (exponent == top) value = digits ? NAN : INFINITY;
  return bits >> 15 ? -value : value;
}

static uint16_t encode_half(long double value, int fraction) {
  int top = (1 << (15 - fraction)) - 1, sign = signbit(value) ? 0x8000 : 0;
  if (isnan(value)) return 0x7fff;
  if (fabsl(value) >= ldexpl(1, top / 2 + 1)) return (uint16_t)(sign | top << fraction);
  int exponent = fabsl(value) < ldexpl(1, 1 - top / 2) ? 1 - top / 2 : ilogbl(value);
  int digits = (int)rintl(ldexpl(fabsl(value), fraction - exponent));
  return (uint16_t)(sign | (((exponent + top / 2 - 1) << fraction) + digits));
}

static long double load(const void *src, shape_dtype from) {
  element e;
  memcpy(&e, src, (size_t)shape_dtype_bytes(from));
  switch (from) {
  case SHAPE_F16: return decode_half(e.u16, 10);
  case SHAPE_BF16: return decode_half(e.u16, 7);
  case SHAPE_F32: return e.f32;
  case SHAPE_F64: return e.f64;
  case SHAPE_I8: return e.i8;
  case SHAPE_I16: return e.i16;
  case SHAPE_I32: return e.i32;
  case SHAPE_I64: return (long double)e.i64;
  case SHAPE_U8: return e.u8;
  case SHAPE_U16: return e.u16;
  case SHAPE_U32: return e.u32;
  case SHAPE_U64: return (long double)e.u64;
  default: return e.u8 != 0;
  }
}

static long double saturate(long double value, long double low, long double high) {
  if (isnan(value)) return 0;
  return value < low ? low : value > high ? high : rintl(value);
}

static void store(void *dst, shape_dtype to, long double value) {
  element e;
  switch (to) {
  case SHAPE_F16: e.u16 = encode_half(value, 10); break;
  case SHAPE_BF16: e.u16 = encode_half(value, 7); break;
  case SHAPE_F32: e.f32 = (float)value; break;
  case SHAPE_F64: e.f64 = (double)value; break;
  case SHAPE_I8: e.i8 = (int8_t)saturate(value, INT8_MIN, INT8_MAX); break;
  case SHAPE_I16: e.i16 = (int16_t)saturate(value, INT16_MIN, INT16_MAX); break;
  case SHAPE_I32: e.i32 = (int32_t)saturate(value, INT32_MIN, INT32_MAX); break;
  case SHAPE_I64: e.i64 = (int64_t)saturate(value, INT64_MIN, INT64_MAX); break;
  case SHAPE_U8: e.u8 = (uint8_t)saturate(value, 0, UINT8_MAX); break;
  case SHAPE_U16: e.u16 = (uint16_t)saturate(value, 0, UINT16_MAX); break;
  case SHAPE_U32: e.u32 = (uint32_t)saturate(value, 0, UINT32_MAX); break;
  case SHAPE_U64: e.u64 = (uint64_t)saturate(value, 0, UINT64_MAX); break;
  default: e.u8 = value != 0; break;
  }
  memcpy(dst, &e, (size_t)shape_dtype_bytes(to));
}

void reference_cast(void *dst, shape_dtype to, const void *src, shape_dtype from) {
  if (to == from)
    memcpy(dst, src, (size_t)shape_dtype_bytes(to));
  else
    store(dst, to, load(src, from));
}

static int64_t axis_offset(const shape_layout *layout, int axis, int64_t index) {
  int64_t offset = 0;
  for (int i = layout->block_count; i-- > 0;)
    if (layout->block[i].axis == axis) {
      offset += index % layout->block[i].size * layout->block[i].stride;
      index /= layout->block[i].size;
    }
  return offset + index * layout->stride[axis];
}

static int64_t padded_extent(const shape_layout *layout, int axis) {
  int64_t group = 1;
  for (int i = 0; i < layout->block_count; i++)
    if (layout->block[i].axis == axis) group *= layout->block[i].size;
  return (layout->extent[axis] + group - 1) / group * group;
}

size_t reference_span(const shape_layout *layout) {
  int64_t last = 0;
  for (int axis = 0; axis < layout->rank; axis++) {
    if (layout->extent[axis] == 0) return 0;
    last += llabs(axis_offset(layout, axis, padded_extent(layout, axis) - 1));
  }
  return (size_t)last + 1;
}

size_t reference_below(const shape_layout *layout) {
  int64_t below = 0;
  for (int axis = 0; axis < layout->rank; axis++)
    if (layout->stride[axis] < 0) below -= (layout->extent[axis] - 1) * layout->stride[axis];
  return reference_span(layout) ? (size_t)below : 0;
}

// What one element of the destination gets.
typedef struct {
  enum { COPIED, FILLED, ZEROED } kind;
  int64_t to, from; // offsets
  int64_t pair;     // the index of its scale and bias
} place;

static void write_element(const shape_tensor *dst, const shape_tensor *src,
                          const reference_options *options, place p) {
  size_t bytes = (size_t)shape_dtype_bytes(dst->dtype);
  char *to = (char *)dst->data + p.to * (int64_t)bytes;
  if (p.kind != COPIED) {
    memcpy(to, p.kind == FILLED ? &options->fill : &(uint64_t){0}, bytes);
    return;
  }
  const char *from = (const char *)src->data + p.from * shape_dtype_bytes(src->dtype);
  if (!options->scale) {
    reference_cast(to, dst->dtype, from, src->dtype);
    return;
  }
  volatile float value = (float)load(from, src->dtype); // each result is stored, and so rounded
  value = value * options->scale[p.pair];
  value = value + (options->bias ? options->bias[p.pair] : 0.0F);
  store(to, dst->dtype, value);
}

static void write_axis(const shape_tensor *dst, const shape_tensor *src,
                       const reference_options *options, int axis, place outer) {
  if (axis == dst->layout.rank) {
    write_element(dst, src, options, outer);
    return;
  }
  for (int64_t i = 0, end = padded_extent(&dst->layout, axis); i < end; i++) {
    place p = outer;
    int64_t index = i - options->start[axis];
    p.to += axis_offset(&dst->layout, axis, i);
    if (axis == options->scale_axis) p.pair = index;
    if (i >= dst->layout.extent[axis])
      p.kind = ZEROED;
    else if (index >= 0 && index < src->layout.extent[axis])
      p.from += axis_offset(&src->layout, axis, index);
    else if (p.kind == COPIED)
      p.kind = FILLED;
    write_axis(dst, src, options, axis + 1, p);
  }
}

void reference_convert(const shape_tensor *dst, const shape_tensor *src,
                       const reference_options *options) {
  if (reference_span(&dst->layout)) write_axis(dst, src, options, 0, (place){.kind = COPIED});
}

void reference_copy(const shape_tensor *dst, const shape_tensor *src) {
  reference_convert(dst, src, &(reference_options){0});
}

// A few digits, then often a tie, and perhaps the least hair more or less, at any likely scale.
static long double edge_value(uint64_t *seed, shape_dtype dtype) {
  static const int scales[] = {-149, -134, -126, -25, -14, -1, 0,  1,  3,  7,
                               8,    15,   16,   24,  31,  32, 53, 63, 64, 127};
  static const int widths[] = {0, 1, 3, 7, 8, 11, 15, 16, 24};
  bool is_float = shape_dtype_is_float(dtype);
  int width = widths[random_between(seed, 0, 8)];
  int scale = is_float ? scales[random_between(seed, 0, 19)]
                       : random_between(seed, 0, 8 * shape_dtype_bytes(dtype));
  uint64_t digits = random_next(seed) % 4 ? random_next(seed) : UINT64_MAX;
  long double value = 1 + ldexpl((long double)(digits & ((1U << width) - 1)), -width);
  long double hair = !is_float ? 1 : ldexpl(1, scale - (dtype == SHAPE_F64 ? 52 : 23));
  value = ldexpl(value, scale) + hair * random_between(seed, -1, 1);
  return random_next(seed) % 2 ? value : -value;
}

void reference_fill(void *data, shape_dtype dtype, size_t count, uint64_t *seed) {
  static const long double specials[] = {0.0L, -0.0L, INFINITY, -INFINITY, NAN};
  size_t bytes = (size_t)shape_dtype_bytes(dtype);
  for (char *next = data; count--; next += bytes) {
    uint64_t bits = random_next(seed), kind = random_next(seed) % 32;
    if (kind == 0)
      store(next, dtype, specials[bits % 5]);
    else if (kind < 8)
      store(next, dtype, edge_value(seed, dtype));
    else
      memcpy(next, &bits, bytes);
  }
}

ptrdiff_t reference_compare(const void *a, const void *b, shape_dtype dtype, size_t count,
                            bool cast) {
  size_t bytes = (size_t)shape_dtype_bytes(dtype);
  if (count == 0 || memcmp(a, b, count * bytes) == 0) return -1;
  for (size_t i = 0; i < count; i++) {
    const char *x = (const char *)a + i * bytes, *y = (const char *)b + i * bytes;
    if (memcmp(x, y, bytes) != 0 && !(cast && isnan(load(x, dtype)) && isnan(load(y, dtype))))
      return (ptrdiff_t)i;
  }
  return -1;
}
