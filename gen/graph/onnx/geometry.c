#include "graph/onnx/geometry.h"

// An attribute with `count` numbers of at least `least`, which are all `absent` if it is not given.
static bool read_numbers(onnx_call *call, const char *name, int count, int64_t least,
                         int64_t absent, int64_t *numbers) {
  const graph_attribute *list = node_attribute(call->node, name, ATTRIBUTE_INTEGERS);
  bool is_given = list && list->count;
  if (is_given && list->count != (size_t)count) return call_misfit(call);
  for (int i = 0; i < count; i++) {
    numbers[i] = is_given ? list->integers[i] : absent;
    if (numbers[i] < least || numbers[i] > ONNX_MAX_EXTENT) return call_misfit(call);
  }
  return true;
}

static bool find_axes(onnx_call *call, onnx_window *window) {
  int rank = call_type(call, 0)->rank;
  bool is_channels_last = node_integer(call->node, "channels_last", 0) != 0;
  *window = (onnx_window){.rank = rank - 2,
                          .first_axis = is_channels_last ? 1 : 2,
                          .channel_axis = is_channels_last ? rank - 1 : 1};
  return rank > 2 || call_misfit(call);
}

// Fills all but the extents.
static bool read_window(onnx_call *call, const onnx_type *filter, onnx_window *window) {
  int64_t lengths[SHAPE_MAX_RANK] = {0}, strides[SHAPE_MAX_RANK] = {0};
  int64_t dilations[SHAPE_MAX_RANK] = {0}, pads[2 * SHAPE_MAX_RANK] = {0};
  if (!find_axes(call, window)) return false;
  int rank = window->rank;
  if (filter && filter->rank != rank + 2) return call_misfit(call);
  if (!filter && !read_numbers(call, "kernel_shape", rank, 1, 0, lengths)) return false;
  if (!read_numbers(call, "strides", rank, 1, 1, strides) ||
      !read_numbers(call, "dilations", rank, 1, 1, dilations) ||
      !read_numbers(call, "pads", 2 * rank, 0, 0, pads))
    return false;
  bool has_no_pads = call_has_text(call, "auto_pad", "VALID");
  for (int i = 0; i < rank; i++) {
    window->axes[i] = (window_axis){.length = filter ? filter->extent[2 + i] : lengths[i],
                                    .stride = strides[i],
                                    .dilation = dilations[i],
                                    .before = has_no_pads ? 0 : pads[i],
                                    .after = has_no_pads ? 0 : pads[rank + i]};
    if (!window->axes[i].length) return call_misfit(call);
  }
  return true;
}

// From the window's first element to its last.
static int64_t reach_of(const window_axis *axis) {
  return (axis->length - 1) * axis->dilation + 1;
}

static bool pads_to_same(const onnx_call *call) {
  return call_has_text(call, "auto_pad", "SAME_UPPER") ||
         call_has_text(call, "auto_pad", "SAME_LOWER");
}

// An odd element goes after for SAME_UPPER, and otherwise before.
static void share_padding(const onnx_call *call, window_axis *axis, int64_t total) {
  if (total < 0) total = 0;
  axis->before = call_has_text(call, "auto_pad", "SAME_UPPER") ? total / 2 : total - total / 2;
  axis->after = total - axis->before;
}

// With `ceil_mode` the last window may hang over the end, but it does not start in the padding.
static bool count_windows(onnx_call *call, window_axis *axis, int64_t input) {
  if (pads_to_same(call)) {
    axis->extent = (input + axis->stride - 1) / axis->stride;
    share_padding(call, axis, (axis->extent - 1) * axis->stride + reach_of(axis) - input);
    return true;
  }
  bool rounds_up = node_integer(call->node, "ceil_mode", 0) != 0;
  int64_t room = axis->before + input + axis->after - reach_of(axis);
  if (rounds_up) room += axis->stride - 1;
  if (room < 0) return call_misfit(call);
  axis->extent = room / axis->stride + 1;
  if (rounds_up && (axis->extent - 1) * axis->stride >= axis->before + input) axis->extent--;
  return true;
}

