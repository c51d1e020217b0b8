// Fuzzes the weights library. The input stands in the folder shards/ as the first of two parts, so
// as an index or a split GGUF it can lead to the files there. Whatever opens is read to both ends
// of every tensor and string, and is bound.
#include "net.shape.h"
#include "runtime/weights/catalog.h"

#include <stdlib.h>

static void touch(const void *bytes, size_t size) {
  const volatile unsigned char *at = bytes;
  if (size) (void)(at[0] + at[size - 1]);
}

static void check_failure(const shape_weights *files, shape_status status) {
  const char *error = shape_weights_error(files);
  if (status != SHAPE_OK && (!*error || strchr(error, '\n'))) abort();
}

static void read_value(shape_metadata value) {
  if (value.kind == SHAPE_METADATA_STRING) touch(value.text, value.length);
  for (shape_metadata element; shape_metadata_next(&value, &element);) read_value(element);
  if (value.kind == SHAPE_METADATA_ARRAY && value.length) abort();
}

static void read_tensor(const shape_weights *files, const shape_weights_entry *entry) {
  shape_tensor tensor;
  touch(entry->data, entry->bytes);
  shape_status status = shape_weights_find(files, entry->key, &tensor);
  check_failure(files, status);
  if (status == SHAPE_NOT_FOUND) abort();
  if (status == SHAPE_OK && entry->bytes &&
      shape_tensor_wrap_const(&tensor, tensor.data, entry->bytes, tensor.dtype, &tensor.layout))
    abort();
}

static void bind(const shape_weights *files) {
  net_sizes sizes = {.heads = 1};
  net_weights weights;
  net_raw raw;
  shape_status status = net_weights_bind(&weights, &sizes, files);
  check_failure(files, status);
  for (int64_t i = 0; status == SHAPE_OK && i < sizes.layers; i++)
    touch(weights.blk[i].norm.data, (size_t)sizes.dim * sizeof(float));

  sizes = (net_sizes){.heads = 1};
  status = net_raw_bind(&raw, &sizes, files);
  check_failure(files, status);
  if (status == SHAPE_OK) touch(raw.w.data, (size_t)sizes.dim * 18);
}

static void use(const shape_weights *files) {
  shape_weights_entry entry;
  for (size_t i = 0; shape_weights_at(files, i, &entry) == SHAPE_OK; i++)
    read_tensor(files, &entry);
  const char *key;
  shape_metadata value;
  for (size_t i = 0; shape_weights_metadata_at(files, i, &key, &value) == SHAPE_OK; i++)
    read_value(value);
  bind(files);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  shape_weights *files = shape_catalog_create();
  if (shape_catalog_add_bytes(files, FUZZ_SHARDS "/m-00001-of-00002.gguf", (span){bytes, size}) &&
      shape_catalog_join_splits(files, true) && shape_catalog_sort(files))
    use(files);
  else if (shape_catalog_status(files) == SHAPE_OK)
    abort();
  check_failure(files, shape_catalog_status(files));
  shape_weights_close(files);
  return 0;
}
