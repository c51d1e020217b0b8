// Gets at a weight's elements. They are first located, in the mapped file or in an external one.
// If they cannot be used there, they are written out, decoded and in this machine's byte order, to
// a stream: over a heap block if they are few, else over a temporary file that is then mapped.
#include "weights/format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_HEAP_BYTES (8 << 20)

static const weight_data closed_data = {.descriptor = -1, .own_descriptor = -1};

void weight_data_close(weight_data *data) {
  free(data->heap);
  if (data->mapping) munmap(data->mapping, data->mapping_size);
  if (data->own_descriptor >= 0) close(data->own_descriptor);
  *data = closed_data;
}

// Maps `bytes`, which is not 0, at `offset` of the file that `data` owns.
static bool map_range(weight_data *data, weight_file *file, int64_t offset, int64_t bytes) {
  int64_t lead = offset % sysconf(_SC_PAGESIZE);
  if ((uint64_t)bytes > SIZE_MAX / 2)
    return format_fail(file, "a tensor is too large for this machine's address space");
  size_t size = (size_t)(lead + bytes);
  void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, data->own_descriptor, offset - lead);
  if (mapping == MAP_FAILED) return format_fail(file, "cannot map a tensor: %s", strerror(errno));
  data->mapping = mapping;
  data->mapping_size = size;
  data->tensor.data = (char *)mapping + lead;
  data->descriptor = data->own_descriptor;
  data->offset = offset;
  return true;
}

static const char *beside_model(weight_file *file, const char *name) {
  const char *slash = strrchr(file->path, '/');
  int length = slash ? (int)(slash - file->path) + 1 : 0;
  return pool_format(&file->memory, "%.*s%s", length, file->path, name);
}

const char *weight_external_path(weight_file *file, const weight *item) {
  return item->source->external ? beside_model(file, item->source->external) : NULL;
}

// Links are resolved before the comparison, so that none can lead out of the folder.
static int open_below_model(weight_file *file, const char *location, const char *lead) {
  char *root = realpath(beside_model(file, "."), NULL);
  char *path = root ? realpath(beside_model(file, location), NULL) : NULL;
  int descriptor = -1;
  if (path) {
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(path, root, length) == 0 && path[length] == '/')
      descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    else
      format_fail(file, "%sit is outside the model's folder", lead);
  }
  if (descriptor < 0) format_fail(file, "%scannot open it: %s", lead, strerror(errno));
  free(root);
  free(path);
  return descriptor;
}

static bool locate_external(weight_data *data, weight_file *file, const weight *item) {
  const weight_source *source = item->source;
  const char *lead = pool_format(
      &file->memory, "tensor %s has its data in %s: ", weight_quote(&file->memory, item->key),
      weight_quote(&file->memory, source->external));
  data->own_descriptor = open_below_model(file, source->external, lead);
  if (data->own_descriptor < 0) return false;
  struct stat status;
  if (fstat(data->own_descriptor, &status) != 0 || !S_ISREG(status.st_mode))
    return format_fail(file, "%sit is not a regular file", lead);

  unsigned char start[sizeof LFS_POINTER_MARK];
  ssize_t size = pread(data->own_descriptor, start, sizeof start, 0);
  if (size > 0 && span_starts_with((span){start, (size_t)size}, LFS_POINTER_MARK))
    return format_fail(file, "%s%s", lead, LFS_POINTER_CAUSE);
  if (source->external_offset > status.st_size ||
      item->bytes > status.st_size - source->external_offset)
    return format_fail(file,
                       "%sthe file is cut short: it has %jd bytes, but the tensor needs %" PRId64
                       " at byte %" PRId64,
                       lead, (intmax_t)status.st_size, item->bytes, source->external_offset);
  return map_range(data, file, source->external_offset, item->bytes);
}

static bool locate(weight_data *data, weight_file *file, const weight *item) {
  if (item->source->external) return locate_external(data, file, item);
  data->tensor.data = (void *)(uintptr_t)item->source->stored.bytes;
  data->descriptor = file->descriptor;
  data->offset = item->source->stored.bytes - file->bytes;
  return true;
}

bool weight_arrives_big_endian(const weight *item) {
  return !item->form.raw && shape_is_big_endian();
}

static bool needs_swap(const weight *item) {
  return item->source->word_bytes > 1 &&
         item->source->is_big_endian != weight_arrives_big_endian(item);
}

static void write_swapped(FILE *out, const unsigned char *bytes, size_t size, size_t word) {
  unsigned char buffer[1 << 14];
  size_t most = sizeof buffer / word * word;
  for (size_t done = 0; done < size; done += most) {
    size_t part = size - done < most ? size - done : most;
    for (size_t start = 0; start < part; start += word)
      for (size_t i = 0; i < word; i++) buffer[start + i] = bytes[done + start + word - 1 - i];
    fwrite(buffer, 1, part, out);
  }
}

static bool fail_copy(weight_file *file, const weight *item) {
  return format_fail_tensor(file, item->key, "needs a temporary copy, which cannot be written: %s",
                            strerror(errno));
}

static bool write_elements(FILE *out, weight_file *file, const weight *item, const void *stored) {
  if (item->source->decode) {
    if (!item->source->decode(file, item, out)) return false;
  } else if (needs_swap(item)) {
    write_swapped(out, stored, (size_t)item->bytes, (size_t)item->source->word_bytes);
  } else {
    fwrite(stored, 1, (size_t)item->bytes, out);
  }
  return (fflush(out) == 0 && !ferror(out)) || fail_copy(file, item);
}

static bool copy_out(weight_data *copy, weight_file *file, const weight *item, const void *stored) {
  bool is_small = item->bytes <= MAX_HEAP_BYTES;
  size_t room = (size_t)item->bytes + 1; // fmemopen ends what was written with a NUL
  copy->tensor.data = copy->heap = is_small ? malloc(room) : NULL;
  if (is_small && !copy->heap) out_of_memory();
  FILE *out = is_small ? fmemopen(copy->heap, room, "w") : tmpfile();
  if (!out) return fail_copy(file, item);
  bool ok = write_elements(out, file, item, stored);
  if (ok && !is_small) {
    copy->own_descriptor = dup(fileno(out));
    ok = map_range(copy, file, 0, item->bytes);
  }
  fclose(out);
  return ok;
}

static bool fetch(weight_data *data, weight_file *file, const weight *item, bool aligned) {
  static const max_align_t nothing;
  data->tensor.data = (void *)(uintptr_t)&nothing;
  if (!item->bytes) return true;
  if (!locate(data, file, item)) return false;
  uintptr_t alignment = aligned ? (uintptr_t)shape_dtype_bytes(item->form.dtype) : 1;
  if (!item->source->decode && !needs_swap(item) && (uintptr_t)data->tensor.data % alignment == 0)
    return true;
  weight_data copy = closed_data;
  bool ok = copy_out(&copy, file, item, data->tensor.data);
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
  *data = closed_data;
  if (!fetch(data, file, item, aligned)) {
    weight_data_close(data);
    return weight_file_report(file);
  }
  describe(data, item);
  return true;
}
