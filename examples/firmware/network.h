#ifndef FIRMWARE_NETWORK_H
#define FIRMWARE_NETWORK_H

#include "lines.shape.h"

typedef lines_activations_scores_tensor network_scores;

// The result lies in the arena, until the next run.
const network_scores *network_run(lines_activations *arena, const lines_weights *weights,
                                  const lines_frame *frame);

#endif
