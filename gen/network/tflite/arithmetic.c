// TFLite's operators that need a kernel and keep no state.
#include "graph/constant.h"
#include "network/quantisation.h"
#include "network/tflite/translator.h"

#include <string.h>

enum { PADDING_SAME, PADDING_VALID };

static const char *lower_case_kind(const tflite_translator *t) {
  return net_snake_case(t->net->memory, t->node->kind);
}

static int64_t option_of_axis(const tflite_translator *t, const char *name, char axis) {
  return node_integer(t->node, pool_format(t->net->memory, "%s_%c", name, axis), 1);
}

// SAME pads as much as the windows need, with the odd element at the end. `wide` is the extent that
// the window moves over, and `narrow` counts the windows.
static net_window read_window(const tflite_translator *t, char axis, int64_t length, int64_t wide,
                              int64_t narrow) {
  net_window window = {.length = length,
                       .stride = option_of_axis(t, "stride", axis),
                       .dilation = option_of_axis(t, "dilation", axis)};
  if (node_integer(t->node, "padding", PADDING_SAME) != PADDING_SAME) return window;
  double reach = (double)(length - 1) * (double)window.dilation + 1;
  double needed = (double)(narrow - 1) * (double)window.stride + reach - (double)wide;
  int64_t total = needed > 0 && needed < 0x1p40 ? (int64_t)needed : 0;
  window.pad_before = total / 2;
  window.pad_after = total - total / 2;
  return window;
}

// False after a failure.
static bool read_convolution(const tflite_translator *t, net_convolution *convolution) {
  *convolution = (net_convolution){.input = tflite_input(t, 0)};
  convolution->filter = tflite_input(t, 1);
  convolution->bias = tflite_optional_input(t, 2);
  convolution->clamp = tflite_clamp(t);
  convolution->result = tflite_result_form(t);
  if (net_has_failed(t->net)) return false;
  const int64_t *filter = convolution->filter->form.extent;
  const int64_t *input = convolution->input->form.extent, *output = convolution->result.extent;
  convolution->h = read_window(t, 'h', filter[1], input[1], output[1]);
  convolution->w = read_window(t, 'w', filter[2], input[2], output[2]);
  return true;
}

static bool conv_2d(tflite_translator *t) {
  net_convolution convolution;
  if (!read_convolution(t, &convolution)) return true;
  return tflite_finish(t, net_conv_2d(t->net, &convolution));
}

// The file's filter is [1, h, w, out].
static bool depthwise_conv_2d(tflite_translator *t) {
  net_convolution convolution;
  if (!read_convolution(t, &convolution)) return true;
  convolution.filter =
      net_reshape(t->net, convolution.filter, 3, convolution.filter->form.extent + 1);
  return tflite_finish(t, net_depthwise_conv_2d(t->net, &convolution));
}

// Its padding is that of the convolution which would lead from its output back to its input.
static net_window read_transposed_window(const tflite_translator *t, char axis, int64_t length,
                                         int64_t output) {
  int64_t stride = option_of_axis(t, "stride", axis);
  int64_t windows = stride > 0 ? (output + stride - 1) / stride : 0;
  return read_window(t, axis, length, output, windows);
}

// Its first operand is the shape of its output.
static bool transpose_conv(tflite_translator *t) {
  net_convolution convolution = {.input = tflite_input(t, 2)};
  convolution.filter = tflite_input(t, 1);
  convolution.bias = tflite_optional_input(t, 3);
  convolution.clamp = tflite_clamp(t);
  convolution.result = tflite_result_form(t);
  if (net_has_failed(t->net)) return true;
  const int64_t *filter = convolution.filter->form.extent, *output = convolution.result.extent;
  convolution.h = read_transposed_window(t, 'h', filter[1], output[1]);
  convolution.w = read_transposed_window(t, 'w', filter[2], output[2]);
  return tflite_finish(t, net_transpose_conv(t->net, &convolution));
}

static bool fully_connected(tflite_translator *t) {
  net_product product = {.input = tflite_input(t, 0)};
  product.filter = tflite_input(t, 1);
  product.bias = tflite_optional_input(t, 2);
  product.clamp = tflite_clamp(t);
  product.result = tflite_result_form(t);
  return tflite_finish(t, net_fully_connected(t->net, &product));
}

