// Rules for operators that move a window over an image or a signal, or sample one.
#include "graph/onnx/geometry.h"
#include "graph/onnx/rules.h"

#include <math.h>

// Input 0, with the window's extents.
static onnx_type windowed(const onnx_call *call, const onnx_window *window) {
  onnx_type result = *call_type(call, 0);
  for (int i = 0; i < window->rank; i++)
    result.extent[window->first_axis + i] = window->axes[i].extent;
  return result;
}

// 0 if it is out of range.
static int64_t find_groups(const onnx_call *call) {
  int64_t groups = node_integer(call->node, "group", 1);
  return groups > 0 && groups <= ONNX_MAX_EXTENT ? groups : 0;
}

// The filter is [out, in, ...], where `in` counts the channels of one group.
static bool convolve(onnx_call *call, const onnx_type *filter, onnx_code code) {
  onnx_window window;
  if (!onnx_find_window(call, filter, &window)) return false;
  int64_t groups = find_groups(call), channels = call_type(call, 0)->extent[window.channel_axis];
  if (!groups || filter->extent[1] * groups != channels || filter->extent[0] % groups)
    return call_misfit(call);
  call->results[0] = windowed(call, &window);
  call->results[0].code = code;
  call->results[0].extent[window.channel_axis] = filter->extent[0];
  return true;
}

bool rule_conv(onnx_call *call) {
  return convolve(call, call_type(call, 1), call_type(call, 0)->code);
}

bool rule_conv_integer(onnx_call *call) {
  return convolve(call, call_type(call, 1), ONNX_INT32);
}

// The result has the type of its zero point.
bool rule_qlinear_conv(onnx_call *call) {
  return convolve(call, call_type(call, 3), call_type(call, 7)->code);
}

// The filter is [in, out, ...], where `out` counts the channels of one group.
bool rule_conv_transpose(onnx_call *call) {
  const onnx_type *filter = call_type(call, 1);
  onnx_window window;
  if (!onnx_find_transposed_window(call, filter, &window)) return false;
  int64_t groups = find_groups(call), channels = call_type(call, 0)->extent[window.channel_axis];
  if (!groups || filter->extent[0] != channels || channels % groups) return call_misfit(call);
  call->results[0] = windowed(call, &window);
  call->results[0].extent[window.channel_axis] = filter->extent[1] * groups;
  return true;
}

// MaxPool's second result has the index of each maximum.
bool rule_pool(onnx_call *call) {
  onnx_window window;
  if (!onnx_find_window(call, NULL, &window)) return false;
  call->results[0] = call->results[1] = windowed(call, &window);
  call->results[1].code = ONNX_INT64;
  return true;
}

bool rule_global_pool(onnx_call *call) {
  onnx_window window;
  if (!onnx_find_global_window(call, &window)) return false;
  call->results[0] = windowed(call, &window);
  return true;
}

bool rule_max_unpool(onnx_call *call) {
  if (call_type(call, 2))
    return call_shape(call, NULL, 2, call_type(call, 0)->code, &call->results[0]);
  onnx_window window;
  if (!onnx_find_transposed_window(call, NULL, &window)) return false;
  call->results[0] = windowed(call, &window);
  return true;
}

// The product is taken in f32, as runtimes take it. -1 if it is no extent.
static int64_t scale_extent(int64_t extent, float scale, bool rounds_to_nearest) {
  float scaled = (float)extent * scale;
  scaled = rounds_to_nearest ? roundf(scaled) : floorf(scaled);
  return scaled >= 0 && scaled <= (float)ONNX_MAX_EXTENT ? (int64_t)scaled : -1;
}

// To keep the aspect ratio, all axes take the least or the greatest of their scales.
static void resize_to(onnx_call *call, const axis_list *axes, const int64_t *sizes) {
  bool takes_least = call_has_text(call, "keep_aspect_ratio_policy", "not_larger");
  bool keeps_ratio = takes_least || call_has_text(call, "keep_aspect_ratio_policy", "not_smaller");
  int64_t *extents = call->results[0].extent;
  float common = takes_least ? INFINITY : 0;
  for (int i = 0; keeps_ratio && i < axes->count; i++) {
    int64_t extent = extents[axes->items[i]];
    float scale = extent ? (float)sizes[i] / (float)extent : 1;
    common = takes_least ? fminf(common, scale) : fmaxf(common, scale);
  }
  for (int i = 0; i < axes->count; i++) {
    int64_t *extent = &extents[axes->items[i]];
    *extent = keeps_ratio ? scale_extent(*extent, common, true) : sizes[i];
  }
}

