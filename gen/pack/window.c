// To fill a window, the tensor is cut across the largest stride of the result: slices that lie
// wholly inside the window go to shape_copy together, and one that crosses an edge is cut again
// across the next stride. Blocks are never cut, so the buffer has room for one group of them to
// stick out at either end. A window of a packed type is whole blocks of that type.
#include "pack/window.h"

#include "copy/copy.h"

#include <assert.h>
#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>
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

// The offset of a box's first element in the source. The box lies within one band.
static int64_t source_offset(const banded_tensor *source, const box *part) {
  int64_t offset = source->origin;
  for (int i = 0; i < part->layout.rank; i++) {
    int64_t index = part->first[i];
    if (source->band_length && i == source->axis) {
      offset += index / source->band_length * source->band_span;
      index %= source->band_length;
    }
    offset += shape_layout_axis_offset(&source->tensor.layout, i, index);
  }
  return offset;
}

// A box may begin inside a packed block, which no shape_tensor can.
static shape_status copy_packed(const shape_tensor *dst, int64_t dst_offset,
                                const shape_tensor *src, int64_t src_offset) {
  const shape_mapping mapping = {.dst = &dst->layout, .src = &src->layout, .scale_axis = -1};
  const shape_transfer transfer = {.dst = dst->data,
                                   .src = src->data,
                                   .to = dst->dtype,
                                   .from = src->dtype,
                                   .width = shape_copy_width(),
                                   .parts = 1};
  return shape_copy_packed(&mapping, &transfer, (ptrdiff_t)dst_offset, (ptrdiff_t)src_offset);
}

static shape_status copy_plain(shape_tensor *dst, int64_t dst_offset, shape_tensor *src,
                               int64_t src_offset) {
  dst->data = (char *)dst->data + shape_offset_bytes(dst_offset, dst->dtype);
  src->data = (char *)src->data + shape_offset_bytes(src_offset, src->dtype);
  return shape_copy(dst, src);
}

static void copy_within_band(const window *w, const box *part) {
  shape_tensor dst = {w->data, w->dtype, false, part->layout}, src = w->source->tensor;
  memcpy(src.layout.extent, part->layout.extent, sizeof src.layout.extent);
  int64_t dst_offset = part->start - w->begin, src_offset = source_offset(w->source, part);
  bool is_packed = shape_dtype_is_packed(dst.dtype) || shape_dtype_is_packed(src.dtype);
  shape_status status = is_packed ? copy_packed(&dst, dst_offset, &src, src_offset)
                                  : copy_plain(&dst, dst_offset, &src, src_offset);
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
  int64_t span = shape_layout_padded_span(layout), block = shape_dtype_block(dtype);
  int64_t margin = layout->block_count ? layout->block[0].size * layout->block[0].stride : block;
  int64_t most = window_bytes / shape_dtype_bytes(dtype) * block;
  int64_t length =
      shape_checked_round_up(smaller(span, window_length(layout, most, margin)), block);
  uint64_t bytes = (uint64_t)((length + 2 * margin) / block) * (uint64_t)shape_dtype_bytes(dtype);
  char *buffer = bytes <= PTRDIFF_MAX ? malloc((size_t)bytes) : NULL;
  if (!buffer) out_of_memory();
  const box whole = {.layout = *layout};
  window w = {.source = source, .data = buffer + shape_offset_bytes(margin, dtype), .dtype = dtype};
  for (; w.begin < span && !sink_has_failed(out); w.begin = w.end) {
    w.end = smaller(span, w.begin + length);
    memset(w.data, 0, (size_t)shape_span_bytes(w.end - w.begin, dtype, 1));
    fill(&w, &whole);
    sink_put_elements(out, w.data, w.end - w.begin, dtype);
  }
  free(buffer);
}
