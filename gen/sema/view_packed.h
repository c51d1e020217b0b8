// What a packed element type asks of a view: it starts on a block, and keeps its rows in one piece.
// Both functions pass any view of another type.
#ifndef SHAPEC_SEMA_VIEW_PACKED_H
#define SHAPEC_SEMA_VIEW_PACKED_H

#include "sema/draft.h"

// For `step`, which would pull the values of a block apart if axis `i` were the row axis.
bool view_keeps_rows(const draft *d, int i, const char *step, location where);

// After the last step. What depends on run-time values is left to `_of` and `_fits`.
bool view_keeps_blocks(draft *d, location where);

#endif
