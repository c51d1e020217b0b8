// The stage between checking and emitting: it makes the decisions that need a search.
#ifndef SHAPEC_PLAN_PROGRAM_H
#define SHAPEC_PLAN_PROGRAM_H

#include "sema/program.h"

// Plans the arenas and conversions of a checked file and of its imports, and names each file's
// layouts by a guard. False after errors, which go to `report`.
bool program_plan(pool *memory, program *file, diagnostics *report);

// Checks a file and plans it. NULL after errors.
const program *program_compile(pool *memory, const source *file, program_options *options,
                               diagnostics *report);

#endif
