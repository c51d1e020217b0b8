// Rules for operators that work element by element, or row by row.
#include "graph/onnx/geometry.h"
#include "graph/onnx/rules.h"

static onnx_type with_code(const onnx_type *type, onnx_code code) {
  onnx_type result = *type;
  result.code = code;
  return result;
}

// The result has the extents of input 0.
static bool retype(onnx_call *call, onnx_code code) {
  call->results[0] = with_code(call_type(call, 0), code);
  return code != ONNX_UNDEFINED || call_misfit(call);
}

bool rule_same(onnx_call *call) {
  return retype(call, call_type(call, 0)->code);
}

bool rule_test(onnx_call *call) {
  return retype(call, ONNX_BOOL);
}

bool rule_cast(onnx_call *call) {
  return retype(call, call_code(call, "to", ONNX_UNDEFINED));
}

bool rule_cast_like(onnx_call *call) {
  return retype(call, call_type(call, 1)->code);
}

bool rule_like(onnx_call *call) {
  return retype(call, call_code(call, "dtype", call_type(call, 0)->code));
}

bool rule_broadcast(onnx_call *call) {
  call->results[0] = *call_type(call, 0);
  for (size_t place = 1; place < call->node->inputs.count; place++) {
    if (!call_type(call, place)) return call_misfit(call);
    onnx_type other = onnx_aligned_type(call, place);
    if (!call_broadcast(call, &call->results[0], &other)) return false;
  }
  return true;
}

bool rule_compare(onnx_call *call) {
  if (!rule_broadcast(call)) return false;
  call->results[0].code = ONNX_BOOL;
  return true;
}

bool rule_where(onnx_call *call) {
  if (!rule_broadcast(call)) return false;
  call->results[0].code = call_type(call, 1)->code;
  return call_type(call, 2)->code == call->results[0].code || call_misfit(call);
}

// Each operand of a QLinear operator is followed by its scale and its zero point.
bool rule_qlinear_binary(onnx_call *call) {
  call->results[0] = *call_type(call, 0);
  if (!call_type(call, 3)) return call_misfit(call);
  return call_broadcast(call, &call->results[0], call_type(call, 3));
}

bool rule_qlinear_where(onnx_call *call) {
  call->results[0] = *call_type(call, 1);
  return call_broadcast(call, &call->results[0], call_type(call, 0)) &&
         call_broadcast(call, &call->results[0], call_type(call, 4));
}

// Exporters often name a mask that nothing reads, and no kernel writes it outside training.
bool rule_dropout(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  const graph_value *mask = node_output(call->node, 1);
  if (mask && (mask->onnx->is_read || mask->onnx->is_edge))
    call->results[1] = with_code(input, call->node->version < 10 ? input->code : ONNX_BOOL);
  return rule_same(call);
}

bool rule_quantize(onnx_call *call) {
  const onnx_type *zero_point = call_type(call, 2);
  return retype(call, zero_point ? zero_point->code : call_code(call, "output_dtype", ONNX_UINT8));
}

bool rule_dequantize(onnx_call *call) {
  return retype(call, call_code(call, "output_dtype", call_type(call, 1)->code));
}

bool rule_dynamic_quantize(onnx_call *call) {
  call->results[1] = (onnx_type){.code = ONNX_FLOAT};
  call->results[2] = (onnx_type){.code = ONNX_UINT8};
  return retype(call, ONNX_UINT8);
}

// In training, the further results are means and variances like those that it is given.
bool rule_batch_normalization(onnx_call *call) {
  for (size_t place = 1; place < call->node->outputs.count; place++)
    call->results[place] = *call_type(call, 3);
  return rule_same(call);
}

// The further results are each row's mean and inverse standard deviation.
bool rule_layer_normalization(onnx_call *call) {
  onnx_type rows = with_code(call_type(call, 0), call_code(call, "stash_type", ONNX_FLOAT));
  int first;
  if (!call_axis_attribute(call, -1, rows.rank, &first)) return false;
  for (int axis = first; axis < rows.rank; axis++) rows.extent[axis] = 1;
  call->results[1] = call->results[2] = rows;
  return rule_same(call);
}

bool rule_reduce(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  axis_list reduced;
  if (!onnx_find_reduced_axes(call, &reduced)) return false;
  bool keeps_axes = node_integer(call->node, "keepdims", 1) != 0;
  onnx_type *result = &call->results[0];
  result->code = input->code;
  for (int axis = 0; axis < input->rank; axis++) {
    if (!reduced.has[axis])
      result->extent[result->rank++] = input->extent[axis];
    else if (keeps_axes)
      result->extent[result->rank++] = 1;
  }
  return true;
}

bool rule_arg_reduce(onnx_call *call) {
  if (!rule_reduce(call)) return false;
  call->results[0].code = ONNX_INT64;
  return true;
}

bool rule_top_k(onnx_call *call) {
  onnx_type result = *call_type(call, 0);
  int64_t k = -1;
  int axis;
  if (!call_integer(call, "k", 1, &k) || !call_axis_attribute(call, -1, result.rank, &axis))
    return false;
  if (k > result.extent[axis]) return call_misfit(call);
  result.extent[axis] = k;
  call->results[0] = result;
  call->results[1] = with_code(&result, ONNX_INT64);
  return true;
}

// Input 0 has scores and input 1 labels. A second result has the scores' logarithms.
bool rule_loss(onnx_call *call) {
  call->results[0] = with_code(call_type(call, 1), call_type(call, 0)->code);
  if (!call_has_text(call, "reduction", "none")) call->results[0].rank = 0;
  call->results[1] = *call_type(call, 0);
  return true;
}