bool onnx_find_window(onnx_call *call, const onnx_type *filter, onnx_window *window) {
  if (!read_window(call, filter, window)) return false;
  const int64_t *inputs = call_type(call, 0)->extent + window->first_axis;
  for (int i = 0; i < window->rank; i++)
    if (!count_windows(call, &window->axes[i], inputs[i])) return false;
  return true;
}

bool onnx_find_global_window(onnx_call *call, onnx_window *window) {
  if (!find_axes(call, window)) return false;
  const int64_t *inputs = call_type(call, 0)->extent + window->first_axis;
  for (int i = 0; i < window->rank; i++)
    window->axes[i] = (window_axis){.length = inputs[i], .stride = 1, .dilation = 1, .extent = 1};
  return true;
}

bool onnx_find_transposed_window(onnx_call *call, const onnx_type *filter, onnx_window *window) {
  int64_t extra[SHAPE_MAX_RANK] = {0};
  integer_list wanted;
  if (!read_window(call, filter, window) ||
      !read_numbers(call, "output_padding", window->rank, 0, 0, extra) ||
      !call_integers(call, "output_shape", NO_PLACE, &wanted))
    return false;
  if (wanted.count && wanted.count < (size_t)window->rank) return call_misfit(call);
  for (int i = 0; i < window->rank; i++) {
    window_axis *axis = &window->axes[i];
    int64_t input = call_type(call, 0)->extent[window->first_axis + i];
    int64_t covered = (input - 1) * axis->stride + reach_of(axis);
    if (wanted.count) {
      axis->extent = wanted.items[wanted.count - (size_t)(window->rank - i)];
      if (axis->extent < 0 || axis->extent > ONNX_MAX_EXTENT) return call_misfit(call);
      share_padding(call, axis, covered + extra[i] - axis->extent);
    } else {
      if (pads_to_same(call)) share_padding(call, axis, covered + extra[i] - input * axis->stride);
      axis->extent = covered + extra[i] - axis->before - axis->after;
    }
    axis->after = covered - axis->before - axis->extent;
  }
  return true;
}

static int64_t clamp(int64_t number, int64_t least, int64_t most) {
  if (number > most) return most;
  return number < least ? least : number;
}

// Either end may count from the back, and is then brought within the axis.
static void slice_axis(onnx_slice *slice, int axis, int64_t start, int64_t end, int64_t step) {
  int64_t extent = slice->count[axis];
  if (!extent) return;
  if (start < 0) start += extent;
  if (end < 0) end += extent;
  step = clamp(step, -extent, extent);
  start = clamp(start, 0, step > 0 ? extent : extent - 1);
  end = step > 0 ? clamp(end, 0, extent) : clamp(end, -1, extent - 1);
  int64_t distance = step > 0 ? end - start : start - end;
  int64_t stride = step > 0 ? step : -step;
  slice->count[axis] = distance > 0 ? (distance + stride - 1) / stride : 0;
  slice->start[axis] = slice->count[axis] ? start : 0;
  slice->step[axis] = slice->count[axis] > 1 ? step : 1;
}

bool onnx_find_slice(onnx_call *call, onnx_slice *slice) {
  const onnx_type *input = call_type(call, 0);
  integer_list starts, ends, steps;
  axis_list axes;
  *slice = (onnx_slice){0};
  if (!call_integers(call, "starts", 1, &starts) || !call_integers(call, "ends", 2, &ends) ||
      !call_axes(call, 3, input->rank, &axes) || !call_integers(call, NULL, 4, &steps))
    return false;
  if (!starts.is_given || starts.count > (size_t)input->rank) return call_misfit(call);
  if (!axes.count) axes = axes_up_to((int)starts.count);
  if (starts.count != (size_t)axes.count || ends.count != starts.count ||
      (steps.count && steps.count != starts.count))
    return call_misfit(call);

  for (int axis = 0; axis < input->rank; axis++) {
    slice->step[axis] = 1;
    slice->count[axis] = input->extent[axis];
  }
  for (int i = 0; i < axes.count; i++) {
    int64_t step = steps.count ? steps.items[i] : 1;
    if (!step) return call_misfit(call);
    slice_axis(slice, axes.items[i], starts.items[i], ends.items[i], step);
  }
  return true;
}

