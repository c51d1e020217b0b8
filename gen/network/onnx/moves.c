// Operators that only move elements, and so need no kernel. Their results keep whatever scale their
// input has, so that it reaches the model's outputs.
#include "network/onnx/translation.h"

#include "network/quantisation.h"

#include <math.h>

// A Gather with more runs of indices than this is left to a kernel.
#define MOST_GATHERED_RUNS 16

static const net_tensor *moved_input(const translation *from) {
  return net_operand(from->net, node_input(from->node, 0));
}

// Defining an output reshapes it.
bool translate_reshape(translation *from) {
  return define_result(from, moved_input(from));
}

// Outside training it keeps every element.
bool translate_dropout(translation *from) {
  const graph_node *node = from->node;
  int64_t is_training = node->version < 7 && !node_integer(node, "is_test", 0);
  if (!call_integer(from->call, NULL, 2, &is_training) || is_training) return false;
  const graph_value *mask = node_output(node, 1);
  if (is_needed(mask)) {
    net_form form = net_form_of(from->net, mask);
    net_define(from->net, mask, net_filled(from->net, &form, 1));
  }
  return translate_reshape(from);
}

bool translate_transpose(translation *from) {
  int axes[SHAPE_MAX_RANK] = {0};
  return onnx_find_permutation(from->call, axes) &&
         define_result(from, net_transpose(from->net, moved_input(from), axes));
}

bool translate_slice(translation *from) {
  onnx_slice slice;
  if (!onnx_find_slice(from->call, &slice)) return false;
  const net_tensor *input = moved_input(from);
  return define_result(from, net_slice(from->net, input, slice.start, slice.step, slice.count));
}

bool translate_split(translation *from) {
  const net_tensor *input = moved_input(from);
  int axis;
  if (!input || !call_axis_attribute(from->call, 0, input->form.rank, &axis)) return false;
  for (size_t place = 0; place < from->node->outputs.count; place++)
    if (!node_output(from->node, place)) return false;
  int64_t start = 0;
  for (size_t place = 0; place < from->node->outputs.count; place++) {
    const graph_value *part = node_output(from->node, place);
    int64_t length = part->form.extent[axis];
    net_define(from->net, part, net_part(from->net, input, axis, start, length));
    start += length;
  }
  return true;
}

// The slice for as many of the indices from `*next` on as lie evenly apart. It moves `*next` on.
static const net_tensor *gather_run(network *net, const net_tensor *input, int axis,
                                    const int64_t *indices, size_t count, size_t *next) {
  int64_t start[SHAPE_MAX_RANK] = {0}, step[SHAPE_MAX_RANK], taken[SHAPE_MAX_RANK];
  for (int i = 0; i < SHAPE_MAX_RANK; i++) {
    step[i] = 1;
    taken[i] = input->form.extent[i];
  }
  size_t first = *next, end = first + 1;
  if (end < count) step[axis] = indices[end] - indices[first];
  while (end < count && indices[end] - indices[end - 1] == step[axis]) end++;
  start[axis] = indices[first];
  taken[axis] = (int64_t)(end - first);
  *next = end;
  return net_slice(net, input, start, step, taken);
}

// With constant indices it is a slice, or a concatenation of a few.
bool translate_gather(translation *from) {
  const net_tensor *input = moved_input(from), *runs[MOST_GATHERED_RUNS];
  integer_list given;
  int axis;
  if (!input || !call_axis_attribute(from->call, 0, input->form.rank, &axis) ||
      !call_integers(from->call, NULL, 1, &given) || !given.count)
    return false;
  int64_t extent = input->form.extent[axis];
  int64_t *indices = POOL_ARRAY(from->net->memory, int64_t, given.count);
  for (size_t i = 0; i < given.count; i++) {
    if (given.items[i] < -extent || given.items[i] >= extent) return false;
    indices[i] = given.items[i] < 0 ? given.items[i] + extent : given.items[i];
  }
  size_t run_count = 0;
  for (size_t next = 0; next < given.count; run_count++) {
    if (run_count == MOST_GATHERED_RUNS) return false;
    runs[run_count] = gather_run(from->net, input, axis, indices, given.count, &next);
  }
  return define_result(from, net_concatenate(from->net, runs, run_count, axis));
}

