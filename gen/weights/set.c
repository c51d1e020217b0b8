// The library opens the files of its own formats, and whatever they lead to, into one catalog. The
// set takes up its shards afterwards, when the parts of each split are in order.
#include "weights/set.h"

#include "file/file.h"
#include "runtime/weights/catalog.h"
#include "weights/format.h"

static weight_file *new_file(weight_set *set, const char *path) {
  weight_file *file = POOL_NEW(&set->memory, weight_file);
  file->path = pool_format(&set->memory, "%s", path);
  LIST_PUSH(&set->memory, set->files, file);
  return file;
}

// An npy file's key comes from its path, so there each path counts as a file of its own.
static bool is_listed(weight_set *set, const char *path, file_format format) {
  const char *identity = path;
  shape_path_facts facts;
  if (format != FILE_NPY && shape_path_examine(path, &facts))
    identity = pool_format(&set->memory, "%" PRIx64 " %" PRIx64, facts.volume, facts.number);
  return map_add(&set->identities, &set->memory, identity, set) != NULL;
}

// Moves the catalog's failure to a file of the set, so that the other operands can be tried.
static void take_failure(weight_set *set) {
  open_failure *failure = &set->catalog->failure;
  if (failure->status == SHAPE_NO_MEMORY) out_of_memory();
  format_fail(new_file(set, failure->path), "%s", failure->line.text + failure->cause);
  *failure = (open_failure){0};
}

// A file that cannot be mapped goes to the library too, which says why.
static void open_operand(weight_set *set, const char *path) {
  shape_file mapping = {0};
  bool is_mapped = shape_path_map(&mapping, path, 1) == SHAPE_OK;
  span bytes = {mapping.data, mapping.bytes};
  file_format format = shape_identify(path, bytes);
  if (!is_mapped || format_is_checkpoint(format)) {
    if (!shape_catalog_add_file(set->catalog, path)) take_failure(set);
  } else if (!is_listed(set, path, format)) {
    weight_file *file = new_file(set, path);
    weight_file_parse(file, path, bytes);
    file->mapping = mapping;
    return;
  }
  shape_file_close(&mapping);
}

static bool has_errors(const weight_set *set) {
  for (size_t i = 0; i < set->files.count; i++)
    if (set->files.items[i]->error) return true;
  return false;
}

static void take_shards(weight_set *set, split_parts parts) {
  if (!shape_catalog_join_splits(set->catalog, parts == ALL_PARTS)) {
    take_failure(set);
    return;
  }
  for (const shard *part = set->catalog->first; part; part = part->next)
    if (!is_listed(set, part->path, part->format)) checkpoint_read(new_file(set, part->path), part);
}

static bool is_array(const weight_file *file) {
  return strcmp(file->format, shape_format_name(FILE_NPY)) == 0;
}

// The npy files are named from the folder that has them all, as the archive that held them did.
static void name_arrays(const weight_set *set) {
  const char *first = NULL;
  size_t shared = 0;
  for (size_t i = 0; i < set->files.count; i++) {
    const weight_file *file = set->files.items[i];
    if (!is_array(file)) continue;
    if (!first) {
      first = file->path;
      shared = shape_path_folder_length(first);
    }
    size_t alike = 0;
    while (alike < shared && file->path[alike] == first[alike]) alike++;
    while (alike > 0 && !shape_path_is_separator(first[alike - 1])) alike--;
    shared = alike;
  }
  for (size_t i = 0; i < set->files.count; i++)
    if (is_array(set->files.items[i])) npy_rename(set->files.items[i], shared);
}

bool weight_set_open(weight_set *set, const char *const *paths, size_t count, split_parts parts) {
  *set = (weight_set){.catalog = shape_catalog_create()};
  if (!set->catalog) out_of_memory();
  for (size_t i = 0; i < count; i++) open_operand(set, paths[i]);
  if (!has_errors(set)) take_shards(set, parts);
  if (has_errors(set)) return false;
  name_arrays(set);
  return true;
}

void weight_set_close(weight_set *set) {
  for (size_t i = 0; i < set->files.count; i++) weight_file_close(set->files.items[i]);
  weight_file_close(&set->merged);
  shape_weights_close(set->catalog);
  pool_free(&set->memory);
}

// `homes` gives the file of each key so far, and `said` has the omissions and extras so far.
static bool merge_file(weight_file *merged, weight_file *file, map *homes, map *said) {
  pool *memory = &merged->memory;
  if (file->graph)
    return format_fail(file, "it holds a whole model with its graph, so it cannot be a shard");
  for (size_t i = 0; i < file->weights.count; i++) {
    weight *item = file->weights.items[i];
    const weight_file *home = map_add(homes, memory, item->key, file);
    if (home) return format_fail_tensor(file, item->key, "is also in %s", home->path);
    map_add(&merged->by_key, memory, item->key, item);
    LIST_PUSH(memory, merged->weights, item);
  }
  for (size_t i = 0; i < file->omissions.count; i++)
    if (!map_add(said, memory, file->omissions.items[i], file))
      LIST_PUSH(memory, merged->omissions, file->omissions.items[i]);
  for (size_t i = 0; i < file->extras.count; i++)
    if (!map_add(said, memory, file->extras.items[i], file))
      LIST_PUSH(memory, merged->extras, file->extras.items[i]);
  return true;
}

weight_file *weight_set_merge(weight_set *set) {
  weight_file *first = set->files.items[0], *merged = &set->merged;
  if (set->files.count == 1) return first;
  merged->path = first->path;
  merged->format = first->format;
  map homes = {0}, said = {0};
  for (size_t i = 0; i < set->files.count; i++)
    if (!merge_file(merged, set->files.items[i], &homes, &said)) return NULL;
  return merged;
}
