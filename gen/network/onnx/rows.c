// Operators that work along some of a tensor's axes: softmax, reductions and normalisations.
#include "network/onnx/translation.h"

// The input as a matrix whose rows have the axes from `first` on.
static const net_tensor *rows_from(const translation *from, const net_tensor *input, int first) {
  const onnx_type *type = call_type(from->call, 0);
  int64_t extents[] = {onnx_count_between(type, 0, first),
                       onnx_count_between(type, first, type->rank)};
  return net_reshape(from->net, input, 2, extents);
}

static net_form result_like(const translation *from, const net_tensor *tensor) {
  net_form form = tensor->form;
  form.dtype = from->result.dtype;
  form.quantisation = from->result.quantisation;
  return form;
}

// Before opset 13 it worked over its axis and all those after it together.
bool translate_softmax(translation *from) {
  int64_t opset = from->is_qlinear ? node_integer(from->node, "opset", 13) : from->node->version;
  bool flattens = opset < 13;
  int axis;
  if (!call_axis_attribute(from->call, flattens ? 1 : -1, from->result.rank, &axis)) return false;
  const net_tensor *input = first_operand(from);
  if (flattens) input = rows_from(from, input, axis);
  if (!input) return false;
  net_form result = result_like(from, input);
  return define_result(from,
                       net_softmax(from->net, from->name, input, flattens ? 1 : axis, 1, &result));
}

bool translate_reduce(translation *from) {
  axis_list axes;
  if (!onnx_find_reduced_axes(from->call, &axes)) return false;
  if (node_integer(from->node, "select_last_index", 0)) return false;
  const net_tensor *input = first_operand(from);
  bool changes_nothing =
      !axes.count && kind_is_among(from->node->kind, "ReduceMax ReduceMean "
                                                     "ReduceMin ReduceProd ReduceSum");
  if (changes_nothing) return define_result(from, input);
  return define_result(from, net_reduce(from->net, from->name, input, axes.has, &from->result));
}

static bool has_further_needed_output(const graph_node *node) {
  for (size_t place = 1; place < node->outputs.count; place++)
    if (is_needed(node_output(node, place))) return true;
  return false;
}

// In training it uses the batch's own statistics. Each range of opsets says so in its own way.
static bool is_training(const graph_node *node) {
  if (node->version < 7) return !node_integer(node, "is_test", 0);
  if (node->version < 14) return node_output(node, 1) != NULL;
  return node_integer(node, "training_mode", 0) != 0;
}

bool translate_batch_normalization(translation *from) {
  const net_form *result = &from->result;
  if (is_training(from->node) || result->rank < 2 || !net_is_float(result->dtype)) return false;
  net_form channels = *result;
  for (int axis = 0; axis < channels.rank; axis++)
    if (axis != 1) channels.extent[axis] = 1;
  channel_line line = normalization_line(from, &channels);
  const net_tensor *input = plain_input(from, 0);
  net_operator *op = net_add_operator(from->net, from->name);
  net_add_run(op, "input", input, result);
  net_add_run_output(op, result);
  net_add_run(op, "scale", line.scale, result);
  net_add_run(op, "bias", line.bias, result);
  return define_result(from, net_result(op));
}

// The input at a place as one number for each of a row's elements. If it is not given, zeros.
static const net_tensor *row_operand(const translation *from, size_t place, const net_form *row) {
  const net_tensor *tensor = plain_input(from, place);
  if (!tensor) tensor = net_filled(from->net, row, 0);
  tensor = net_broadcast(from->net, tensor, row->rank, row->extent);
  return net_reshape(from->net, tensor, 1, (int64_t[]){net_count(row)});
}

// `row` has the extents that the scale and the bias are broadcast to.
static const net_tensor *normalize(const translation *from, const net_tensor *input,
                                   const char *axes, const net_form *row) {
  const net_tensor *scale = row_operand(from, 1, row), *bias = row_operand(from, 2, row);
  if (!input || has_further_needed_output(from->node)) return NULL;
  net_operator *op = net_add_operator(from->net, from->name);
  net_add_input(op, "input", input, axes);
  net_add_output(op, "output", &input->form, axes);
  net_add_input(op, "scale", scale, "c");
  net_add_input(op, "bias", bias, "c")->need = NET_NEEDED_UNLESS_ZERO;
  net_add_real(op, "epsilon", node_real(from->node, "epsilon", 1e-5F));
  return net_result(op);
}

bool translate_instance_normalization(translation *from) {
  const net_tensor *input = to_map(from, plain_input(from, 0));
  if (!input) return false;
  net_form channels = net_make_form(from->net, input->form.dtype, 1, &input->form.extent[3]);
  return define_map(from, normalize(from, input, "n h w c", &channels));
}

bool translate_layer_normalization(translation *from) {
  const net_form *result = &from->result;
  int first;
  if (!call_axis_attribute(from->call, -1, result->rank, &first)) return false;
  net_form row =
      net_make_form(from->net, result->dtype, result->rank - first, result->extent + first);
  const net_tensor *input = rows_from(from, plain_input(from, 0), first);
  return define_result(from, normalize(from, input, "n c", &row));
}

// ONNX divides `alpha` by the size of the window. An even size has no radius.
bool translate_lrn(translation *from) {
  int64_t size = node_integer(from->node, "size", 0);
  const net_tensor *input = to_map(from, plain_input(from, 0));
  if (!input || size < 1 || size % 2 == 0) return false;
  net_operator *op = net_add_operator(from->net, from->name);
  net_add_input(op, "input", input, "n h w c");
  net_add_output(op, "output", &input->form, "n h w c");
  net_add_integer(op, "radius", size / 2);
  net_add_real(op, "bias", node_real(from->node, "bias", 1));
  net_add_real(op, "alpha", node_real(from->node, "alpha", 1e-4F) / (double)size);
  net_add_real(op, "beta", node_real(from->node, "beta", 0.75));
  return define_map(from, net_result(op));
}
