// Images: a model's bytes behind a header that says which model they are. A generated header opens
// and saves them with `_from_image`, `_map` and `_save`.
#ifndef SHAPE_IMAGE_H
#define SHAPE_IMAGE_H

#include <shape/status.h>

SHAPE_BEGIN_C

// A file that `_map` or shape_file_open has mapped read-only.
typedef struct shape_file {
  const void *data; // the whole file
  size_t bytes;
  struct {
    void *start;
    size_t bytes;
  } detail; // private
} shape_file;

// Reads every byte of an image, of any model, and compares them with its checksum.
shape_status shape_image_verify(const void *image, size_t bytes);

#if __STDC_HOSTED__
// Maps any regular file, at the start of a page. An empty one gives NULL and 0 bytes.
shape_status shape_file_open(shape_file *file, const char *path);

// Ends the life of all that lies in the file, and zeroes `file`. It may be zero already, or NULL.
void shape_file_close(shape_file *file);
#endif

SHAPE_END_C

#endif
