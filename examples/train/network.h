#ifndef TRAIN_NETWORK_H
#define TRAIN_NETWORK_H

#include "net.shape.h"

// Small random weights, and biases of zero.
void network_init(net_weights *weights, uint64_t *seed);

// The label that the network finds likeliest.
ptrdiff_t network_classify(const net_weights *weights, const net_picture *picture);

// Returns the batch's mean loss, and adds the gradient of that to `params->diff`.
double network_learn(net_params *params, const net_pictures *pictures, const net_labels *labels);

#endif
