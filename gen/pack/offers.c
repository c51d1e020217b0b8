#include "pack/offers.h"

#include "support/spelling.h"

enum { MOST_COMPARISONS = 500000 };

static offer *add_offer(offers *all, map *table, const char *key, weight_file *file,
                        const weight *item) {
  offer *added = POOL_NEW(all->memory, offer);
  *added = (offer){.item = item, .file = file};
  offer *first = map_add(table, all->memory, key, added);
  if (first) first->second_file = file;
  return first ? NULL : added;
}

offers offers_gather(pool *memory, const weight_set *weights) {
  offers all = {.memory = memory};
  for (size_t i = 0; i < weights->files.count; i++) {
    weight_file *file = weights->files.items[i];
    for (size_t j = 0; j < file->weights.count; j++) {
      const weight *item = file->weights.items[j];
      offer *added = add_offer(&all, &all.by_key, item->key, file, item);
      if (added) LIST_PUSH(memory, all.listed, added);
    }
    for (size_t j = 0; j < file->aliases.count; j++)
      add_offer(&all, &all.by_alias, file->aliases.items[j], file, file->weights.items[0]);
    if (file->graph) LIST_PUSH(memory, all.graphs, file);
  }
  return all;
}

offer *offers_find(offers *all, const char *key) {
  offer *found = map_get(&all->by_key, key);
  if (found) return found;
  for (size_t i = 0; i < all->graphs.count; i++) {
    const weight *unlisted = weight_file_find(all->graphs.items[i], key);
    if (unlisted) add_offer(all, &all->by_key, unlisted->key, all->graphs.items[i], unlisted);
  }
  found = map_get(&all->by_key, key);
  return found ? found : map_get(&all->by_alias, key);
}

// Whether `key` is `tail` behind more parts, as when a wrapper has added "model.".
static bool ends_with_parts(const char *key, const char *tail) {
  size_t length = strlen(key), tail_length = strlen(tail);
  return length > tail_length && strchr("./", key[length - tail_length - 1]) &&
         strcmp(key + length - tail_length, tail) == 0;
}

const char *offers_nearest(offers *all, const char *key) {
  spelling search = {.word = key};
  if (all->comparisons > MOST_COMPARISONS) return NULL;
  all->comparisons += all->listed.count;
  for (size_t i = 0; i < all->listed.count; i++) {
    const char *other = all->listed.items[i]->item->key;
    if (all->listed.items[i]->is_used) continue;
    if (ends_with_parts(other, key) || ends_with_parts(key, other)) return other;
    spelling_consider(&search, other);
  }
  return search.best;
}
