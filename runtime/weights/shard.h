// What the reader of a format is written with. A reader fills a shard from its bytes. A function
// that returns false or NULL has recorded why, and the first reason recorded stands.
#ifndef SHAPE_WEIGHTS_SHARD_H
#define SHAPE_WEIGHTS_SHARD_H

#include "catalog.h"

static inline bool shard_has_failed(const shard *file) {
  return file->files->failure.status != SHAPE_OK;
}

SHAPE_BEGIN_PRIVATE

// These are always false. The first records SHAPE_BAD_FILE; the last, `tensor "key" ...`.
bool shape_shard_fail(const shard *file, const char *format, ...) MESSAGE_FORMAT(2, 3);
bool shape_shard_fail_as(const shard *file, shape_status status, const char *format, ...)
    MESSAGE_FORMAT(3, 4);
bool shape_shard_fail_tensor(const shard *file, const char *key, const char *format, ...)
    MESSAGE_FORMAT(3, 4);

// Zeroed room that lasts as long as the catalog.
void *shape_shard_allocate(const shard *file, size_t count, size_t size);
// A copy that ends in NUL.
char *shape_shard_copy(const shard *file, span bytes);
// The same for a name, which must be UTF-8 with no NUL, and within the limits.
const char *shape_shard_name(shard *file, span bytes);

// The `size` bytes at `offset`, or a failure that says that the file is cut short within `what`.
bool shape_shard_span(const shard *file, uint64_t offset, uint64_t size, const char *what,
                      span *out);

// These make room for as many entries as will be added.
bool shape_shard_expect_tensors(shard *file, uint64_t count);
bool shape_shard_expect_metadata(shard *file, uint64_t count);

// Adds a tensor, and gives the bytes that its type and shape take. `key` is from shape_shard_name.
stored_tensor *shape_shard_add_tensor(shard *file, const char *key, const element_type *type,
                                      const format_shape *shape, uint64_t *bytes);
bool shape_shard_locate(stored_tensor *tensor, uint64_t offset, uint64_t bytes);

// The first entry with that key, or NULL.
const shape_metadata *shape_shard_metadata(const shard *file, const char *key);

// The readers.
bool shape_read_safetensors(shard *file);
bool shape_read_gguf(shard *file);
bool shape_read_index(shard *file);

SHAPE_END_PRIVATE

#endif