static const net_tensor *matrices(const tflite_translator *t, size_t place, const char *adjoint) {
  const net_tensor *tensor = tflite_input(t, place);
  if (!tensor || tensor->form.rank < 2 || !node_integer(t->node, adjoint, 0)) return tensor;
  int axes[SHAPE_MAX_RANK], last = tensor->form.rank - 1;
  for (int axis = 0; axis < last - 1; axis++) axes[axis] = axis;
  axes[last - 1] = last;
  axes[last] = last - 1;
  return net_transpose(t->net, tensor, axes);
}

static bool batch_matmul(tflite_translator *t) {
  const net_tensor *input = matrices(t, 0, "adj_x"), *other = matrices(t, 1, "adj_y");
  net_form result = tflite_result_form(t);
  return tflite_finish(t, net_matmul(t->net, input, other, &result));
}

static bool pool_2d(tflite_translator *t) {
  net_pooling pooling = {.kind = lower_case_kind(t), .input = tflite_input(t, 0)};
  pooling.clamp = tflite_clamp(t);
  pooling.result = tflite_result_form(t);
  if (net_has_failed(t->net)) return true;
  const int64_t *input = pooling.input->form.extent, *output = pooling.result.extent;
  pooling.h = read_window(t, 'h', option_of_axis(t, "window", 'h'), input[1], output[1]);
  pooling.w = read_window(t, 'w', option_of_axis(t, "window", 'w'), input[2], output[2]);
  // TFLite's pools of integers never rescale, whatever the file says of the output.
  pooling.result.quantisation = pooling.input->form.quantisation;
  return tflite_finish(t, net_pool_2d(t->net, &pooling));
}

static bool unary(tflite_translator *t) {
  net_form result = tflite_result_form(t);
  net_operator *op = net_unary(t->net, lower_case_kind(t), tflite_input(t, 0), &result);
  if (strcmp(t->node->kind, "GELU") == 0)
    net_add_option(op, "approximate", node_integer(t->node, "approximate", 0), 0);
  return tflite_finish(t, net_result(op));
}

static bool clip(tflite_translator *t) {
  const char *kind = t->node->kind;
  net_clamp clamp = {.has_min = true, .has_max = strcmp(kind, "RELU") != 0};
  clamp.min = strcmp(kind, "RELU_N1_TO_1") == 0 ? -1 : 0;
  clamp.max = strcmp(kind, "RELU6") == 0 ? 6 : 1;
  net_form result = tflite_result_form(t);
  return tflite_finish(t, net_clip(t->net, tflite_input(t, 0), clamp, &result));
}

static bool leaky_relu(tflite_translator *t) {
  net_form result = tflite_result_form(t);
  double alpha = node_real(t->node, "alpha", 0);
  return tflite_finish(t, net_leaky_relu(t->net, tflite_input(t, 0), alpha, &result));
}

static bool dequantise_constant(model_graph *graph, const graph_value *value, void *elements) {
  const net_tensor *source = value->recipe;
  const net_quantisation *quantisation = &source->form.quantisation;
  constant_data data;
  if (!constant_open(&data, graph, source->constant)) return false;
  int64_t count = net_count(&source->form), inner = 1;
  shape_tensor from = {.data = (void *)(uintptr_t)data.elements, .dtype = source->form.dtype};
  shape_layout_arrange(&from.layout, &count, 1, NULL, NULL);
  shape_copy(&(shape_tensor){elements, SHAPE_F32, false, from.layout}, &from);
  constant_close(&data);

  for (int axis = source->form.rank - 1; quantisation->count > 1 && axis > quantisation->axis;
       axis--)
    inner *= source->form.extent[axis];
  float *reals = elements;
  for (int64_t i = 0; quantisation->count && i < count; i++) {
    int64_t channel = i / inner % quantisation->count;
    double centred = (double)reals[i] - (double)quantisation->zero_points[channel];
    reals[i] = (float)(quantisation->scales[channel] * centred);
  }
  return true;
}

