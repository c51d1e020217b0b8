// GGUF, versions 2 and 3, in either byte order: a header, typed metadata, a table of tensors, and
// then their data at the next multiple of general.alignment. Extents are listed innermost first.
#include "weights/format.h"

#include <inttypes.h>
#include <string.h>

// By ggml_type. The gaps are types that ggml has dropped.
static const element_type types[] = {
    [0] = NATIVE_TYPE(SHAPE_F32, 4),     [1] = NATIVE_TYPE(SHAPE_F16, 2),
    [2] = RAW_TYPE("Q4_0", 32, 18),      [3] = RAW_TYPE("Q4_1", 32, 20),
    [6] = RAW_TYPE("Q5_0", 32, 22),      [7] = RAW_TYPE("Q5_1", 32, 24),
    [8] = RAW_TYPE("Q8_0", 32, 34),      [9] = RAW_TYPE("Q8_1", 32, 36),
    [10] = RAW_TYPE("Q2_K", 256, 84),    [11] = RAW_TYPE("Q3_K", 256, 110),
    [12] = RAW_TYPE("Q4_K", 256, 144),   [13] = RAW_TYPE("Q5_K", 256, 176),
    [14] = RAW_TYPE("Q6_K", 256, 210),   [15] = RAW_TYPE("Q8_K", 256, 292),
    [16] = RAW_TYPE("IQ2_XXS", 256, 66), [17] = RAW_TYPE("IQ2_XS", 256, 74),
    [18] = RAW_TYPE("IQ3_XXS", 256, 98), [19] = RAW_TYPE("IQ1_S", 256, 50),
    [20] = RAW_TYPE("IQ4_NL", 32, 18),   [21] = RAW_TYPE("IQ3_S", 256, 110),
    [22] = RAW_TYPE("IQ2_S", 256, 82),   [23] = RAW_TYPE("IQ4_XS", 256, 136),
    [24] = NATIVE_TYPE(SHAPE_I8, 1),     [25] = NATIVE_TYPE(SHAPE_I16, 2),
    [26] = NATIVE_TYPE(SHAPE_I32, 4),    [27] = NATIVE_TYPE(SHAPE_I64, 8),
    [28] = NATIVE_TYPE(SHAPE_F64, 8),    [29] = RAW_TYPE("IQ1_M", 256, 56),
    [30] = NATIVE_TYPE(SHAPE_BF16, 2),   [34] = RAW_TYPE("TQ1_0", 256, 54),
    [35] = RAW_TYPE("TQ2_0", 256, 66),   [39] = RAW_TYPE("MXFP4", 32, 17),
    [40] = RAW_TYPE("NVFP4", 64, 36),    [41] = RAW_TYPE("Q1_0", 128, 18),
};

enum { VALUE_UINT32 = 4, VALUE_STRING = 8, VALUE_ARRAY = 9 };

// By the type of a metadata value; 0 for strings and arrays.
static const unsigned char value_bytes[] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

// After a failure every read gives 0 or nothing, so loops need only test `file->error`.
typedef struct gguf_reader {
  weight_file *file;
  const char *part; // the one being read, for messages
  uint64_t position, alignment;
  bool is_big_endian;
  LIST(uint64_t) offsets; // of each weight, from the start of the data
} gguf_reader;

static span take(gguf_reader *reader, uint64_t size) {
  span bytes;
  format_span(reader->file, reader->position, size, reader->part, &bytes);
  reader->position += bytes.size;
  return bytes;
}

static uint64_t take_integer(gguf_reader *reader, size_t size) {
  span bytes = take(reader, size);
  return format_integer(bytes.bytes, bytes.size, reader->is_big_endian);
}

static span take_string(gguf_reader *reader) {
  return take(reader, take_integer(reader, 8));
}

static void skip_values(gguf_reader *reader, uint64_t type, uint64_t count, int depth) {
  weight_file *file = reader->file;
  if (type >= COUNT_OF(value_bytes)) {
    format_fail(file, "its metadata has a value of the unknown type %" PRIu64, type);
  } else if (depth > FORMAT_MAX_NESTING) {
    format_fail(file, "its metadata nests past the limit of %d levels", FORMAT_MAX_NESTING);
  } else if (value_bytes[type]) {
    take(reader, count > file->size ? count : count * value_bytes[type]);
  } else if (type == VALUE_STRING) {
    for (uint64_t i = 0; i < count && !file->error; i++) take_string(reader);
  } else {
    for (uint64_t i = 0; i < count && !file->error; i++) {
      uint64_t inner = take_integer(reader, 4);
      skip_values(reader, inner, take_integer(reader, 8), depth + 1);
    }
  }
}

