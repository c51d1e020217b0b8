// What shapec knows of each of ONNX's operators.
#ifndef SHAPEC_GRAPH_ONNX_OPERATORS_H
#define SHAPEC_GRAPH_ONNX_OPERATORS_H

#include "graph/onnx/folds.h"
#include "graph/onnx/rules.h"

typedef struct onnx_operator {
  const char *kinds;    // separated by spaces
  size_t fewest_inputs; // none of these first inputs may be absent
  onnx_rule *rule;
  onnx_fold *fold; // NULL if it has none
} onnx_operator;

// NULL for an operator that the table lacks.
const onnx_operator *onnx_find_operator(const graph_node *node);

// Whether that operator of ONNX's own domain gives another result in every run.
bool onnx_is_random(const char *kind);

// The kind under which axes_name_operands knows the node.
const char *onnx_axes_kind(const graph_node *node);

#endif
