// A model as a list of operators that no longer tells which format it came from. The translators
// from TFLite and ONNX build it, and the import for kernels matches it with the user's kernels.
//
// A tensor here has extents but no layout: where its elements lie is chosen later, to suit the
// kernels. So a reshape or a transpose is not an operator, but a new tensor that has the elements
// of another. ONNX's `y = Conv(x, w)`, with channels first, becomes
//
//     y = transpose(conv_2d(input: transpose(x), filter: transpose(w), stride_h: 1, ...))
//
// and those transposes cost nothing between two convolutions.
//
// An operator has named fields, and each field is a tensor. An option such as `stride_h` is a
// constant of rank 0. Operators that only move elements are in moves.h, and those that both formats
// have are in operators.h.
//
// All lives in the memory of the model's file. A function that fails records why in that file and
// returns NULL. From then on every function does nothing, so calls can be chained without a test,
// as long as the caller itself does not look into a tensor that may be NULL.
#ifndef SHAPEC_NETWORK_NETWORK_H
#define SHAPEC_NETWORK_NETWORK_H

#include "graph/graph.h"

typedef struct network network;

// An element q stands for the real number (q - zero_point) * scale.
typedef struct net_quantisation {
  int64_t count; // 0 if there is none, 1 for the whole tensor, or else the extent of `axis`
  const double *scales;
  const int64_t *zero_points;
  int axis;
} net_quantisation;

typedef struct net_form {
  shape_dtype dtype;
  int rank;
  int64_t extent[SHAPE_MAX_RANK];
  net_quantisation quantisation;
} net_form;

typedef enum net_origin {
  NET_INPUT,
  NET_RESULT,    // an operator writes it
  NET_STATE,     // it keeps its value from one run to the next
  NET_CONSTANT,  // it has the elements of `constant`, in row-major order
  NET_ABSENT,    // an optional operand that is not given; its extents are 0
  NET_RESHAPED,  // it has the elements of `source`, in row-major order
  NET_TRANSPOSED // its axis i is axis source_axis[i] of `source`
} net_origin;

typedef struct net_tensor {
  net_origin origin;
  net_form form;
  size_t index; // in its network's `tensors`
  const graph_value *constant;
  const struct net_tensor *source; // of state: the constant that it starts as, or NULL for zeros
  int source_axis[SHAPE_MAX_RANK];
  int depth; // how many reshapes and transposes lead to it
} net_tensor;

typedef enum net_access { NET_READ, NET_WRITE, NET_UPDATE } net_access;

// Whether a kernel must declare a field.
typedef enum net_need {
  NET_NEEDED,
  NET_NEEDED_UNLESS_ZERO, // optional if it is a constant whose elements are all 0
  NET_OPTIONAL, // its value changes nothing, or follows from the extents or from other fields
  NET_UNLISTED  // the same, and it is so seldom wanted that a first kernel file leaves it out
} net_need;

typedef struct net_field {
  const char *name;
  const net_tensor *tensor;
  net_access access;
  net_need need;

  // A name for each axis, as in "n h w c". NULL if axes go by their place.
  const char *axes;
  // The operator takes it element by element. It has the rank of the operator's other runs, and
  // each of its extents is either that of `output` or 1, to be broadcast.
  bool is_run;
  // If not NULL, fields that together tell the same, as in "multiplier shift". A kernel that has
  // all of them does not need this one.
  const char *unless;
} net_field;

// A box of elements that a move copies. All arrays go by axis, and both tensors have one rank.
typedef struct net_piece {
  const net_tensor *source;
  int64_t count[SHAPE_MAX_RANK];
  int64_t start[SHAPE_MAX_RANK];
  int64_t step[SHAPE_MAX_RANK];   // negative to go backwards, and 0 to repeat one element
  int64_t target[SHAPE_MAX_RANK]; // where it starts in the result
} net_piece;

// What an operator that only moves elements does. It has no fields, and needs no kernel.
typedef struct net_move {
  const net_tensor *result;
  LIST(net_piece) pieces;
  bool has_fill; // there is one piece, and all elements around it get `fill`, which is finite
  double fill;
} net_move;

// A kernel with more fields is not one that a person writes, and they are searched one by one.
#define NET_MOST_FIELDS 1000

typedef struct net_operator {
  network *net;
  const char *kind;       // as in "conv_2d"
  const char *name;       // as in "conv_2d_0", once the network is finished
  const graph_node *node; // the one that it came from, or NULL
  LIST(net_field *) fields;
  bool is_generic;      // its fields are the node's operands by their place, and its attributes
  const net_move *move; // NULL for one that needs a kernel
} net_operator;

// An input or an output of the model.
typedef struct net_edge {
  const graph_value *value;
  const net_tensor *tensor;
} net_edge;

typedef LIST(net_edge) net_edges;

