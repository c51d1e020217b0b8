// One conversion under test: buffers of the exact size, a dirty destination and the right answer.
#ifndef SHAPEC_TESTS_CONVERT_TRIAL_H
#define SHAPEC_TESTS_CONVERT_TRIAL_H

#include "reference.h"

typedef struct trial {
  shape_tensor dst, src;
  reference_options options;
  char *dst_memory, *src_memory, *expected;
} trial;

// Gives `dst` and `src`, whose types and layouts are set, memory at a random alignment. The
// options are set too.
void trial_start(trial *t, uint64_t *seed);

// Whether the destination is right, gaps included. Prints what is not, and dirties it again.
bool trial_passes(const trial *t, const char *label);

void trial_free(trial *t);

#endif
