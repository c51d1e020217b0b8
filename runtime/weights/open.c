// Maps files and hands each to the reader of its format.
#include "shard.h"

#include "../src/file/file.h"

#include <errno.h>
#include <stdlib.h>

shape_weights *shape_catalog_create(void) {
  shape_weights *made = calloc(1, sizeof *made);
  if (made) made->serial = shape_catalog_next_serial();
  return made;
}

// The shard's path is `folder` and then `name`.
static shard *add_shard(shape_weights *files, span folder, const char *name) {
  const shard stand_in = {.files = files, .path = name}; // to be blamed if there is no memory
  size_t name_bytes = strlen(name) + 1;
  shard *added = shape_shard_allocate(&stand_in, 1, sizeof *added);
  char *path = shape_shard_allocate(&stand_in, folder.size + name_bytes, 1);
  if (!added || !path) return NULL;
  memcpy(path, folder.bytes, folder.size);
  memcpy(path + folder.size, name, name_bytes);
  added->files = files;
  added->path = path;
  if (files->last) {
    files->last->next = added;
  } else {
    files->first = added;
    files->path = path;
  }
  files->last = added;
  return added;
}

static bool map_shard(shard *file) {
  shape_status status = shape_path_map(&file->mapping, file->path, 1);
  file->bytes = (span){file->mapping.data, file->mapping.bytes};
  if (status == SHAPE_OK) return true;
  int cause = file->files->failure.error_number = errno;
  if (status != SHAPE_IO_ERROR)
    return shape_shard_fail_as(file, status, "cannot map it: %s", shape_status_text(status));
  if (cause == EISDIR) return shape_shard_fail_as(file, status, "this is a folder, not a file");
  if (cause == ENODEV) return shape_shard_fail_as(file, status, "this is not a regular file");
  return shape_shard_fail_as(file, status, "cannot open it: %s", strerror(cause));
}

static bool read_format(shard *file, bool may_be_index) {
  switch (file->format) {
  case FILE_SAFETENSORS: return shape_read_safetensors(file);
  case FILE_GGUF: return shape_read_gguf(file);
  case FILE_INDEX:
    return may_be_index ? shape_read_index(file)
                        : shape_shard_fail(file, "this is JSON, where a shard should be");
  case FILE_UNKNOWN:
    return shape_shard_fail_as(file, SHAPE_UNSUPPORTED,
                               "unknown format; expected safetensors, GGUF or an index of shards");
  default:
    return shape_shard_fail_as(file, SHAPE_UNSUPPORTED,
                               "its format is %s; expected safetensors, GGUF or an index of shards",
                               shape_format_name(file->format));
  }
}

static shard *read_shard(shard *file, bool may_be_index) {
  file->format = shape_identify(file->path, file->bytes);
  if (file->bytes.size && read_format(file, may_be_index)) return file;
  const char *cause = shape_identify_impostor(file->format, file->bytes);
  if (cause) {
    file->files->failure = (open_failure){0};
    shape_shard_fail_as(file, file->bytes.size ? SHAPE_UNSUPPORTED : SHAPE_BAD_FILE, "%s", cause);
  }
  return NULL;
}

shard *shape_catalog_add_file(shape_weights *files, const char *path) {
  shard *added = add_shard(files, span_of_string(""), path);
  return added && map_shard(added) ? read_shard(added, true) : NULL;
}

shard *shape_catalog_add_bytes(shape_weights *files, const char *path, span bytes) {
  shard *added = add_shard(files, span_of_string(""), path);
  if (!added) return NULL;
  added->bytes = bytes;
  return read_shard(added, true);
}

shard *shape_catalog_add_named(const shard *namer, const char *name) {
  span folder = {(const unsigned char *)namer->path, shape_path_folder_length(namer->path)};
  shard *added = add_shard(namer->files, folder, name);
  return added && map_shard(added) ? read_shard(added, false) : NULL;
}

shape_status shape_weights_open(shape_weights **files, const char *path) {
  if (!files) return SHAPE_BAD_ARGUMENT;
  shape_weights *opened = *files = shape_catalog_create();
  if (!opened) return SHAPE_NO_MEMORY;
  if (!path)
    shape_shard_fail_as(&(shard){.files = opened, .path = "NULL"}, SHAPE_BAD_ARGUMENT,
                        "no path was given");
  else if (shape_catalog_add_file(opened, path) && shape_catalog_join_splits(opened, true))
    shape_catalog_sort(opened);
  if (opened->failure.status == SHAPE_IO_ERROR) errno = opened->failure.error_number;
  return opened->failure.status;
}

void shape_weights_close(shape_weights *files) {
  if (!files) return;
  for (shard *file = files->first; file; file = file->next) {
    for (size_t i = 0; i < file->tensor_count; i++) shape_chain_free(&file->tensors[i].copies);
    shape_file_close(&file->mapping);
  }
  shape_chain_free(&files->bound);
  shape_chain_free(&files->bind_failures);
  shape_chain_free(&files->memory.allocations);
  free(files);
}
