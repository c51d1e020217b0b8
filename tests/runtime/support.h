// What the runtime's unit tests share.
#ifndef SHAPEC_TESTS_RUNTIME_SUPPORT_H
#define SHAPEC_TESTS_RUNTIME_SUPPORT_H

#include "support/random.h"
#include "support/unit.h"

#include <shape/shape.h>

#include <string.h>

// VALUES is an array of int64_t. LIST is two arguments: that array and its length.
#define VALUES(...) ((const int64_t[]){__VA_ARGS__})
#define LIST(...) VALUES(__VA_ARGS__), (int)(sizeof VALUES(__VA_ARGS__) / sizeof(int64_t))

#define POWER(exponent) (INT64_C(1) << (exponent))

#define assert_ok(call) assert_int_equal(call, SHAPE_OK)
#define assert_values(array, ...)                                                                  \
  assert_memory_equal(array, VALUES(__VA_ARGS__), sizeof VALUES(__VA_ARGS__))

// The call fails with `status` and leaves every byte of `object` as it was.
#define assert_refused(object, call, status)                                                       \
  do {                                                                                             \
    unsigned char before[sizeof(object)];                                                          \
    memcpy(before, &(object), sizeof before);                                                      \
    assert_int_equal(call, status);                                                                \
    assert_memory_equal(before, &(object), sizeof before);                                         \
  } while (0)

#define TEST(name) static void name(__attribute__((unused)) void **state)

// Steps to the next indices in row-major order. False after the last.
static inline bool next_indices(int64_t *indices, const int64_t *extents, int rank) {
  for (int axis = rank; axis-- > 0;) {
    if (++indices[axis] < extents[axis]) return true;
    indices[axis] = 0;
  }
  return false;
}

static inline void shuffle_axes(uint64_t *seed, int *axes, int rank) {
  for (int axis = 0; axis < rank; axis++) {
    int other = random_between(seed, 0, axis);
    axes[axis] = axis;
    axes[axis] = axes[other];
    axes[other] = axis;
  }
}

#endif
