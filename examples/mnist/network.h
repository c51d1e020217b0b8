#ifndef MNIST_NETWORK_H
#define MNIST_NETWORK_H

#include "mnist.shape.h"

// Reads the arena's `input` and writes its `output`. It needs no other memory.
void network_run(mnist_activations *arena, const mnist_weights *weights);

#endif
