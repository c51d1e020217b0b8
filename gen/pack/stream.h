// Writes a tensor in another layout and element type, in bounded memory and in time that grows as
// the tensor does.
#ifndef SHAPEC_PACK_STREAM_H
#define SHAPEC_PACK_STREAM_H

#include "pack/sink.h"

#include <shape/image.h>

enum { STREAM_WINDOW_BYTES = 8 << 20 };

// Whether the source's bytes will do as they are. Only then may it lie off its alignment.
bool stream_is_verbatim(const shape_tensor *source, shape_dtype dtype, const shape_layout *layout);

// Puts the bytes of `layout` up to its last element or block, with zeros between elements. It has
// the source's extents, its elements do not overlap, and at most one of the two has blocks.
// If `dtype` is one of ggml's, shape_copy can make it from the source.
void stream_tensor(sink *out, const shape_tensor *source, shape_dtype dtype,
                   const shape_layout *layout, int64_t window_bytes);

// Points `tensor`, which is not empty, at a row-major copy of itself in a temporary file, which
// `mapping` then holds. False, with errno set, if that cannot be written.
bool stream_to_row_major(shape_tensor *tensor, shape_file *mapping);

#endif
