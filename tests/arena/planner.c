// The arena planner and its verifier, against plain first fit and exhaustive search.
#include "arena/problems.h"
#include "support/pool.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>

static const int64_t quick = 2000000;

static bool collide(const arena_buffer *a, const arena_buffer *b) {
  return a->bytes > 0 && b->bytes > 0 && a->first <= b->last && b->first <= a->last &&
         a->offset < b->offset + b->bytes && b->offset < a->offset + a->bytes;
}

static bool is_sound(const arena_buffer *buffers, size_t count, int64_t bytes) {
  for (const arena_buffer *a = buffers; a < buffers + count; a++) {
    if (a->offset < 0 || a->offset % a->align || a->offset + a->bytes > bytes) return false;
    for (const arena_buffer *b = buffers; b < a; b++)
      if (collide(a, b)) return false;
  }
  return true;
}

static int64_t live_bytes(const arena_buffer *buffers, size_t count, int step) {
  int64_t bytes = 0;
  for (size_t i = 0; i < count; i++)
    if (buffers[i].first <= step && step <= buffers[i].last) bytes += buffers[i].bytes;
  return bytes;
}

static arena_plan plan_soundly(arena_buffer *buffers, size_t count, int64_t work) {
  arena_plan plan = arena_plan_buffers(buffers, count, work);
  assert_true(is_sound(buffers, count, plan.bytes));
  assert_true(arena_verify(buffers, count, plan.bytes));
  assert_int_equal(live_bytes(buffers, count, plan.fullest_step), plan.lower_bound);
  for (size_t i = 0; i < count; i++) {
    assert_int_equal(plan.bytes % buffers[i].align, 0);
    assert_true(live_bytes(buffers, count, buffers[i].first) <= plan.lower_bound);
  }
  return plan;
}

// Every plan can be lowered to one that first fit makes in some order.
static int64_t lowest_top(arena_buffer *buffers, size_t count, size_t placed, int64_t top,
                          int64_t best) {
  if (placed == count) return top;
  for (size_t i = placed; i < count && top < best; i++) {
    arena_buffer chosen = buffers[i], displaced = buffers[placed];
    buffers[i] = displaced;
    buffers[placed] = chosen;
    int64_t offset = buffers[placed].offset = problem_lowest_free(buffers, placed);
    int64_t end = offset + chosen.bytes;
    if (end < best && (placed == 0 || offset >= buffers[placed - 1].offset))
      best = lowest_top(buffers, count, placed + 1, end > top ? end : top, best);
    buffers[placed] = displaced;
    buffers[i] = chosen;
  }
  return best;
}

static int64_t fewest_bytes(arena_buffer *buffers, size_t count) {
  int64_t align = 1;
  for (size_t i = 0; i < count; i++)
    if (buffers[i].align > align) align = buffers[i].align;
  return (lowest_top(buffers, count, 0, 0, INT64_MAX) + align - 1) / align * align;
}

// From TFLite Micro's test of its planner.
static void beats_largest_first(void **state) {
  (void)state;
  arena_buffer buffers[] = {
      {10, 1, 0, 1, 0}, {20, 1, 1, 2, 0}, {30, 1, 2, 3, 0}, {40, 1, 3, 4, 0}, {50, 1, 0, 1, 0}};
  assert_int_equal(problem_greedy(buffers, COUNT_OF(buffers)), 90);
  arena_plan plan = plan_soundly(buffers, COUNT_OF(buffers), ARENA_MAX_WORK);
  assert_int_equal(plan.bytes, 80);
  assert_int_equal(plan.lower_bound, 80);
  assert_int_equal(plan.fullest_step, 1);
}

static void empty_buffers_take_no_room(void **state) {
  (void)state;
  arena_buffer buffers[] = {{0, 4, 0, 5, 7}, {8, 4, 1, 1, 7}, {0, 1, 1, 1, 7}};
  assert_int_equal(plan_soundly(buffers, 0, quick).bytes, 0);
  assert_int_equal(plan_soundly(buffers, 1, quick).bytes, 0);
  assert_int_equal(plan_soundly(buffers, 3, quick).bytes, 8);
}

static void random_plans_are_sound_and_no_worse_than_greedy(void **state) {
  (void)state;
  uint64_t seed = random_seed(1);
  arena_buffer buffers[120];
  for (int round = 0; round < 600; round++) {
    size_t count = (size_t)random_between(&seed, 1, COUNT_OF(buffers));
    problem_kind kind = {1 + round % 60, 1 + round % 23, round % 2 ? 5 : 5000, 0, round % 7};
    problem_random(buffers, count, kind, &seed);
    arena_plan plan = plan_soundly(buffers, count, round % 3 ? quick : 0);
    assert_in_range(plan.bytes, plan.lower_bound, problem_greedy(buffers, count));
  }
}

