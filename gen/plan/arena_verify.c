// Checks a plan, as plainly as it can be done in good time. The buffers are visited in order of
// birth, and each is compared with all those that are still alive.
#include "plan/arena_in_place.h"

#include <stdlib.h>

static int compare_births(const void *left, const void *right) {
  const arena_buffer *a = *(const arena_buffer *const *)left;
  const arena_buffer *b = *(const arena_buffer *const *)right;
  return (a->first > b->first) - (a->first < b->first);
}

static int compare_permits(const void *left, const void *right) {
  const arena_permit *a = left, *b = right;
  if (a->step != b->step) return a->step < b->step ? -1 : 1;
  if (a->output != b->output) return a->output < b->output ? -1 : 1;
  return (a->input > b->input) - (a->input < b->input);
}

// `permits` are the problem's, sorted.
static bool may_replace(const in_place_problem *problem, const arena_permit *permits,
                        const arena_buffer *output, const arena_buffer *input) {
  const arena_permit needed = {output->first, (size_t)(output - problem->buffers),
                               (size_t)(input - problem->buffers)};
  return output->first == input->last && output->offset == input->offset &&
         bsearch(&needed, permits, problem->permit_count, sizeof needed, compare_permits);
}

static bool all_apart(const in_place_problem *problem, const arena_permit *permits,
                      const arena_buffer *const *by_birth, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const arena_buffer *a = by_birth[i];
    for (size_t j = i + 1; j < count && by_birth[j]->first <= a->last; j++) {
      const arena_buffer *b = by_birth[j];
      bool overlap = a->offset < b->offset + b->bytes && b->offset < a->offset + a->bytes;
      if (overlap && !may_replace(problem, permits, b, a)) return false;
    }
  }
  return true;
}

bool arena_verify_in_place(const in_place_problem *problem, int64_t bytes) {
  const arena_buffer *buffers = problem->buffers;
  for (const arena_buffer *a = buffers; a < buffers + problem->count; a++)
    if (a->offset < 0 || a->offset % a->align != 0 || a->offset > bytes - a->bytes) return false;

  pool memory = {0};
  const arena_buffer **by_birth = POOL_ARRAY(&memory, const arena_buffer *, problem->count);
  size_t filled = 0;
  for (size_t i = 0; i < problem->count; i++)
    if (buffers[i].bytes > 0) by_birth[filled++] = &buffers[i];
  qsort((void *)by_birth, filled, sizeof(const arena_buffer *), compare_births);
  arena_permit *permits = POOL_ARRAY(&memory, arena_permit, problem->permit_count);
  for (size_t i = 0; i < problem->permit_count; i++) permits[i] = problem->permits[i];
  qsort(permits, problem->permit_count, sizeof *permits, compare_permits);
  bool apart = all_apart(problem, permits, by_birth, filled);
  pool_free(&memory);
  return apart;
}

bool arena_verify(arena_buffer *buffers, size_t count, int64_t bytes) {
  return arena_verify_in_place(&(in_place_problem){.buffers = buffers, .count = count}, bytes);
}
