// Operators that only move elements. They become conversions, so they need no kernel. Where all
// their sources are constants they give a constant instead, and add no operator.
//
// Each returns its result, which has the type and quantisation of its first source. Axes count from
// 0 and are never negative. What does not fit its tensor is a failure, not a precondition.
#ifndef SHAPEC_NETWORK_MOVES_H
#define SHAPEC_NETWORK_MOVES_H

#include "network/network.h"

// On each axis `count` indices from `start` on, `step` apart. A step may be negative.
const net_tensor *net_slice(network *net, const net_tensor *tensor, const int64_t *start,
                            const int64_t *step, const int64_t *count);
// `count` indices of one axis from `start` on: one part of a split.
const net_tensor *net_part(network *net, const net_tensor *tensor, int axis, int64_t start,
                           int64_t count);

// The parts must be quantised alike.
const net_tensor *net_concatenate(network *net, const net_tensor *const *parts, size_t count,
                                  int axis);

typedef enum net_border {
  NET_BORDER_FILL,      // f f | a b c
  NET_BORDER_REFLECT,   // c b | a b c
  NET_BORDER_SYMMETRIC, // b a | a b c
  NET_BORDER_EDGE,      // a a | a b c
  NET_BORDER_WRAP       // b c | a b c
} net_border;

// A negative amount cuts elements off. `fill` is the stored value, not the real one that a
// quantised element stands for.
const net_tensor *net_pad(network *net, const net_tensor *tensor, const int64_t *before,
                          const int64_t *after, net_border border, double fill);

// To these extents, by NumPy's rule.
const net_tensor *net_broadcast(network *net, const net_tensor *tensor, int rank,
                                const int64_t *extents);
// The whole tensor `repeats[i]` times along each axis i.
const net_tensor *net_tile(network *net, const net_tensor *tensor, const int64_t *repeats);

// The whole tensor, at the start of the result.
net_piece net_whole_piece(const net_tensor *tensor);

// Of state, this is the value that it has now, which later writes do not change.
const net_tensor *net_copy(network *net, const net_tensor *tensor);
void net_write_state(network *net, const net_tensor *state, const net_tensor *value);

#endif
