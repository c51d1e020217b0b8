// Guesses how large an open type will be, for the planner to order an open arena's members by.
#ifndef SHAPEC_PLAN_ESTIMATE_H
#define SHAPEC_PLAN_ESTIMATE_H

#include "sema/program.h"

// From 1 to 2^44. It is exact for a tensor whose open constants -D has all fixed. `sizes` are those
// that the member's file sees.
int64_t estimate_member_bytes(pool *memory, const open_sizes *sizes, const member *m);

#endif
