// GGUF, versions 2 and 3, in either byte order: a header, typed metadata, a table of tensors, and
// then their data at the next multiple of general.alignment. Extents are listed innermost first.
#include "gguf_value.h"
#include "shard.h"

// By ggml_type. The gaps are types that ggml has dropped.
static const element_type types[] = {
    [0] = NATIVE_TYPE(SHAPE_F32, 4),
    [1] = NATIVE_TYPE(SHAPE_F16, 2),
    [2] = PACKED_TYPE("Q4_0", SHAPE_Q4_0, 32, 18),
    [3] = PACKED_TYPE("Q4_1", SHAPE_Q4_1, 32, 20),
    [6] = PACKED_TYPE("Q5_0", SHAPE_Q5_0, 32, 22),
    [7] = PACKED_TYPE("Q5_1", SHAPE_Q5_1, 32, 24),
    [8] = PACKED_TYPE("Q8_0", SHAPE_Q8_0, 32, 34),
    [9] = RAW_TYPE("Q8_1", 32, 36),
    [10] = PACKED_TYPE("Q2_K", SHAPE_Q2_K, 256, 84),
    [11] = PACKED_TYPE("Q3_K", SHAPE_Q3_K, 256, 110),
    [12] = PACKED_TYPE("Q4_K", SHAPE_Q4_K, 256, 144),
    [13] = PACKED_TYPE("Q5_K", SHAPE_Q5_K, 256, 176),
    [14] = PACKED_TYPE("Q6_K", SHAPE_Q6_K, 256, 210),
    [15] = RAW_TYPE("Q8_K", 256, 292),
    [16] = RAW_TYPE("IQ2_XXS", 256, 66),
    [17] = RAW_TYPE("IQ2_XS", 256, 74),
    [18] = RAW_TYPE("IQ3_XXS", 256, 98),
    [19] = RAW_TYPE("IQ1_S", 256, 50),
    [20] = RAW_TYPE("IQ4_NL", 32, 18),
    [21] = RAW_TYPE("IQ3_S", 256, 110),
    [22] = RAW_TYPE("IQ2_S", 256, 82),
    [23] = RAW_TYPE("IQ4_XS", 256, 136),
    [24] = NATIVE_TYPE(SHAPE_I8, 1),
    [25] = NATIVE_TYPE(SHAPE_I16, 2),
    [26] = NATIVE_TYPE(SHAPE_I32, 4),
    [27] = NATIVE_TYPE(SHAPE_I64, 8),
    [28] = NATIVE_TYPE(SHAPE_F64, 8),
    [29] = RAW_TYPE("IQ1_M", 256, 56),
    [30] = NATIVE_TYPE(SHAPE_BF16, 2),
    [34] = RAW_TYPE("TQ1_0", 256, 54),
    [35] = RAW_TYPE("TQ2_0", 256, 66),
    [39] = RAW_TYPE("MXFP4", 32, 17),
    [40] = RAW_TYPE("NVFP4", 64, 36),
    [41] = RAW_TYPE("Q1_0", 128, 18),
    [42] = RAW_TYPE("Q2_0", 64, 18),
};

enum {
  DEFAULT_ALIGNMENT = 32,
  LEAST_METADATA_BYTES = 13, // an empty key, a type and a byte
  LEAST_TENSOR_BYTES = 24,   // an empty name, a rank, a type and an offset
  MOST_PARTS = 65535         // split.count has 16 bits
};

// Where a tensor lies, from the start of the data.
typedef struct place {
  uint64_t offset, bytes;
} place;

typedef struct gguf_reader {
  shard *file;
  gguf_cursor cursor;
  uint64_t alignment; // 0 until the metadata has stated it or has ended
  place *places;      // by tensor
} gguf_reader;

static uint64_t position(const gguf_reader *reader) {
  return (uint64_t)(reader->cursor.next - reader->file->bytes.bytes);
}

