// From a node's inputs to tensors, and from tensors to its outputs.
#include "network/onnx/translation.h"

#include "network/quantisation.h"

const net_tensor *plain_input(const translation *from, size_t place) {
  const net_tensor *tensor = net_optional_operand(from->net, node_input(from->node, place));
  if (!tensor || !net_is_quantised(&tensor->form)) return tensor;
  return net_quantised(from->net, tensor, (net_quantisation){0});
}

net_quantisation read_scales(const translation *from, size_t place, int axis) {
  real_list scales;
  integer_list given;
  if (!call_reals(from->call, NULL, place, &scales) ||
      !call_integers(from->call, NULL, place + 1, &given) || !scales.count ||
      (given.count > 1 && given.count != scales.count)) {
    net_fail(from->net, "has no constant scales and zero points");
    return (net_quantisation){0};
  }
  int64_t *zero_points = POOL_ARRAY(from->net->memory, int64_t, scales.count);
  for (size_t i = 0; given.count && i < scales.count; i++) {
    zero_points[i] = given.items[given.count > 1 ? i : 0];
    if (zero_points[i] < INT32_MIN || zero_points[i] > INT32_MAX)
      net_fail(from->net, "has a zero point that does not fit 32 bits");
  }
  return (net_quantisation){(int64_t)scales.count, scales.items, zero_points, axis};
}

const net_tensor *quantised_input(const translation *from, size_t place, int axis) {
  const net_tensor *tensor = net_operand(from->net, node_input(from->node, place));
  return net_quantised(from->net, tensor, read_scales(from, place + 1, axis));
}

const net_tensor *first_operand(const translation *from) {
  return from->is_qlinear ? quantised_input(from, 0, -1) : plain_input(from, 0);
}

const net_tensor *second_operand(const translation *from, int scale_axis) {
  return from->is_qlinear ? quantised_input(from, 3, scale_axis) : plain_input(from, 1);
}

bool is_needed(const graph_value *value) {
  return value && (value->onnx->is_read || value->onnx->is_edge);
}

bool define_result(const translation *from, const net_tensor *tensor) {
  // Scales along an axis would not survive every move, and each reader brings its own anyway.
  if (tensor && tensor->form.quantisation.count > 1)
    tensor = net_quantised(from->net, tensor, (net_quantisation){0});
  if (tensor) net_define(from->net, node_output(from->node, 0), tensor);
  return tensor != NULL;
}

static bool has_channels_last(const translation *from) {
  return node_integer(from->node, "channels_last", 0) != 0;
}

// The extents as [n, c, h, w], or as [n, h, w, c] for channels last. The rank is at least 2.
static void four_extents(const translation *from, const net_form *form, int64_t *extents) {
  bool is_last = has_channels_last(from);
  int first = is_last ? 1 : 2, count = form->rank - 2;
  int64_t height = 1, width = count > 0 ? form->extent[first + count - 1] : 1;
  for (int i = 0; i < count - 1; i++) height *= form->extent[first + i];
  extents[0] = form->extent[0];
  if (is_last)
    extents[3] = form->extent[form->rank - 1];
  else
    extents[1] = form->extent[1];
  extents[first] = height;
  extents[first + 1] = width;
}

const net_tensor *to_map(const translation *from, const net_tensor *tensor) {
  if (!tensor || tensor->form.rank < 2) return net_fail(from->net, "has no axis of channels");
  int64_t extents[4];
  four_extents(from, &tensor->form, extents);
  tensor = net_reshape(from->net, tensor, 4, extents);
  return has_channels_last(from) ? tensor : net_transpose(from->net, tensor, (int[]){0, 2, 3, 1});
}

net_form map_result(const translation *from) {
  net_form map = from->result;
  int64_t extents[4] = {0};
  if (map.rank >= 2) four_extents(from, &from->result, extents);
  static const int first[] = {0, 2, 3, 1}, last[] = {0, 1, 2, 3};
  const int *order = has_channels_last(from) ? last : first;
  map.rank = 4;
  for (int axis = 0; axis < 4; axis++) map.extent[axis] = extents[order[axis]];
  return map;
}

bool define_map(const translation *from, const net_tensor *map) {
  if (map && !has_channels_last(from)) map = net_transpose(from->net, map, (int[]){0, 3, 1, 2});
  return define_result(from, map);
}
