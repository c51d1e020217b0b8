// Seeded allocation problems, and the plain planner that the real one is compared with.
#ifndef SHAPEC_TESTS_ARENA_PROBLEMS_H
#define SHAPEC_TESTS_ARENA_PROBLEMS_H

#include "plan/arena.h"

typedef struct problem_kind {
  int steps;
  int longest;                 // life, in steps
  int most_units;              // a buffer takes from one to this many times its alignment
  int least_shift, most_shift; // alignments are 1 << shift
} problem_kind;

void problem_random(arena_buffer *buffers, size_t count, problem_kind kind, uint64_t *seed);

// Cuts `bytes` by 1,024 steps into rectangles, so that a plan without a gap exists.
void problem_tiled(arena_buffer *buffers, size_t count, int bytes, uint64_t *seed);

// The same problem with time running backwards and the buffers shuffled.
void problem_disguise(arena_buffer *buffers, size_t count, uint64_t *seed);

// The lowest offset at which `buffers[placed]` meets none of those before it.
int64_t problem_lowest_free(const arena_buffer *buffers, size_t placed);

// The bytes that first fit needs: largest first, and of equal sizes the last first.
int64_t problem_greedy(const arena_buffer *buffers, size_t count);

#endif
