// Gets at a weight's elements. They are first located, in the mapped file or in an external one.
// If they cannot be used there, they are written out, decoded and in this machine's byte order: to
// the heap if they are few, and otherwise to a temporary file that is then mapped.
#include "weights/format.h"

#include "file/file.h"
#include "runtime/weights/identify.h"

#include <shape/detail/traits.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_HEAP_BYTES (8 << 20)

// Gathers bytes in `buffer`. That holds them all, unless there is a stream to pass them on to.
struct weight_writer {
  unsigned char *buffer;
  size_t length, capacity;
  FILE *stream;
};

static void flush(weight_writer *out) {
  fwrite(out->buffer, 1, out->length, out->stream);
  out->length = 0;
}

void weight_write(weight_writer *out, const void *bytes, size_t size) {
  for (const unsigned char *next = bytes; size > 0;) {
    if (out->length == out->capacity && out->stream) flush(out);
    size_t room = out->capacity - out->length, part = size < room ? size : room;
    if (part == 0) return; // a decoder has gone past the weight's bytes, and will report that
    memcpy(out->buffer + out->length, next, part);
    out->length += part;
    next += part;
    size -= part;
  }
}

void weight_data_close(weight_data *data) {
  free(data->heap);
  shape_file_close(&data->mapping);
  *data = (weight_data){0};
}

static const char *beside_model(weight_file *file, const char *name) {
  int length = (int)shape_path_folder_length(file->path);
  return pool_format(&file->memory, "%.*s%s", length, file->path, name);
}

const char *weight_external_path(weight_file *file, const weight *item) {
  return item->source->external ? beside_model(file, item->source->external) : NULL;
}

// Both paths are resolved.
static bool is_below(const char *path, const char *folder) {
  size_t length = strlen(folder);
  if (shape_path_is_separator(folder[length - 1])) length--; // it is a root
  return strncmp(path, folder, length) == 0 && shape_path_is_separator(path[length]);
}

// Gives NULL, or why it cannot. Links are resolved first, so that none can lead out of the folder.
static const char *map_below_model(shape_file *mapping, weight_file *file, const char *location) {
  char *folder = shape_path_resolve(beside_model(file, "."));
  char *path = folder ? shape_path_resolve(beside_model(file, location)) : NULL;
  const char *problem = NULL;
  if (path && !is_below(path, folder))
    problem = "it is outside the model's folder";
  else if (!path || shape_path_map(mapping, path, 1) != SHAPE_OK)
    problem = errno == EISDIR || errno == ENODEV
                  ? "it is not a regular file"
                  : pool_format(&file->memory, "cannot open it: %s", strerror(errno));
  free(folder);
  free(path);
  return problem;
}

static bool locate_external(weight_data *data, weight_file *file, const weight *item) {
  const weight_source *source = item->source;
  const char *problem = map_below_model(&data->mapping, file, source->external);
  span bytes = {data->mapping.data, data->mapping.bytes};
  if (!problem && span_starts_with(bytes, LFS_POINTER_MARK)) problem = LFS_POINTER_CAUSE;
  if (!problem && !span_holds(bytes, (uint64_t)source->external_offset, (uint64_t)item->bytes))
    problem = pool_format(&file->memory,
                          "the file is cut short: it has %zu bytes, but the tensor needs %" PRId64
                          " at byte %" PRId64,
                          bytes.size, item->bytes, source->external_offset);
  if (problem)
    return format_fail_tensor(file, item->key, "has its data in %s: %s",
                              weight_quote(&file->memory, source->external), problem);
  data->tensor.data = (void *)(uintptr_t)(bytes.bytes + source->external_offset);
  return true;
}

static bool locate(weight_data *data, weight_file *file, const weight *item) {
  if (item->source->external) return locate_external(data, file, item);
  data->tensor.data = (void *)(uintptr_t)item->source->stored.bytes;
  return true;
}

bool weight_arrives_big_endian(const weight *item) {
  return !item->form.raw && shape_is_big_endian();
}

static bool needs_swap(const weight *item) {
  return item->source->word_bytes > 1 &&
         item->source->is_big_endian != weight_arrives_big_endian(item);
}

