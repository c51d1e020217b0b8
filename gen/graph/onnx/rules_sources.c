// Rules for operators whose results are made from a few numbers.
#include "graph/onnx/geometry.h"
#include "graph/onnx/rules.h"

#include <math.h>

bool rule_shape(onnx_call *call) {
  int first, end;
  onnx_find_shape_axes(call, &first, &end);
  call->results[0] = (onnx_type){ONNX_INT64, 1, {end - first}};
  return true;
}

bool rule_size(onnx_call *call) {
  call->results[0] = (onnx_type){.code = ONNX_INT64};
  return true;
}

bool rule_constant_of_shape(onnx_call *call) {
  const graph_attribute *fill = node_attribute(call->node, "value", ATTRIBUTE_TENSOR);
  if (!fill) return call_shape(call, NULL, 0, ONNX_FLOAT, &call->results[0]);
  if (!constant_is_known(fill->tensor) || onnx_count(&fill->tensor->onnx->type) != 1)
    return call_misfit(call);
  return call_shape(call, NULL, 0, fill->tensor->onnx->type.code, &call->results[0]);
}

// The difference is taken in the type of the elements, as runtimes take it.
static bool count_real_range(onnx_call *call, int64_t *count) {
  double start = NAN, limit = NAN, delta = NAN;
  if (!call_real(call, NULL, 0, &start) || !call_real(call, NULL, 1, &limit) ||
      !call_real(call, NULL, 2, &delta))
    return false;
  if (delta == 0) return call_misfit(call);
  double distance = limit - start;
  if (call_type(call, 0)->code != ONNX_DOUBLE) distance = (float)distance;
  double steps = ceil(distance / delta);
  if (!(steps <= ONNX_MAX_EXTENT)) return call_misfit(call);
  *count = steps > 0 ? (int64_t)steps : 0;
  return true;
}

static bool count_integer_range(onnx_call *call, int64_t *count) {
  int64_t start = 0, limit = 0, delta = 0;
  if (!call_integer(call, NULL, 0, &start) || !call_integer(call, NULL, 1, &limit) ||
      !call_integer(call, NULL, 2, &delta))
    return false;
  if (!delta) return call_misfit(call);
  *count = 0;
  if (delta > 0 ? limit <= start : limit >= start) return true;
  uint64_t distance = (uint64_t)limit - (uint64_t)start, stride = (uint64_t)delta;
  if (delta < 0) {
    distance = 0 - distance;
    stride = 0 - stride;
  }
  uint64_t steps = (distance - 1) / stride + 1;
  if (steps > ONNX_MAX_EXTENT) return call_misfit(call);
  *count = (int64_t)steps;
  return true;
}

bool rule_range(onnx_call *call) {
  onnx_type *result = &call->results[0];
  *result = (onnx_type){.code = call_type(call, 0)->code, .rank = 1};
  for (size_t place = 0; place < 3; place++)
    if (onnx_count(call_type(call, place)) != 1) return call_misfit(call);
  if (onnx_is_real(result->code)) return count_real_range(call, &result->extent[0]);
  return count_integer_range(call, &result->extent[0]);
}

bool rule_random(onnx_call *call) {
  onnx_code code = call_code(call, "dtype", ONNX_FLOAT);
  return call_shape(call, "shape", NO_PLACE, code, &call->results[0]);
}

bool rule_multinomial(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  int64_t samples = node_integer(call->node, "sample_size", 1);
  call->results[0] =
      (onnx_type){call_code(call, "dtype", ONNX_INT32), 2, {input->extent[0], samples}};
  return input->rank == 2 || call_misfit(call);
}

bool rule_one_hot(onnx_call *call) {
  const onnx_type *indices = call_type(call, 0);
  onnx_type *result = &call->results[0];
  result->code = call_type(call, 2)->code;
  double depth = -1;
  int axis;
  if (!call_real(call, NULL, 1, &depth) || !call_axis_attribute(call, -1, indices->rank + 1, &axis))
    return false;
  if (!(depth >= 0 && depth <= ONNX_MAX_EXTENT)) return call_misfit(call);
  return call_append_axes(call, result, indices, 0, axis) &&
         call_append(call, result, (int64_t)depth) &&
         call_append_axes(call, result, indices, axis, indices->rank);
}

// Before opset 11 there was no Range, and exporters wrote NonZero of a constant for it.
bool rule_non_zero(onnx_call *call) {
  const graph_value *input = node_input(call->node, 0);
  real_list elements;
  if (!constant_is_known(input) || !input->form.rank) return call_depends_on_data(call);
  if (!call_reals(call, NULL, 0, &elements)) return false;
  int64_t count = 0;
  for (size_t i = 0; i < elements.count; i++) count += elements.items[i] != 0;
  call->results[0] = (onnx_type){ONNX_INT64, 2, {input->form.rank, count}};
  return true;
}

bool rule_signal_window(onnx_call *call) {
  onnx_type *result = &call->results[0];
  *result = (onnx_type){call_code(call, "output_datatype", ONNX_FLOAT), 1, {-1}};
  return call_integer(call, NULL, 0, &result->extent[0]);
}

bool rule_mel_weight_matrix(onnx_call *call) {
  int64_t bins = -1, length = -1;
  if (!call_integer(call, NULL, 0, &bins) || !call_integer(call, NULL, 1, &length)) return false;
  call->results[0] =
      (onnx_type){call_code(call, "output_datatype", ONNX_FLOAT), 2, {length / 2 + 1, bins}};
  return length >= 0 || call_misfit(call);
}
