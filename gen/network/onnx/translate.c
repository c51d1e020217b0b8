// Translates an ONNX graph, node by node. A node in the table below becomes the operator that
// TFLite has for the same thing, or a conversion. Any other becomes an operator under its own name.
//
// Nodes are not fused. QuantizeLinear and DequantizeLinear around a float operator stay three
// operators, which is just what the model says; DequantizeLinear of a weight has been folded.
#include "network/translate.h"

#include "network/onnx/translation.h"

typedef struct row {
  const char *kinds;
  translator *translate;
  const char *name; // of the operator, where the translator asks; NULL for the kind in snake case
  size_t result_scale; // for a QLinear form, the place of the result's scale; otherwise 0
} row;

// These need no kernel, so they may have no elements.
static const row moves[] = {
    {"Flatten Identity Reshape Squeeze Unsqueeze", translate_reshape, NULL, 0},
    {"Dropout", translate_dropout, NULL, 0},
    {"Transpose", translate_transpose, NULL, 0},
    {"Slice", translate_slice, NULL, 0},
    {"Split", translate_split, NULL, 0},
    {"Gather", translate_gather, NULL, 0},
    {"Concat QLinearConcat", translate_concat, NULL, 0},
    {"Pad", translate_pad, NULL, 0},
    {"Expand", translate_expand, NULL, 0},
    {"Tile", translate_tile, NULL, 0},
    {"DepthToSpace", translate_depth_to_space, NULL, 0},
    {"SpaceToDepth", translate_space_to_depth, NULL, 0},
};

static const row elementwise[] = {
    {"Relu", translate_relu, NULL, 0},
    {"Clip", translate_clip, NULL, 0},
    {"LeakyRelu", translate_leaky_relu, NULL, 0},
    {"Sigmoid", translate_unary, "logistic", 0},
    {"Not", translate_unary, "logical_not", 0},
    {"Abs Ceil Celu Cos Elu Erf Exp Floor Gelu HardSigmoid HardSwish Log Mish Neg Reciprocal Round "
     "Selu Sign Sin Softplus Softsign Sqrt Swish Tanh ThresholdedRelu",
     translate_unary, NULL, 0},
    {"Cast CastLike", translate_cast, NULL, 0},
    {"QuantizeLinear", translate_quantize, NULL, 0},
    {"DequantizeLinear", translate_dequantize, NULL, 0},
    {"Add Sum", translate_binary, "add", 0},
    {"Div Equal Greater Less Mul Pow Sub", translate_binary, NULL, 0},
    {"Max", translate_binary, "maximum", 0},
    {"Min", translate_binary, "minimum", 0},
    {"PRelu", translate_binary, "prelu", 0},
    {"GreaterOrEqual", translate_binary, "greater_equal", 0},
    {"LessOrEqual", translate_binary, "less_equal", 0},
    {"And", translate_binary, "logical_and", 0},
    {"Or", translate_binary, "logical_or", 0},
    {"Xor", translate_binary, "not_equal", 0},
    {"Where", translate_where, NULL, 0},
    {"QLinearAdd", translate_binary, "add", 6},
    {"QLinearMul", translate_binary, "mul", 6},
    {"QLinearSigmoid", translate_unary, "logistic", 3},
    {"QLinearLeakyRelu", translate_leaky_relu, NULL, 3},
};

// These are only for tensors that have elements.
static const row layers[] = {
    {"Conv", translate_conv, NULL, 0},
    {"ConvTranspose", translate_conv_transpose, NULL, 0},
    {"Gemm", translate_gemm, NULL, 0},
    {"MatMul", translate_matmul, NULL, 0},
    {"AveragePool", translate_pool, "average_pool_2d", 0},
    {"MaxPool", translate_pool, "max_pool_2d", 0},
    {"GlobalAveragePool", translate_global_pool, "average_pool_2d", 0},
    {"GlobalMaxPool", translate_global_pool, "max_pool_2d", 0},
    {"GRU LSTM RNN", translate_recurrent, NULL, 0},
    {"Resize Upsample", translate_resize, NULL, 0},
    {"LogSoftmax Softmax", translate_softmax, NULL, 0},
    {"ReduceMean", translate_reduce, "mean", 0},
    {"ReduceSum", translate_reduce, "sum", 0},
    {"ArgMax ArgMin ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMin ReduceProd "
     "ReduceSumSquare",
     translate_reduce, NULL, 0},
    {"BatchNormalization", translate_batch_normalization, NULL, 0},
    {"InstanceNormalization", translate_instance_normalization, NULL, 0},
    {"LayerNormalization", translate_layer_normalization, NULL, 0},
    {"LRN", translate_lrn, "local_response_normalization", 0},
    {"QLinearConv", translate_conv, NULL, 6},
    {"QLinearMatMul", translate_matmul, NULL, 6},
    {"QGemm", translate_gemm, NULL, 7},
    {"QLinearAveragePool", translate_pool, "average_pool_2d", 3},
    {"QLinearGlobalAveragePool", translate_global_pool, "average_pool_2d", 3},
    {"QLinearSoftmax", translate_softmax, "softmax", 3},
    {"QLinearReduceMean", translate_reduce, "mean", 3},
};

static const row *find_in(const row *table, size_t count, const graph_node *node) {
  for (size_t i = 0; i < count; i++)
    if (kind_is_among(node->kind, table[i].kinds)) return &table[i];
  return NULL;
}

static bool is_empty(const graph_value *value) {
  return value_is_fixed(value) && form_count(&value->form) == 0;
}

