// What the parts of the TFLite reader share. Field numbers are those of TFLite's schema.fbs.
#ifndef SHAPEC_WEIGHTS_TFLITE_READING_H
#define SHAPEC_WEIGHTS_TFLITE_READING_H

#include "graph/graph.h"
#include "weights/tflite/flatbuffer.h"

enum { SUBGRAPH_TENSORS, SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS, SUBGRAPH_OPERATORS };

typedef struct tflite_model {
  weight_file *file;
  flat_vector buffers, codes, subgraphs, external_groups;
  map external_buffers; // their tables, by id
  map compressed;       // by subgraph and tensor: those that the metadata lists as compressed
  bool has_compression;
  bool *is_subgraph_read;
} tflite_model;

// A variable with a starting value, or an input with one, is both a weight and an activation.
typedef struct tflite_tensor {
  flat_table table;
  const char *key;
  weight *item; // NULL if it has no data
  graph_value *value;
  bool is_edge;                 // an input or an output
  bool is_sizeless;             // it lives outside TFLite's arena, as a string or a resource does
  bool is_omitted;              // a note has said so
  bool lacks_rank;              // its shape is empty, and the file does not say that it is a scalar
  bool is_open[SHAPE_MAX_RANK]; // by axis: the extent in the file only stands in for the true one
  const int64_t *integers;      // its elements, if they follow from shapes alone; otherwise NULL
} tflite_tensor;

// The first subgraph is the model, and its weights are the file's. Another is read only if it
// gives the variables their first values.
typedef struct tflite_subgraph {
  tflite_model *model;
  size_t index;
  tflite_tensor *tensors;
  size_t tensor_count;
  bool states_ranks; // some tensor has `has_rank`, which older converters never set
  map keys;
} tflite_subgraph;

// The bytes of the model's buffer at that index, which must be in range.
span tflite_buffer(const tflite_model *model, size_t index);

// Gives each tensor its key, its value and, if it has data, its weight.
bool tflite_read_tensors(tflite_subgraph *subgraph, flat_table table);
// The tensor at a place in a list of indices. NULL past the end, and for -1, which stands for an
// optional operand that is not given.
tflite_tensor *tflite_find_tensor(const tflite_subgraph *subgraph, flat_vector indices,
                                  size_t place);
// Adds a note for each weight of a subgraph other than the first.
void tflite_omit_weights(const tflite_model *model, size_t subgraph);

// Adds the graph's nodes and, for the first subgraph, its inputs, outputs and steps.
bool tflite_read_subgraph(tflite_model *model, size_t index);

// Turns an operator's built-in or custom options into the node's attributes.
void tflite_read_options(model_graph *graph, graph_node *node, flat_table operator_table);

// The elements of a tensor, which may be NULL, if it is a constant or they follow from shapes. NULL
// unless there are that many, and all fit 32 bits.
const int64_t *tflite_known_integers(const tflite_subgraph *subgraph, const tflite_tensor *tensor,
                                     int64_t count);
// The elements of a node's result, if the node does arithmetic on shapes that are known; or NULL.
const int64_t *tflite_work_out_integers(const tflite_subgraph *subgraph, const graph_node *node,
                                        flat_vector inputs, const tflite_tensor *result);

// Works out the extents of a node's results that the file leaves open, or marks them unknown.
void tflite_settle_extents(const tflite_subgraph *subgraph, const graph_node *node,
                           flat_vector inputs, flat_vector outputs);

#endif
