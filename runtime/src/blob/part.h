#ifndef SHAPE_BLOB_PART_H
#define SHAPE_BLOB_PART_H

#include <shape/blob.h>

static inline float *shape_blob_floats(const shape_blob *blob, shape_blob_part part) {
  return part == SHAPE_BLOB_DIFF ? blob->diff : blob->data;
}

#endif
