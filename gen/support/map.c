#include "support/map.h"

#define uthash_malloc(bytes) pool_allocate(memory, 1, bytes)
#define uthash_free(pointer, bytes) ((void)0)
#include <uthash.h>

struct map_entry {
  void *value;
  UT_hash_handle hh;
};

void *map_get(const map *table, const char *key) {
  struct map_entry *entry;
  HASH_FIND_STR(table->entries, key, entry);
  return entry ? entry->value : NULL;
}

void *map_add(map *table, pool *memory, const char *key, void *value) {
  unsigned length = (unsigned)strlen(key), hash;
  struct map_entry *entry;
  HASH_VALUE(key, length, hash);
  HASH_FIND_BYHASHVALUE(hh, table->entries, key, length, hash, entry);
  if (entry) return entry->value;
  entry = POOL_NEW(memory, struct map_entry);
  entry->value = value;
  HASH_ADD_KEYPTR_BYHASHVALUE(hh, table->entries, key, length, hash, entry);
  return NULL;
}
