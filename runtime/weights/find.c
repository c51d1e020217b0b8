// Tensors are found by bisecting their sorted keys. Unlike a hash table, that also finds the keys
// that begin alike, and no choice of keys can make it slow.
#include "shard.h"

#include <shape/detail/traits.h>

#include <stdlib.h>

static int compare_keys(const void *left, const void *right) {
  return strcmp((*(stored_tensor *const *)left)->key, (*(stored_tensor *const *)right)->key);
}

static bool check_unique(const shape_weights *files) {
  for (size_t i = 1; i < files->tensor_count; i++) {
    const stored_tensor *a = files->sorted[i - 1], *b = files->sorted[i];
    if (strcmp(a->key, b->key) != 0) continue;
    if (a->shard == b->shard) return shape_shard_fail_tensor(a->shard, a->key, "is declared twice");
    return shape_shard_fail_tensor(b->shard, b->key, "is also in %s", PATH(a->shard->path));
  }
  return true;
}

bool shape_catalog_sort(shape_weights *files) {
  size_t count = 0;
  for (const shard *file = files->first; file; file = file->next) count += file->tensor_count;
  files->declared = shape_shard_allocate(files->first, count, sizeof(stored_tensor *));
  files->sorted = shape_shard_allocate(files->first, count, sizeof(stored_tensor *));
  if (!files->declared || !files->sorted) return false;
  for (const shard *file = files->first; file; file = file->next)
    for (size_t i = 0; i < file->tensor_count; i++)
      files->declared[files->tensor_count++] = &file->tensors[i];
  memcpy(files->sorted, files->declared, count * sizeof(stored_tensor *));
  qsort(files->sorted, count, sizeof(stored_tensor *), compare_keys);
  return check_unique(files);
}

size_t shape_catalog_search(const shape_weights *files, const char *key) {
  size_t low = 0, high = files->tensor_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (strcmp(files->sorted[middle]->key, key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

stored_tensor *shape_catalog_find(const shape_weights *files, const char *key) {
  size_t place = shape_catalog_search(files, key);
  bool is_there = place < files->tensor_count && strcmp(files->sorted[place]->key, key) == 0;
  return is_there ? files->sorted[place] : NULL;
}

bool shape_stored_dtype(const stored_tensor *tensor, shape_dtype *dtype) {
  const element_type *type = tensor->type;
  *dtype = type->is_packed ? type->packed : type->dtype;
  return !type->raw || type->is_packed;
}

// Two threads may each make a copy. Both are then kept, and later calls share one.
static void *aligned_copy(stored_tensor *tensor, size_t align) {
  for (allocation *copy = shape_chain_first(&tensor->copies); copy; copy = copy->next)
    if ((uintptr_t)copy->data % align == 0) return copy->data;
  allocation *copy = shape_allocate(tensor->data.size, 1, align);
  if (!copy) return NULL;
  memcpy(copy->data, tensor->data.bytes, tensor->data.size);
  shape_chain_add(&tensor->copies, copy);
  return copy->data;
}

shape_status shape_stored_place(const shape_weights *files, stored_tensor *tensor,
                                shape_dtype dtype, size_t align, void **data) {
  const shard *file = tensor->shard;
  if (shape_dtype_align(dtype) > 1 && file->is_big_endian != shape_is_big_endian())
    return shape_catalog_report(files, SHAPE_UNSUPPORTED, file->path,
                                "tensor %s is %s-endian, and this machine is not",
                                QUOTED(tensor->key), file->is_big_endian ? "big" : "little");
  *data = (void *)(uintptr_t)tensor->data.bytes;
  if ((uintptr_t)*data % align != 0) *data = aligned_copy(tensor, align);
  if (*data) return SHAPE_OK;
  return shape_catalog_report(files, SHAPE_NO_MEMORY, file->path,
                              "tensor %s is misaligned, and there is no memory for a copy",
                              QUOTED(tensor->key));
}

shape_status shape_weights_find(const shape_weights *files, const char *key, shape_tensor *tensor) {
  shape_status status = shape_catalog_status(files);
  if (status != SHAPE_OK) return status;
  if (!key || !tensor) return shape_catalog_report_null(files);
  stored_tensor *stored = shape_catalog_find(files, key);
  if (!stored)
    return shape_catalog_report(files, SHAPE_NOT_FOUND, files->path, "there is no tensor %s",
                                QUOTED(key));
  shape_tensor found = {.read_only = true};
  if (!shape_stored_dtype(stored, &found.dtype))
    return shape_catalog_report(files, SHAPE_UNSUPPORTED, stored->shard->path,
                                "tensor %s is %s, for which there is no element type", QUOTED(key),
                                shape_stored_format(stored->type));
  status = shape_layout_arrange(&found.layout, stored->extents, stored->rank, NULL, NULL);
  if (status != SHAPE_OK)
    return shape_catalog_report(files, status, stored->shard->path, "tensor %s: %s", QUOTED(key),
                                shape_status_text(status));
  size_t align = (size_t)shape_dtype_align(found.dtype);
  status = shape_stored_place(files, stored, found.dtype, align, &found.data);
  if (status == SHAPE_OK) *tensor = found;
  return status;
}

size_t shape_weights_count(const shape_weights *files) {
  return shape_catalog_status(files) == SHAPE_OK ? files->tensor_count : 0;
}

shape_status shape_weights_at(const shape_weights *files, size_t index,
                              shape_weights_entry *entry) {
  shape_status status = shape_catalog_status(files);
  if (status != SHAPE_OK) return status;
  if (!entry) return shape_catalog_report_null(files);
  if (index >= files->tensor_count) return SHAPE_OUT_OF_RANGE;
  const stored_tensor *stored = files->declared[index];
  *entry = (shape_weights_entry){.key = stored->key,
                                 .path = stored->shard->path,
                                 .format = shape_stored_format(stored->type),
                                 .rank = stored->rank,
                                 .extents = stored->extents,
                                 .data = stored->data.bytes,
                                 .bytes = stored->data.size,
                                 .is_big_endian = stored->shard->is_big_endian};
  return SHAPE_OK;
}