// Models that are stored in f16 dequantise each weight, which need not happen in every run.
static bool dequantize(tflite_translator *t) {
  const net_tensor *input = net_operand(t->net, node_input(t->node, 0));
  net_form result = tflite_result_form(t);
  if (!input || input->origin != NET_CONSTANT || result.dtype != SHAPE_F32) return unary(t);
  result = net_make_form(t->net, SHAPE_F32, input->form.rank, input->form.extent);
  return tflite_finish(t, net_computed(t->net, &result, dequantise_constant, input));
}

static bool binary(tflite_translator *t) {
  const net_tensor *input = tflite_input(t, 0), *other = tflite_input(t, 1);
  net_form result = tflite_result_form(t);
  return tflite_finish(
      t, net_binary(t->net, lower_case_kind(t), input, other, tflite_clamp(t), &result));
}

// SELECT may have one condition for each index of the first axis.
static bool select_elements(tflite_translator *t) {
  const net_tensor *condition = tflite_input(t, 0);
  const net_tensor *input = tflite_input(t, 1), *other = tflite_input(t, 2);
  net_form result = tflite_result_form(t);
  if (condition && condition->form.rank == 1 && strcmp(t->node->kind, "SELECT") == 0) {
    int64_t extents[SHAPE_MAX_RANK] = {condition->form.extent[0]};
    for (int axis = 1; axis < result.rank; axis++) extents[axis] = 1;
    condition = net_reshape(t->net, condition, result.rank, extents);
  }
  return tflite_finish(t, net_select(t->net, condition, input, other, &result));
}

static bool softmax(tflite_translator *t) {
  const net_tensor *input = tflite_input(t, 0);
  net_form result = tflite_result_form(t);
  double beta = node_real(t->node, "beta", 1);
  return tflite_finish(
      t, net_softmax(t->net, lower_case_kind(t), input, result.rank - 1, beta, &result));
}

static bool reduce(tflite_translator *t) {
  tflite_list axes;
  if (!tflite_read_list(t, 1, &axes)) return false;
  const net_tensor *input = tflite_input(t, 0);
  bool is_reduced[SHAPE_MAX_RANK] = {0};
  for (int i = 0; input && input->form.rank && i < axes.count; i++)
    is_reduced[tflite_axis(t, axes.items[i], input->form.rank)] = true;
  net_form result = tflite_result_form(t);
  return tflite_finish(t, net_reduce(t->net, lower_case_kind(t), input, is_reduced, &result));
}

static bool resize(tflite_translator *t) {
  net_resizing resizing = {.kind = lower_case_kind(t), .input = tflite_input(t, 0)};
  resizing.align_corners = node_integer(t->node, "align_corners", 0) != 0;
  resizing.half_pixel_centers = node_integer(t->node, "half_pixel_centers", 0) != 0;
  resizing.result = tflite_result_form(t);
  if (resizing.input) resizing.result.quantisation = resizing.input->form.quantisation;
  return tflite_finish(t, net_resize(t->net, &resizing));
}

static const tflite_rule_row rules[] = {
    {"CONV_2D", conv_2d},
    {"DEPTHWISE_CONV_2D", depthwise_conv_2d},
    {"TRANSPOSE_CONV", transpose_conv},
    {"FULLY_CONNECTED", fully_connected},
    {"BATCH_MATMUL", batch_matmul},
    {"AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D", pool_2d},
    {"ABS CAST CEIL COS ELU EXP FLOOR GELU HARD_SWISH LOG LOGICAL_NOT LOGISTIC NEG QUANTIZE ROUND "
     "RSQRT SIGN SIN SQRT SQUARE TANH",
     unary},
    {"RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1", clip},
    {"LEAKY_RELU", leaky_relu},
    {"DEQUANTIZE", dequantize},
    {"ADD ATAN2 BITWISE_XOR DIV EQUAL FLOOR_DIV FLOOR_MOD GREATER GREATER_EQUAL LESS LESS_EQUAL "
     "LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM MUL NOT_EQUAL POW PRELU RIGHT_SHIFT "
     "SQUARED_DIFFERENCE SUB",
     binary},
    {"SELECT SELECT_V2", select_elements},
    {"LOG_SOFTMAX SOFTMAX", softmax},
    {"ARG_MAX ARG_MIN MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM", reduce},
    {"RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", resize},
};

tflite_rule *tflite_find_arithmetic(const char *kind) {
  return tflite_search(rules, COUNT_OF(rules), kind);
}
