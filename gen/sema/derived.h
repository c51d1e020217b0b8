// Extents of a kernel's fields that follow from the fields above, such as `2 * conv.filter.h` or
// `conv.stride_h + 1`. They are checked with the kernel, and worked out for each step.
#ifndef SHAPEC_SEMA_DERIVED_H
#define SHAPEC_SEMA_DERIVED_H

#include "sema/checker.h"
#include "sema/kernel.h"

// For the kernel that is being declared: checks the names in an extent, and sets `*is_derived` if
// one of them has a value only in a step.
bool derived_check(checker *c, const ast_expression *extent, bool *is_derived);

// The value in one step, whose `arguments` are complete for the fields above.
bool derived_value(checker *c, const declaration *callee, const step_argument *arguments,
                   const ast_expression *extent, formula *value);

#endif
