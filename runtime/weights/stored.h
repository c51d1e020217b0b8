// How a file stores a tensor: the words that the readers of every format share, in this library
// and in the command.
#ifndef SHAPE_WEIGHTS_STORED_H
#define SHAPE_WEIGHTS_STORED_H

#include <shape/tensor.h>

#include <inttypes.h>
#include <string.h>

// The limits of docs/formats.md. Each holds for one file.
#define FORMAT_MAX_TENSORS 200000
#define FORMAT_MAX_METADATA 200000
#define FORMAT_MAX_NAME_BYTES 65535
#define FORMAT_MAX_TOTAL_NAME_BYTES (64 << 20)
#define FORMAT_MAX_NESTING 32
#define FORMAT_MAX_JSON_BYTES 100000000 // safetensors' own limit for its header

#define EXTENT_UNKNOWN (-1)

// Takes the size of the file, what is being read, its size and its offset.
#define CUT_SHORT_FORMAT                                                                           \
  "the file is cut short or damaged: it has %zu bytes, but %s needs %" PRIu64 " at byte %" PRIu64

// Takes the bytes that a file gives a tensor, and those that it should have.
#define WRONG_SIZE_FORMAT "has %" PRIu64 " bytes of data, but its type and shape take %" PRIu64

// safetensors has few raw formats, so `unpack` writes raw bytes as U8. In the metadata it gives the
// tensor's key a value of this prefix and the format's name.
#define RAW_LABEL_PREFIX "shapec raw format: "

// Follows the name of a raw format whose numbers are big-endian.
#define BIG_ENDIAN_SUFFIX ", big-endian"

// Some of a file's bytes.
typedef struct span {
  const unsigned char *bytes;
  size_t size;
} span;

static inline span span_of_string(const char *string) {
  return (span){(const unsigned char *)string, strlen(string)};
}

static inline bool span_starts_with(span bytes, const char *string) {
  size_t length = strlen(string);
  return bytes.size >= length && (!length || memcmp(bytes.bytes, string, length) == 0);
}

static inline bool span_equals(span bytes, const char *string) {
  return bytes.size == strlen(string) && span_starts_with(bytes, string);
}

static inline bool span_holds(span bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size && size <= bytes.size - offset;
}

// An unsigned integer of `size` bytes, at most 8.
static inline uint64_t format_integer(const unsigned char *bytes, size_t size, bool is_big_endian) {
  uint64_t value = 0;
  for (size_t i = 0; i < size; i++) value = value << 8 | bytes[is_big_endian ? i : size - 1 - i];
  return value;
}

// A format's element type: `count` elements take `bytes`. In a table, a gap has a count of 0.
//
// A native type is one of the plain shape_dtypes. Any other is raw, and can be taken as u8. Some of
// the raw types are also packed shape_dtypes.
typedef struct element_type {
  const char *raw;   // the format's name for a raw type; NULL for a native one
  shape_dtype dtype; // u8 for a raw type
  int64_t count, bytes;
  bool is_packed;
  shape_dtype packed;
} element_type;

#define NATIVE_TYPE(dtype, bytes) {NULL, dtype, 1, bytes, false, dtype}
#define RAW_TYPE(name, count, bytes) {name, SHAPE_U8, count, bytes, false, SHAPE_U8}
#define PACKED_TYPE(name, dtype, count, bytes) {name, SHAPE_U8, count, bytes, true, dtype}

// A shape as a file gives it, outermost first. Extents past SHAPE_MAX_RANK are counted and not
// kept. A negative extent is unknown.
typedef struct format_shape {
  size_t rank;
  int64_t extent[SHAPE_MAX_RANK];
} format_shape;

static inline void format_add_extent(format_shape *shape, int64_t extent) {
  if (shape->rank < SHAPE_MAX_RANK) shape->extent[shape->rank] = extent;
  shape->rank++;
}

// Whether taking the type as u8 gives its shape an innermost axis of bytes.
static inline bool element_type_has_byte_axis(const element_type *type) {
  return type->raw && (type->count > 1 || type->bytes != 1);
}

SHAPE_BEGIN_PRIVATE

// The type's name in safetensors and GGUF, as in "F32" or "Q4_K".
const char *shape_stored_format(const element_type *type);

// The shape that such a tensor has as elements of `type->dtype`, which is its own unless the type
// has a byte axis. Then an element of several bytes adds that axis, blocks turn the innermost axis
// into a row's bytes, and blocks that make no whole rows leave only that axis.
// Returns NULL, or why there can be no such tensor, as in "has more than 12 axes".
const char *shape_stored_shape(format_shape *result, const element_type *type,
                               const format_shape *shape);

// The bytes of a result of shape_stored_shape, or -1 if an extent is unknown.
int64_t shape_stored_bytes(const format_shape *shape, shape_dtype dtype);

// Whether two shapes are equal. ggml gives every tensor four axes and writes none of the leading
// ones of extent 1, so with `is_ggml` those do not count.
bool shape_stored_agree(const int64_t *a, int a_rank, const int64_t *b, int b_rank, bool is_ggml);

SHAPE_END_PRIVATE

#endif
