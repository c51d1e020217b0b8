// What a shape_weights holds. A model lies in one or more files, its shards. Opening maps each and
// has the reader of its format list its tensors and metadata, which point into the mapping:
//
//   open.c             maps a file and chooses its reader
//   safetensors.c      the readers, written with shard.h
//   gguf.c
//   index.c, split.c   find further shards, from an index or from the name of a GGUF's part
//   find.c             sorts the tensors of all shards by key, and looks them up
//   metadata.c
//   bind.c             points a generated model at them
//
// After that nothing changes but the chains, which is why threads can share the catalog.
#ifndef SHAPE_WEIGHTS_CATALOG_H
#define SHAPE_WEIGHTS_CATALOG_H

#include "chain.h"
#include "identify.h"
#include "message.h"

#include <shape/image.h>
#include <shape/weights.h>

typedef struct stored_tensor {
  const char *key;
  const struct shard *shard;
  const element_type *type;
  int rank;
  const int64_t *extents;
  span data;
  const char *raw_label; // the format that the metadata says its U8 elements have, or NULL
  chain copies;          // of the data, on alignments that it lacks
} stored_tensor;

typedef struct metadata_entry {
  const char *key;
  shape_metadata value;
} metadata_entry;

// What a part of a split GGUF says of the whole.
typedef struct gguf_split {
  int64_t part, part_count; // `part` counts from 0; the count is 0 unless the model is split
  int64_t tensor_count;     // in all parts; -1 if it is not stated
} gguf_split;

// An index is a shard too, which has metadata and no tensors.
typedef struct shard {
  shape_weights *files;
  struct shard *next;
  const char *path;
  file_format format;
  span bytes;
  shape_file mapping; // zeros if the bytes are the caller's
  bool is_big_endian;
  size_t name_bytes;
  stored_tensor *tensors;
  size_t tensor_count;
  metadata_entry *metadata;
  size_t metadata_count;
  gguf_split split;
  bool is_joined;   // to the other parts of its split
  int missing_part; // of its split, from 1, if it was the first to be opened and one was not found
} shard;

// The first reason why opening failed. Zeroing it lets further files be added.
typedef struct open_failure {
  shape_status status;
  const char *path; // of the file at fault
  message line;     // "path: cause"
  size_t cause;     // where that begins in the line
  int error_number; // errno, for SHAPE_IO_ERROR
} open_failure;

struct shape_weights {
  const char *path; // the first that was given
  long serial;      // tells it from an earlier catalog that had the same address
  shard *first, *last;
  stored_tensor **declared, **sorted; // those of all shards, in their order and by key
  size_t tensor_count;
  open_failure failure;
  heap memory;
  chain bound;         // the arrays of bound models
  chain bind_failures; // their messages
};

SHAPE_BEGIN_PRIVATE

// open.c. shape_weights_open is these steps and shape_catalog_sort. The command takes them one by
// one, since it also reads other formats. Those that return false or NULL have recorded why.

// NULL if there is no memory.
shape_weights *shape_catalog_create(void);

// Adds a file as the last shard. For an index, the shards that it names follow it.
shard *shape_catalog_add_file(shape_weights *files, const char *path);
// The same for bytes that outlive the catalog.
shard *shape_catalog_add_bytes(shape_weights *files, const char *path, span bytes);
// The same for a file that another has named, relative to its own folder. It may not be an index.
shard *shape_catalog_add_named(const shard *namer, const char *name);

// split.c. Adds the missing parts of each split GGUF, and puts its parts in order. A part that
// cannot be found is an error only with `needs_all`.
bool shape_catalog_join_splits(shape_weights *files, bool needs_all);

// find.c. Fills `declared` and `sorted`, and refuses a key that is there twice.
bool shape_catalog_sort(shape_weights *files);

// The place in `sorted` of the first key that is not less than `key`.
size_t shape_catalog_search(const shape_weights *files, const char *key);
// NULL if absent.
stored_tensor *shape_catalog_find(const shape_weights *files, const char *key);

// Gives the shape_dtype that has the tensor's format, if there is one.
bool shape_stored_dtype(const stored_tensor *tensor, shape_dtype *dtype);
// Gives the tensor's data, to be read as `dtype`, on an alignment. Reports a failure.
shape_status shape_stored_place(const shape_weights *files, stored_tensor *tensor,
                                shape_dtype dtype, size_t align, void **data);

// error.c. Makes "path: cause" the calling thread's error, and returns `status`.
shape_status shape_catalog_report(const shape_weights *files, shape_status status, const char *path,
                                  const char *format, ...) MESSAGE_FORMAT(4, 5);
// Also shows that error to threads that have none of their own, if there is memory for it.
void shape_catalog_share_report(const shape_weights *files);
// Reports that an argument is NULL, and returns SHAPE_BAD_ARGUMENT.
shape_status shape_catalog_report_null(const shape_weights *files);
// A number above 0 that no recent call has given.
long shape_catalog_next_serial(void);

// SHAPE_OK if `files` was opened, or else what every call with it returns.
shape_status shape_catalog_status(const shape_weights *files);

SHAPE_END_PRIVATE

// Calls take a catalog as const, since they add only to its chains.
static inline shape_weights *catalog_to_add_to(const shape_weights *files) {
  return (shape_weights *)(uintptr_t)files;
}

#endif
