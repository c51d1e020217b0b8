// A model's graph, as an ONNX or TFLite file states it. It knows nothing of the compiler.
//
// A value is a tensor, and a node is one use of an operator. For `y = Conv(x, w)` there are three
// values and one node, whose inputs are x, w and NULL, for the bias that is not given. A value is
// either a constant, as w is, or an activation, which exists only while the model runs.
//
// A constant's elements are stored in the file or are worked out from other constants. Neither
// kind is touched until somebody asks for its elements: see constant.h.
//
// The nodes that write activations are also listed as steps, which is all that an arena needs.
//
// Everything here lives in the memory of the weight_file. A function that returns false or NULL
// for a fault has recorded the reason in that file.
#ifndef SHAPEC_GRAPH_GRAPH_H
#define SHAPEC_GRAPH_GRAPH_H

#include "weights/reader.h"

typedef struct model_graph model_graph;
typedef struct graph_node graph_node;
typedef struct graph_value graph_value;

// An element q stands for the real number (q - zero_point) * scale.
typedef struct graph_quantisation {
  const graph_value *scale;      // a constant, or NULL if the value is not quantised
  const graph_value *zero_point; // a constant, or NULL for zeros
  int axis;                      // the one that the scales run along, if there are several
  int64_t block_size;  // how many indices of that axis share a scale, or 0 for each its own
  const char *problem; // why these do not tell all, as in "has a quantisation of its own"; or NULL
} graph_quantisation;

// Writes all of a constant's elements, in row-major order and in this machine's byte order.
typedef bool graph_compute(model_graph *graph, const graph_value *value, void *elements);

struct graph_value {
  const char *name;
  size_t index; // in its graph's `values`
  tensor_form form;
  const char *problem;  // why it has no form, as in "is a sequence"; otherwise NULL
  const char *why_open; // more about a `problem` or an unknown extent, in such a phrase; or NULL
  const char *remark;   // what its form does not tell of its elements, for a comment; or NULL
  bool is_resizable;    // the extents are only those that the model starts with
  bool is_state;        // carried from one run to the next
  graph_quantisation quantisation;
  const graph_node *writer; // NULL for an input or a stored constant
  // Of an output whose extents were worked out: the form with open extents that the file states.
  tensor_form *open_form;

  // A constant has `stored` or `compute`, or neither if shapec cannot work it out. An activation
  // with `stored` starts with those elements.
  bool is_constant;
  const weight *stored;
  graph_compute *compute;
  const void *recipe; // whatever `compute` needs

  struct onnx_value *onnx; // for a value of an ONNX file: see onnx/type.h

  // Private to constant.c.
  const void *elements;
};

typedef LIST(graph_value *) graph_values;

typedef enum attribute_kind {
  ATTRIBUTE_INTEGERS,
  ATTRIBUTE_REALS,
  ATTRIBUTE_STRINGS,
  ATTRIBUTE_TENSOR,
  ATTRIBUTE_OPAQUE // such as a subgraph
} attribute_kind;

// A single number or string is a list of one, with `is_list` false.
typedef struct graph_attribute {
  const char *name;
  attribute_kind kind;
  bool is_list;
  bool is_redundant; // the node's other attributes tell all that it does
  size_t count;
  const int64_t *integers;
  const double *reals;
  const char *const *strings;
  graph_value *tensor; // a constant
  const void *bytes;   // of an opaque one: `count` of them, as the file encodes it; or NULL
} graph_attribute;

struct graph_node {
  const char *kind;   // the operator as the format spells it: "Conv" or "CONV_2D"
  const char *domain; // whose operator it is, as in "com.microsoft"; NULL for the format's own
  const char *name;   // NULL if the file gives none
  int64_t version;    // ONNX's opset of that domain, or TFLite's version of the operator
  size_t index;       // in its graph's `nodes`

  graph_values inputs, outputs; // by place. An optional operand that is not given is NULL
  graph_values captures;        // what its subgraphs use of this graph
  graph_values intermediates;   // inside a TFLite operator, which needs only their quantisation
  LIST(graph_attribute) attributes;
  bool is_random; // it gives another result in every run
  bool is_folded; // its outputs are constants, so it never runs
};

// A node that runs. It names only activations.
typedef struct graph_step {
  const char *kind;
  graph_values reads, writes;
  const graph_node *node;
  size_t number; // which goes into its name. It is its index, but see weights/onnx/steps.c
} graph_step;

// Nodes and steps are in the order they run.
struct model_graph {
  weight_file *file;
  graph_values values, inputs, outputs;
  LIST(graph_node *) nodes;
  LIST(graph_step) steps;
  const char *obstacle;  // why shapec may not plan the activations; or NULL
  bool has_stated_steps; // an ONNX file fixes every shape by itself, so folding keeps its steps

  // Private to constant.c.
  int64_t kept_bytes, allowance, weight_bytes;
  bool is_allowance_shared;
  int depth;
};

// Building a graph, which is for the readers.

// Gives the file its graph.
model_graph *graph_create(weight_file *file);

// An activation, whose form the caller fills. `name` may be NULL after a failure, and so is the
// result.
graph_value *graph_add_value(model_graph *graph, const char *name);
// The same for a value that shapec derives, which does not count against the file's limits.
graph_value *graph_add_derived(model_graph *graph, const char *name);
// A constant with the weight's key and form.
graph_value *graph_add_stored(model_graph *graph, const weight *item);

// Appends a copy of the node, and makes it the writer of its outputs.
graph_node *graph_add_node(model_graph *graph, const graph_node *node);
// Appends the step for a node: it reads and writes all the node's activations.
void graph_add_step(model_graph *graph, const graph_node *node);

// These add an attribute to a node. The name and the string are not copied.
void node_add_integer(model_graph *graph, graph_node *node, const char *name, int64_t integer);
void node_add_real(model_graph *graph, graph_node *node, const char *name, double real);
void node_add_string(model_graph *graph, graph_node *node, const char *name, const char *string);

// Reading a graph.

// Whether the value, which may be NULL, has a form whose extents are all known.
bool value_is_fixed(const graph_value *value);
// Why a value is not fixed, as a phrase such as "is a sequence".
const char *value_why_open(const graph_value *value);
// The product of a form's extents, which must all be known.
int64_t form_count(const tensor_form *form);

// Whether `kinds`, such as "Conv Gemm", has that one.
bool kind_is_among(const char *kind, const char *kinds);

// NULL for an operand that is not given, also past the last.
graph_value *node_input(const graph_node *node, size_t place);
graph_value *node_output(const graph_node *node, size_t place);

// NULL unless the node has an attribute of that name and kind.
const graph_attribute *node_attribute(const graph_node *node, const char *name,
                                      attribute_kind kind);
// The first item of such an attribute, or `absent`.
int64_t node_integer(const graph_node *node, const char *name, int64_t absent);
double node_real(const graph_node *node, const char *name, double absent);
const char *node_string(const graph_node *node, const char *name, const char *absent);

// For messages: `the Conv node "stem"`, or `the Conv node that writes "y"` if it has no name.
const char *node_describe(const model_graph *graph, const graph_node *node);

#endif
