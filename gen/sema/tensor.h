// Checks tensor types.
#ifndef SHAPEC_SEMA_TENSOR_H
#define SHAPEC_SEMA_TENSOR_H

#include "sema/arrange.h"

// A new tensor type. `attributes` are sorted as TENSOR_ATTRIBUTE_NAMES.
type *tensor_make(checker *c, identity id, const ast_type *written,
                  const ast_call *const *attributes);

const type *check_tensor(checker *c, identity id, const ast_type *written);

// Completes a tensor or view from its layout and span.
bool tensor_finish(checker *c, type *t);

#endif
