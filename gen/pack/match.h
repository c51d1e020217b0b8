// Finds the weight that fills each tensor of a model.
#ifndef SHAPEC_PACK_MATCH_H
#define SHAPEC_PACK_MATCH_H

#include "sema/leaves.h"
#include "weights/set.h"

typedef struct match {
  const type *tensor;
  const member *declared;
  int64_t offset; // in bytes from the model's start
  weight_file *file;
  const weight *item; // has the tensor's count of elements, but perhaps other extents
} match;

typedef LIST(match) matches;

// The shape that weight files have for a tensor: that of its from(), or else its own.
file_shape match_file_shape(const leaf *tensor);

// Lists the tensors that are not empty, by offset. False after reporting all that cannot be filled.
bool match_model(matches *found, pool *memory, const type *model, const weight_set *weights);

#endif
