// Plans a declared arena.
#ifndef SHAPEC_PLAN_ARENA_MEMBERS_H
#define SHAPEC_PLAN_ARENA_MEMBERS_H

#include "sema/program.h"

// Gives each member its offset and the arena its size. `*work_spent` counts the search that the
// file's arenas have used. False after an error.
bool plan_arena(pool *memory, type *t, int64_t *work_spent, diagnostics *report);

#endif