// A part of QLinearConcat, under the scale of the result.
static const net_tensor *requantised_part(const translation *from, size_t place) {
  const net_tensor *part = quantised_input(from, place, -1);
  if (!part || net_quantised_alike(&part->form, &from->result)) return part;
  net_form form = part->form;
  form.quantisation = from->result.quantisation;
  return net_result(net_unary(from->net, "quantize", part, &form));
}

bool translate_concat(translation *from) {
  bool is_quantised = call_is(from->call, "QLinearConcat");
  int axis;
  if (!call_axis_attribute(from->call, 1, from->result.rank, &axis)) return false;
  if (is_quantised) from->result.quantisation = read_scales(from, 0, -1);
  LIST(const net_tensor *) parts = {0};
  size_t first = is_quantised ? 2 : 0;   // after the result's scale and zero point
  size_t spacing = is_quantised ? 3 : 1; // each part is followed by its own
  for (size_t place = first; place < from->node->inputs.count; place += spacing) {
    const net_tensor *part =
        is_quantised ? requantised_part(from, place) : plain_input(from, place);
    LIST_PUSH(from->net->memory, parts, part);
  }
  return define_result(from, net_concatenate(from->net, parts.items, parts.count, axis));
}

bool translate_pad(translation *from) {
  static const char *const modes[] = {[NET_BORDER_FILL] = "constant",
                                      [NET_BORDER_REFLECT] = "reflect",
                                      [NET_BORDER_EDGE] = "edge",
                                      [NET_BORDER_WRAP] = "wrap"};
  onnx_padding padding;
  double fill = 0;
  if (!onnx_find_padding(from->call, &padding) || !call_real(from->call, "value", 2, &fill))
    return false;
  if (!net_is_float(from->result.dtype) && !(fabs(fill) < 0x1p53)) return false;
  const char *mode = node_string(from->node, "mode", "constant");
  for (size_t border = 0; border < COUNT_OF(modes); border++)
    if (modes[border] && kind_is_among(mode, modes[border]))
      return define_result(from, net_pad(from->net, moved_input(from), padding.before,
                                         padding.after, (net_border)border, fill));
  return false;
}

bool translate_expand(translation *from) {
  const net_form *result = &from->result;
  return define_result(from,
                       net_broadcast(from->net, moved_input(from), result->rank, result->extent));
}

bool translate_tile(translation *from) {
  integer_list repeats;
  return call_integers(from->call, NULL, 1, &repeats) &&
         define_result(from, net_tile(from->net, moved_input(from), repeats.items));
}

// These two split the input into six axes, and put those in another order.
static bool reorder_blocks(const translation *from, const int64_t *extents, const int *order) {
  const net_tensor *blocks = net_reshape(from->net, moved_input(from), 6, extents);
  return define_result(from, net_transpose(from->net, blocks, order));
}

bool translate_depth_to_space(translation *from) {
  const int64_t *input = call_type(from->call, 0)->extent;
  int64_t n = input[0], c = from->result.extent[1], h = input[2], w = input[3];
  int64_t size = node_integer(from->node, "blocksize", 1);
  if (call_has_text(from->call, "mode", "CRD"))
    return reorder_blocks(from, (int64_t[]){n, c, size, size, h, w}, (int[]){0, 1, 4, 2, 5, 3});
  return reorder_blocks(from, (int64_t[]){n, size, size, c, h, w}, (int[]){0, 3, 4, 1, 5, 2});
}

bool translate_space_to_depth(translation *from) {
  const int64_t *input = call_type(from->call, 0)->extent;
  int64_t n = input[0], c = input[1], h = from->result.extent[2], w = from->result.extent[3];
  int64_t size = node_integer(from->node, "blocksize", 1);
  return reorder_blocks(from, (int64_t[]){n, c, h, size, w, size}, (int[]){0, 3, 5, 1, 2, 4});
}
