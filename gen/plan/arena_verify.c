// Checks a plan, as plainly as it can be done in good time. The buffers are visited in order of
// birth, and each is compared with all those that are still alive.
#include "plan/arena.h"

#include "support/pool.h"

#include <stdlib.h>

static int compare_births(const void *left, const void *right) {
  const arena_buffer *a = left, *b = right;
  return (a->first > b->first) - (a->first < b->first);
}

static bool all_apart(const arena_buffer *sorted, size_t count) {
  for (const arena_buffer *a = sorted; a < sorted + count; a++)
    for (const arena_buffer *b = a + 1; b < sorted + count && b->first <= a->last; b++)
      if (a->offset < b->offset + b->bytes && b->offset < a->offset + a->bytes) return false;
  return true;
}

bool arena_verify(const arena_buffer *buffers, size_t count, int64_t bytes) {
  for (const arena_buffer *a = buffers; a < buffers + count; a++)
    if (a->offset < 0 || a->offset % a->align != 0 || a->offset > bytes - a->bytes) return false;

  pool memory = {0};
  arena_buffer *sorted = POOL_ARRAY(&memory, arena_buffer, count);
  size_t filled = 0;
  for (size_t i = 0; i < count; i++)
    if (buffers[i].bytes > 0) sorted[filled++] = buffers[i];
  qsort(sorted, filled, sizeof *sorted, compare_births);
  bool apart = all_apart(sorted, filled);
  pool_free(&memory);
  return apart;
}
