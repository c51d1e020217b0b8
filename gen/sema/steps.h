// Checks the steps of an arena.
#ifndef SHAPEC_SEMA_STEPS_H
#define SHAPEC_SEMA_STEPS_H

#include "sema/checker.h"

// Gives an arena that has its declared members its steps, their calls, the scratch space that those
// need, and the life of each member.
bool check_steps(checker *c, type *owner, const ast_body *body);

#endif
