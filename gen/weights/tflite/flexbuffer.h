// Reads the options of a custom operator, which are usually a FlexBuffer with a map at its root.
#ifndef SHAPEC_WEIGHTS_TFLITE_FLEXBUFFER_H
#define SHAPEC_WEIGHTS_TFLITE_FLEXBUFFER_H

#include "graph/graph.h"
#include "weights/format.h"

// Adds an attribute for each entry of the map, if all are numbers, strings or lists of numbers.
// Otherwise it adds none and returns false. That is no failure: an operator may keep any bytes.
bool flexbuffer_add_attributes(model_graph *graph, graph_node *node, span bytes);

#endif
