// Seeded random numbers that are the same on every machine (SplitMix64).
#ifndef SHAPEC_TESTS_RANDOM_H
#define SHAPEC_TESTS_RANDOM_H

#include <stdint.h>
#include <stdlib.h>

// The first state of a test's numbers. SHAPEC_SEED changes it; `stream` tells tests apart.
static inline uint64_t random_seed(uint64_t stream) {
  const char *given = getenv("SHAPEC_SEED");
  uint64_t seed = given && *given ? strtoull(given, NULL, 10) : 1;
  return stream + ((seed - 1) << 32);
}

static inline uint64_t random_next(uint64_t *state) {
  uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

// From `low` to `high`, both included.
static inline int random_between(uint64_t *state, int low, int high) {
  return low + (int)(random_next(state) % (uint64_t)(high - low + 1));
}

#endif
