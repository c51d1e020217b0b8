// The axes of a tensor or view that is being made.
#ifndef SHAPEC_SEMA_AXES_H
#define SHAPEC_SEMA_AXES_H

#include "sema/checker.h"

// Refuses a name that one of `axes` has, in any letter case.
bool tensor_new_axis(checker *c, const axis *axes, int rank, const token *name);

// Adds the field for an axis's extent or stride, and gives it as a formula. `value` is NULL for a
// `?`. If it can be written in open constants alone, the field is known to equal that.
formula tensor_add_field(checker *c, type *t, int index, bool is_stride, const formula *value);

// Reads an extent or a stride: a number, or else a field for a `?` or an open size.
bool tensor_read_size(checker *c, type *t, int index, bool is_stride,
                      const ast_expression *written);

// Gives axis `i` of a layout its numbers: 1 for a run-time extent, and 0 for a run-time stride.
void axis_stand_in(shape_layout *layout, int i, formula extent, formula stride);

#endif
