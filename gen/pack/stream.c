// Usually each window of the result is filled straight from the source. But take [a: 5000000, b:
// 64] with order(b, a): a window is part of one column, so to fill it is to read a few bytes of
// every row, and each of the 80 windows would draw the whole source through the cache.
//
// Such a tensor goes in two passes. The first cuts it into bands of rows, each of which fits a
// window, and writes them to a temporary file with their axes in the order of the result. The
// second fills the windows from those bands, in which the columns are long runs. Bands are never
// packed: the second pass makes the blocks.
#include "pack/stream.h"

#include "file/file.h"
#include "pack/window.h"

#include <shape/detail/algebra.h>
#include <shape/detail/packed/layout.h>

// Two passes cost about as much as reading the source this many times, and runs shorter than that
// many bytes waste the cache lines that are read.
enum { MOST_REREADS = 4, SHORT_RUN_BYTES = 128 };

// Lists the axes from the largest stride to the smallest.
static void sort_axes(int *order, const shape_layout *layout) {
  for (int axis = 0; axis < layout->rank; axis++) {
    int place = axis;
    for (; place > 0 && layout->stride[order[place - 1]] < layout->stride[axis]; place--)
      order[place] = order[place - 1];
    order[place] = axis;
  }
}

// The extents of a box of about `room` elements that lie together in `layout`.
static void fit_box(int64_t *extents, const shape_layout *layout, int64_t room) {
  int order[SHAPE_MAX_RANK] = {0};
  sort_axes(order, layout);
  for (int place = layout->rank; place-- > 0;) {
    int axis = order[place];
    int64_t group = shape_layout_group(layout, axis);
    int64_t fits = room > group ? room - room % group : group;
    extents[axis] = fits < layout->extent[axis] ? fits : layout->extent[axis];
    room /= extents[axis];
  }
}

// How many elements of such a box lie together in `layout`.
static int64_t run_length(const int64_t *extents, const shape_layout *layout) {
  int order[SHAPE_MAX_RANK] = {0};
  sort_axes(order, layout);
  int64_t length = 1;
  for (int place = layout->rank; place-- > 0;) {
    length *= extents[order[place]];
    if (extents[order[place]] < layout->extent[order[place]]) break;
  }
  return length;
}

static bool needs_two_passes(const shape_tensor *source, const shape_layout *layout, int64_t room) {
  int64_t count = 0, window[SHAPE_MAX_RANK] = {0};
  shape_count(layout->extent, layout->rank, &count);
  if (count / MOST_REREADS <= room) return false;
  fit_box(window, layout, room);
  return shape_span_bytes(run_length(window, &source->layout), source->dtype, 1) < SHORT_RUN_BYTES;
}

// The bands cross the innermost axis of the source that a window cannot hold whole. The axes
// outside that one stay outermost in a band, and the others take the order of the result.
static banded_tensor plan_bands(const shape_layout *from, shape_dtype dtype, const shape_layout *to,
                                int64_t room) {
  int source_order[SHAPE_MAX_RANK] = {0}, result_order[SHAPE_MAX_RANK] = {0};
  int64_t extents[SHAPE_MAX_RANK] = {0};
  sort_axes(source_order, from);
  sort_axes(result_order, to);
  fit_box(extents, from, room);
  int outer = from->rank > 0 ? from->rank - 1 : 0;
  while (outer > 0 && extents[source_order[outer]] == from->extent[source_order[outer]]) outer--;

  banded_tensor bands = {.tensor.dtype = shape_unpacked_dtype(dtype), .axis = source_order[outer]};
  int64_t group = shape_layout_group(from, bands.axis) * shape_layout_group(to, bands.axis);
  if (bands.axis == shape_row_axis(to)) group *= shape_dtype_block(dtype);
  bands.band_length = extents[bands.axis] - extents[bands.axis] % group;
  if (bands.band_length == 0) bands.band_length = group;

  shape_arrangement arrangement = {0};
  bool is_placed[SHAPE_MAX_RANK] = {false};
  int placed = 0;
  for (; placed < outer; placed++)
    is_placed[arrangement.order[placed] = source_order[placed]] = true;
  for (int place = 0; place < to->rank; place++)
    if (!is_placed[result_order[place]]) arrangement.order[placed++] = result_order[place];

  for (int axis = 0; axis < from->rank; axis++) extents[axis] = from->extent[axis];
  extents[bands.axis] = bands.band_length;
  shape_layout_arrange(&bands.tensor.layout, extents, from->rank, &arrangement, &bands.band_span);
  bands.tensor.layout.extent[bands.axis] = from->extent[bands.axis];
  return bands;
}

