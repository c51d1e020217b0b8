#include "json.h"

#include <errno.h>

// jansson does not always tell that it ran out of memory: it may give no cause, or blame the text.
static bool ran_out_of_memory(const json_error_t *error) {
  return errno == ENOMEM || !*error->text || json_error_code(error) == json_error_out_of_memory;
}

json_t *shape_json_object(const shard *file, span text, const char *what) {
  json_error_t error;
  errno = 0;
  json_t *root = json_loadb((const char *)text.bytes, text.size,
                            JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
  if (json_is_object(root)) return root;
  if (root) {
    shape_shard_fail(file, "%s is not a JSON object", what);
  } else if (ran_out_of_memory(&error)) {
    shape_shard_fail_as(file, SHAPE_NO_MEMORY, "out of memory");
  } else {
    size_t position = (size_t)(text.bytes - file->bytes.bytes) + (size_t)error.position;
    shape_shard_fail(file, "%s is not valid JSON at byte %zu: %s", what, position,
                     QUOTED(error.text));
  }
  json_decref(root);
  return NULL;
}

static bool add_entry(shard *file, const char *key, const json_t *value) {
  shape_metadata read = {.integer = json_integer_value(value), .real = json_number_value(value)};
  if (json_is_string(value)) {
    span text = {(const unsigned char *)json_string_value(value), json_string_length(value)};
    read.kind = SHAPE_METADATA_STRING;
    read.text = shape_shard_copy(file, text);
    read.length = text.size;
  } else if (json_is_boolean(value)) {
    read.kind = SHAPE_METADATA_BOOL;
    read.integer = json_is_true(value);
  } else if (json_is_number(value)) {
    read.kind = json_is_integer(value) ? SHAPE_METADATA_INTEGER : SHAPE_METADATA_REAL;
  } else {
    return true;
  }
  file->metadata[file->metadata_count++] =
      (metadata_entry){shape_shard_copy(file, span_of_string(key)), read};
  return !shard_has_failed(file);
}

bool shape_json_metadata(shard *file, json_t *object) {
  if (!shape_shard_expect_metadata(file, json_object_size(object))) return false;
  for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
    if (!add_entry(file, json_object_iter_key(at), json_object_iter_value(at))) return false;
  return true;
}
