// A model flattened to its tensors.
#ifndef SHAPEC_SEMA_LEAVES_H
#define SHAPEC_SEMA_LEAVES_H

#include "sema/program.h"

// A member on the way from the model to a tensor.
typedef struct leaf_link {
  const member *declared;
  int64_t index; // if it is an array
  const struct leaf_link *outer;
} leaf_link;

// The strings and links last only for the visit.
typedef struct leaf {
  const char *path; // layers[3].wq
  const char *key;  // layers.3.wq, from the first key of each member
  const type *tensor;
  const member *declared;
  int64_t offset; // in bytes from the model's start
  const leaf_link *link;
} leaf;

// How many keys a tensor has, where members list several: at least 1, and at most LIMIT_KEYS.
size_t leaf_key_count(const leaf *found);

// One of them, in the order to try. Choice 0 is `found->key`.
const char *leaf_key(pool *memory, const leaf *found, size_t choice);

// Visits the leaves of a model or blob in the order declared, until `visit` returns false, and
// tells whether it never did. Callers first see that `leaf_count` is within LIMIT_LEAVES.
bool leaves_walk(const type *model, bool (*visit)(const leaf *found, void *context), void *context);

#endif
