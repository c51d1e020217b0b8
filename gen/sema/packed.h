// What a packed element type asks of a layout. Its blocks run along the row axis, which has a
// stride of 1, and for ggml's types every row is whole blocks. <shape/detail/packed/layout.h> has
// the same rules for numbers, and so covers the sizes that are known only at run time.
#ifndef SHAPEC_SEMA_PACKED_H
#define SHAPEC_SEMA_PACKED_H

#include "sema/checker.h"

// The longest axis of stride 1, where a run-time extent counts as the longest; -1 if there is none.
int packed_row_axis(const axis *axes, int rank);

// Whether these axes suit a packed type, as far as their numbers tell. Errors point at `where`.
bool packed_check_axes(checker *c, shape_dtype dtype, const axis *axes, int rank, location where);

// The same for a finished type. One that is not packed always passes.
bool packed_check_type(checker *c, const type *t);

#endif