static const row *find_row(const graph_node *node) {
  const row *found = find_in(moves, COUNT_OF(moves), node);
  if (!found) found = find_in(elementwise, COUNT_OF(elementwise), node);
  if (found || is_empty(node_input(node, 0)) || is_empty(node_output(node, 0))) return found;
  return find_in(layers, COUNT_OF(layers), node);
}

static bool are_native(graph_values values) {
  for (size_t i = 0; i < values.count; i++) {
    const graph_value *value = values.items[i];
    if (value_is_fixed(value) && value->form.raw) return false;
  }
  return true;
}

// Only the operators that shapec knows have rules, so this also tells them from others of the same
// name in another domain.
static bool is_inferred(const graph_node *node) {
  for (size_t place = 0; place < node->outputs.count; place++) {
    const graph_value *output = node_output(node, place);
    if (output && output->onnx->is_inferred) return true;
  }
  return false;
}

// A reshape needs no rule: if its extents are an input, those that the file states for it stand.
static bool can_translate(const graph_node *node, const row *found) {
  if (!found || !are_native(node->inputs) || !are_native(node->outputs)) return false;
  if (found->translate == translate_reshape) return !node->domain;
  bool needs_first_output = found->translate != translate_recurrent;
  return is_inferred(node) && (node_output(node, 0) || !needs_first_output);
}

static bool run_translator(network *net, const graph_node *node, const row *found) {
  onnx_call call = {.graph = net->graph, .node = node};
  translation from = {.net = net, .call = &call, .node = node};
  from.name = found->name ? found->name : net_snake_case(net->memory, node->kind);
  from.is_qlinear = found->result_scale != 0;
  if (node_output(node, 0)) from.result = net_form_of(net, node_output(node, 0));
  if (from.is_qlinear) from.result.quantisation = read_scales(&from, found->result_scale, -1);
  if (from.result.quantisation.count > 1 || net_has_failed(net)) return false;
  return found->translate(&from) && !net_has_failed(net);
}

static bool has_value(graph_values values, const graph_value *value) {
  for (size_t i = 0; i < values.count; i++)
    if (values.items[i] == value) return true;
  return false;
}

// What the node's subgraphs use follows its own inputs, in the order of first use. A result that
// nothing needs and that has no fixed size is not asked for.
static graph_node with_all_operands(network *net, const graph_node *node) {
  graph_node whole = *node;
  graph_values captured = {0};
  whole.inputs = whole.outputs = (graph_values){0};
  for (size_t i = 0; i < node->captures.count && captured.count <= NET_MOST_FIELDS; i++)
    if (!has_value(captured, node->captures.items[i]))
      LIST_PUSH(net->memory, captured, node->captures.items[i]);
  for (size_t i = 0; i < node->inputs.count; i++)
    LIST_PUSH(net->memory, whole.inputs, node->inputs.items[i]);
  for (size_t i = 0; i < captured.count; i++)
    LIST_PUSH(net->memory, whole.inputs, captured.items[i]);
  for (size_t i = 0; i < node->outputs.count; i++) {
    graph_value *output = node->outputs.items[i];
    LIST_PUSH(net->memory, whole.outputs,
              is_needed(output) || value_is_fixed(output) ? output : NULL);
  }
  return whole;
}

// What an operator means may depend on the opset, so a kernel can ask for that.
static void translate_generic(network *net, const graph_node *node) {
  graph_node whole = with_all_operands(net, node);
  net_operator *op = net_generic(net, &whole);
  if (!net_find_field(op, "opset"))
    net_add_integer(op, "opset", node->version)->need = NET_UNLISTED;
}

static bool has_needed_output(const graph_node *node) {
  for (size_t place = 0; place < node->outputs.count; place++)
    if (is_needed(node_output(node, place))) return true;
  return false;
}

static void translate_node(network *net, const graph_node *node) {
  net->node = node;
  const row *found = find_row(node);
  size_t operator_count = net->operators.count;
  if (can_translate(node, found) && run_translator(net, node, found)) return;
  net->operators.count = operator_count;
  net->graph->file->error = NULL;
  translate_generic(net, node);
}

static bool is_one_number(const graph_value *value) {
  return constant_is_known(value) && !value->form.raw && form_count(&value->form) == 1;
}

// An input of the model is quantised as the first node says that takes it with a scale.
static void find_input_scales(const model_graph *graph) {
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const graph_node *node = graph->nodes.items[i];
    const row *found = find_row(node);
    if (!found || (!found->result_scale && found->translate != translate_dequantize)) continue;
    graph_value *input = node_input(node, 0);
    const graph_value *scale = node_input(node, 1), *zero_point = node_input(node, 2);
    bool is_model_input = input && !input->writer && !input->is_constant && !input->form.raw;
    if (is_model_input && !input->quantisation.scale && is_one_number(scale) &&
        (!zero_point || is_one_number(zero_point)))
      input->quantisation = (graph_quantisation){.scale = scale, .zero_point = zero_point};
  }
}

// An input that nothing reads needs no size, but keeps its number.
static void empty_unread_inputs(model_graph *graph) {
  for (size_t i = 0; i < graph->inputs.count; i++) {
    graph_value *input = graph->inputs.items[i];
    if (input->onnx->is_read || value_is_fixed(input)) continue;
    if (!has_value(graph->outputs, input))
      onnx_set_type(graph, input, &(onnx_type){ONNX_UINT8, 1, {0}});
  }
}

network *net_from_onnx(model_graph *graph) {
  empty_unread_inputs(graph);
  find_input_scales(graph);
  network *net = net_start(graph);
  for (size_t i = 0; i < graph->nodes.count && !net_has_failed(net); i++) {
    const graph_node *node = graph->nodes.items[i];
    if (!node->is_folded && has_needed_output(node)) translate_node(net, node);
  }
  return net_finish(net);
}
