// Resize and Upsample. ONNX has many ways to place and round a sample. Those that one of TFLite's
// two resizing operators also has become that operator.
#include "network/onnx/translation.h"

#include <string.h>

// The operator takes its scales from the extents, so the node's own must be just those.
static bool scales_follow_extents(const translation *from) {
  const onnx_type *input = call_type(from->call, 0);
  real_list scales;
  axis_list axes;
  if (!onnx_find_scales(from->call, &scales) ||
      !call_axes(from->call, NO_PLACE, input->rank, &axes))
    return false;
  if (!axes.count) axes = axes_up_to(input->rank);
  for (size_t i = 0; i < scales.count && i < (size_t)axes.count; i++) {
    int axis = axes.items[i];
    if (scales.items[i] * (double)input->extent[axis] != (double)from->result.extent[axis])
      return false;
  }
  const char *policy = node_string(from->node, "keep_aspect_ratio_policy", "stretch");
  return strcmp(policy, "stretch") == 0;
}

static bool grows_by_whole_factors(const net_resizing *resizing) {
  const int64_t *input = resizing->input->form.extent, *output = resizing->result.extent;
  return output[1] % input[1] == 0 && output[2] % input[2] == 0;
}

// PyTorch's mode differs from half_pixel only where several elements become one.
static const char *find_coordinates(const translation *from, const net_resizing *resizing) {
  if (from->node->version < 11) return "asymmetric";
  const char *mode = node_string(from->node, "coordinate_transformation_mode", "half_pixel");
  const int64_t *input = resizing->input->form.extent, *output = resizing->result.extent;
  bool collapses = (output[1] == 1 && input[1] > 1) || (output[2] == 1 && input[2] > 1);
  bool is_half_pixel = kind_is_among(mode, "half_pixel_symmetric") ||
                       (!collapses && kind_is_among(mode, "pytorch_half_pixel"));
  return is_half_pixel ? "half_pixel" : mode;
}

// Repeating each element a whole number of times is what several of ONNX's modes come to.
static bool choose_nearest(const translation *from, const char *coordinates,
                           net_resizing *resizing) {
  bool repeats = grows_by_whole_factors(resizing);
  if (from->node->version < 11) return repeats;
  const char *rounding = node_string(from->node, "nearest_mode", "round_prefer_floor");
  bool floors = strcmp(rounding, "floor") == 0;
  bool rounds_half_up = strcmp(rounding, "round_prefer_ceil") == 0;
  if (strcmp(coordinates, "asymmetric") == 0) return floors;
  if (strcmp(coordinates, "align_corners") == 0) {
    resizing->align_corners = true;
    return rounds_half_up;
  }
  bool is_half_pixel = strcmp(coordinates, "half_pixel") == 0;
  if (is_half_pixel && repeats && strncmp(rounding, "round", 5) == 0) return true;
  resizing->half_pixel_centers = true;
  if (is_half_pixel) return rounds_half_up;
  return floors && strcmp(coordinates, "tf_half_pixel_for_nn") == 0;
}

bool translate_resize(translation *from) {
  int rank = from->result.rank;
  if (rank < 3 || rank > 4 || !scales_follow_extents(from)) return false;
  if (node_integer(from->node, "antialias", 0)) return false;
  net_resizing resizing = {.input = to_map(from, plain_input(from, 0)), .result = map_result(from)};
  if (!resizing.input) return false;
  const char *coordinates = find_coordinates(from, &resizing);
  const char *mode = node_string(from->node, "mode", "nearest");
  if (strcmp(mode, "nearest") == 0) {
    resizing.kind = "resize_nearest_neighbor";
    if (!choose_nearest(from, coordinates, &resizing)) return false;
  } else {
    if (!kind_is_among(mode, "linear bilinear") ||
        !kind_is_among(coordinates, "asymmetric align_corners half_pixel"))
      return false;
    resizing.kind = "resize_bilinear";
    resizing.align_corners = strcmp(coordinates, "align_corners") == 0;
    resizing.half_pixel_centers = strcmp(coordinates, "half_pixel") == 0;
  }
  return define_map(from, net_resize(from->net, &resizing));
}