// Upsample too. Runtimes disagree on what scales mean together with a region to crop.
bool rule_resize(onnx_call *call) {
  onnx_type *result = &call->results[0];
  *result = *call_type(call, 0);
  axis_list axes;
  integer_list sizes;
  real_list scales;
  if (!call_axes(call, NO_PLACE, result->rank, &axes) || !call_integers(call, NULL, 3, &sizes))
    return false;
  if (!axes.count) axes = axes_up_to(result->rank);
  if (sizes.count) {
    if (sizes.count != (size_t)axes.count) return call_misfit(call);
    resize_to(call, &axes, sizes.items);
    return true;
  }
  if (!onnx_find_scales(call, &scales)) return false;
  if (scales.count != (size_t)axes.count) return call_misfit(call);
  if (call_has_text(call, "coordinate_transformation_mode", "tf_crop_and_resize"))
    return call_fail(call, "gives a shape that differs from one runtime to another");
  for (int i = 0; i < axes.count; i++) {
    int64_t *extent = &result->extent[axes.items[i]];
    *extent = scale_extent(*extent, (float)scales.items[i], false);
  }
  return true;
}

// [n, c, ...] sampled at the points [n, ..., coordinate].
bool rule_grid_sample(onnx_call *call) {
  const onnx_type *input = call_type(call, 0), *grid = call_type(call, 1);
  if (input->rank < 3 || grid->rank != input->rank) return call_misfit(call);
  call->results[0] = *input;
  for (int axis = 2; axis < input->rank; axis++)
    call->results[0].extent[axis] = grid->extent[axis - 1];
  return true;
}

// The points [n, ..., coordinate] for an image of the size [n, c, ...].
bool rule_affine_grid(onnx_call *call) {
  onnx_type image, *result = &call->results[0];
  if (!call_shape(call, NULL, 1, call_type(call, 0)->code, &image)) return false;
  if (image.rank < 3) return call_misfit(call);
  *result = (onnx_type){image.code, 1, {image.extent[0]}};
  return call_append_axes(call, result, &image, 2, image.rank) &&
         call_append(call, result, image.rank - 2);
}

static bool pool_regions(onnx_call *call, int64_t height, int64_t width) {
  const onnx_type *input = call_type(call, 0), *regions = call_type(call, 1);
  call->results[0] =
      (onnx_type){input->code, 4, {regions->extent[0], input->extent[1], height, width}};
  return (input->rank == 4 && regions->rank == 2) || call_misfit(call);
}

bool rule_roi_align(onnx_call *call) {
  return pool_regions(call, node_integer(call->node, "output_height", 1),
                      node_integer(call->node, "output_width", 1));
}

bool rule_max_roi_pool(onnx_call *call) {
  const graph_attribute *size = node_attribute(call->node, "pooled_shape", ATTRIBUTE_INTEGERS);
  if (!size || size->count != 2) return call_misfit(call);
  return pool_regions(call, size->integers[0], size->integers[1]);
}

// [n, c * block, blocks] becomes [n, c, image...].
bool rule_col_to_im(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  onnx_type image, block, *result = &call->results[0];
  if (!call_shape(call, NULL, 1, input->code, &image) ||
      !call_shape(call, NULL, 2, input->code, &block))
    return false;
  if (input->rank != 3) return call_misfit(call);
  *result = (onnx_type){input->code, 2, {input->extent[0], input->extent[1]}};
  for (int axis = 0; axis < block.rank; axis++) {
    if (block.extent[axis] <= 0 || result->extent[1] % block.extent[axis]) return call_misfit(call);
    result->extent[1] /= block.extent[axis];
  }
  return call_append_axes(call, result, &image, 0, image.rank);
}

// The last axis has a real part and perhaps an imaginary one. A one-sided transform gives half the
// spectrum, and its inverse takes such a half and gives a real signal.
bool rule_dft(onnx_call *call) {
  onnx_type *result = &call->results[0];
  *result = *call_type(call, 0);
  int64_t number = call->node->version < 20 ? 1 : -2;
  int axis;
  if (!call_integer(call, "axis", 2, &number) || !call_axis(call, number, result->rank, &axis))
    return false;
  bool is_one_sided = node_integer(call->node, "onesided", 0) != 0;
  bool gives_real = is_one_sided && node_integer(call->node, "inverse", 0);
  int64_t length = gives_real ? 2 * (result->extent[axis] - 1) : result->extent[axis];
  if (!call_integer(call, NULL, 1, &length)) return false;
  if (length < 0 || axis == result->rank - 1) return call_misfit(call);
  result->extent[axis] = is_one_sided && !gives_real ? length / 2 + 1 : length;
  result->extent[result->rank - 1] = gives_real ? 1 : 2;
  return true;
}

// [n, samples, part] becomes [n, frames, bins, 2]. A frame is as long as the window by default.
bool rule_stft(onnx_call *call) {
  const onnx_type *signal = call_type(call, 0), *window = call_type(call, 2);
  int64_t hop = 0, length = window ? onnx_count(window) : 0;
  if (!call_integer(call, NULL, 1, &hop) || !call_integer(call, NULL, 3, &length)) return false;
  if (signal->rank < 2 || hop <= 0 || length <= 0 || length > signal->extent[1])
    return call_misfit(call);
  int64_t frames = (signal->extent[1] - length) / hop + 1;
  int64_t bins = node_integer(call->node, "onesided", 1) ? length / 2 + 1 : length;
  call->results[0] = (onnx_type){signal->code, 4, {signal->extent[0], frames, bins, 2}};
  return true;
}
