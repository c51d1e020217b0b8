// What ties a written file to the model that it came from. `pack` translates the model again, so
// the file records the values of its symbolic extents, and a checksum of all that the steps have
// taken from it. Without that, a retrained model's weights would meet the old one's zero points.
#ifndef SHAPEC_IMPORT_KERNELS_ORIGIN_H
#define SHAPEC_IMPORT_KERNELS_ORIGIN_H

#include "import/kernels/fit.h"

// The names of those constants.
#define ORIGIN_CHECKSUM "graph_checksum"
#define ORIGIN_SYMBOL_PREFIX "symbol_"

// Never negative. `fits` has an item for each operator.
int64_t origin_checksum(network *net, const kernel_fit *fits);

// The weight that state starts as has the key state_N.start, where N counts the network's states,
// and an output that is constant has output_N.value.
#define ORIGIN_STATE_FIELD "start"
#define ORIGIN_CONSTANT_OUTPUT_FIELD "value"

#endif
