// The axes of a tensor or view that is being made.
#ifndef SHAPEC_SEMA_AXES_H
#define SHAPEC_SEMA_AXES_H

#include "sema/checker.h"

// Refuses a name that one of `axes` has, in any letter case.
bool tensor_new_axis(checker *c, const axis *axes, int rank, const token *name);

// Adds the field for an axis's extent or stride.
formula tensor_add_field(checker *c, type *t, int index, bool is_stride);

#endif
