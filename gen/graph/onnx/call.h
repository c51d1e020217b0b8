// One node, as the rule for its shapes or the fold of its elements sees it.
//
// Many of ONNX's options began as attributes and became inputs in a later opset: `axes` of Squeeze,
// `pads` of Pad. So an option is asked for by both its name and its place.
#ifndef SHAPEC_GRAPH_ONNX_CALL_H
#define SHAPEC_GRAPH_ONNX_CALL_H

#include "graph/constant.h"
#include "graph/onnx/type.h"

// Rules see only extents, strides and paddings up to this, so that their arithmetic cannot
// overflow.
#define ONNX_MAX_EXTENT INT32_MAX

// For an option that has never been an input.
#define NO_PLACE SIZE_MAX

// A rule may set this many results without asking how many outputs the node has.
#define ONNX_FEWEST_RESULTS 4

typedef struct onnx_call {
  model_graph *graph;
  const graph_node *node;
  const char *cause;     // of a failure, as in "gives a shape that depends on data"
  onnx_type *results;    // for a rule: by output, starting as ONNX_UNDEFINED, which claims nothing
  constant_data *opened; // for a fold: by input
} onnx_call;

// These record a cause, unless there is one, and are always false.
bool call_fail(onnx_call *call, const char *cause);
bool call_misfit(onnx_call *call);
bool call_depends_on_data(onnx_call *call);

bool call_is(const onnx_call *call, const char *kind);
// Whether a string attribute has that text. An absent one has none.
bool call_has_text(const onnx_call *call, const char *name, const char *text);

// NULL if that input is not given.
const onnx_type *call_type(const onnx_call *call, size_t place);
// For a fold: the elements of an input that is given.
const void *call_elements(const onnx_call *call, size_t place);

typedef struct integer_list {
  const int64_t *items;
  size_t count;
  bool is_given;
} integer_list;

typedef struct real_list {
  const double *items;
  size_t count;
} real_list;

// An option, which is empty if it is not given. `name` may be NULL. They fail if the option is an
// input that is not a small constant.
bool call_integers(onnx_call *call, const char *name, size_t place, integer_list *list);
bool call_reals(onnx_call *call, const char *name, size_t place, real_list *list);
// An option of one number. If it is not given, `*number` stays as it is.
bool call_integer(onnx_call *call, const char *name, size_t place, int64_t *number);
bool call_real(onnx_call *call, const char *name, size_t place, double *number);

// Turns an axis that may count from the end into one that counts from 0.
bool call_axis(onnx_call *call, int64_t number, int rank, int *axis);
// The same for the attribute `axis`.
bool call_axis_attribute(onnx_call *call, int64_t absent, int rank, int *axis);

typedef struct axis_list {
  int count;
  int items[SHAPE_MAX_RANK];
  bool has[SHAPE_MAX_RANK]; // by axis
} axis_list;

// The option `axes`, none of which may be given twice. If it is not given, the list is empty.
bool call_axes(onnx_call *call, size_t place, int rank, axis_list *axes);
// The axes from 0 up to, and not with, `end`.
axis_list axes_up_to(int end);

// Makes a type from an option that lists extents.
bool call_shape(onnx_call *call, const char *name, size_t place, onnx_code code, onnx_type *type);
// Appends an extent to a type.
bool call_append(onnx_call *call, onnx_type *type, int64_t extent);
// Appends the extents of `from` from `first` up to, and not with, `end`.
bool call_append_axes(onnx_call *call, onnx_type *type, const onnx_type *from, int first, int end);
// Widens a type to take in the extents of another, by NumPy's rule.
bool call_broadcast(onnx_call *call, onnx_type *type, const onnx_type *other);

// The element type that an attribute such as `dtype` names, or `absent`.
onnx_code call_code(const onnx_call *call, const char *name, onnx_code absent);

#endif
