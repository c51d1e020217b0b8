// Typed views: proves that a view is a value of an existing type, wherever it starts.
#ifndef SHAPEC_SEMA_VIEW_TYPED_H
#define SHAPEC_SEMA_VIEW_TYPED_H

#include "sema/draft.h"

// Gives the view the type `target`, which is named at `where`, if the two agree.
bool view_take_type(draft *d, const type *target, location where);

#endif
