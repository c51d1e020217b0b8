// The weights that a set of files offers, by key.
#ifndef SHAPEC_PACK_OFFERS_H
#define SHAPEC_PACK_OFFERS_H

#include "weights/set.h"

typedef struct offer {
  const weight *item;
  weight_file *file, *second_file; // the latter is NULL unless two files have the key
  bool is_used;                    // by the model; the others are suggested for missing keys
} offer;

typedef struct offers {
  pool *memory;
  LIST(offer *) listed;
  LIST(weight_file *) graphs; // the files that may find a weight that they do not list
  map by_key, by_alias;
  size_t comparisons;
} offers;

offers offers_gather(pool *memory, const weight_set *weights);

// NULL if absent.
offer *offers_find(offers *all, const char *key);

// An unused key that may have been meant for a missing one, or NULL.
const char *offers_nearest(offers *all, const char *key);

#endif
