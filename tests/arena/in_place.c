// Plans in which results are written over operands, and the verifier that checks them.
#include "plan/arena_in_place.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>

enum { STEPS = 12, BUFFERS = STEPS + 1, WORK = 200000, MOST_BYTES = 4096 };

static void the_verifier_allows_only_what_a_permit_does(void **state) {
  (void)state;
  const arena_permit permit = {.step = 1, .output = 1, .input = 0};
  const struct {
    arena_buffer input, output;
    size_t permit_count;
    bool is_sound;
  } plans[] = {
      {{8, 1, 0, 1, 0}, {4, 1, 1, 2, 0}, 1, true},
      {{8, 1, 0, 1, 0}, {4, 1, 1, 2, 0}, 0, false},  // the kernel does not allow it
      {{8, 1, 0, 1, 0}, {4, 1, 1, 2, 4}, 1, false},  // not from the same byte
      {{8, 1, 0, 2, 0}, {4, 1, 1, 2, 0}, 1, false},  // the operand is read again
      {{8, 1, -1, 3, 0}, {4, 1, 1, 2, 0}, 1, false}, // the operand is state
      {{8, 1, 0, 1, 0}, {4, 1, 0, 2, 0}, 1, false},  // the result had a value before
      {{8, 1, 0, 2, 0}, {4, 1, 2, 2, 0}, 1, false},  // they meet in another step
      {{8, 1, 1, 2, 0}, {4, 1, 0, 1, 0}, 1, false},  // the other way round
  };
  for (size_t i = 0; i < COUNT_OF(plans); i++) {
    arena_buffer buffers[] = {plans[i].input, plans[i].output};
    const in_place_problem problem = {buffers, 2, 3, &permit, plans[i].permit_count};
    assert_int_equal(arena_verify_in_place(&problem, 8), plans[i].is_sound);
  }
}

// Step s reads two earlier buffers and writes buffer s + 1.
typedef struct network {
  arena_buffer buffers[BUFFERS];
  size_t reads[STEPS][2];
  arena_permit permits[2 * STEPS];
  size_t permit_count;
} network;

static void make_network(network *n, uint64_t *random) {
  for (int i = 0; i < BUFFERS; i++) {
    int64_t align = random_next(random) % 4 ? 4 : 16;
    int64_t bytes = 16 * (int64_t)(1 + random_next(random) % 3);
    bool is_kept = random_next(random) % 10 == 0;
    n->buffers[i] = (arena_buffer){bytes, align, i - 1, is_kept ? STEPS : i - 1, 0};
  }
  for (int step = 0; step < STEPS; step++)
    for (int side = 0; side < 2; side++) {
      size_t input = side ? random_next(random) % (size_t)(step + 1) : (size_t)step;
      n->reads[step][side] = input;
      if (n->buffers[input].last < step) n->buffers[input].last = step;
      if (random_next(random) % 3)
        n->permits[n->permit_count++] = (arena_permit){step, (size_t)step + 1, input};
    }
}

static bool holds(const unsigned char *memory, const network *n, size_t index) {
  const arena_buffer *b = &n->buffers[index];
  for (int64_t i = 0; i < b->bytes; i++)
    if (memory[b->offset + i] != index) return false;
  return true;
}

// Fills each buffer with its own number, and sees that it is still there when it is needed.
static void assert_values_survive(const network *n) {
  unsigned char memory[MOST_BYTES] = {0};
  for (int step = 0; step < STEPS; step++) {
    assert_true(holds(memory, n, n->reads[step][0]) && holds(memory, n, n->reads[step][1]));
    const arena_buffer *output = &n->buffers[step + 1];
    memset(memory + output->offset, step + 1, (size_t)output->bytes);
  }
  for (size_t i = 0; i < BUFFERS; i++)
    assert_true(n->buffers[i].last < STEPS || holds(memory, n, i));
}

static void random_plans_are_sound_and_never_larger_for_their_permits(void **state) {
  (void)state;
  uint64_t random = random_seed(1);
  int smaller = 0;
  for (int round = 0; round < 300; round++) {
    network n = {0};
    make_network(&n, &random);
    in_place_problem problem = {n.buffers, BUFFERS, STEPS, n.permits, 0};
    int64_t without = arena_plan_in_place(&problem, WORK).bytes;
    problem.permit_count = n.permit_count;
    arena_plan plan = arena_plan_in_place(&problem, WORK);
    assert_in_range(plan.bytes, plan.lower_bound, without);
    assert_true(arena_verify_in_place(&problem, plan.bytes));
    assert_values_survive(&n);
    smaller += plan.bytes < without;
  }
  assert_true(smaller > 50);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_verifier_allows_only_what_a_permit_does),
      cmocka_unit_test(random_plans_are_sound_and_never_larger_for_their_permits)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
