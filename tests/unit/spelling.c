// "Did you mean" agrees with the definition of the distance, tried in full.
#include "support/spelling.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

// The distance if it is at most `budget`, and otherwise something larger.
static size_t distance(const char *a, const char *b, size_t budget) {
  if (!*a || !*b) return strlen(a) + strlen(b);
  size_t best = *a == *b ? distance(a + 1, b + 1, budget) : 99;
  if (budget == 0) return best;
  best = least(best, 1 + distance(a + 1, b, budget - 1));
  best = least(best, 1 + distance(a, b + 1, budget - 1));
  best = least(best, 1 + distance(a + 1, b + 1, budget - 1));
  if (a[0] == b[1] && a[1] == b[0]) best = least(best, 1 + distance(a + 2, b + 2, budget - 1));
  return best;
}

static void random_words_are_offered_exactly_when_close(void **state) {
  (void)state;
  uint64_t seed = random_seed(1);
  int offered = 0;
  for (int round = 0; round < 20000; round++) {
    char words[2][12] = {{0}};
    for (int w = 0; w < 2; w++)
      for (int i = random_between(&seed, 0, 10); i-- > 0;)
        words[w][i] = (char)random_between(&seed, 'a', 'b' + round % 2);
    size_t limit = (strlen(words[0]) + 1) / 3, expected = distance(words[0], words[1], limit);
    spelling search = {.word = words[0]};
    spelling_consider(&search, words[1]);
    assert_int_equal(search.best != NULL, expected <= limit);
    if (search.best) assert_int_equal(search.distance, expected);
    offered += search.best != NULL;
  }
  assert_true(offered > 1000);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_words_are_offered_exactly_when_close)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
