#ifndef TRAIN_RANDOM_H
#define TRAIN_RANDOM_H

#include <stdint.h>

// Uniform from 0 up to 1, and the same on every machine, which rand() is not.
static inline double random_fraction(uint64_t *seed) {
  *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (double)(*seed >> 32) / 4294967296.0;
}

#endif
