// The library's half of a generated blob's `_generic`.
#ifndef SHAPE_DETAIL_LEND_H
#define SHAPE_DETAIL_LEND_H

#include <shape/blob.h>

SHAPE_BEGIN_PRIVATE

// A view of two arrays that are known to hold these extents.
shape_blob shape_blob_from(float *data, float *diff, const int64_t *extents, int rank);

SHAPE_END_PRIVATE

#endif
