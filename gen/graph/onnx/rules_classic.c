// Rules for the domain ai.onnx.ml, whose operators take rows of features. One row may be a vector.
#include "graph/onnx/rules.h"

static int64_t count_rows(const onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  return input->rank == 1 ? 1 : input->extent[0];
}

static bool has_rows(onnx_call *call) {
  int rank = call_type(call, 0)->rank;
  return rank == 1 || rank == 2 || call_misfit(call);
}

bool rule_to_float(onnx_call *call) {
  call->results[0] = *call_type(call, 0);
  call->results[0].code = ONNX_FLOAT;
  return true;
}

// It gives a label for each row, and a score for each class. Labels that are strings have no shape.
bool rule_classifier(onnx_call *call) {
  const char *name = call_is(call, "LinearClassifier") ? "classlabels_ints" : "classlabels_int64s";
  const graph_attribute *labels = node_attribute(call->node, name, ATTRIBUTE_INTEGERS);
  if (!labels || labels->count < 2) return call_fail(call, "has no integers for its labels");
  call->results[0] = (onnx_type){ONNX_INT64, 1, {count_rows(call)}};
  call->results[1] = (onnx_type){ONNX_FLOAT, 2, {count_rows(call), (int64_t)labels->count}};
  return has_rows(call);
}

bool rule_regressor(onnx_call *call) {
  const char *name = call_is(call, "LinearRegressor") ? "targets" : "n_targets";
  int64_t targets = node_integer(call->node, name, 1);
  call->results[0] = (onnx_type){ONNX_FLOAT, 2, {count_rows(call), targets}};
  return has_rows(call);
}
