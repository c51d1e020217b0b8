// The attributes of a tensor, and the layout that they give it.
#ifndef SHAPEC_SEMA_ARRANGE_H
#define SHAPEC_SEMA_ARRANGE_H

#include "sema/checker.h"

enum {
  ATTRIBUTE_ORDER,
  ATTRIBUTE_BLOCK,
  ATTRIBUTE_PITCH,
  ATTRIBUTE_STRIDES,
  ATTRIBUTE_ALIGN,
  ATTRIBUTE_TYPE,
  TENSOR_ATTRIBUTE_COUNT
};
#define TENSOR_ATTRIBUTE_NAMES "order", "block", "pitch", "strides", "align", "type"

// Lays out a tensor whose extents are set, from its attributes or else from `base`.
bool arrange_tensor(checker *c, type *t, const type *base, const ast_call *const *attributes);

#endif
