// What the parts of the ONNX reader share.
#ifndef SHAPEC_WEIGHTS_ONNX_READER_H
#define SHAPEC_WEIGHTS_ONNX_READER_H

#include "graph/onnx/type.h"
#include "weights/onnx/protobuf.h"

// Names mean something within the main graph, or within one call of a function.
typedef struct onnx_scope {
  map values; // graph_value by name
  map opsets; // int64_t by domain, which is "" for ONNX's own

  // For a function.
  const graph_node *caller;
  map absent;     // the parameters that the caller does not give
  map attributes; // graph_attribute by name: the caller's, or else the function's defaults
  int depth;
} onnx_scope;

typedef struct onnx_reader {
  weight_file *file;
  model_graph *graph;
  pool *memory;
  map functions;         // span by domain, name and overload
  size_t expanded_bytes; // of the functions whose calls have been replaced by their nodes
  size_t constant_node_count, subgraph_count;
} onnx_reader;

// tensor.c
// Adds a TensorProto as a constant and a weight. One of strings is an omission instead.
graph_value *onnx_read_initializer(onnx_reader *reader, span message);
// Adds a TensorProto as a constant alone. If it cannot be used, that is the value's `problem`.
graph_value *onnx_read_tensor(onnx_reader *reader, const char *name, span message);

// sparse.c
// Adds a SparseTensorProto as a constant, which has zeros where the file gives no element.
graph_value *onnx_read_sparse(onnx_reader *reader, const char *name, span message);
const char *onnx_sparse_name(onnx_reader *reader, span message);

// value.c
// The value of that name, which is added if it is new. NULL after a failure.
graph_value *onnx_find_value(onnx_reader *reader, onnx_scope *scope, const char *name);
// Reads a ValueInfoProto. Of several for one value, the first that gives a form stands.
graph_value *onnx_read_value(onnx_reader *reader, onnx_scope *scope, span message);

// attribute.c
graph_attribute onnx_read_attribute(onnx_reader *reader, span message);
// Gives the output of a Constant node the value in its attribute.
void onnx_define_constant(onnx_reader *reader, const onnx_scope *scope, graph_node *node);

// node.c
// Reads the OperatorSetIdProtos with that tag in a model or a function.
void onnx_read_opsets(onnx_reader *reader, onnx_scope *scope, span message, uint64_t tag);
void onnx_add_function(onnx_reader *reader, span message);
// Adds a NodeProto to the graph, or the nodes of the function that it calls. NULL after a failure.
const graph_node *onnx_read_node(onnx_reader *reader, onnx_scope *scope, span message);

// steps.c
// Adds the step for a node of the main graph, if it runs, and names its operands' axes.
void onnx_add_step(onnx_reader *reader, const graph_node *node);
void onnx_finish_steps(onnx_reader *reader);

#endif
