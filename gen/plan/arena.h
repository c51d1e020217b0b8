// Gives buffers offsets so that those that live in the same step never overlap, in as few bytes as
// a bounded amount of work can find. The same problem gets the same plan on every machine.
#ifndef SHAPEC_PLAN_ARENA_H
#define SHAPEC_PLAN_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ARENA_MAX_BUFFERS = 50000 };

// The most that a problem's buffers may come to, each with its alignment added.
#define ARENA_MAX_TOTAL (INT64_C(1) << 62)

// Work is counted in visits to a buffer or a step. One problem's search uses at most this much.
#define ARENA_MAX_WORK INT64_C(1500000000)

typedef struct arena_buffer {
  int64_t bytes;   // may be 0
  int64_t align;   // a power of two
  int first, last; // the steps in which it lives, both included
  int64_t offset;  // the answer
} arena_buffer;

typedef struct arena_plan {
  int64_t bytes;       // a multiple of every buffer's alignment
  int64_t lower_bound; // the bytes that live in the fullest step
  int fullest_step;    // the first of them
  bool smallest;       // it is proven that no plan has fewer bytes
  int64_t work;        // what the search used
} arena_plan;

// Sets every offset. The plan is no larger than first fit, largest first, would make it. The search
// stops at about `work_limit`, or sooner for a small problem.
arena_plan arena_plan_buffers(arena_buffer *buffers, size_t count, int64_t work_limit);

// Whether the buffers are aligned, inside `bytes` and apart. Shares no code with the planner.
bool arena_verify(arena_buffer *buffers, size_t count, int64_t bytes);

#endif
