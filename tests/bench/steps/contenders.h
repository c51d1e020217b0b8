// Each network of net.shape twice: through `_run`, and written by hand with constant strides. Both
// use the same members of the same arena.
#ifndef SHAPEC_BENCH_STEPS_CONTENDERS_H
#define SHAPEC_BENCH_STEPS_CONTENDERS_H

#include "net.shape.h"

typedef void contender(void *arena, const net_weights *weights);

contender run_convolutions, run_depthwises, run_pools, run_sums;
contender hand_convolutions, hand_depthwises, hand_pools, hand_sums;

#endif
