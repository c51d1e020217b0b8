#ifndef SHAPEC_GRAPH_ONNX_INFER_H
#define SHAPEC_GRAPH_ONNX_INFER_H

#include "graph/graph.h"

// Gives every node's results their shapes, folds the nodes that it can, and lists the steps anew.
void onnx_infer(model_graph *graph);

#endif
