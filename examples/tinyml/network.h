// The imported network, in static storage.
//
// A program that knows its model calls `net_activations_run(&arena, net_weights_packed, NULL)`. But
// if no step takes a weight, as in a model that only pools, the arena's functions have no such
// parameter. This program must suit any model, so it lets the compiler tell which kind it has.
#ifndef TINYML_NETWORK_H
#define TINYML_NETWORK_H

#include "net.shape.h"

static net_activations arena;

typedef void reset_with_weights(net_activations *, const net_weights *);
typedef void reset_alone(net_activations *);
typedef int run_with_weights(net_activations *, const net_weights *, void *);
typedef int run_alone(net_activations *, void *);

static inline void reset_network(void) {
  reset_with_weights *with_weights =
      _Generic(&net_activations_reset, reset_with_weights *: net_activations_reset, default: NULL);
  reset_alone *alone =
      _Generic(&net_activations_reset, reset_alone *: net_activations_reset, default: NULL);
  if (with_weights) with_weights(&arena, net_weights_packed);
  if (alone) alone(&arena);
}

// 0, or what the first kernel that fails returns.
static inline int run_network(void) {
  run_with_weights *with_weights =
      _Generic(&net_activations_run, run_with_weights *: net_activations_run, default: NULL);
  run_alone *alone =
      _Generic(&net_activations_run, run_alone *: net_activations_run, default: NULL);
  return with_weights ? with_weights(&arena, net_weights_packed, NULL) : alone(&arena, NULL);
}

#endif
