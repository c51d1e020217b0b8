// A model flattened to its tensors.
#ifndef SHAPEC_SEMA_LEAVES_H
#define SHAPEC_SEMA_LEAVES_H

#include "sema/program.h"

// The strings last only for the visit.
typedef struct leaf {
  const char *path; // layers[3].wq
  const char *key;  // layers.3.wq
  const type *tensor;
  const member *declared;
  int64_t offset; // in bytes from the model's start
} leaf;

// Visits the leaves of a model or blob in the order declared, until `visit` returns false, and
// tells whether it never did. Callers first see that `leaf_count` is within LIMIT_LEAVES.
bool leaves_walk(const type *model, bool (*visit)(const leaf *found, void *context), void *context);

#endif
