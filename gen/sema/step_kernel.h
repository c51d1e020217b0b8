// Checks a step that calls a kernel.
#ifndef SHAPEC_SEMA_STEP_KERNEL_H
#define SHAPEC_SEMA_STEP_KERNEL_H

#include "sema/step.h"

// Fills in the arguments of `step->call`. It adds a member to the arena, and to `step->scratch`,
// for each scratch field; `step->owner->members` must have room for them.
bool step_call_kernel(step_draft *step);

#endif
