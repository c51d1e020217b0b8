// First fit: each item in turn takes the lowest offset that is free for all its life.
//
// The bytes in use are kept in a segment tree over the sections, as sorted, merged ranges. An item
// meets those that are alive in its first section and those that are born during its life, and the
// tree holds each kind in a logarithmic number of sets.
#include "plan/arena_group.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct range {
  int64_t start, end;
} range;

typedef struct range_set {
  range *ranges;
  size_t count, capacity;
} range_set;

// Node 1 is the root, and section s is node `leaves + s`.
typedef struct tree {
  pool memory;
  int leaves;
  int64_t work;
  range_set *alive; // the items that live in all of a node's sections, but not all of its parent's
  range_set *born;  // the items whose first section is one of a node's
} tree;

enum {
  MAX_SETS = 3 * 32,
  SLOW_WORK = 200000000, // after this much, no other order is tried
};

typedef struct set_list {
  range_set *sets[MAX_SETS];
  int count;
} set_list;

static void add_ancestors(set_list *list, range_set *nodes, int leaf) {
  for (int node = leaf; node > 0; node /= 2) list->sets[list->count++] = &nodes[node];
}

// The fewest nodes that make up the leaves from `first` to `last`.
static void add_cover(set_list *list, range_set *nodes, int first, int last) {
  for (int end = last + 1; first < end; first /= 2, end /= 2) {
    if (first % 2) list->sets[list->count++] = &nodes[first++];
    if (end % 2) list->sets[list->count++] = &nodes[--end];
  }
}

static void set_add(range_set *set, pool *memory, range added) {
  if (set->count == set->capacity) {
    set->capacity = 2 * set->capacity + 1;
    range *larger = POOL_ARRAY(memory, range, set->capacity);
    if (set->count) memcpy(larger, set->ranges, set->count * sizeof *larger);
    set->ranges = larger;
  }
  size_t after = set->count;
  while (after > 0 && set->ranges[after - 1].start > added.end) after--;
  size_t at = after;
  for (; at > 0 && set->ranges[at - 1].end >= added.start; at--) {
    const range *touched = &set->ranges[at - 1];
    if (touched->start < added.start) added.start = touched->start;
    if (touched->end > added.end) added.end = touched->end;
  }
  memmove(&set->ranges[at + 1], &set->ranges[after], (set->count - after) * sizeof added);
  set->ranges[at] = added;
  set->count = at + 1 + set->count - after;
}

static int64_t lowest_free(const set_list *list, const arena_item *item, int64_t *work) {
  size_t passed[MAX_SETS] = {0};
  int64_t offset = 0;
  for (bool moved = true; moved; *work += list->count) {
    moved = false;
    for (int i = 0; i < list->count; i++) {
      const range_set *set = list->sets[i];
      for (; passed[i] < set->count; passed[i]++) {
        const range *used = &set->ranges[passed[i]];
        if (used->start >= offset + item->bytes) break;
        if (used->end <= offset) continue;
        offset = arena_round_up(used->end, item->align);
        moved = true;
      }
    }
  }
  return offset;
}

static int64_t place(tree *used, const arena_item *item) {
  int first = used->leaves + item->first, last = used->leaves + item->last;
  set_list met = {.count = 0}, joined = {.count = 0};
  add_ancestors(&met, used->alive, first);
  add_cover(&met, used->born, first + 1, last);
  int64_t offset = lowest_free(&met, item, &used->work);

  add_cover(&joined, used->alive, first, last);
  add_ancestors(&joined, used->born, first);
  for (int i = 0; i < joined.count; i++)
    set_add(joined.sets[i], &used->memory, (range){offset, offset + item->bytes});
  return offset;
}

// An item's place in the queue: the larger keys go first.
typedef struct turn {
  int64_t key, tie;
  int item;
} turn;

static int compare_turns(const void *left, const void *right) {
  const turn *a = left, *b = right;
  if (a->key != b->key) return a->key > b->key ? -1 : 1;
  return (a->tie < b->tie) - (a->tie > b->tie);
}

typedef enum order { LARGEST_LATEST, LARGEST_EARLIEST, MOST_ALIGNED, ORDER_COUNT } order;

// Returns the work done.
static int64_t fit_in_order(arena_group *group, order by) {
  tree used = {.leaves = group->sections};
  used.alive = POOL_ARRAY(&used.memory, range_set, 2 * (size_t)used.leaves);
  used.born = POOL_ARRAY(&used.memory, range_set, 2 * (size_t)used.leaves);
  turn *turns = POOL_ARRAY(&used.memory, turn, (size_t)group->count);
  for (int i = 0; i < group->count; i++) {
    const arena_item *item = &group->items[i];
    turns[i] = (turn){by == MOST_ALIGNED ? item->align : item->bytes,
                      by == LARGEST_LATEST ? item->buffer : -item->buffer, i};
  }
  qsort(turns, (size_t)group->count, sizeof *turns, compare_turns);

  int64_t *offsets = POOL_ARRAY(&used.memory, int64_t, (size_t)group->count);
  for (int i = 0; i < group->count; i++)
    offsets[turns[i].item] = place(&used, &group->items[turns[i].item]);
  arena_group_offer(group, offsets);
  pool_free(&used.memory);
  return used.work;
}

void arena_fit(arena_group *group, int64_t capacity) {
  int64_t work = 0;
  for (order by = 0; by < ORDER_COUNT && group->top > capacity && work < SLOW_WORK; by++)
    work += fit_in_order(group, by);
}
