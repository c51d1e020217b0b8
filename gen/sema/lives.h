// Works out from an arena's steps when each member is alive.
#ifndef SHAPEC_SEMA_LIVES_H
#define SHAPEC_SEMA_LIVES_H

#include "sema/step.h"

// Fills in `owner->arena->lives`. `steps` has a draft for each step.
bool lives_settle(checker *c, type *owner, const step_draft *steps);

#endif
