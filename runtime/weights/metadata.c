// A model's metadata is that of its first shard. An index's own comes before it.
#include "shard.h"

// The shard whose metadata follows that of `file`, or NULL.
static const shard *next_with_metadata(const shard *file) {
  return file->format == FILE_INDEX ? file->next : NULL;
}

static const char *kind_name(shape_metadata_kind kind) {
  switch (kind) {
  case SHAPE_METADATA_INTEGER: return "an integer";
  case SHAPE_METADATA_REAL: return "a real number";
  case SHAPE_METADATA_BOOL: return "a bool";
  case SHAPE_METADATA_STRING: return "a string";
  case SHAPE_METADATA_ARRAY: return "an array";
  }
  return "of an unknown kind";
}

shape_status shape_weights_metadata(const shape_weights *files, const char *key,
                                    shape_metadata_kind kind, shape_metadata *value) {
  shape_status status = shape_catalog_status(files);
  if (status != SHAPE_OK) return status;
  if (!key || !value) return shape_catalog_report_null(files);
  for (const shard *file = files->first; file; file = next_with_metadata(file)) {
    const shape_metadata *found = shape_shard_metadata(file, key);
    if (!found) continue;
    bool is_integer_for_real = found->kind == SHAPE_METADATA_INTEGER && kind == SHAPE_METADATA_REAL;
    if (found->kind != kind && !is_integer_for_real)
      return shape_catalog_report(files, SHAPE_MISMATCH, file->path, "metadata %s is %s, not %s",
                                  QUOTED(key), kind_name(found->kind), kind_name(kind));
    *value = *found;
    return SHAPE_OK;
  }
  return shape_catalog_report(files, SHAPE_NOT_FOUND, files->path, "there is no metadata %s",
                              QUOTED(key));
}

size_t shape_weights_metadata_count(const shape_weights *files) {
  if (shape_catalog_status(files) != SHAPE_OK) return 0;
  size_t count = 0;
  for (const shard *file = files->first; file; file = next_with_metadata(file))
    count += file->metadata_count;
  return count;
}

shape_status shape_weights_metadata_at(const shape_weights *files, size_t index, const char **key,
                                       shape_metadata *value) {
  shape_status status = shape_catalog_status(files);
  if (status != SHAPE_OK) return status;
  if (!key || !value) return shape_catalog_report_null(files);
  for (const shard *file = files->first; file; file = next_with_metadata(file)) {
    if (index < file->metadata_count) {
      *key = file->metadata[index].key;
      *value = file->metadata[index].value;
      return SHAPE_OK;
    }
    index -= file->metadata_count;
  }
  return SHAPE_OUT_OF_RANGE;
}
