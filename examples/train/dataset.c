// Reads gzipped IDX files: a magic number and the extents, all 32-bit and big-endian, then the
// bytes.
#include "dataset.h"

#include "random.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { IDX_BYTES_MAGIC = 0x800, MOST_PICTURES = 1000000, PATH_BYTES = 4096 };

typedef struct {
  char path[PATH_BYTES];
  gzFile stream;
} idx_file;

static bool fail(const idx_file *file, const char *reason) {
  fprintf(stderr, "train: %s: %s\n", file->path, reason);
  return false;
}

// -1 at the end of the file.
static int64_t read_number(idx_file *file) {
  uint8_t bytes[4];
  if (gzfread(bytes, sizeof bytes, 1, file->stream) != 1) return -1;
  return (int64_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

// Every axis after the first must be a side of a picture.
static bool open_idx(idx_file *file, const char *folder, const char *name, const char *kind,
                     int rank, int64_t *count) {
  snprintf(file->path, sizeof file->path, "%s/%s-%s-idx%d-ubyte.gz", folder, name, kind, rank);
  file->stream = gzopen(file->path, "rb");
  if (!file->stream) return fail(file, strerror(errno));
  if (read_number(file) != IDX_BYTES_MAGIC + rank) return fail(file, "not the expected IDX file");
  *count = read_number(file);
  if (*count < 1 || *count > MOST_PICTURES) return fail(file, "expected 1 to 1,000,000 entries");
  for (int axis = 1; axis < rank; axis++)
    if (read_number(file) != NET_SIDE) return fail(file, "the pictures have another size");
  return true;
}

// Reading on to the end makes zlib compare its checksum.
static bool read_rest(idx_file *file, void *memory, size_t item_bytes, ptrdiff_t count) {
  int error = Z_OK;
  bool whole = gzfread(memory, item_bytes, (size_t)count, file->stream) == (size_t)count &&
               gzgetc(file->stream) == -1;
  gzerror(file->stream, &error);
  return (whole && error == Z_OK) || fail(file, "damaged, or not as long as its header says");
}

static bool check_labels(const idx_file *file, const net_labels *labels) {
  for (ptrdiff_t n = 0; n < labels->dim_n; n++)
    if (net_labels_get(labels, n) >= NET_CLASSES) return fail(file, "a label is out of range");
  return true;
}

bool dataset_allocate(dataset *set, int64_t count) {
  size_t picture_bytes = 0, label_bytes = 0;
  shape_status status = net_pictures_bytes(&picture_bytes, count);
  if (!status) status = net_labels_bytes(&label_bytes, count);
  uint8_t *memory = status ? NULL : malloc(picture_bytes + label_bytes);
  if (!status && !memory) status = SHAPE_NO_MEMORY;
  if (!status) status = net_labels_init(&set->labels, memory + picture_bytes, label_bytes, count);
  if (!status) status = net_pictures_init(&set->pictures, memory, picture_bytes, count);
  if (!status) return true;
  free(memory);
  fprintf(stderr, "train: %lld pictures: %s\n", (long long)count, shape_status_text(status));
  return false;
}

bool dataset_read(dataset *set, const char *folder, const char *name) {
  idx_file pictures = {0}, labels = {0};
  int64_t count, label_count;
  bool read = open_idx(&pictures, folder, name, "images", NET_PICTURES_RANK, &count) &&
              open_idx(&labels, folder, name, "labels", NET_LABELS_RANK, &label_count) &&
              (count == label_count || fail(&labels, "not one label for each picture")) &&
              dataset_allocate(set, count) &&
              read_rest(&pictures, set->pictures.data, NET_PICTURE_BYTES, set->pictures.dim_n) &&
              read_rest(&labels, set->labels.data, 1, set->labels.dim_n) &&
              check_labels(&labels, &set->labels);
  gzclose(pictures.stream);
  gzclose(labels.stream);
  return read;
}

void dataset_free(dataset *set) {
  free(set->pictures.data);
}

void dataset_shuffle(dataset *set, uint64_t *seed) {
  for (ptrdiff_t n = set->labels.dim_n - 1; n > 0; n--) {
    ptrdiff_t other = (ptrdiff_t)(random_fraction(seed) * (double)(n + 1));
    net_picture picture = *net_nth_of(&set->pictures, n);
    *net_nth_of(&set->pictures, n) = *net_nth_of(&set->pictures, other);
    *net_nth_of(&set->pictures, other) = picture;
    uint8_t label = net_labels_get(&set->labels, n);
    net_labels_set(&set->labels, n, net_labels_get(&set->labels, other));
    net_labels_set(&set->labels, other, label);
  }
}

void dataset_take(dataset *batch, const dataset *set, ptrdiff_t first) {
  for (ptrdiff_t n = 0; n < batch->labels.dim_n; n++) {
    ptrdiff_t source = (first + n) % set->labels.dim_n;
    *net_nth_of(&batch->pictures, n) = *net_nth_of_const(&set->pictures, source);
    net_labels_set(&batch->labels, n, net_labels_get(&set->labels, source));
  }
}
