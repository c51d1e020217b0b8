// What an arena has beyond its members, whose offsets are those of the plan.
#ifndef SHAPEC_SEMA_ARENA_H
#define SHAPEC_SEMA_ARENA_H

#include "sema/program.h"

typedef struct arena_life {
  int first, last; // steps, both included
} arena_life;

typedef struct arena {
  LIST(identity) steps; // `macro` is the step's number
  arena_life *lives;    // by member
  int64_t total;        // what the members would take side by side
  int64_t lower_bound;  // what they take in the fullest step
  int fullest_step;
  bool smallest; // it is proven that no plan has fewer bytes
} arena;

#endif
