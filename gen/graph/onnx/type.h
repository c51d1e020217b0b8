// ONNX's element types and shapes, as the format counts them. A value's form is the same thing in
// the words of the language, which differ for the types that it lacks: INT4[3, 4] is u8[3, 2].
#ifndef SHAPEC_GRAPH_ONNX_TYPE_H
#define SHAPEC_GRAPH_ONNX_TYPE_H

#include "graph/graph.h"
#include "weights/format.h"

// TensorProto.DataType.
typedef enum onnx_code {
  ONNX_UNDEFINED,
  ONNX_FLOAT,
  ONNX_UINT8,
  ONNX_INT8,
  ONNX_UINT16,
  ONNX_INT16,
  ONNX_INT32,
  ONNX_INT64,
  ONNX_STRING,
  ONNX_BOOL,
  ONNX_FLOAT16,
  ONNX_DOUBLE,
  ONNX_UINT32,
  ONNX_UINT64,
  ONNX_COMPLEX64,
  ONNX_COMPLEX128,
  ONNX_BFLOAT16,
  ONNX_FLOAT8E4M3FN,
  ONNX_FLOAT8E4M3FNUZ,
  ONNX_FLOAT8E5M2,
  ONNX_FLOAT8E5M2FNUZ,
  ONNX_UINT4,
  ONNX_INT4,
  ONNX_FLOAT4E2M1,
  ONNX_FLOAT8E8M0,
  ONNX_UINT2,
  ONNX_INT2
} onnx_code;

typedef struct onnx_type {
  onnx_code code;
  int rank;
  int64_t extent[SHAPE_MAX_RANK]; // EXTENT_UNKNOWN where the file leaves one open
} onnx_type;

// What an ONNX model says of a value, beyond its form.
typedef struct onnx_value {
  onnx_type type;                     // only if the value has no `problem`
  const char *symbol[SHAPE_MAX_RANK]; // the file's name for an open extent, or NULL
  bool is_stated;                     // the file itself gives it a form, if only an open one
  bool is_inferred;                   // a rule has given it its type, so its node's operands fit
  bool is_initializer;
  bool is_misused;                    // it is written twice, or read before it is written
  bool is_edge;                       // it is an input or an output of the graph
  bool is_read;                       // by some node
  bool follows_input;                 // some chain of nodes leads to it from an input
  const graph_value *open_because_of; // the first value in such a chain whose shape is open
} onnx_value;

// The problem of a value of which nothing is known.
extern const char onnx_no_shape[];

// ONNX_UNDEFINED for a number that names no type that shapec knows.
onnx_code onnx_code_of(int64_t number);
// NULL for strings and for ONNX_UNDEFINED.
const element_type *onnx_element_type(onnx_code code);

// Adds an activation that has no shape yet.
graph_value *onnx_add_value(model_graph *graph, const char *name);
// Gives the value that type and its form, or else a problem. Axes keep the names that they have.
void onnx_set_type(model_graph *graph, graph_value *value, const onnx_type *type);

// The extents must be known.
int64_t onnx_count(const onnx_type *type);
// The product of the extents from `first` up to, and not with, `end`.
int64_t onnx_count_between(const onnx_type *type, int first, int end);
bool onnx_same_extents(const onnx_type *one, const onnx_type *other);

bool onnx_is_real(onnx_code code);
// Whether the language has the type, so that a form's extents are the type's own.
bool onnx_is_native(onnx_code code);
// Whether the functions below can read the type. Of those, they can write the native ones.
bool onnx_is_number(onnx_code code);

// One of a constant's elements. Each converts as ONNX's Cast does: a real is cut toward zero, and
// an integer keeps its low bits.
int64_t onnx_integer_at(onnx_code code, const void *elements, int64_t index);
double onnx_real_at(onnx_code code, const void *elements, int64_t index);
void onnx_set_integer(onnx_code code, void *elements, int64_t index, int64_t integer);
void onnx_set_real(onnx_code code, void *elements, int64_t index, double real);

#endif
