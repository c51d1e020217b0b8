// To fill a window, the tensor is cut across the largest stride of the result: slices that lie
// wholly inside the window go to shape_copy together, and one that crosses an edge is cut again
// across the next stride. Blocks are never cut, so the buffer has room for one group of them to
// stick out at either end.
#include "pack/window.h"

#include <assert.h>
#include <shape/detail/algebra.h>
#include <stdlib.h>
#include <string.h>

// Offsets count elements from the start of the result.
typedef struct {
  const banded_tensor *source;
  int64_t begin, end;
  char *data; // the element at `begin`
  shape_dtype dtype;
} window;

// A box of the tensor's indices, and where it goes.
typedef struct {
  int64_t first[SHAPE_MAX_RANK]; // its lowest index on each axis
  shape_layout layout;           // its extents, and the strides of the result
  int64_t start;                 // the offset of its first element
} box;

static int64_t smaller(int64_t a, int64_t b) {
  return a < b ? a : b;
}

// -1 if all that is left is one element or one group of blocks.
static int outermost_axis(const shape_layout *layout) {
  int found = -1;
  for (int i = 0; i < layout->rank; i++) {
    bool can_be_cut = layout->extent[i] > shape_layout_group(layout, i);
    if (can_be_cut && (found < 0 || layout->stride[i] > layout->stride[found])) found = i;
  }
  return found;
}

// In the source and in the result, `first` begins a group of blocks, or else `count` is 1.
static box cut(box part, int across, int64_t first, int64_t count) {
  part.first[across] += first;
  part.start += shape_layout_axis_offset(&part.layout, across, first);
  part.layout.extent[across] = smaller(count, part.layout.extent[across] - first);
  return part;
}

// `part` lies within one band.
static shape_tensor source_of(const banded_tensor *source, const box *part) {
  shape_tensor view = source->tensor;
  int64_t offset = 0;
  for (int i = 0; i < view.layout.rank; i++) {
    int64_t index = part->first[i];
    if (source->band_length && i == source->axis) {
      offset += index / source->band_length * source->band_span;
      index %= source->band_length;
    }
    offset += shape_layout_axis_offset(&view.layout, i, index);
    view.layout.extent[i] = part->layout.extent[i];
  }
  view.data = (char *)view.data + offset * shape_dtype_bytes(view.dtype);
  return view;
}

static void copy_within_band(const window *w, const box *part) {
  char *data = w->data + (part->start - w->begin) * shape_dtype_bytes(w->dtype);
  shape_tensor source = source_of(w->source, part);
  shape_status status = shape_copy(&(shape_tensor){data, w->dtype, false, part->layout}, &source);
  assert(status == SHAPE_OK);
  (void)status;
}

static void copy(const window *w, const box *part) {
  int64_t band_length = w->source->band_length;
  if (!band_length) {
    copy_within_band(w, part);
    return;
  }
  int across = w->source->axis;
  for (int64_t done = 0; done < part->layout.extent[across];) {
    int64_t left_in_band = band_length - (part->first[across] + done) % band_length;
    box within = cut(*part, across, done, left_in_band);
    copy_within_band(w, &within);
    done += left_in_band;
  }
}

// A slice is one index of the outermost axis, or one group of them if that axis has blocks.
static void fill(const window *w, const box *whole) {
  int across = outermost_axis(&whole->layout);
  if (across < 0) {
    copy(w, whole);
    return;
  }
  int64_t group = shape_layout_group(&whole->layout, across);
  int64_t source_group = shape_layout_group(&w->source->tensor.layout, across);
  int64_t stride = whole->layout.stride[across];
  int64_t slices = (whole->layout.extent[across] - 1) / group + 1;
  int64_t slice_span = shape_layout_padded_span(&whole->layout) - (slices - 1) * stride;

  int64_t gap = w->begin - (whole->start + slice_span); // from the first slice to the window
  for (int64_t slice = gap < 0 ? 0 : gap / stride + 1; slice < slices;) {
    int64_t start = whole->start + slice * stride;
    if (start >= w->end) return;
    int64_t room = w->end - (start + slice_span);
    bool is_inside = start >= w->begin && room >= 0;
    int64_t count = is_inside && slice % source_group == 0 ? room / stride + 1 : 1;
    box part = cut(*whole, across, slice * group, count * group);
    if (is_inside)
      copy(w, &part);
    else
      fill(w, &part);
    slice += count;
  }
}

// In elements: a whole number of outermost slices if one fits, so that none crosses an edge.
static int64_t window_length(const shape_layout *layout, int64_t most, int64_t group_span) {
  if (most < group_span) return group_span;
  int across = outermost_axis(layout);
  bool has_room_for_slice = across >= 0 && layout->stride[across] <= most;
  return has_room_for_slice ? most - most % layout->stride[across] : most;
}

void window_stream(sink *out, const banded_tensor *source, shape_dtype dtype,
                   const shape_layout *layout, int64_t window_bytes) {
  int size = shape_dtype_bytes(dtype);
  int64_t span = shape_layout_padded_span(layout);
  int64_t margin = layout->block_count ? layout->block[0].size * layout->block[0].stride : 1;
  int64_t length = smaller(span, window_length(layout, window_bytes / size, margin));
  uint64_t bytes = (uint64_t)(length + 2 * margin) * (uint64_t)size;
  char *buffer = bytes <= PTRDIFF_MAX ? malloc((size_t)bytes) : NULL;
  if (!buffer) out_of_memory();
  const box whole = {.layout = *layout};
  window w = {.source = source, .data = buffer + margin * size, .dtype = dtype};
  for (; w.begin < span && !sink_has_failed(out); w.begin = w.end) {
    w.end = smaller(span, w.begin + length);
    size_t filled = (size_t)((w.end - w.begin) * size);
    memset(w.data, 0, filled);
    fill(&w, &whole);
    sink_put(out, w.data, filled, size);
  }
  free(buffer);
}
