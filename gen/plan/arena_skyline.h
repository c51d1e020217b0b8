// A partial plan that is filled from the bottom up, and whose changes can be undone.
#ifndef SHAPEC_PLAN_ARENA_SKYLINE_H
#define SHAPEC_PLAN_ARENA_SKYLINE_H

#include "plan/arena_group.h"

#include <stdbool.h>

// The `low` of a piece that has been placed, and the `floor` of a section that has no other.
#define SKYLINE_DONE INT64_MAX

// Sections from `first` to `last`.
typedef struct stretch {
  int first, last;
} stretch;

#define STRETCH_NONE ((stretch){INT32_MAX, -1})

static inline stretch stretch_join(stretch a, stretch b) {
  return (stretch){a.first < b.first ? a.first : b.first, a.last > b.last ? a.last : b.last};
}

// One of the group's items.
typedef struct piece {
  int64_t low;  // it cannot start below this
  int64_t rest; // where it would come to rest on the placed pieces; it floats if `low` is higher
  int64_t bytes, align;
  stretch life;
} piece;

typedef struct section {
  int64_t floor;    // the least `low` of its pieces
  int64_t unplaced; // bytes
  int64_t links;    // unplaced pieces that live on into the next section
  int witness;      // a piece that was last seen on the floor
  int born;         // the first piece that is born here or later
  int count;
  int *pieces; // all that live here
} section;

typedef struct skyline_change {
  int64_t *at, was;
} skyline_change;

typedef struct skyline {
  pool *memory;
  piece *pieces;
  section *sections; // with one more at the end, for its `born`
  int64_t capacity;
  int64_t work; // counts down
  LIST(skyline_change) trail;
  size_t changes;  // how much of the trail is in use
  stretch touched; // the lives of the pieces that the last move changed
  stretch blame;   // after a move that failed: sections whose pieces alone show that it must
} skyline;

// Returns false, and does nothing, if the group is too crowded to be searched in bounded memory.
bool skyline_start(skyline *sky, pool *memory, const arena_group *group);

// The moves return false if no plan within the capacity can follow. Each needs its piece or section
// to lie in a valley: no unplaced piece that it meets may have a lesser `low`.

// Puts a piece at its `low`.
bool skyline_place(skyline *sky, int index);
// Rules out that a piece starts at its `low`.
bool skyline_postpone(skyline *sky, int index);
// Postpones all the pieces on a section's floor.
bool skyline_abandon(skyline *sky, int at);

// Goes back to when `sky->changes` was `changes`.
void skyline_undo(skyline *sky, size_t changes);

#endif
