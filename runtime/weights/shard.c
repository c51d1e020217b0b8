#include "shard.h"

#include "names.h"

static void record(const shard *file, shape_status status, const char *key, const char *format,
                   va_list arguments) MESSAGE_FORMAT(4, 0);
static void record(const shard *file, shape_status status, const char *key, const char *format,
                   va_list arguments) {
  if (shard_has_failed(file)) return;
  open_failure *failure = &file->files->failure;
  failure->status = status;
  failure->path = file->path;
  shape_message_add(&failure->line, "%s: ", PATH(file->path));
  failure->cause = failure->line.length;
  if (key) shape_message_add(&failure->line, "tensor %s ", QUOTED(key));
  shape_message_vadd(&failure->line, format, arguments);
}

bool shape_shard_fail(const shard *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  record(file, SHAPE_BAD_FILE, NULL, format, arguments);
  va_end(arguments);
  return false;
}

bool shape_shard_fail_as(const shard *file, shape_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  record(file, status, NULL, format, arguments);
  va_end(arguments);
  return false;
}

bool shape_shard_fail_tensor(const shard *file, const char *key, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  record(file, SHAPE_BAD_FILE, key, format, arguments);
  va_end(arguments);
  return false;
}

void *shape_shard_allocate(const shard *file, size_t count, size_t size) {
  void *room = shape_heap_take(&file->files->memory, count, size);
  if (!room) shape_shard_fail_as(file, SHAPE_NO_MEMORY, "out of memory");
  return room;
}

char *shape_shard_copy(const shard *file, span bytes) {
  char *copy = shape_shard_allocate(file, bytes.size + 1, 1);
  if (copy && bytes.size) memcpy(copy, bytes.bytes, bytes.size);
  return copy;
}

const char *shape_shard_name(shard *file, span bytes) {
  if (shard_has_failed(file)) return NULL;
  message problem;
  if (shape_name_check(bytes, &file->name_bytes, &problem)) return shape_shard_copy(file, bytes);
  shape_shard_fail(file, "%s", problem.text);
  return NULL;
}

bool shape_shard_span(const shard *file, uint64_t offset, uint64_t size, const char *what,
                      span *out) {
  *out = (span){file->bytes.bytes, 0};
  if (!span_holds(file->bytes, offset, size))
    return shape_shard_fail(file, CUT_SHORT_FORMAT, file->bytes.size, what, size, offset);
  *out = (span){file->bytes.bytes + offset, (size_t)size};
  return true;
}

bool shape_shard_expect_tensors(shard *file, uint64_t count) {
  if (count > FORMAT_MAX_TENSORS)
    return shape_shard_fail(file, "its tensors pass the limit of %d", FORMAT_MAX_TENSORS);
  file->tensors = shape_shard_allocate(file, (size_t)count, sizeof *file->tensors);
  return file->tensors != NULL;
}

bool shape_shard_expect_metadata(shard *file, uint64_t count) {
  if (count > FORMAT_MAX_METADATA)
    return shape_shard_fail(file, "its metadata passes the limit of %d entries",
                            FORMAT_MAX_METADATA);
  file->metadata = shape_shard_allocate(file, (size_t)count, sizeof *file->metadata);
  return file->metadata != NULL;
}

stored_tensor *shape_shard_add_tensor(shard *file, const char *key, const element_type *type,
                                      const format_shape *shape, uint64_t *bytes) {
  format_shape plain;
  const char *problem = shape_stored_shape(&plain, type, shape);
  for (size_t axis = 0; !problem && axis < shape->rank; axis++)
    if (shape->extent[axis] < 0) problem = "has a negative extent";
  if (problem) {
    shape_shard_fail_tensor(file, key, "%s", problem);
    return NULL;
  }
  int64_t *extents = shape_shard_allocate(file, shape->rank, sizeof *extents);
  if (!extents) return NULL;
  memcpy(extents, shape->extent, shape->rank * sizeof *extents);
  *bytes = (uint64_t)shape_stored_bytes(&plain, type->dtype);

  stored_tensor *added = &file->tensors[file->tensor_count++];
  added->key = key;
  added->shard = file;
  added->type = type;
  added->rank = (int)shape->rank;
  added->extents = extents;
  added->data = (span){file->bytes.bytes, 0};
  return added;
}

bool shape_shard_locate(stored_tensor *tensor, uint64_t offset, uint64_t bytes) {
  const shard *file = tensor->shard;
  char what[sizeof "tensor " + sizeof(phrase)];
  what[0] = '\0';
  if (!span_holds(file->bytes, offset, bytes))
    snprintf(what, sizeof what, "tensor %s", QUOTED(tensor->key));
  return shape_shard_span(file, offset, bytes, what, &tensor->data);
}

const shape_metadata *shape_shard_metadata(const shard *file, const char *key) {
  for (size_t i = 0; i < file->metadata_count; i++)
    if (strcmp(file->metadata[i].key, key) == 0) return &file->metadata[i].value;
  return NULL;
}
