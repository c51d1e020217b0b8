// uthash behind a Bloom filter. Most searches are for absent keys, and in a large map each link of
// a chain is a cache miss, while the filter stays in the cache. uthash's own filter has one size
// for every map; this one grows with the keys.
#include "support/map.h"

#define uthash_malloc(bytes) pool_allocate(memory, 1, bytes)
#define uthash_free(pointer, bytes) ((void)0)
#include <uthash.h>

// At most one bit in 16 is set.
enum { FILTER_BYTES_PER_KEY = 2 };

struct map_entry {
  void *value;
  UT_hash_handle hh;
};

static unsigned char *filter_byte(const map *table, unsigned hash) {
  return &table->filter[hash / 8 & (table->filter_bytes - 1)];
}

static void filter_add(map *table, const struct map_entry *entry) {
  *filter_byte(table, entry->hh.hashv) |= (unsigned char)(1U << entry->hh.hashv % 8);
}

static void filter_grow(map *table, pool *memory) {
  table->filter_bytes = table->filter_bytes ? table->filter_bytes * 4 : 32;
  table->filter = pool_allocate(memory, table->filter_bytes, 1);
  for (const struct map_entry *entry = table->entries; entry; entry = entry->hh.next)
    filter_add(table, entry);
}

static struct map_entry *find(const map *table, const char *key, unsigned length, unsigned hash) {
  struct map_entry *entry = NULL;
  if (table->filter && *filter_byte(table, hash) & 1U << hash % 8)
    HASH_FIND_BYHASHVALUE(hh, table->entries, key, length, hash, entry);
  return entry;
}

void *map_get(const map *table, const char *key) {
  unsigned length = (unsigned)strlen(key), hash;
  HASH_VALUE(key, length, hash);
  const struct map_entry *entry = find(table, key, length, hash);
  return entry ? entry->value : NULL;
}

void *map_add(map *table, pool *memory, const char *key, void *value) {
  unsigned length = (unsigned)strlen(key), hash;
  HASH_VALUE(key, length, hash);
  struct map_entry *entry = find(table, key, length, hash);
  if (entry) return entry->value;
  if (HASH_COUNT(table->entries) >= table->filter_bytes / FILTER_BYTES_PER_KEY)
    filter_grow(table, memory);
  entry = POOL_NEW(memory, struct map_entry);
  entry->value = value;
  HASH_ADD_KEYPTR_BYHASHVALUE(hh, table->entries, key, length, hash, entry);
  filter_add(table, entry);
  return NULL;
}
