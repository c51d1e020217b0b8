// Hugging Face's index of shards: a JSON object whose `weight_map` gives, for each key, the name of
// the file that has it.
//
//   {"metadata": {"total_size": 24}, "weight_map": {"norm.weight": "model-1-of-2.safetensors"}}
//
// An index may come from anywhere, so it may name only files in its own folder or below. That is
// judged by the name alone: in Hugging Face's cache every file is a link to another folder.
#include "json.h"

#include "../src/file/file.h"

#include <stdlib.h>

// Takes the next part off a name. Parts that lead nowhere, as in "./a" and "a//b", are skipped, so
// the result is empty only at the end.
static span take_part(const char **name) {
  while (**name) {
    span part = {(const unsigned char *)*name, 0};
    while ((*name)[part.size] && !shape_path_is_separator((*name)[part.size])) part.size++;
    *name += part.size;
    if (**name) ++*name;
    if (part.size && !span_equals(part, ".")) return part;
  }
  return span_of_string("");
}

static bool leaves_folder(const char *name) {
  if (shape_path_is_absolute(name)) return true;
  while (*name)
    if (span_equals(take_part(&name), "..")) return true;
  return false;
}

// Like strcmp, but all spellings of a name are equal. Otherwise a small index could have one shard
// read again for each of its keys.
static int order_of_names(const char *a, const char *b) {
  while (*a || *b) {
    span a_part = take_part(&a), b_part = take_part(&b);
    size_t shared = a_part.size < b_part.size ? a_part.size : b_part.size;
    int order = memcmp(a_part.bytes, b_part.bytes, shared);
    if (order != 0) return order;
    if (a_part.size != b_part.size) return a_part.size < b_part.size ? -1 : 1;
  }
  return 0;
}

// A path goes into messages as it is.
static bool is_plain_name(const json_t *value) {
  const char *name = json_string_value(value);
  for (size_t i = 0; i < json_string_length(value); i++)
    if ((unsigned char)name[i] < ' ') return false;
  return json_string_length(value) > 0;
}

static int compare_names(const void *left, const void *right) {
  return order_of_names(*(const char *const *)left, *(const char *const *)right);
}

// Gives the name of each key's shard, sorted. The strings belong to `map`.
static const char **list_names(const shard *index, json_t *map) {
  const char **names = shape_shard_allocate(index, json_object_size(map), sizeof *names);
  if (!names) return NULL;
  size_t count = 0;
  for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at)) {
    const char *key = json_object_iter_key(at);
    const json_t *value = json_object_iter_value(at);
    const char *name = names[count++] = json_string_value(value);
    if (!is_plain_name(value))
      shape_shard_fail_tensor(index, key, "has something other than a file's name in weight_map");
    else if (leaves_folder(name))
      shape_shard_fail_tensor(index, key, "is in %s, outside the index's folder", QUOTED(name));
    if (shard_has_failed(index)) return NULL;
  }
  qsort(names, count, sizeof *names, compare_names);
  return names;
}

// Drops the tensors that the index takes from another shard, and keeps those that it does not list.
// Returns how many it takes from this one.
static size_t keep_own_tensors(shard *file, const char *name, const json_t *map) {
  size_t kept = 0, listed = 0;
  for (size_t i = 0; i < file->tensor_count; i++) {
    const char *home = json_string_value(json_object_get(map, file->tensors[i].key));
    if (home && order_of_names(home, name) != 0) continue;
    listed += home != NULL;
    memmove(&file->tensors[kept++], &file->tensors[i], sizeof *file->tensors);
  }
  file->tensor_count = kept;
  return listed;
}

// Takes the shard's keys out of `map`, so that those left with its name are the ones it lacks.
static bool fail_on_missing_key(const shard *index, const shard *file, const char *name,
                                json_t *map) {
  const char *own_name = shape_shard_copy(index, span_of_string(name)); // `name` may be freed
  if (!own_name) return false;
  for (size_t i = 0; i < file->tensor_count; i++) json_object_del(map, file->tensors[i].key);
  void *at = json_object_iter(map);
  while (order_of_names(json_string_value(json_object_iter_value(at)), own_name) != 0)
    at = json_object_iter_next(map, at);
  return shape_shard_fail_tensor(index, json_object_iter_key(at),
                                 "is not in %s, where weight_map puts it", QUOTED(own_name));
}

static bool add_shards(const shard *index, json_t *map) {
  size_t key_count = json_object_size(map);
  const char **names = list_names(index, map);
  if (!names) return false;
  for (size_t first = 0, end = 0; first < key_count; first = end) {
    while (end < key_count && order_of_names(names[end], names[first]) == 0) end++;
    shard *file = shape_catalog_add_named(index, names[first]);
    if (!file) return false;
    file->is_joined = true; // the index says which files there are
    if (keep_own_tensors(file, names[first], map) < end - first)
      return fail_on_missing_key(index, file, names[first], map);
  }
  return true;
}

static bool read_root(shard *index, json_t *root) {
  json_t *map = json_object_get(root, "weight_map");
  if (!json_object_size(map))
    return shape_shard_fail_as(index, SHAPE_UNSUPPORTED,
                               "this is JSON, but no index of shards: it has no weight_map that "
                               "names a file");
  return shape_json_metadata(index, json_object_get(root, "metadata")) && add_shards(index, map);
}

bool shape_read_index(shard *file) {
  span text = file->bytes;
  if (text.size > FORMAT_MAX_JSON_BYTES)
    return shape_shard_fail(file, "it passes the limit of %d bytes for an index",
                            FORMAT_MAX_JSON_BYTES);
  if (span_starts_with(text, BYTE_ORDER_MARK))
    text = (span){text.bytes + strlen(BYTE_ORDER_MARK), text.size - strlen(BYTE_ORDER_MARK)};
  json_t *root = shape_json_object(file, text, "it");
  bool is_read = root && read_root(file, root);
  json_decref(root);
  return is_read;
}