static void write_swapped(weight_writer *out, const unsigned char *bytes, size_t size,
                          size_t word) {
  unsigned char buffer[1 << 14];
  size_t most = sizeof buffer / word * word;
  for (size_t done = 0; done < size; done += most) {
    size_t part = size - done < most ? size - done : most;
    for (size_t start = 0; start < part; start += word)
      for (size_t i = 0; i < word; i++) buffer[start + i] = bytes[done + start + word - 1 - i];
    weight_write(out, buffer, part);
  }
}

static bool write_elements(weight_writer *out, weight_file *file, const weight *item,
                           const void *stored) {
  if (item->source->decode) return item->source->decode(file, item, out);
  if (needs_swap(item))
    write_swapped(out, stored, (size_t)item->bytes, (size_t)item->source->word_bytes);
  else
    weight_write(out, stored, (size_t)item->bytes);
  return true;
}

static bool copy_to_heap(weight_data *copy, weight_file *file, const weight *item,
                         const void *stored) {
  size_t bytes = (size_t)item->bytes;
  copy->tensor.data = copy->heap = calloc(bytes, 1);
  if (!copy->heap) return format_fail_tensor(file, item->key, "does not fit in memory");
  return write_elements(&(weight_writer){.buffer = copy->heap, .capacity = bytes}, file, item,
                        stored);
}

static bool fail_copy(weight_file *file, const weight *item) {
  return format_fail_tensor(file, item->key, "needs a temporary copy, which cannot be written: %s",
                            strerror(errno));
}

static bool map_written(weight_data *copy, weight_writer *out) {
  flush(out);
  bool is_mapped = fflush(out->stream) == 0 && !ferror(out->stream) &&
                   shape_stream_map(&copy->mapping, out->stream) == SHAPE_OK;
  copy->tensor.data = (void *)(uintptr_t)copy->mapping.data;
  return is_mapped;
}

static bool copy_to_file(weight_data *copy, weight_file *file, const weight *item,
                         const void *stored) {
  unsigned char buffer[1 << 16];
  weight_writer out = {.buffer = buffer, .capacity = sizeof buffer};
  out.stream = shape_stream_temporary();
  if (!out.stream) return fail_copy(file, item);
  bool ok = write_elements(&out, file, item, stored) &&
            (map_written(copy, &out) || fail_copy(file, item));
  fclose(out.stream);
  return ok;
}

static bool fetch(weight_data *data, weight_file *file, const weight *item, bool aligned) {
  static const uint64_t nothing;
  data->tensor.data = (void *)(uintptr_t)&nothing;
  if (!item->bytes) return true;
  if (!locate(data, file, item)) return false;
  const void *stored = data->tensor.data;
  bool is_misaligned = (uintptr_t)stored % (uintptr_t)shape_dtype_align(item->form.dtype) != 0;
  if (!item->source->decode && !needs_swap(item) && !(aligned && is_misaligned)) return true;
  weight_data copy = {0};
  bool ok = item->bytes <= MAX_HEAP_BYTES ? copy_to_heap(&copy, file, item, stored)
                                          : copy_to_file(&copy, file, item, stored);
  weight_data_close(data);
  *data = copy;
  return ok;
}

// Readers have checked the extents, so arranging them cannot fail.
static void describe(weight_data *data, const weight *item) {
  const tensor_form *form = &item->form;
  int reversed = item->source->fortran_rank;
  shape_arrangement arrangement = {0};
  for (int axis = 0; axis < form->rank; axis++)
    arrangement.order[axis] = axis < reversed ? reversed - 1 - axis : axis;
  shape_layout row_major;
  shape_layout_arrange(&row_major, form->extent, form->rank, NULL, NULL);
  shape_layout_arrange(&data->tensor.layout, form->extent, form->rank, &arrangement, NULL);
  data->is_row_major = shape_layout_equal(&data->tensor.layout, &row_major);
  data->tensor.dtype = form->dtype;
  data->tensor.read_only = true;
}

bool weight_data_open(weight_data *data, weight_file *file, const weight *item, bool aligned) {
  *data = (weight_data){0};
  if (file->error) return false; // a decoder could read nothing, as the first failure stands
  if (!fetch(data, file, item, aligned)) {
    weight_data_close(data);
    return false;
  }
  describe(data, item);
  return true;
}
