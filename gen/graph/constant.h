// The elements of a graph's constants. They are read from the file, or worked out, only here, so a
// model's shapes can be imported without touching its large weights.
//
// Elements are always row-major and in this machine's byte order.
#ifndef SHAPEC_GRAPH_CONSTANT_H
#define SHAPEC_GRAPH_CONSTANT_H

#include "graph/graph.h"

// Constants that are worked out from one another nest at most this deep.
#define CONSTANT_MAX_DEPTH 256
// A constant is small if it has at most this many bytes.
#define CONSTANT_SMALL_BYTES (64 << 10)
// A graph keeps the elements of its small constants, up to this many bytes in all.
#define CONSTANT_MAX_KEPT_BYTES (64 << 20)

// Opening a constant may read and compute this many bytes, and 16 times those of the constant and
// of the file's weights. So no graph of a few nodes can ask for endless work.
#define CONSTANT_BASE_ALLOWANCE (256 << 20)

// Whether the value, which may be NULL, is a constant whose elements can be had.
bool constant_is_known(const graph_value *value);

// Adds a known constant whose elements `compute` will write when they are asked for.
graph_value *constant_add_computed(model_graph *graph, const char *name, const tensor_form *form,
                                   graph_compute *compute, const void *recipe);

// A constant's elements, aligned for their type.
typedef struct constant_data {
  const void *elements;
  void *heap; // private
} constant_data;

// The value must be known, or have `stored`. On failure there is nothing to close.
bool constant_open(constant_data *data, model_graph *graph, const graph_value *value);
void constant_close(constant_data *data);

// All the elements of a known constant that is not raw, as numbers in the graph's memory. These
// are for short operands, such as axes and scales. There are form_count(&value->form) of them.
const int64_t *constant_integers(model_graph *graph, const graph_value *value);
const double *constant_reals(model_graph *graph, const graph_value *value);

// Between these two, all constants that are opened share one allowance of bytes.
void constant_share_allowance(model_graph *graph, int64_t bytes);
void constant_end_sharing(model_graph *graph);

#endif
