// ONNX's tensors and their types.
#ifndef SHAPEC_WEIGHTS_ONNX_TENSOR_H
#define SHAPEC_WEIGHTS_ONNX_TENSOR_H

#include "graph/graph.h"
#include "weights/format.h"

// Adds a TensorProto as a weight, or as an omission if it holds strings. Returns its name.
const char *onnx_read_tensor(weight_file *file, span message);

// Sets the value's form, or its problem, from a TypeProto.
void onnx_read_type(weight_file *file, span message, graph_value *value);

#endif
