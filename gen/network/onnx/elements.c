// Operators that work element by element.
#include "network/onnx/translation.h"

#include <math.h>

// The attributes of activation functions. A kernel must take each, unless TFLite's operator of the
// same name has it built in.
static const struct {
  const char *kind, *attribute;
  float absent;
  bool is_built_in; // at the value that it has when it is absent
} parameters[] = {
    {"Celu", "alpha", 1, false},           {"Elu", "alpha", 1, true},
    {"HardSigmoid", "alpha", 0.2F, false}, {"HardSigmoid", "beta", 0.5F, false},
    {"Selu", "alpha", 1.67326319F, false}, {"Selu", "gamma", 1.05070102F, false},
    {"Swish", "alpha", 1, false},          {"ThresholdedRelu", "alpha", 1, false},
};

bool translate_unary(translation *from) {
  net_operator *op = net_unary(from->net, from->name, first_operand(from), &from->result);
  for (size_t i = 0; i < COUNT_OF(parameters); i++) {
    if (!call_is(from->call, parameters[i].kind)) continue;
    double value = node_real(from->node, parameters[i].attribute, parameters[i].absent);
    net_field *field = net_add_real(op, parameters[i].attribute, value);
    if (parameters[i].is_built_in && value == parameters[i].absent) field->need = NET_OPTIONAL;
  }
  if (call_is(from->call, "Gelu"))
    net_add_option(op, "approximate", call_has_text(from->call, "approximate", "tanh"), 0);
  return define_result(from, net_result(op));
}

bool translate_relu(translation *from) {
  net_clamp clamp = {.has_min = true, .min = 0};
  return define_result(from, net_clip(from->net, plain_input(from, 0), clamp, &from->result));
}

bool translate_leaky_relu(translation *from) {
  double alpha = node_real(from->node, "alpha", 0.01F);
  return define_result(from, net_leaky_relu(from->net, first_operand(from), alpha, &from->result));
}

// Bounds that are known only at run time need `maximum` and `minimum`.
static bool clip_by_operands(const translation *from) {
  static const char *const kinds[] = {"maximum", "minimum"};
  const net_tensor *tensor = plain_input(from, 0);
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    const net_tensor *bound = plain_input(from, i + 1);
    if (bound)
      tensor = net_binary(from->net, kinds[i], tensor, bound, (net_clamp){0}, &from->result);
  }
  return define_result(from, tensor);
}

// A bound passes through a double, which does not hold every large integer.
static bool is_exact_bound(double bound, shape_dtype dtype) {
  if (isnan(bound)) return false;
  return net_is_float(dtype) || isinf(bound) || fabs(bound) < 0x1p53;
}

// If the bounds cross, all elements become the upper one.
bool translate_clip(translation *from) {
  double least = -INFINITY, most = INFINITY;
  if (!call_real(from->call, "min", 1, &least) || !call_real(from->call, "max", 2, &most))
    return clip_by_operands(from);
  shape_dtype dtype = from->result.dtype;
  if (!is_exact_bound(least, dtype) || !is_exact_bound(most, dtype))
    return from->node->version >= 11 && clip_by_operands(from);
  least = fmin(least, most);
  net_clamp clamp = {least > -INFINITY, most < INFINITY, least, most};
  return define_result(from, net_clip(from->net, plain_input(from, 0), clamp, &from->result));
}

bool translate_cast(translation *from) {
  const net_tensor *input = plain_input(from, 0);
  if (input && input->form.dtype == from->result.dtype) return define_result(from, input);
  return define_result(from, net_result(net_unary(from->net, "cast", input, &from->result)));
}

// Sum, Min and Max take any number of inputs, two at a time.
bool translate_binary(translation *from) {
  network *net = from->net;
  const net_tensor *total = first_operand(from);
  size_t count = from->is_qlinear ? 2 : from->node->inputs.count;
  for (size_t place = 1; place < count; place++) {
    const net_tensor *other =
        from->is_qlinear ? second_operand(from, -1) : plain_input(from, place);
    if (!from->is_qlinear) {
      onnx_type aligned = onnx_aligned_type(from->call, place);
      other = net_reshape(net, other, aligned.rank, aligned.extent);
    }
    total = net_binary(net, from->name, total, other, (net_clamp){0}, &from->result);
  }
  return define_result(from, total);
}

bool translate_where(translation *from) {
  const net_tensor *condition = plain_input(from, 0), *input = plain_input(from, 1);
  const net_tensor *other = plain_input(from, 2);
  return define_result(from, net_select(from->net, condition, input, other, &from->result));
}

// The scales of QuantizeLinear or DequantizeLinear, unless they are for blocks.
static net_quantisation read_linear_scales(const translation *from) {
  net_quantisation scales = read_scales(from, 1, 0);
  if (scales.count <= 1) return scales;
  bool fits = !node_integer(from->node, "block_size", 0) &&
              call_axis_attribute(from->call, 1, from->result.rank, &scales.axis) &&
              from->result.extent[scales.axis] == scales.count;
  if (!fits) net_fail(from->net, "has neither one scale nor one for each index of an axis");
  return scales;
}

bool translate_quantize(translation *from) {
  from->result.quantisation = read_linear_scales(from);
  if (net_has_failed(from->net) || net_is_float(from->result.dtype)) return false;
  net_operator *op = net_unary(from->net, "quantize", plain_input(from, 0), &from->result);
  net_add_integer(op, "ties_to_even", 1)->need = NET_OPTIONAL;
  return define_result(from, net_result(op));
}

bool translate_dequantize(translation *from) {
  net_quantisation scales = read_linear_scales(from);
  const net_tensor *input = net_quantised(from->net, plain_input(from, 0), scales);
  return define_result(from, net_result(net_unary(from->net, "dequantize", input, &from->result)));
}
