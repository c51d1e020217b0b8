// Bytes are passed on in pieces that stay in the cache between the checksum and the write.
#include "pack/sink.h"

#include "pack/loss.h"
#include "support/printer.h"

#include <errno.h>
#include <shape/detail/algebra.h>
#include <shape/detail/packed/groups.h>
#include <shape/detail/traits.h>
#include <string.h>

enum { PIECE_BYTES = 256 << 10, LEAST_SHOWN_BYTES = 16 << 20 };

// `element_bytes` is a power of two.
static void copy_reversed(unsigned char *to, const unsigned char *from, size_t size,
                          int element_bytes) {
  for (size_t i = 0; i < size; i++) to[i] = from[i ^ (size_t)(element_bytes - 1)];
}

// These give the bytes that they took.
static size_t put_source(sink *out, const unsigned char *bytes, size_t size, int element_bytes) {
  packed_row *row = out->row;
  if (size > PACKED_ROW_BYTES - row->bytes) size = PACKED_ROW_BYTES - row->bytes;
  bool big = shape_is_big_endian();
  memcpy((big ? row->big : row->little) + row->bytes, bytes, size);
  copy_reversed((big ? row->little : row->big) + row->bytes, bytes, size, element_bytes);
  row->bytes += size;
  if (row->bytes < PACKED_ROW_BYTES) return size;
  text source = {0};
  emit_packed_row(&(emitter){.out = &source}, row);
  fwrite(source.bytes, 1, source.length, out->stream);
  text_free(&source);
  row->bytes = 0;
  return size;
}

static size_t put_reversed(sink *out, const unsigned char *bytes, size_t size, int element_bytes) {
  unsigned char reversed[4096];
  if (size > sizeof reversed) size = sizeof reversed;
  copy_reversed(reversed, bytes, size, element_bytes);
  fwrite(reversed, 1, size, out->stream);
  return size;
}

static size_t put_plain(sink *out, const unsigned char *bytes, size_t size) {
  if (size > PIECE_BYTES) size = PIECE_BYTES;
  if (out->sum) shape_checksum_add(out->sum, bytes, size);
  if (out->stream) fwrite(bytes, 1, size, out->stream);
  return size;
}

static void update_progress(sink *out) {
  int percent = (int)(100 * (double)out->position / (double)out->total);
  if (percent == out->percent) return;
  out->percent = percent;
  printer_show_progress(out->activity, percent, out->total);
}

static size_t put_some(sink *out, const unsigned char *bytes, size_t size, int element_bytes) {
  if (out->row) return put_source(out, bytes, size, element_bytes);
  if (out->little_only && shape_is_big_endian())
    return put_reversed(out, bytes, size, element_bytes);
  return put_plain(out, bytes, size);
}

void sink_put(sink *out, const void *bytes, size_t size, int element_bytes) {
  for (const unsigned char *next = bytes; size > 0 && !sink_has_failed(out);) {
    size_t taken = put_some(out, next, size, element_bytes);
    next += taken;
    size -= taken;
    out->position += (int64_t)taken;
    if (out->activity && !sink_has_failed(out)) update_progress(out);
  }
}

// The bytes of a quantised block that have a byte order: `d`, and the `m` that may follow it.
typedef struct {
  size_t offset, size;
} block_scales;

static block_scales scales_of(shape_dtype dtype) {
#define CASE_SCALES(dtype, name, kind, bytes, block, stored, value)                                \
  case dtype: {                                                                                    \
    static const stored any;                                                                       \
    bool has_m = shape_group_of_##name(&any, 0).minimum_use != SHAPE_NO_MINIMUM;                   \
    return (block_scales){offsetof(stored, d), (has_m ? 2 : 1) * sizeof any.d};                    \
  }
  switch (dtype) {
    SHAPE_QUANTISED_DTYPES(CASE_SCALES)
  default: return (block_scales){0, 0};
  }
}

void sink_put_elements(sink *out, const void *elements, int64_t count, shape_dtype dtype) {
  if (out->checks_finite && !loss_is_all_finite(elements, count, dtype)) out->has_non_finite = true;
  size_t size = (size_t)shape_span_bytes(count, dtype, 1);
  bool needs_other_order = out->row || out->little_only;
  if (!shape_dtype_is_quantised(dtype) || !needs_other_order) {
    sink_put(out, elements, size, shape_dtype_align(dtype));
    return;
  }
  const block_scales scales = scales_of(dtype);
  size_t block_bytes = (size_t)shape_dtype_bytes(dtype), after = scales.offset + scales.size;
  for (size_t done = 0; done < size; done += block_bytes) {
    const char *block = (const char *)elements + done;
    sink_put(out, block, scales.offset, 1);
    sink_put(out, block + scales.offset, scales.size, 2);
    sink_put(out, block + after, block_bytes - after, 1);
  }
}

void sink_pad(sink *out, int64_t position) {
  static const unsigned char zeros[16 << 10];
  while (out->position < position && !sink_has_failed(out)) {
    uint64_t gap = (uint64_t)(position - out->position);
    sink_put(out, zeros, gap < sizeof zeros ? (size_t)gap : sizeof zeros, 1);
  }
}

bool sink_has_failed(const sink *out) {
  return out->stream && ferror(out->stream);
}

void sink_show_progress(sink *out, const char *activity, int64_t total) {
  if (total < LEAST_SHOWN_BYTES) return;
  out->activity = activity;
  out->total = total;
  out->percent = -1;
}

void sink_hide_progress(sink *out) {
  int cause = errno; // of a write that has failed
  if (out->activity) printer_hide_progress();
  errno = cause;
  out->activity = NULL;
}
