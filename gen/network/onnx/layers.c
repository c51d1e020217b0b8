// Convolutions, pools and products of matrices.
#include "network/onnx/translation.h"

#include <string.h>

static net_window window_of(const window_axis *axis) {
  return (net_window){axis->length, axis->stride, axis->dilation, axis->before, axis->after};
}

// A window along one axis is one of height 1. False if it has more than two axes.
static bool split_window(const onnx_window *window, net_window *h, net_window *w) {
  if (window->rank > 2) return false;
  *h = (net_window){.length = 1, .stride = 1, .dilation = 1};
  if (window->rank == 2) *h = window_of(&window->axes[0]);
  *w = window_of(&window->axes[window->rank - 1]);
  return true;
}

// ONNX's filter is [out, in, h, w]. It is depthwise if each of several channels is a group.
bool translate_conv(translation *from) {
  network *net = from->net;
  const onnx_type *filter_type = call_type(from->call, from->is_qlinear ? 3 : 1);
  net_convolution conv = {.result = map_result(from)};
  onnx_window window;
  if (!onnx_find_window(from->call, filter_type, &window) ||
      !split_window(&window, &conv.h, &conv.w))
    return false;
  conv.input = to_map(from, first_operand(from));
  conv.bias = plain_input(from, from->is_qlinear ? 8 : 2);
  const net_tensor *filter = second_operand(from, 0);
  int64_t out = filter_type->extent[0], in = filter_type->extent[1];
  if (in == 1 && node_integer(from->node, "group", 1) > 1) {
    filter = net_reshape(net, filter, 3, (int64_t[]){out, conv.h.length, conv.w.length});
    conv.filter = net_transpose(net, filter, (int[]){1, 2, 0});
    return define_map(from, net_depthwise_conv_2d(net, &conv));
  }
  filter = net_reshape(net, filter, 4, (int64_t[]){out, in, conv.h.length, conv.w.length});
  conv.filter = net_transpose(net, filter, (int[]){0, 2, 3, 1});
  return define_map(from, net_conv_2d(net, &conv));
}

// ONNX's filter is [group * in, out, h, w], and the operator's is [group * out, h, w, in].
bool translate_conv_transpose(translation *from) {
  network *net = from->net;
  const onnx_type *filter_type = call_type(from->call, 1);
  net_convolution conv = {.result = map_result(from)};
  onnx_window window;
  if (!onnx_find_transposed_window(from->call, filter_type, &window) ||
      !split_window(&window, &conv.h, &conv.w))
    return false;
  int64_t groups = node_integer(from->node, "group", 1), h = conv.h.length, w = conv.w.length;
  int64_t in = filter_type->extent[0] / groups, out = filter_type->extent[1];
  const net_tensor *filter = plain_input(from, 1);
  filter = net_reshape(net, filter, 5, (int64_t[]){groups, in, out, h, w});
  filter = net_transpose(net, filter, (int[]){0, 2, 3, 4, 1});
  conv.filter = net_reshape(net, filter, 4, (int64_t[]){groups * out, h, w, in});
  conv.input = to_map(from, plain_input(from, 0));
  conv.bias = plain_input(from, 2);
  return define_map(from, net_transpose_conv(net, &conv));
}

// A maximum of integers is the same under any scale, so it passes on the one that its input has.
static net_pooling start_pooling(translation *from) {
  bool takes_maximum = strcmp(from->name, "max_pool_2d") == 0;
  const net_tensor *input =
      takes_maximum ? net_operand(from->net, node_input(from->node, 0)) : first_operand(from);
  if (input && takes_maximum) from->result.quantisation = input->form.quantisation;
  return (net_pooling){.kind = from->name,
                       .input = to_map(from, input),
                       .counts_padding =
                           !takes_maximum && node_integer(from->node, "count_include_pad", 0),
                       .result = map_result(from)};
}

static bool hangs_over(const onnx_window *window, const onnx_type *input) {
  for (int i = 0; i < window->rank; i++) {
    const window_axis *axis = &window->axes[i];
    int64_t last = (axis->extent - 1) * axis->stride + (axis->length - 1) * axis->dilation;
    if (last >= axis->before + input->extent[window->first_axis + i] + axis->after) return true;
  }
  return false;
}

