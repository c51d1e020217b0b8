// Reads checkpoints where they lie: safetensors, GGUF, and models that are split over several such
// files. This is a library of its own: link shapec::weights, or pkg-config's shape-weights.
//
//   shape_weights *files;
//   shape_tensor norm;
//   if (shape_weights_open(&files, path) || shape_weights_find(files, "norm.weight", &norm))
//     fprintf(stderr, "%s\n", shape_weights_error(files));
//   shape_weights_close(files);
//
// Everything that these functions give lives until shape_weights_close. Between opening and
// closing, any number of threads may call them at once.
#ifndef SHAPE_WEIGHTS_H
#define SHAPE_WEIGHTS_H

#include <shape/tensor.h>

SHAPE_BEGIN_C

typedef struct shape_weights shape_weights;

// Maps a safetensors or GGUF file, or all the shards that an index or one part of a split GGUF
// leads to. It checks every length and offset, and reads no weight. Even after a failure `*files`
// is set: ask it for the error, and close it.
shape_status shape_weights_open(shape_weights **files, const char *path);

// `files` may be NULL.
void shape_weights_close(shape_weights *files);

// One line on why a call with `files` last failed, which names the file and the key; "" if none
// has. Each thread sees its own failures, and the text lasts until its next one.
const char *shape_weights_error(const shape_weights *files);

// A read-only, row-major tensor in the mapped file. Only one that lies off its element's alignment
// is copied, once. Gives SHAPE_NOT_FOUND, or SHAPE_UNSUPPORTED if no shape_dtype has the tensor's
// format or if it has the other byte order.
shape_status shape_weights_find(const shape_weights *files, const char *key, shape_tensor *tensor);

// A tensor as its file stores it, in any format, byte order and alignment.
typedef struct shape_weights_entry {
  const char *key;
  const char *path;   // of the file that has it
  const char *format; // of its elements, as in "F32", "Q4_K" or "F8_E4M3"
  int rank;
  const int64_t *extents; // outermost first
  const void *data;
  size_t bytes;
  bool is_big_endian;
} shape_weights_entry;

// These list the tensors in the order that the files declare them. An index past the last gives
// SHAPE_OUT_OF_RANGE, which ends a listing and so leaves the error as it was.
size_t shape_weights_count(const shape_weights *files);
shape_status shape_weights_at(const shape_weights *files, size_t index, shape_weights_entry *entry);

typedef enum shape_metadata_kind {
  SHAPE_METADATA_INTEGER,
  SHAPE_METADATA_REAL,
  SHAPE_METADATA_BOOL,
  SHAPE_METADATA_STRING,
  SHAPE_METADATA_ARRAY
} shape_metadata_kind;

// A value of metadata. An unsigned one above INT64_MAX is a real, with its bits in `integer`.
typedef struct shape_metadata {
  shape_metadata_kind kind;
  int64_t integer;  // of an integer or a bool
  double real;      // of a real or an integer
  const char *text; // of a string. It has `length` bytes, and no NUL follows them
  size_t length;    // for an array, the elements that shape_metadata_next has yet to give

  struct {
    const unsigned char *next, *end;
    uint32_t element_type;
    bool is_big_endian;
  } detail; // private: where an array's next element is
} shape_metadata;

// The value of a key. Gives SHAPE_NOT_FOUND, or SHAPE_MISMATCH if it is not of that kind. An
// integer will do for a real.
shape_status shape_weights_metadata(const shape_weights *files, const char *key,
                                    shape_metadata_kind kind, shape_metadata *value);

// These list the metadata in the same way.
size_t shape_weights_metadata_count(const shape_weights *files);
shape_status shape_weights_metadata_at(const shape_weights *files, size_t index, const char **key,
                                       shape_metadata *value);

// Takes the first element off `array`. False if there is none.
bool shape_metadata_next(shape_metadata *array, shape_metadata *element);

SHAPE_END_C

#endif
