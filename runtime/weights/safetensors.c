// safetensors: an 8-byte length, a JSON object of that length that describes each tensor, and then
// the data, which the tensors cover with no gap and no overlap.
#include "json.h"

#include <stdlib.h>

#define METADATA_KEY "__metadata__"

enum { LENGTH_BYTES = 8 };

static const element_type types[] = {
    NATIVE_TYPE(SHAPE_BOOL, 1), NATIVE_TYPE(SHAPE_U8, 1),      NATIVE_TYPE(SHAPE_I8, 1),
    NATIVE_TYPE(SHAPE_U16, 2),  NATIVE_TYPE(SHAPE_I16, 2),     NATIVE_TYPE(SHAPE_F16, 2),
    NATIVE_TYPE(SHAPE_BF16, 2), NATIVE_TYPE(SHAPE_U32, 4),     NATIVE_TYPE(SHAPE_I32, 4),
    NATIVE_TYPE(SHAPE_F32, 4),  NATIVE_TYPE(SHAPE_U64, 8),     NATIVE_TYPE(SHAPE_I64, 8),
    NATIVE_TYPE(SHAPE_F64, 8),  RAW_TYPE("F4", 2, 1),          RAW_TYPE("F6_E2M3", 4, 3),
    RAW_TYPE("F6_E3M2", 4, 3),  RAW_TYPE("F8_E5M2", 1, 1),     RAW_TYPE("F8_E4M3", 1, 1),
    RAW_TYPE("F8_E8M0", 1, 1),  RAW_TYPE("F8_E4M3FNUZ", 1, 1), RAW_TYPE("F8_E5M2FNUZ", 1, 1),
    RAW_TYPE("C64", 1, 8),
};

static const element_type *find_type(const char *name) {
  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    if (strcmp(name, shape_stored_format(&types[i])) == 0) return &types[i];
  return NULL;
}

static bool read_shape(const json_t *extents, format_shape *shape) {
  for (size_t axis = 0; axis < json_array_size(extents); axis++) {
    const json_t *extent = json_array_get(extents, axis);
    if (!json_is_integer(extent)) return false;
    format_add_extent(shape, json_integer_value(extent));
  }
  return json_is_array(extents);
}

static bool read_tensor(shard *file, const char *name, const json_t *entry, uint64_t data_start) {
  const char *key = shape_shard_name(file, span_of_string(name));
  if (!key) return false;
  const char *dtype = json_string_value(json_object_get(entry, "dtype"));
  format_shape shape = {0}, offsets = {0};
  if (!dtype || !read_shape(json_object_get(entry, "shape"), &shape) ||
      !read_shape(json_object_get(entry, "data_offsets"), &offsets) || offsets.rank != 2)
    return shape_shard_fail_tensor(file, key,
                                   "needs a dtype, a shape of integers and two data_offsets");
  const element_type *type = find_type(dtype);
  if (!type)
    return shape_shard_fail_as(file, SHAPE_UNSUPPORTED, "tensor %s has the unknown dtype %s",
                               QUOTED(key), QUOTED(dtype));
  int64_t begin = offsets.extent[0], end = offsets.extent[1];
  if (begin < 0 || end < begin)
    return shape_shard_fail_tensor(file, key, "has data_offsets that are negative or out of order");

  uint64_t bytes, given = (uint64_t)(end - begin);
  stored_tensor *tensor = shape_shard_add_tensor(file, key, type, &shape, &bytes);
  if (!tensor) return false;
  if (given != bytes) return shape_shard_fail_tensor(file, key, WRONG_SIZE_FORMAT, given, bytes);
  return shape_shard_locate(tensor, data_start + (uint64_t)begin, bytes);
}

static int compare_places(const void *left, const void *right) {
  span a = (*(stored_tensor *const *)left)->data, b = (*(stored_tensor *const *)right)->data;
  if (a.bytes != b.bytes) return a.bytes < b.bytes ? -1 : 1;
  return (a.size > b.size) - (a.size < b.size);
}

static bool check_cover(shard *file, const unsigned char *next) {
  stored_tensor **sorted = shape_shard_allocate(file, file->tensor_count, sizeof(stored_tensor *));
  if (!sorted) return false;
  for (size_t i = 0; i < file->tensor_count; i++) sorted[i] = &file->tensors[i];
  qsort(sorted, file->tensor_count, sizeof(stored_tensor *), compare_places);
  for (size_t i = 0; i < file->tensor_count; i++) {
    span data = sorted[i]->data;
    if (data.bytes != next)
      return shape_shard_fail_tensor(file, sorted[i]->key, "%s the data before it",
                                     data.bytes < next ? "overlaps" : "leaves a gap after");
    next += data.size;
  }
  size_t left = (size_t)(file->bytes.bytes + file->bytes.size - next);
  return left == 0 || shape_shard_fail(file, "%zu bytes follow the last tensor", left);
}

static bool read_raw_labels(shard *file, const json_t *metadata) {
  for (size_t i = 0; i < file->tensor_count; i++) {
    stored_tensor *tensor = &file->tensors[i];
    const char *label = json_string_value(json_object_get(metadata, tensor->key));
    bool is_u8 = tensor->type->dtype == SHAPE_U8 && !tensor->type->raw;
    if (!is_u8 || !label || !span_starts_with(span_of_string(label), RAW_LABEL_PREFIX)) continue;
    tensor->raw_label = shape_shard_name(file, span_of_string(label + strlen(RAW_LABEL_PREFIX)));
    if (!tensor->raw_label) return false;
  }
  return true;
}

static bool read_header(shard *file, json_t *root, uint64_t data_start) {
  json_t *metadata = json_object_get(root, METADATA_KEY);
  if (!shape_json_metadata(file, metadata) ||
      !shape_shard_expect_tensors(file, json_object_size(root) - (metadata != NULL)))
    return false;
  for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
    const json_t *entry = json_object_iter_value(at);
    const char *name = json_object_iter_key(at);
    if (strcmp(name, METADATA_KEY) != 0 && !read_tensor(file, name, entry, data_start))
      return false;
  }
  return read_raw_labels(file, metadata) && check_cover(file, file->bytes.bytes + data_start);
}

bool shape_read_safetensors(shard *file) {
  span length, header;
  if (!shape_shard_span(file, 0, LENGTH_BYTES, "the header's length", &length)) return false;
  uint64_t size = format_integer(length.bytes, LENGTH_BYTES, false);
  if (size > FORMAT_MAX_JSON_BYTES)
    return shape_shard_fail(file,
                            "not a safetensors file: its header would have %" PRIu64
                            " bytes, and the limit is %d",
                            size, FORMAT_MAX_JSON_BYTES);
  if (!shape_shard_span(file, LENGTH_BYTES, size, "the header", &header)) return false;
  json_t *root = shape_json_object(file, header, "its header");
  bool is_read = root && read_header(file, root, LENGTH_BYTES + size);
  json_decref(root);
  return is_read;
}