struct network {
  model_graph *graph;
  pool *memory;
  const graph_node *node; // the one being translated, which messages name; the translator sets it
  LIST(net_tensor *) tensors;
  LIST(net_operator *) operators; // in the order they run
  net_edges inputs, outputs;

  // Private.
  map by_value, transposes;
};

// Translating a graph.

// A network that has the graph's inputs.
network *net_start(model_graph *graph);
// Adds the graph's outputs, drops the operators that nothing depends on, and names the others.
// Returns the network, or NULL if anything has failed.
network *net_finish(network *net);

// Records `the Conv node "stem" CAUSE`. Always NULL.
void *net_fail(network *net, const char *format, ...) PRINTF_LIKE(2, 3);
// The failure for operands whose extents do not suit the operator or each other.
void *net_disagree(network *net);
bool net_has_failed(const network *net);

// A value's type, extents and quantisation. It fails, and gives a scalar, if the value is NULL, has
// no fixed size, or has a type that the language lacks.
net_form net_form_of(network *net, const graph_value *value);
// The tensor that stands for an input, a constant, or a value that has been defined. It fails for
// any other value, and for NULL.
const net_tensor *net_operand(network *net, const graph_value *value);
// The same, but NULL gives NULL and does not fail.
const net_tensor *net_optional_operand(network *net, const graph_value *value);
// From now on the tensor stands for the value. It must have the value's type and count, and is
// reshaped to its extents. If the value is quantised, the tensor takes that quantisation.
void net_define(network *net, const graph_value *value, const net_tensor *tensor);

// Making tensors.

int64_t net_count(const net_form *form);
bool net_is_float(shape_dtype dtype);
// A form that is not quantised. It fails, and gives a scalar, past the language's limits.
net_form net_make_form(network *net, shape_dtype dtype, int rank, const int64_t *extents);

// A constant with a copy of these elements, which are of the form's type.
const net_tensor *net_constant(network *net, const net_form *form, const void *elements);
// A constant whose elements all have one value.
const net_tensor *net_filled(network *net, const net_form *form, double value);
// A constant whose elements are worked out only when they are asked for.
const net_tensor *net_computed(network *net, const net_form *form, graph_compute *compute,
                               const void *recipe);
const net_tensor *net_absent(network *net, shape_dtype dtype, int rank);
// State that starts as a constant of its form, or as zeros if `start` is NULL.
const net_tensor *net_state(network *net, const net_form *form, const net_tensor *start);

// Whether the tensor is a constant whose elements all have one value. It reads only short ones, and
// says no of the others. `value` gets the first element as an i64 or an f64, whichever holds it.
typedef union net_number {
  int64_t integer;
  double real;
} net_number;

bool net_is_uniform(network *net, const net_tensor *tensor, net_number *value);

// These give a constant for a constant, and do no work on its elements.
const net_tensor *net_reshape(network *net, const net_tensor *tensor, int rank,
                              const int64_t *extents);
// Axis i of the result is axis `axes[i]` of the tensor.
const net_tensor *net_transpose(network *net, const net_tensor *tensor, const int *axes);
// The same elements, with another meaning.
const net_tensor *net_quantised(network *net, const net_tensor *tensor,
                                net_quantisation quantisation);

// For the files of this folder: a tensor whose other parts the caller fills.
net_tensor *net_add_tensor(network *net, net_origin origin, const net_form *form);

// Making an operator, field by field. Each function returns the field, so that its `need` or
// `unless` can be set; that is never NULL, even after a failure. A field starts as NET_NEEDED,
// unless its tensor is absent. Names are not copied. The tensors that an operator reads must be
// made before the operator is.

net_operator *net_add_operator(network *net, const char *kind);

net_field *net_add_input(net_operator *op, const char *name, const net_tensor *tensor,
                         const char *axes);
// Its `tensor` is the new result. `name` is "output" or "output_N".
net_field *net_add_output(net_operator *op, const char *name, const net_form *form,
                          const char *axes);
// State that the operator reads and writes.
net_field *net_add_update(net_operator *op, const char *name, const net_tensor *state,
                          const char *axes);

// An i32, or an i64 if it does not fit.
net_field *net_add_integer(net_operator *op, const char *name, int64_t value);
// The same, and optional if it is `neutral`.
net_field *net_add_option(net_operator *op, const char *name, int64_t value, int64_t neutral);
// An f32.
net_field *net_add_real(net_operator *op, const char *name, double value);
// Lists have the one axis `i`. They are i32 if all fit, and else i64; or f32.
net_field *net_add_integers(net_operator *op, const char *name, const int64_t *values,
                            size_t count);
net_field *net_add_reals(net_operator *op, const char *name, const double *values, size_t count);

// NULL if it has none of that name.
net_field *net_find_field(const net_operator *op, const char *name);

#endif