bool onnx_find_padding(onnx_call *call, onnx_padding *padding) {
  int rank = call_type(call, 0)->rank;
  integer_list pads;
  axis_list axes;
  *padding = (onnx_padding){0};
  if (!call_integers(call, call->node->version < 2 ? "paddings" : "pads", 1, &pads) ||
      !call_axes(call, 3, rank, &axes))
    return false;
  if (!node_input(call->node, 3)) axes = axes_up_to(rank);
  if (pads.count != 2 * (size_t)axes.count) return call_misfit(call);
  for (size_t i = 0; i < pads.count; i++)
    if (pads.items[i] < -ONNX_MAX_EXTENT || pads.items[i] > ONNX_MAX_EXTENT)
      return call_misfit(call);
  for (int i = 0; i < axes.count; i++) {
    padding->before[axes.items[i]] = pads.items[i];
    padding->after[axes.items[i]] = pads.items[axes.count + i];
  }
  return true;
}

bool onnx_find_permutation(onnx_call *call, int *axes) {
  int rank = call_type(call, 0)->rank;
  const graph_attribute *given = node_attribute(call->node, "perm", ATTRIBUTE_INTEGERS);
  if (given && given->count != (size_t)rank) return call_misfit(call);
  bool is_taken[SHAPE_MAX_RANK] = {0};
  for (int i = 0; i < rank; i++) {
    if (!call_axis(call, given ? given->integers[i] : rank - 1 - i, rank, &axes[i])) return false;
    if (is_taken[axes[i]]) return call_misfit(call);
    is_taken[axes[i]] = true;
  }
  return true;
}

static int clamp_axis(int64_t number, int rank) {
  return (int)clamp(number < 0 ? number + rank : number, 0, rank);
}

void onnx_find_shape_axes(const onnx_call *call, int *first, int *end) {
  int rank = call_type(call, 0)->rank;
  *first = clamp_axis(node_integer(call->node, "start", 0), rank);
  *end = clamp_axis(node_integer(call->node, "end", rank), rank);
  if (*end < *first) *end = *first;
}

// Opset 11 put a region to crop before them.
bool onnx_find_scales(onnx_call *call, real_list *scales) {
  bool has_region = call_is(call, "Resize") && call->node->version >= 11;
  return call_reals(call, "scales", has_region ? 2 : 1, scales);
}

bool onnx_find_reduced_axes(onnx_call *call, axis_list *axes) {
  int rank = call_type(call, 0)->rank;
  if (call_is(call, "ArgMax") || call_is(call, "ArgMin")) {
    *axes = (axis_list){.count = 1};
    if (!call_axis_attribute(call, 0, rank, &axes->items[0])) return false;
    axes->has[axes->items[0]] = true;
    return true;
  }
  // The other inputs of QLinearReduceMean are scales and zero points.
  if (!call_axes(call, call->node->domain ? NO_PLACE : 1, rank, axes)) return false;
  if (!axes->count && !node_integer(call->node, "noop_with_empty_axes", 0))
    *axes = axes_up_to(rank);
  return true;
}

// The axis of input 0 that the first axis of input 1 goes with, or -1 if their last axes do.
static int64_t find_old_alignment(const onnx_call *call) {
  if (call->node->domain || call->node->version >= 7) return -1;
  if (call_is(call, "PRelu")) return call_type(call, 1)->rank == 1 ? 1 : -1;
  return node_integer(call->node, "broadcast", 0) ? node_integer(call->node, "axis", -1) : -1;
}

onnx_type onnx_aligned_type(const onnx_call *call, size_t place) {
  onnx_type type = *call_type(call, place);
  int64_t first = place == 1 ? find_old_alignment(call) : -1;
  while (first >= 0 && first < call_type(call, 0)->rank - type.rank) type.extent[type.rank++] = 1;
  return type;
}