static void read_metadata(gguf_reader *reader) {
  span key = take_string(reader);
  uint64_t type = take_integer(reader, 4);
  if (!span_equals(key, "general.alignment")) {
    skip_values(reader, type, 1, 0);
    return;
  }
  reader->alignment = take_integer(reader, 4);
  if (type != VALUE_UINT32 || !reader->alignment)
    format_fail(reader->file, "general.alignment is not a uint32 above 0");
}

static void read_shape(gguf_reader *reader, format_shape *shape) {
  shape->rank = (size_t)take_integer(reader, 4);
  if (shape->rank > SHAPE_MAX_RANK) return; // format_add_weight refuses it
  for (size_t axis = shape->rank; axis-- > 0;) {
    uint64_t extent = take_integer(reader, 8);
    shape->extent[axis] = extent > INT64_MAX ? INT64_MAX : (int64_t)extent;
  }
}

static bool read_tensor(gguf_reader *reader) {
  weight_file *file = reader->file;
  const char *key = format_name(file, take_string(reader));
  format_shape shape = {0};
  read_shape(reader, &shape);
  bool is_too_deep = shape.rank > SHAPE_MAX_RANK;
  uint64_t code = is_too_deep ? 0 : take_integer(reader, 4), offset = take_integer(reader, 8);
  if (file->error) return false;
  if (code >= COUNT_OF(types) || !types[code].count)
    return format_fail_tensor(file, key, "has the unknown GGML type %" PRIu64, code);
  const element_type *type = &types[code];
  weight *item = format_add_weight(file, key, type, &shape);
  if (!item) return false;
  if ((shape.rank ? shape.extent[shape.rank - 1] : 1) % type->count)
    return format_fail_tensor(file, key, "has rows that are not whole %s blocks of %" PRId64,
                              type->raw, type->count);
  if (offset % reader->alignment)
    return format_fail_tensor(file, key, "has an offset that is not a multiple of %" PRIu64,
                              reader->alignment);
  if (type->raw && reader->is_big_endian)
    item->form.raw = pool_format(&file->memory, "%s, big-endian", item->form.raw);
  if (strcmp(key, "token_embd.weight") == 0) axes_name(file, &item->form, "token d");
  item->source->is_big_endian = reader->is_big_endian;
  LIST_PUSH(&file->memory, reader->offsets, offset);
  return true;
}

// The version is small, so where its bytes lie tells the byte order.
static bool read_version(gguf_reader *reader) {
  span mark = take(reader, 4), bytes = take(reader, 4);
  if (mark.size && !span_equals(mark, "GGUF"))
    return format_fail(reader->file, "not a GGUF file: it does not begin with GGUF");
  if (!bytes.size) return false;
  reader->is_big_endian = format_integer(bytes.bytes, 2, false) == 0;
  uint64_t version = format_integer(bytes.bytes, 4, reader->is_big_endian);
  return version == 2 || version == 3 ||
         format_fail(reader->file, "GGUF version %" PRIu64 " is not supported; 2 and 3 are",
                     version);
}

static bool place_data(gguf_reader *reader) {
  weight_file *file = reader->file;
  uint64_t start = (reader->position + reader->alignment - 1) / reader->alignment;
  start *= reader->alignment;
  for (size_t i = 0; i < reader->offsets.count; i++) {
    weight *item = file->weights.items[i];
    uint64_t offset = reader->offsets.items[i];
    offset = offset > UINT64_MAX - start ? UINT64_MAX : start + offset;
    if (item->bytes && !format_store_at(file, item, offset, (uint64_t)item->bytes)) return false;
  }
  return true;
}

bool gguf_read(weight_file *file) {
  gguf_reader reader = {.file = file, .part = "the header", .alignment = 32};
  if (!read_version(&reader)) return false;
  uint64_t tensor_count = take_integer(&reader, 8), metadata_count = take_integer(&reader, 8);
  reader.part = "the metadata";
  for (uint64_t i = 0; i < metadata_count && !file->error; i++) read_metadata(&reader);
  format_note_extra(file, "entries of metadata", (size_t)metadata_count);
  reader.part = "the table of tensors";
  for (uint64_t i = 0; i < tensor_count && !file->error; i++) read_tensor(&reader);
  return !file->error && place_data(&reader);
}
