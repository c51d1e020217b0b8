// A large GGUF model comes in parts, each a GGUF file of its own, which states its number, the
// count of parts and the count of all their tensors. The first has the metadata. They lie in one
// folder and have names such as model-00002-of-00003.gguf, which is how one finds the others. Parts
// that are all given need no such names.
#include "shard.h"

#include "../src/file/file.h"

#define SUFFIX_FORMAT "-%05d-of-%05d.gguf"
#define SUFFIX_BYTES sizeof "-00001-of-00001.gguf"

static const char *file_name(const shard *part) {
  return part->path + shape_path_folder_length(part->path);
}

// The part's file name without the suffix that states its number. `bytes` is NULL if there is none.
static span stem_of(const shard *part) {
  char suffix[2 * SUFFIX_BYTES];
  snprintf(suffix, sizeof suffix, SUFFIX_FORMAT, (int)part->split.part + 1,
           (int)part->split.part_count);
  span name = span_of_string(file_name(part));
  size_t length = strlen(suffix);
  if (name.size < length || memcmp(name.bytes + name.size - length, suffix, length) != 0)
    return (span){0};
  return (span){name.bytes, name.size - length};
}

static bool states_same_whole(const shard *a, const shard *b) {
  return a->split.part_count == b->split.part_count &&
         a->split.tensor_count == b->split.tensor_count;
}

static bool is_of_same_model(const shard *a, const shard *b) {
  if (!states_same_whole(a, b)) return false;
  span a_stem = stem_of(a), b_stem = stem_of(b);
  if (!a_stem.bytes || !b_stem.bytes) return true;
  return a_stem.size == b_stem.size && memcmp(a_stem.bytes, b_stem.bytes, a_stem.size) == 0;
}

// Whether the file `name`, beside `known`, is there. After a failure it seems not to be.
static bool is_beside(const shard *known, const char *name) {
  size_t folder = shape_path_folder_length(known->path), name_bytes = strlen(name) + 1;
  char *path = shape_shard_allocate(known, folder + name_bytes, 1);
  if (!path) return false;
  memcpy(path, known->path, folder);
  memcpy(path + folder, name, name_bytes);
  shape_path_facts facts;
  return shape_path_examine(path, &facts);
}

// NULL if it is not found. That is a failure only with `is_needed`.
static shard *open_part(const shard *known, int number, bool is_needed) {
  int count = (int)known->split.part_count;
  span stem = stem_of(known);
  if (!stem.bytes) {
    if (is_needed)
      shape_shard_fail(
          known,
          "this is part %d of %d of a model, but its name does not end in " SUFFIX_FORMAT
          ", so part %d cannot be found",
          (int)known->split.part + 1, count, (int)known->split.part + 1, count, number + 1);
    return NULL;
  }
  size_t name_bytes = stem.size + SUFFIX_BYTES;
  char *name = shape_shard_allocate(known, name_bytes, 1);
  if (!name) return NULL;
  snprintf(name, name_bytes, "%.*s" SUFFIX_FORMAT, (int)stem.size, (const char *)stem.bytes,
           number + 1, count);
  if (!is_needed && !is_beside(known, name)) return NULL;
  shard *part = shape_catalog_add_named(known, name);
  if (!part || (states_same_whole(part, known) && part->split.part == number)) return part;
  shape_shard_fail(part, "its metadata does not make it part %d of the model in %s", number + 1,
                   PATH(known->path));
  return NULL;
}

// Moves the parts to where `first` is in the list of shards, in their order.
static void put_in_order(shard *first, shard *const *parts, size_t count) {
  shape_weights *files = first->files;
  shard **place = &files->first;
  while (*place != first) place = &(*place)->next;
  for (shard **link = place; *link;) {
    size_t number = (size_t)(*link)->split.part;
    if (number < count && parts[number] == *link)
      *link = (*link)->next;
    else
      link = &(*link)->next;
  }
  for (size_t number = count; number-- > 0;) {
    if (!parts[number]) continue;
    parts[number]->next = *place;
    *place = parts[number];
  }
  while (*place) {
    files->last = *place;
    place = &(*place)->next;
  }
}

// `first` is the earliest shard of its model. Returns false after a failure.
static bool join(shard *first, bool needs_all) {
  size_t count = (size_t)first->split.part_count;
  shard **parts = shape_shard_allocate(first, count, sizeof(shard *));
  if (!parts) return false;
  for (shard *other = first; other; other = other->next)
    if (!other->is_joined && is_of_same_model(first, other) && !parts[other->split.part])
      parts[other->split.part] = other;

  int64_t tensor_count = 0;
  for (size_t number = 0; number < count; number++) {
    if (!parts[number]) parts[number] = open_part(first, (int)number, needs_all);
    if (shard_has_failed(first)) return false;
    if (!parts[number] && !first->missing_part) first->missing_part = (int)number + 1;
    if (!parts[number]) continue;
    parts[number]->is_joined = true;
    tensor_count += (int64_t)parts[number]->tensor_count;
  }
  put_in_order(first, parts, count);
  int64_t stated = first->split.tensor_count;
  if (!needs_all || stated < 0 || stated == tensor_count) return true;
  return shape_shard_fail(first, "its parts have %" PRId64 " tensors, but it states %" PRId64,
                          tensor_count, stated);
}

bool shape_catalog_join_splits(shape_weights *files, bool needs_all) {
  for (shard *file = files->first; file; file = file->next)
    if (file->split.part_count && !file->is_joined && !join(file, needs_all)) return false;
  return true;
}