// An average that counts padding does not count what hangs over that, so its kernel must be told
// where the padding ends.
static void require_ends(const network *net) {
  const net_operator *op = net->operators.items[net->operators.count - 1];
  if (net_find_field(op, "count_include_pad")->need == NET_OPTIONAL) return;
  net_find_field(op, "pad_bottom")->need = net_find_field(op, "pad_right")->need = NET_NEEDED;
}

bool translate_pool(translation *from) {
  net_pooling pooling = start_pooling(from);
  onnx_window window;
  if (is_needed(node_output(from->node, 1)) || !onnx_find_window(from->call, NULL, &window) ||
      !split_window(&window, &pooling.h, &pooling.w))
    return false;
  const net_tensor *output = net_pool_2d(from->net, &pooling);
  if (output && pooling.counts_padding && hangs_over(&window, call_type(from->call, 0)))
    require_ends(from->net);
  return define_map(from, output);
}

bool translate_global_pool(translation *from) {
  net_pooling pooling = start_pooling(from);
  if (!pooling.input) return false;
  const int64_t *extents = pooling.input->form.extent;
  pooling.h = (net_window){.length = extents[1], .stride = 1, .dilation = 1};
  pooling.w = (net_window){.length = extents[2], .stride = 1, .dilation = 1};
  return define_map(from, net_pool_2d(from->net, &pooling));
}

// A constant takes the factor in; anything else needs the operator `mul`.
static const net_tensor *times(network *net, const net_tensor *tensor, double factor) {
  if (!tensor || factor == 1) return tensor;
  if (!net_is_float(tensor->form.dtype)) return net_fail(net, "scales integers");
  if (tensor->origin == NET_CONSTANT) return scaled_constant(net, tensor, factor);
  const net_tensor *number = net_filled(net, &(net_form){.dtype = tensor->form.dtype}, factor);
  return net_binary(net, "mul", tensor, number, (net_clamp){0}, &tensor->form);
}

static bool is_same_for_all_rows(const net_tensor *addend) {
  return addend->form.rank < 2 || (addend->form.rank == 2 && addend->form.extent[0] == 1);
}

// alpha * A * B + beta * C. C is the bias, unless it differs from row to row.
bool translate_gemm(translation *from) {
  network *net = from->net;
  static const int swapped[] = {1, 0};
  bool has_rows_out = node_integer(from->node, "transB", 0) != 0;
  const net_tensor *input = first_operand(from);
  const net_tensor *filter = second_operand(from, has_rows_out ? 0 : 1);
  if (node_integer(from->node, "transA", 0)) input = net_transpose(net, input, swapped);
  if (!has_rows_out) filter = net_transpose(net, filter, swapped);
  filter = times(net, filter, node_real(from->node, "alpha", 1));
  double beta = node_real(from->node, "beta", 1);
  size_t addend_place = from->is_qlinear ? 6 : 2;
  const net_tensor *addend = beta == 0 ? NULL : plain_input(from, addend_place);
  addend = times(net, addend, beta);

  net_product product = {.input = input, .filter = filter, .result = from->result};
  if (addend && is_same_for_all_rows(addend))
    product.bias = net_broadcast(net, addend, 2, (int64_t[]){1, from->result.extent[1]});
  const net_tensor *output = net_fully_connected(net, &product);
  if (!addend || product.bias) return define_result(from, output);
  if (from->is_qlinear) return false;
  return define_result(from, net_binary(net, "add", output, addend, (net_clamp){0}, &from->result));
}

// A vector is a matrix of one row on the left, and of one column on the right.
bool translate_matmul(translation *from) {
  network *net = from->net;
  const onnx_type *right = call_type(from->call, from->is_qlinear ? 3 : 1);
  const net_tensor *input = first_operand(from), *other = second_operand(from, right->rank - 1);
  if (!input || !other) return false;
  net_form result = from->result;
  if (other->form.rank == 1) {
    other = net_reshape(net, other, 2, (int64_t[]){right->extent[0], 1});
    result.extent[result.rank++] = 1;
  }
  if (input->form.rank == 1) {
    input = net_reshape(net, input, 2, (int64_t[]){1, input->form.extent[0]});
    result.extent[result.rank] = result.extent[result.rank - 1];
    result.extent[result.rank++ - 1] = 1;
  }
  // Axes of 1 before a constant matrix do not make it a batch.
  if (right->rank > 2 && onnx_count_between(right, 0, right->rank - 2) == 1 && other &&
      other->origin == NET_CONSTANT)
    other = net_reshape(net, other, 2, right->extent + right->rank - 2);
  return define_result(from, net_matmul(net, input, other, &result));
}
