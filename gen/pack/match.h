// Finds the weight that fills each tensor of a model.
#ifndef SHAPEC_PACK_MATCH_H
#define SHAPEC_PACK_MATCH_H

#include "sema/program.h"
#include "weights/set.h"

typedef struct match {
  const type *tensor;
  int64_t offset; // in bytes from the model's start
  weight_file *file;
  const weight *item;
} match;

typedef LIST(match) matches;

// Lists the tensors that are not empty, by offset. False after reporting all that cannot be filled.
bool match_model(matches *found, pool *memory, const type *model, const weight_set *weights);

#endif
