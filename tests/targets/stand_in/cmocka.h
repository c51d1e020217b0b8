// As much of cmocka as the unit tests use, for targets that have no build of it. The first failure
// ends the program.
#ifndef SHAPEC_TESTS_STAND_IN_CMOCKA_H
#define SHAPEC_TESTS_STAND_IN_CMOCKA_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
  const char *name;
  void (*run)(void **state);
};

static inline void stand_in_require(int holds, const char *text, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
  abort();
}

static inline int stand_in_run(const struct CMUnitTest *tests, size_t count) {
  for (size_t i = 0; i < count; i++) {
    void *state = NULL;
    tests[i].run(&state);
    printf("passed %s\n", tests[i].name);
  }
  return 0;
}

#define cmocka_unit_test(function) {#function, function}
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
  stand_in_run(tests, sizeof(tests) / sizeof *(tests))

#define assert_true(value) stand_in_require(!!(value), #value, __FILE__, __LINE__)
#define assert_false(value) assert_true(!(value))
#define assert_null assert_false
#define assert_non_null assert_true
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#define assert_ptr_equal(a, b) assert_true((const void *)(a) == (const void *)(b))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_memory_equal(a, b, bytes) assert_true(memcmp(a, b, bytes) == 0)

#endif