static void write_bands(sink *out, const shape_tensor *source, const banded_tensor *bands,
                        int64_t window_bytes) {
  int axis = bands->axis;
  int64_t extent = source->layout.extent[axis];
  shape_dtype dtype = bands->tensor.dtype;
  for (int64_t first = 0; first < extent; first += bands->band_length) {
    int64_t offset = shape_layout_axis_offset(&source->layout, axis, first);
    int64_t length = extent - first < bands->band_length ? extent - first : bands->band_length;
    banded_tensor band = {.tensor = *source, .origin = offset};
    shape_layout layout = bands->tensor.layout;
    band.tensor.layout.extent[axis] = layout.extent[axis] = length;
    window_stream(out, &band, dtype, &layout, window_bytes);
  }
}

// Closes the sink's temporary file, which lives on in the mapping.
static bool map_temporary(shape_file *mapping, const sink *written) {
  bool is_mapped = fflush(written->stream) == 0 && !sink_has_failed(written) &&
                   shape_stream_map(mapping, written->stream) == SHAPE_OK;
  fclose(written->stream);
  return is_mapped;
}

// False, with nothing put, if there is no room for the temporary file.
static bool stream_in_two_passes(sink *out, const shape_tensor *source, shape_dtype dtype,
                                 const shape_layout *layout, int64_t window_bytes) {
  sink temporary = {.stream = shape_stream_temporary()};
  if (!temporary.stream) return false;
  int64_t room = window_bytes / shape_dtype_bytes(shape_unpacked_dtype(dtype));
  banded_tensor bands = plan_bands(&source->layout, dtype, layout, room);
  write_bands(&temporary, source, &bands, window_bytes);
  shape_file mapping = {0};
  if (!map_temporary(&mapping, &temporary)) return false;
  bands.tensor.data = (void *)(uintptr_t)mapping.data;
  window_stream(out, &bands, dtype, layout, window_bytes);
  shape_file_close(&mapping);
  return true;
}

// A file's bool may be any byte, and C's may not. The spare half of a last byte becomes zero.
bool stream_is_verbatim(const shape_tensor *source, shape_dtype dtype, const shape_layout *layout) {
  int64_t count = 0;
  shape_count(layout->extent, layout->rank, &count);
  return dtype == source->dtype && dtype != SHAPE_BOOL && shape_is_whole_blocks(count, dtype) &&
         shape_layout_equal(layout, &source->layout) && count == shape_layout_padded_span(layout);
}

void stream_tensor(sink *out, const shape_tensor *source, shape_dtype dtype,
                   const shape_layout *layout, int64_t window_bytes) {
  int64_t span = shape_layout_span(layout);
  if (span == 0) return;
  if (stream_is_verbatim(source, dtype, layout)) {
    sink_put_elements(out, source->data, span, dtype);
    return;
  }
  banded_tensor whole = {.tensor = *source};
  if (dtype == SHAPE_BOOL && source->dtype == SHAPE_BOOL) whole.tensor.dtype = SHAPE_U8;
  bool keeps_blocks = dtype == source->dtype && shape_dtype_is_quantised(dtype);
  int64_t room = window_bytes / shape_dtype_bytes(dtype) * shape_dtype_block(dtype);
  if (!keeps_blocks && needs_two_passes(source, layout, room) &&
      stream_in_two_passes(out, &whole.tensor, dtype, layout, window_bytes))
    return;
  window_stream(out, &whole, dtype, layout, window_bytes);
}

bool stream_to_row_major(shape_tensor *tensor, shape_file *mapping) {
  sink temporary = {.stream = shape_stream_temporary()};
  if (!temporary.stream) return false;
  shape_layout row_major;
  shape_layout_arrange(&row_major, tensor->layout.extent, tensor->layout.rank, NULL, NULL);
  stream_tensor(&temporary, tensor, tensor->dtype, &row_major, STREAM_WINDOW_BYTES);
  if (!map_temporary(mapping, &temporary)) return false;
  tensor->data = (void *)(uintptr_t)mapping->data;
  tensor->layout = row_major;
  return true;
}
