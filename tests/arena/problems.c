#include "arena/problems.h"

#include "support/pool.h"
#include "support/random.h"

#include <stdlib.h>

void problem_random(arena_buffer *buffers, size_t count, problem_kind kind, uint64_t *seed) {
  for (size_t i = 0; i < count; i++) {
    int64_t align = INT64_C(1) << random_between(seed, kind.least_shift, kind.most_shift);
    int64_t bytes = align * random_between(seed, 1, kind.most_units);
    int first = random_between(seed, 0, kind.steps - 1);
    int last = first + random_between(seed, 0, kind.longest - 1);
    buffers[i] = (arena_buffer){bytes, align, first, last < kind.steps ? last : kind.steps - 1, 0};
  }
}

void problem_tiled(arena_buffer *buffers, size_t count, int bytes, uint64_t *seed) {
  buffers[0] = (arena_buffer){bytes, 1, 0, 1023, 0};
  for (size_t made = 1; made < count;) {
    arena_buffer *cut = &buffers[random_next(seed) % made], *rest = &buffers[made];
    *rest = *cut;
    if (random_next(seed) % 2 && cut->first < cut->last) {
      cut->last = random_between(seed, cut->first, cut->last - 1);
      rest->first = cut->last + 1;
      made++;
    } else if (cut->bytes > 1) {
      cut->bytes = random_between(seed, 1, (int)cut->bytes - 1);
      rest->bytes -= cut->bytes;
      made++;
    }
  }
}

void problem_disguise(arena_buffer *buffers, size_t count, uint64_t *seed) {
  for (size_t i = 0; i < count; i++) {
    arena_buffer old = buffers[i];
    size_t other = (size_t)(random_next(seed) % (i + 1));
    buffers[i] = buffers[other];
    buffers[other] =
        (arena_buffer){old.bytes, old.align, INT32_MAX - old.last, INT32_MAX - old.first, 0};
  }
}

// Moves `next` above `other` if they collide, and says whether it did.
static bool step_over(arena_buffer *next, const arena_buffer *other) {
  int64_t end = other->offset + other->bytes;
  if (other->first > next->last || other->last < next->first) return false;
  if (other->offset >= next->offset + next->bytes || end <= next->offset) return false;
  next->offset = (end + next->align - 1) / next->align * next->align;
  return true;
}

int64_t problem_lowest_free(const arena_buffer *buffers, size_t placed) {
  arena_buffer next = buffers[placed];
  next.offset = 0;
  for (bool moved = true; moved;) {
    moved = false;
    for (size_t i = 0; i < placed; i++) moved |= step_over(&next, &buffers[i]);
  }
  return next.offset;
}

// Until a buffer is placed, its offset holds its index.
static int compare_sizes(const void *left, const void *right) {
  const arena_buffer *a = left, *b = right;
  if (a->bytes != b->bytes) return a->bytes > b->bytes ? -1 : 1;
  return a->offset > b->offset ? -1 : 1;
}

int64_t problem_greedy(const arena_buffer *buffers, size_t count) {
  pool memory = {0};
  arena_buffer *sorted = POOL_ARRAY(&memory, arena_buffer, count);
  for (size_t i = 0; i < count; i++) {
    sorted[i] = buffers[i];
    sorted[i].offset = (int64_t)i;
  }
  qsort(sorted, count, sizeof *sorted, compare_sizes);

  // Those that are placed are kept in order of offset, so one pass finds the first gap.
  int64_t top = 0, align = 1;
  for (size_t i = 0; i < count; i++) {
    arena_buffer next = sorted[i];
    next.offset = 0;
    for (size_t j = 0; j < i; j++) step_over(&next, &sorted[j]);
    size_t at = i;
    for (; at > 0 && sorted[at - 1].offset > next.offset; at--) sorted[at] = sorted[at - 1];
    sorted[at] = next;
    if (next.offset + next.bytes > top) top = next.offset + next.bytes;
    if (next.align > align) align = next.align;
  }
  pool_free(&memory);
  return (top + align - 1) / align * align;
}