static void small_plans_equal_exhaustive_search(void **state) {
  (void)state;
  uint64_t seed = random_seed(2);
  int above_bound = 0, proven = 0;
  arena_buffer buffers[9];
  for (int round = 0; round < 4000; round++) {
    size_t count = (size_t)random_between(&seed, 5, COUNT_OF(buffers));
    problem_random(buffers, count, (problem_kind){6, 3, 2 + round % 7, 0, round % 4}, &seed);
    // Sizes that are no multiple of the alignment put the bound out of reach more often.
    for (size_t i = 0; round % 3 && i < count; i++) buffers[i].bytes = random_between(&seed, 1, 9);
    arena_plan plan = plan_soundly(buffers, count, ARENA_MAX_WORK);
    assert_int_equal(plan.bytes, fewest_bytes(buffers, count));
    proven += plan.smallest;
    above_bound += plan.bytes >= plan.lower_bound + 8;
  }
  assert_in_range(above_bound, 100, 4000);
  assert_in_range(proven, 3900, 4000);
}

// A search that pruned or jumped back too far would declare one of these impossible.
static void tilings_are_put_together_again(void **state) {
  (void)state;
  uint64_t seed = random_seed(3);
  int beyond_greedy = 0;
  arena_buffer buffers[60];
  for (int round = 0; round < 400; round++) {
    size_t count = (size_t)random_between(&seed, 10, COUNT_OF(buffers));
    int bytes = round % 2 ? 24 : 100000;
    problem_tiled(buffers, count, bytes, &seed);
    problem_disguise(buffers, count, &seed);
    assert_int_equal(plan_soundly(buffers, count, ARENA_MAX_WORK).bytes, bytes);
    beyond_greedy += problem_greedy(buffers, count) > bytes;
  }
  assert_true(beyond_greedy > 200);
}

static void the_largest_sizes_do_not_overflow(void **state) {
  (void)state;
  uint64_t seed = random_seed(4);
  arena_buffer buffers[30];
  for (int round = 0; round < 50; round++) {
    problem_tiled(buffers, COUNT_OF(buffers), 1000, &seed);
    int64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(buffers); i++) total += buffers[i].bytes + 1;
    int64_t scale = ARENA_MAX_TOTAL / total;
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffers[i].bytes *= scale;
    assert_int_equal(plan_soundly(buffers, COUNT_OF(buffers), ARENA_MAX_WORK).bytes, 1000 * scale);
  }
}

static void work_is_bounded_and_repeats_exactly(void **state) {
  (void)state;
  uint64_t seed = random_seed(5);
  static arena_buffer buffers[1000], again[1000];
  problem_random(buffers, COUNT_OF(buffers), (problem_kind){500, 150, 5000, 0, 4}, &seed);
  memcpy(again, buffers, sizeof again);
  arena_plan plan = plan_soundly(buffers, COUNT_OF(buffers), 20 * quick);
  assert_false(plan.smallest);
  assert_in_range(plan.work, 20 * quick, 21 * quick);
  assert_int_equal(arena_plan_buffers(again, COUNT_OF(again), 20 * quick).work, plan.work);
  assert_memory_equal(again, buffers, sizeof again);
}

static void verifier_agrees_with_comparing_every_pair(void **state) {
  (void)state;
  uint64_t seed = random_seed(6);
  int refused = 0, rounds = 3000;
  arena_buffer buffers[12];
  for (int round = 0; round < rounds; round++) {
    problem_random(buffers, COUNT_OF(buffers), (problem_kind){12, 3, 4, 0, 2}, &seed);
    int64_t bytes = arena_plan_buffers(buffers, COUNT_OF(buffers), 0).bytes;
    buffers[random_next(&seed) % COUNT_OF(buffers)].offset += random_between(&seed, -4, 8);
    bool sound = is_sound(buffers, COUNT_OF(buffers), bytes);
    assert_int_equal(arena_verify(buffers, COUNT_OF(buffers), bytes), sound);
    refused += !sound;
  }
  assert_in_range(refused, rounds / 10, rounds - rounds / 10);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(beats_largest_first),
      cmocka_unit_test(empty_buffers_take_no_room),
      cmocka_unit_test(random_plans_are_sound_and_no_worse_than_greedy),
      cmocka_unit_test(small_plans_equal_exhaustive_search),
      cmocka_unit_test(tilings_are_put_together_again),
      cmocka_unit_test(the_largest_sizes_do_not_overflow),
      cmocka_unit_test(work_is_bounded_and_repeats_exactly),
      cmocka_unit_test(verifier_agrees_with_comparing_every_pair),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
