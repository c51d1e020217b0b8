// Completes a graph: gives symbolic extents their values, works out the shapes that the file omits,
// and folds the nodes whose results are the same in every run.
#ifndef SHAPEC_GRAPH_INFER_H
#define SHAPEC_GRAPH_INFER_H

#include "graph/graph.h"

// From `-D name=value`.
typedef struct graph_define {
  const char *name;
  int64_t value;
} graph_define;

// The name as -D spells it, if the model has such a symbolic extent; otherwise NULL. For use before
// graph_infer.
const char *graph_find_symbol(model_graph *graph, const char *name);

// Call it once, before the graph is used. A value whose shape stays open is no failure: it gets a
// `why_open`. It fails for a define that is negative, or that names no symbol of the model. Only
// ONNX models have symbols or omit shapes.
bool graph_infer(model_graph *graph, const graph_define *defines, size_t count);

#endif
