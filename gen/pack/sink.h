// Where a model's bytes go, in order: to a checksum, a file, C source, or several of them.
#ifndef SHAPEC_PACK_SINK_H
#define SHAPEC_PACK_SINK_H

#include "header/packed.h"

#include <shape/detail/image.h>
#include <shape/dtype.h>
#include <stdio.h>

typedef struct sink {
  // Each may be NULL.
  shape_checksum *sum;
  FILE *stream;
  packed_row *row;  // gathers C source for `stream`; the last, short row is left in it
  bool little_only; // `stream` takes little-endian elements, whatever this machine is

  int64_t position; // bytes taken

  // While the first is set, an infinity or a NaN among the elements sets the second.
  bool checks_finite, has_non_finite;

  // Private.
  const char *activity;
  int64_t total;
  int percent;
} sink;

// `bytes` has whole elements of `element_bytes`, in this machine's byte order and on their
// alignment within the model.
void sink_put(sink *out, const void *bytes, size_t size, int element_bytes);

// Puts `count` elements of any type, in whole blocks.
void sink_put_elements(sink *out, const void *elements, int64_t count, shape_dtype dtype);

// Puts zeros until `position` bytes are taken.
void sink_pad(sink *out, int64_t position);

// Whether a write has failed, so that work may as well stop. output_commit reports it.
bool sink_has_failed(const sink *out);

// On a terminal, shows how much of `total` is taken, if that is enough to wait for.
void sink_show_progress(sink *out, const char *activity, int64_t total);
void sink_hide_progress(sink *out);

#endif
