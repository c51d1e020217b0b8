// The clock of the benchmarks. C files need _POSIX_C_SOURCE or _XOPEN_SOURCE.
#ifndef SHAPEC_TESTS_TIMING_H
#define SHAPEC_TESTS_TIMING_H

#include <time.h>

static inline double timing_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
