// The steps of a view.
#ifndef SHAPEC_SEMA_VIEW_STEPS_H
#define SHAPEC_SEMA_VIEW_STEPS_H

#include "sema/draft.h"

bool view_apply_step(draft *d, const ast_call *step);

#endif
