// The translators, one for each format that has a graph. Each starts a network, adds every node's
// operators, and finishes it. NULL after a failure, which is recorded in the graph's file.
#ifndef SHAPEC_NETWORK_TRANSLATE_H
#define SHAPEC_NETWORK_TRANSLATE_H

#include "network/network.h"

// Chooses by the file's format.
network *net_translate(weight_file *file);

network *net_from_tflite(model_graph *graph);
network *net_from_onnx(model_graph *graph);

#endif
