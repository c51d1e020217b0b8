// Makes a tensor's bytes in order, a window of them at a time.
#ifndef SHAPEC_PACK_WINDOW_H
#define SHAPEC_PACK_WINDOW_H

#include "pack/sink.h"

// What the windows are filled from: a tensor that may have been cut across one axis into bands,
// which all have the strides of `tensor` and lie one after another. The last may be shorter.
typedef struct banded_tensor {
  shape_tensor tensor; // has the whole tensor's extents, and the address of the first band
  int64_t origin;      // in elements, from that address to the first element
  int axis;
  int64_t band_length; // in indices of `axis`; 0 if it was not cut
  int64_t band_span;   // in elements, from one band to the next
} banded_tensor;

// Like stream_tensor. A band is a whole number of groups of the blocks that `layout` has on its
// axis.
void window_stream(sink *out, const banded_tensor *source, shape_dtype dtype,
                   const shape_layout *layout, int64_t window_bytes);

#endif
