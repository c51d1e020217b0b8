// The result is made one window at a time. To fill a window, the tensor is cut across its largest
// stride: slices that lie wholly inside go to shape_copy together, and one that crosses an edge is
// cut again across the next stride. Blocks are never cut, so the buffer has room for one group of
// them to stick out at either end.
#include "pack/stream.h"

#include <assert.h>
#include <shape/detail/algebra.h>
#include <stdlib.h>
#include <string.h>

// Offsets count elements from the start of the result.
typedef struct {
  int64_t begin, end;
  char *data; // the element at `begin`
  shape_dtype dtype;
} window;

// Part of the tensor, and where it goes.
typedef struct {
  shape_tensor source;
  shape_layout layout;
  int64_t start;
} slab;

static int64_t smaller(int64_t a, int64_t b) {
  return a < b ? a : b;
}

// -1 if all that is left is one element or one group of blocks.
static int outermost_axis(const shape_layout *layout) {
  int found = -1;
  for (int i = 0; i < layout->rank; i++)
    if (layout->extent[i] > shape_layout_group(layout, i) &&
        (found < 0 || layout->stride[i] > layout->stride[found]))
      found = i;
  return found;
}

// On each side `first` begins a group of blocks, or else `count` is 1.
static slab cut(slab part, int across, int64_t first, int64_t count) {
  shape_tensor *source = &part.source;
  source->data = (char *)source->data + shape_layout_axis_offset(&source->layout, across, first) *
                                            shape_dtype_bytes(source->dtype);
  part.start += shape_layout_axis_offset(&part.layout, across, first);
  source->layout.extent[across] = part.layout.extent[across] =
      smaller(count, part.layout.extent[across] - first);
  return part;
}

static void copy(const window *w, const slab *part) {
  char *data = w->data + (part->start - w->begin) * shape_dtype_bytes(w->dtype);
  shape_status status =
      shape_copy(&(shape_tensor){data, w->dtype, false, part->layout}, &part->source);
  assert(status == SHAPE_OK);
  (void)status;
}

static void fill(const window *w, const slab *whole) {
  int across = outermost_axis(&whole->layout);
  if (across < 0) {
    copy(w, whole);
    return;
  }
  int64_t group = shape_layout_group(&whole->layout, across), stride = whole->layout.stride[across];
  int64_t slices = (whole->layout.extent[across] - 1) / group + 1;
  int64_t reach = shape_layout_padded_span(&whole->layout) - (slices - 1) * stride; // of a slice
  int64_t before = w->begin - (whole->start + reach);
  for (int64_t i = before < 0 ? 0 : before / stride + 1, count; i < slices; i += count) {
    int64_t start = whole->start + i * stride, room = w->end - (start + reach);
    if (start >= w->end) return;
    bool is_inside = start >= w->begin && room >= 0;
    bool begins_group = i % shape_layout_group(&whole->source.layout, across) == 0;
    count = is_inside && begins_group ? room / stride + 1 : 1;
    slab part = cut(*whole, across, i * group, count * group);
    (is_inside ? copy : fill)(w, &part);
  }
}

// In elements: a whole number of outermost slices if one fits, so that none crosses an edge.
static int64_t window_length(const shape_layout *layout, int64_t most, int64_t block_length) {
  int across = outermost_axis(layout);
  if (most < block_length) return block_length;
  return across >= 0 && layout->stride[across] <= most ? most - most % layout->stride[across]
                                                       : most;
}

static void stream_windows(sink *out, const slab *whole, shape_dtype dtype, int64_t window_bytes) {
  const shape_layout *layout = &whole->layout;
  int size = shape_dtype_bytes(dtype);
  int64_t span = shape_layout_padded_span(layout);
  int64_t margin = layout->block_count ? layout->block[0].size * layout->block[0].stride : 1;
  int64_t length = smaller(span, window_length(layout, window_bytes / size, margin));
  uint64_t bytes = (uint64_t)(length + 2 * margin) * (uint64_t)size;
  char *buffer = bytes <= PTRDIFF_MAX ? malloc((size_t)bytes) : NULL;
  if (!buffer) out_of_memory();
  window w = {.data = buffer + margin * size, .dtype = dtype};
  for (; w.begin < span && !sink_has_failed(out); w.begin = w.end) {
    w.end = smaller(span, w.begin + length);
    size_t filled = (size_t)((w.end - w.begin) * size);
    memset(w.data, 0, filled);
    fill(&w, whole);
    sink_put(out, w.data, filled, size);
  }
  free(buffer);
}

// A file's bool may be any byte, and C's may not.
bool stream_is_verbatim(const shape_tensor *source, shape_dtype dtype, const shape_layout *layout) {
  int64_t count = 0;
  shape_count(layout->extent, layout->rank, &count);
  return dtype == source->dtype && dtype != SHAPE_BOOL &&
         shape_layout_equal(layout, &source->layout) && count == shape_layout_padded_span(layout);
}

void stream_tensor(sink *out, const shape_tensor *source, shape_dtype dtype,
                   const shape_layout *layout, int64_t window_bytes) {
  int size = shape_dtype_bytes(dtype);
  int64_t span = shape_layout_span(layout);
  if (span == 0) return;
  if (stream_is_verbatim(source, dtype, layout)) {
    sink_put(out, source->data, (size_t)(span * size), size);
    return;
  }
  slab whole = {*source, *layout, 0};
  if (dtype == SHAPE_BOOL && source->dtype == SHAPE_BOOL) whole.source.dtype = SHAPE_U8;
  stream_windows(out, &whole, dtype, window_bytes);
}
