// safetensors: an 8-byte length, a JSON object of that length that describes each tensor, and then
// the data, which the tensors cover with no gap and no overlap.
#include "weights/format.h"

#ifdef SHAPEC_HAVE_JANSSON

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define MAX_HEADER_BYTES 100000000 // the format's own limit

static const struct {
  const char *name;
  element_type type;
} types[] = {
    {"BOOL", NATIVE_TYPE(SHAPE_BOOL, 1)}, {"U8", NATIVE_TYPE(SHAPE_U8, 1)},
    {"I8", NATIVE_TYPE(SHAPE_I8, 1)},     {"U16", NATIVE_TYPE(SHAPE_U16, 2)},
    {"I16", NATIVE_TYPE(SHAPE_I16, 2)},   {"F16", NATIVE_TYPE(SHAPE_F16, 2)},
    {"BF16", NATIVE_TYPE(SHAPE_BF16, 2)}, {"U32", NATIVE_TYPE(SHAPE_U32, 4)},
    {"I32", NATIVE_TYPE(SHAPE_I32, 4)},   {"F32", NATIVE_TYPE(SHAPE_F32, 4)},
    {"U64", NATIVE_TYPE(SHAPE_U64, 8)},   {"I64", NATIVE_TYPE(SHAPE_I64, 8)},
    {"F64", NATIVE_TYPE(SHAPE_F64, 8)},
};

static const element_type raw_types[] = {
    RAW_TYPE("F4", 2, 1),          RAW_TYPE("F6_E2M3", 4, 3),     RAW_TYPE("F6_E3M2", 4, 3),
    RAW_TYPE("F8_E5M2", 1, 1),     RAW_TYPE("F8_E4M3", 1, 1),     RAW_TYPE("F8_E8M0", 1, 1),
    RAW_TYPE("F8_E4M3FNUZ", 1, 1), RAW_TYPE("F8_E5M2FNUZ", 1, 1), RAW_TYPE("C64", 1, 8),
};

static const element_type *find_type(const char *name) {
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (strcmp(name, types[i].name) == 0) return &types[i].type;
  for (size_t i = 0; i < COUNT_OF(raw_types); i++)
    if (strcmp(name, raw_types[i].raw) == 0) return &raw_types[i];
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

static bool read_tensor(weight_file *file, const char *name, json_t *entry, uint64_t data_start) {
  const char *key = format_name(file, (span){(const unsigned char *)name, strlen(name)}), *dtype;
  if (!key) return false;
  json_t *extents;
  json_int_t begin, end;
  format_shape shape = {0};
  if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &dtype, "shape", &extents, "data_offsets",
                  &begin, &end) != 0 ||
      !read_shape(extents, &shape))
    return format_fail_tensor(file, key, "needs a dtype, a shape of integers and two data_offsets");
  const element_type *type = find_type(dtype);
  if (!type)
    return format_fail_tensor(file, key, "has the unknown dtype %s",
                              weight_quote(&file->memory, dtype));
  if (begin < 0 || end < begin)
    return format_fail_tensor(file, key, "has data_offsets that are negative or out of order");
  weight *item = format_add_weight(file, key, type, &shape);
  return item && format_store_at(file, item, data_start + (uint64_t)begin, (uint64_t)(end - begin));
}

static int compare_places(const void *left, const void *right) {
  span a = (*(weight *const *)left)->source->stored, b = (*(weight *const *)right)->source->stored;
  if (a.bytes != b.bytes) return a.bytes < b.bytes ? -1 : 1;
  return (a.size > b.size) - (a.size < b.size);
}

static bool check_cover(weight_file *file, const unsigned char *next) {
  size_t count = file->weights.count;
  weight **sorted = POOL_ARRAY(&file->memory, weight *, count);
  for (size_t i = 0; i < count; i++) sorted[i] = file->weights.items[i];
  qsort(sorted, count, sizeof(weight *), compare_places);
  for (size_t i = 0; i < count; i++) {
    span stored = sorted[i]->source->stored;
    if (stored.bytes != next)
      return format_fail_tensor(file, sorted[i]->key, "%s the data before it",
                                stored.bytes < next ? "overlaps" : "leaves a gap after");
    next += stored.size;
  }
  return next == file->bytes + file->size ||
         format_fail(file, "%td bytes follow the last tensor", file->bytes + file->size - next);
}

static bool read_tensors(weight_file *file, json_t *root, span header) {
  if (!json_is_object(root)) return format_fail(file, "its header is not a JSON object");
  for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
    const char *name = json_object_iter_key(at);
    json_t *entry = json_object_iter_value(at);
    if (strcmp(name, "__metadata__") == 0)
      format_note_extra(file, "entries of metadata", json_object_size(entry));
    else if (!read_tensor(file, name, entry, 8 + header.size))
      return false;
  }
  return check_cover(file, header.bytes + header.size);
}

bool safetensors_read(weight_file *file) {
  span length, header;
  if (!format_span(file, 0, 8, "the header's length", &length)) return false;
  uint64_t size = format_integer(length.bytes, 8, false);
  if (size > MAX_HEADER_BYTES)
    return format_fail(file,
                       "not a safetensors file: its header would have %" PRIu64
                       " bytes, and the limit is %d",
                       size, MAX_HEADER_BYTES);
  if (!format_span(file, 8, size, "the header", &header)) return false;
  json_error_t error;
  json_t *root = json_loadb((const char *)header.bytes, header.size,
                            JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
  if (!root && json_error_code(&error) == json_error_out_of_memory) out_of_memory();
  if (!root)
    return format_fail(file, "its header is not valid JSON at byte %d: %s", 8 + error.position,
                       weight_quote(&file->memory, error.text));
  bool ok = read_tensors(file, root, header);
  json_decref(root);
  return ok;
}

#else

bool safetensors_read(weight_file *file) {
  return format_fail(file, "reading safetensors needs jansson, and this shapec was built without "
                           "it; install libjansson-dev and build shapec again");
}

#endif
