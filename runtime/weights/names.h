// Checks the names that a file gives to its tensors.
#ifndef SHAPE_WEIGHTS_NAMES_H
#define SHAPE_WEIGHTS_NAMES_H

#include "message.h"

SHAPE_BEGIN_PRIVATE

// Whether a name is UTF-8 with no NUL, and within the limits. `total` counts the bytes of the
// file's names. If it is not, `problem` is set to why.
bool shape_name_check(span name, size_t *total, message *problem);

SHAPE_END_PRIVATE

#endif