// Turns the cursor's fault, if it has one, into a failure within that part of the file.
static bool is_sound(const gguf_reader *reader, const char *part) {
  const shard *file = reader->file;
  uint64_t culprit = reader->cursor.culprit;
  switch (reader->cursor.fault) {
  case GGUF_SOUND: break;
  case GGUF_CUT:
    return shape_shard_fail(file, CUT_SHORT_FORMAT, file->bytes.size, part, culprit,
                            position(reader));
  case GGUF_UNKNOWN_TYPE:
    return shape_shard_fail(file, "its metadata has a value of the unknown type %" PRIu64, culprit);
  case GGUF_TOO_DEEP:
    return shape_shard_fail(file, "its metadata nests past the limit of %d levels",
                            FORMAT_MAX_NESTING);
  }
  return true;
}

// The version is small, so where its bytes lie tells the byte order.
static bool read_version(gguf_reader *reader) {
  shard *file = reader->file;
  span mark = shape_gguf_bytes(&reader->cursor, 4);
  if (mark.size && !span_equals(mark, "GGUF"))
    return shape_shard_fail(file, "not a GGUF file: it does not begin with GGUF");
  span bytes = shape_gguf_bytes(&reader->cursor, 4);
  if (!is_sound(reader, "the header")) return false;
  file->is_big_endian = format_integer(bytes.bytes, 2, false) == 0;
  reader->cursor.is_big_endian = file->is_big_endian;
  uint64_t version = format_integer(bytes.bytes, 4, file->is_big_endian);
  if (version == 2 || version == 3) return true;
  return shape_shard_fail_as(file, SHAPE_UNSUPPORTED,
                             "GGUF version %" PRIu64 " is not supported; 2 and 3 are", version);
}

static bool note_alignment(gguf_reader *reader, uint64_t type, const shape_metadata *value) {
  if (type != GGUF_UINT32 || value->integer == 0)
    return shape_shard_fail(reader->file, "general.alignment is not a uint32 above 0");
  if (reader->alignment && reader->alignment != (uint64_t)value->integer)
    return shape_shard_fail(reader->file, "general.alignment has two different values");
  reader->alignment = (uint64_t)value->integer;
  return true;
}

static bool read_entry(gguf_reader *reader) {
  shard *file = reader->file;
  span key = shape_gguf_string(&reader->cursor);
  uint64_t type = shape_gguf_integer(&reader->cursor, 4);
  metadata_entry entry = {.value = shape_gguf_value(&reader->cursor, type)};
  if (!is_sound(reader, "the metadata")) return false;
  entry.key = shape_shard_name(file, key);
  if (!entry.key) return false;
  file->metadata[file->metadata_count++] = entry;
  return !span_equals(key, "general.alignment") || note_alignment(reader, type, &entry.value);
}

static bool read_metadata(gguf_reader *reader, uint64_t count) {
  shape_gguf_expect(&reader->cursor, count, LEAST_METADATA_BYTES);
  if (!is_sound(reader, "the metadata") || !shape_shard_expect_metadata(reader->file, count))
    return false;
  for (uint64_t i = 0; i < count; i++)
    if (!read_entry(reader)) return false;
  if (!reader->alignment) reader->alignment = DEFAULT_ALIGNMENT;
  return true;
}

// Leaves `*number` alone if the file lacks the key.
static bool read_split_number(const shard *file, const char *key, int64_t *number) {
  const shape_metadata *value = shape_shard_metadata(file, key);
  if (!value) return true;
  if (value->kind != SHAPE_METADATA_INTEGER || value->integer < 0)
    return shape_shard_fail(file, "%s is not an integer of 0 or more", key);
  *number = value->integer;
  return true;
}

// A file that was merged from parts has a count of 0, and may keep the other two keys.
static bool read_split(shard *file) {
  gguf_split split = {.part = -1, .tensor_count = -1};
  if (!read_split_number(file, "split.count", &split.part_count)) return false;
  if (split.part_count <= 1) return true;
  if (!read_split_number(file, "split.no", &split.part) ||
      !read_split_number(file, "split.tensors.count", &split.tensor_count))
    return false;
  if (split.part_count > MOST_PARTS)
    return shape_shard_fail(file, "split.count passes the limit of %d", MOST_PARTS);
  if (split.part < 0 || split.part >= split.part_count)
    return shape_shard_fail(file, "split.no is missing, or is not below split.count");
  file->split = split;
  return true;
}

