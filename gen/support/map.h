// A hash map from strings to pointers, kept in a pool. Starts as {0}.
#ifndef SHAPEC_SUPPORT_MAP_H
#define SHAPEC_SUPPORT_MAP_H

#include "support/pool.h"

typedef struct map {
  struct map_entry *entries;
  unsigned char *filter;
  size_t filter_bytes; // a power of two, once there is a key
} map;

// NULL if absent.
void *map_get(const map *table, const char *key);

// Adds the pair and returns NULL, or returns the value that the key already has. The key is not
// copied, and `value` is not NULL.
void *map_add(map *table, pool *memory, const char *key, void *value);

#endif
