// Plans a declared arena.
#ifndef SHAPEC_PLAN_ARENA_MEMBERS_H
#define SHAPEC_PLAN_ARENA_MEMBERS_H

#include "sema/program.h"

// Gives each member its offset and the arena its size, or an open arena its order of stacking.
// `sizes` are those that its file sees. `*work_spent` counts the search that the
// file's arenas have used. False after an error.
bool plan_arena(pool *memory, type *t, const open_sizes *sizes, int64_t *work_spent,
                diagnostics *report);

#endif