// A rank past the limit is kept, to be refused with the tensor's name.
static format_shape read_shape(gguf_cursor *cursor) {
  format_shape shape = {.rank = (size_t)shape_gguf_integer(cursor, 4)};
  if (shape.rank > SHAPE_MAX_RANK) return shape;
  for (size_t axis = shape.rank; axis-- > 0;) {
    uint64_t extent = shape_gguf_integer(cursor, 8);
    shape.extent[axis] = extent > INT64_MAX ? INT64_MAX : (int64_t)extent;
  }
  return shape;
}

static bool read_tensor(gguf_reader *reader, place *at) {
  shard *file = reader->file;
  span name = shape_gguf_string(&reader->cursor);
  format_shape shape = read_shape(&reader->cursor);
  uint64_t code = shape.rank > SHAPE_MAX_RANK ? 0 : shape_gguf_integer(&reader->cursor, 4);
  at->offset = shape_gguf_integer(&reader->cursor, 8);
  if (!is_sound(reader, "the table of tensors")) return false;
  const char *key = shape_shard_name(file, name);
  if (!key) return false;

  if (code >= sizeof types / sizeof *types || !types[code].count)
    return shape_shard_fail_as(file, SHAPE_UNSUPPORTED,
                               "tensor %s has the unknown GGML type %" PRIu64, QUOTED(key), code);
  const element_type *type = &types[code];
  if (!shape_shard_add_tensor(file, key, type, &shape, &at->bytes)) return false;
  int64_t row = shape.rank ? shape.extent[shape.rank - 1] : 1;
  if (row % type->count)
    return shape_shard_fail_tensor(file, key, "has rows that are not whole %s blocks of %" PRId64,
                                   type->raw, type->count);
  if (at->offset % reader->alignment)
    return shape_shard_fail_tensor(file, key, "has an offset that is not a multiple of %" PRIu64,
                                   reader->alignment);
  return true;
}

// A file that has no data need not be padded, so an empty tensor is given no place.
static bool place_tensors(const gguf_reader *reader) {
  shard *file = reader->file;
  uint64_t start = (position(reader) + reader->alignment - 1) / reader->alignment;
  start *= reader->alignment;
  for (size_t i = 0; i < file->tensor_count; i++) {
    place at = reader->places[i];
    uint64_t offset = at.offset > UINT64_MAX - start ? UINT64_MAX : start + at.offset;
    if (at.bytes && !shape_shard_locate(&file->tensors[i], offset, at.bytes)) return false;
  }
  return true;
}

static bool read_tensors(gguf_reader *reader, uint64_t count) {
  shard *file = reader->file;
  shape_gguf_expect(&reader->cursor, count, LEAST_TENSOR_BYTES);
  if (!is_sound(reader, "the table of tensors") || !shape_shard_expect_tensors(file, count))
    return false;
  reader->places = shape_shard_allocate(file, (size_t)count, sizeof(place));
  if (!reader->places) return false;
  for (size_t i = 0; i < count; i++)
    if (!read_tensor(reader, &reader->places[i])) return false;
  return place_tensors(reader);
}

bool shape_read_gguf(shard *file) {
  gguf_reader reader = {.file = file};
  reader.cursor.next = file->bytes.bytes;
  reader.cursor.end = file->bytes.bytes + file->bytes.size;
  if (!read_version(&reader)) return false;
  uint64_t tensor_count = shape_gguf_integer(&reader.cursor, 8);
  uint64_t metadata_count = shape_gguf_integer(&reader.cursor, 8);
  return is_sound(&reader, "the header") && read_metadata(&reader, metadata_count) &&
         read_split(file) && read_tensors(&reader, tensor_count);
}
