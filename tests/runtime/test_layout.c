// Checked arithmetic, and layouts at the sizes where other libraries have gone wrong.
#include "support.h"

#include <shape/detail/algebra.h>

static int64_t count_of(const int64_t *dims, int rank) {
  int64_t count = -1;
  assert_ok(shape_count(dims, rank, &count));
  return count;
}

TEST(counts) {
  assert_int_equal(count_of(LIST(2, 3, 4, 5)), 120);
  assert_int_equal(count_of(NULL, 0), 1);
  assert_int_equal(count_of(LIST(0, 5)), 0);
  assert_int_equal(count_of(LIST(65536, 65536, 1, 1)), POWER(32));
  assert_int_equal(count_of(LIST(INT64_MAX)), INT64_MAX);
}

TEST(a_zero_extent_clears_overflow_wherever_it_stands) {
  assert_int_equal(count_of(LIST(POWER(62), 4, 0)), 0);
  assert_int_equal(count_of(LIST(POWER(62), 0, 4)), 0);
  assert_int_equal(count_of(LIST(0, POWER(62), 4)), 0);
}

TEST(bad_counts_are_told_apart) {
  int64_t count = 7, thirteen[13] = {0};
  assert_refused(count, shape_count(LIST(2, -1), &count), SHAPE_NEGATIVE);
  assert_refused(count, shape_count(LIST(0, -1), &count), SHAPE_NEGATIVE);
  assert_refused(count, shape_count(LIST(POWER(62), 2), &count), SHAPE_OVERFLOW);
  assert_refused(count, shape_count(thirteen, 13, &count), SHAPE_BAD_RANK);
  assert_refused(count, shape_count(thirteen, -1, &count), SHAPE_BAD_RANK);
  assert_refused(count, shape_count(NULL, 1, &count), SHAPE_BAD_ARGUMENT);
  assert_int_equal(shape_count(LIST(1), NULL), SHAPE_BAD_ARGUMENT);
}

TEST(products_are_exact_up_to_the_last_that_fits) {
  uint64_t seed = random_seed(1);
  for (int i = 0; i < 20000; i++) {
    int64_t a = (int64_t)(random_next(&seed) >> random_between(&seed, 1, 63)) | 2;
    int64_t b = INT64_MAX / a;
    assert_int_equal(shape_checked_multiply(a, b), a * b);
    assert_int_equal(shape_checked_multiply(b, a), a * b);
    assert_int_equal(shape_checked_multiply(a, b + 1), -1);
    assert_int_equal(shape_checked_multiply(b + 1, a), -1);
    int64_t any = (int64_t)(random_next(&seed) >> random_between(&seed, 1, 63));
    assert_int_equal(shape_checked_multiply(a, any), any <= b ? a * any : -1);
    assert_int_equal(shape_checked_add(a, INT64_MAX - a), INT64_MAX);
    assert_int_equal(shape_checked_add(a, INT64_MAX - a + 1), -1);
  }
  assert_int_equal(shape_checked_multiply(-1, 0), -1);
  assert_int_equal(shape_checked_add(5, -1), -1);
}

static int64_t random_number(uint64_t *seed) {
  int64_t magnitude = (int64_t)(random_next(seed) >> random_between(seed, 1, 63));
  return random_between(seed, 0, 1) ? magnitude : -magnitude;
}

TEST(signed_arithmetic_agrees_with_the_compilers) {
  uint64_t seed = random_seed(6);
  for (int i = 0; i < 20000; i++) {
    int64_t a = random_number(&seed), b = random_number(&seed), exact;
    bool overflows = __builtin_add_overflow(a, b, &exact);
    assert_int_equal(shape_signed_add(a, b), overflows ? SHAPE_FAULT_OVERFLOW : exact);
    overflows = __builtin_mul_overflow(a, b, &exact);
    assert_int_equal(shape_signed_multiply(a, b), overflows ? SHAPE_FAULT_OVERFLOW : exact);
    if (!overflows && b != 0) assert_int_equal(shape_signed_divide(exact, b), a);
  }
  assert_int_equal(shape_signed_floor_div(-7, 2), -4);
  assert_int_equal(shape_signed_floor_div(-7, -2), 3);
  assert_int_equal(shape_signed_ceil_div(7, 2), 4);
  assert_int_equal(shape_signed_ceil_div(7, -2), -3);
  assert_int_equal(shape_signed_remainder(-7, 4), -3);
}

TEST(a_fault_passes_through_signed_arithmetic) {
  int64_t inexact = shape_signed_divide(7, 2), huge = shape_signed_add(-INT64_MAX + 1, -1);
  assert_int_equal(shape_size_status(shape_signed_multiply(0, inexact)), SHAPE_MISMATCH);
  assert_int_equal(shape_size_status(shape_signed_max(5, huge)), SHAPE_OVERFLOW);
  assert_int_equal(shape_size_status(shape_signed_min(5, inexact)), SHAPE_MISMATCH);
  assert_int_equal(shape_size_status(shape_signed_ceil_div(5, 0)), SHAPE_MISMATCH);
  assert_int_equal(shape_size_status(shape_signed_floor_div(INT64_MIN, -1)), SHAPE_OVERFLOW);
  assert_int_equal(shape_size_status(shape_signed_add(5, -6)), SHAPE_NEGATIVE);
}

TEST(division_agrees_with_the_compilers) {
  uint64_t seed = random_seed(4);
  for (int i = 0; i < 20000; i++) {
    int64_t value = (int64_t)(random_next(&seed) >> random_between(&seed, 1, 63)), rest;
    int64_t divisor = (int64_t)(random_next(&seed) >> random_between(&seed, 2, 63)) + 1;
    assert_int_equal(shape_divide(value, divisor, &rest), value / divisor);
    assert_int_equal(rest, value % divisor);
  }
}

TEST(strides) {
  int64_t strides[4];
  assert_ok(shape_strides(LIST(2, 3, 4, 5), strides));
  assert_values(strides, 60, 20, 5, 1);
  assert_ok(shape_strides(LIST(2, 0, 5), strides));
  assert_values(strides, 5, 5, 1);
  assert_ok(shape_strides(LIST(POWER(62), 4, 0), strides));
  assert_values(strides, 4, 1, 1);
  assert_ok(shape_strides(NULL, 0, NULL));
}

TEST(strides_do_not_wrap) {
  int64_t strides[3] = {0};
  assert_refused(strides, shape_strides(LIST(2, POWER(32), POWER(32)), strides), SHAPE_OVERFLOW);
  assert_refused(strides, shape_strides(LIST(0, POWER(32), POWER(32)), strides), SHAPE_OVERFLOW);
  assert_refused(strides, shape_strides(LIST(2, -3), strides), SHAPE_NEGATIVE);
  assert_int_equal(shape_strides(LIST(2), NULL), SHAPE_BAD_ARGUMENT);
}

TEST(index_from_any_axis) {
  const int64_t strides[] = {60, 20, 5, 1}, indices[] = {1, 2, 3, 4};
  const int64_t expected[] = {119, 59, 19, 4, 0};
  for (int from = 0; from <= 4; from++)
    assert_int_equal(shape_index(strides, indices, 4, from), expected[from]);
  assert_int_equal(shape_index(NULL, NULL, 0, 0), 0);
  assert_int_equal(shape_index(NULL, indices, 4, 0), -1);
  assert_int_equal(shape_index(strides, indices, 4, -1), -1);
  assert_int_equal(shape_index(strides, LIST(1, -1), 0), -1);
  assert_int_equal(shape_index(VALUES(POWER(62), POWER(62)), LIST(1, 1), 0), -1);
}

TEST(unravel_undoes_index) {
  const int64_t dims[] = {2, 3, 1, 5}, strides[] = {15, 5, 5, 1};
  int64_t expected[4] = {0}, indices[4];
  do {
    assert_ok(shape_unravel(dims, 4, shape_index(strides, expected, 4, 0), indices));
    assert_memory_equal(indices, expected, sizeof indices);
  } while (next_indices(expected, dims, 4));
  assert_ok(shape_unravel(LIST(3, POWER(40), 7), POWER(40) * 14 + 20, indices));
  assert_values(indices, 2, 2, 6);
  assert_ok(shape_unravel(NULL, 0, 0, NULL));
  assert_refused(indices, shape_unravel(dims, 4, 30, indices), SHAPE_OUT_OF_RANGE);
  assert_refused(indices, shape_unravel(dims, 4, -1, indices), SHAPE_OUT_OF_RANGE);
  assert_refused(indices, shape_unravel(LIST(2, 0), 0, indices), SHAPE_OUT_OF_RANGE);
}

TEST(axis_order) {
  shape_layout layout;
  assert_ok(shape_layout_arrange(&layout, LIST(32, 3, 5, 5), NULL, NULL));
  assert_int_equal(shape_layout_offset(&layout, VALUES(1, 2, 3, 4)), 144);
  shape_arrangement ohwi = {.order = {0, 2, 3, 1}};
  assert_ok(shape_layout_arrange(&layout, LIST(32, 3, 5, 5), &ohwi, NULL));
  assert_int_equal(shape_layout_offset(&layout, VALUES(1, 2, 3, 4)), 134);
}

TEST(offsets_pass_32_bits) {
  shape_layout layout;
  assert_ok(shape_layout_arrange(&layout, LIST(40, 13824, 5120), NULL, NULL));
  assert_int_equal(shape_layout_offset(&layout, VALUES(31, 0, 0)), INT64_C(2194145280));
}

TEST(padded_rows) {
  shape_layout pitched, strided;
  int64_t span;
  shape_arrangement rows = {.order = {0, 1}, .pitch = {1536}};
  assert_ok(shape_layout_arrange(&pitched, LIST(720, 1280), &rows, &span));
  assert_int_equal(span, 1105920);
  assert_ok(shape_layout_strided(&strided, LIST(720, 1280), VALUES(1536, 1)));
  assert_int_equal(shape_layout_span(&strided), 1105664);
  assert_true(shape_layout_equal(&pitched, &strided));
}

TEST(block_tail) {
  shape_layout layout;
  int64_t span;
  shape_arrangement blocks = {.order = {0, 1, 2, 3}, .block_count = 1, .block = {{1, 8, 0}}};
  assert_ok(shape_layout_arrange(&layout, LIST(1, 7, 1, 5), &blocks, &span));
  assert_int_equal(span, 40);
  assert_int_equal(shape_layout_padded_span(&layout), 40);
  assert_int_equal(shape_layout_offset(&layout, VALUES(0, 6, 0, 4)), 38);
}

TEST(unused_strides_do_not_count) {
  shape_layout dense, other;
  assert_ok(shape_layout_arrange(&dense, LIST(1, 77), NULL, NULL));
  assert_ok(shape_layout_strided(&other, LIST(1, 77), VALUES(1, 1)));
  assert_true(shape_layout_equal(&dense, &other));
  assert_ok(shape_layout_arrange(&dense, LIST(2, 77), NULL, NULL));
  assert_ok(shape_layout_strided(&other, LIST(2, 77), VALUES(1, 1)));
  assert_false(shape_layout_equal(&dense, &other));
}

TEST(rank_0_is_not_one_axis_of_extent_1) {
  shape_layout scalar, one;
  assert_ok(shape_layout_arrange(&scalar, NULL, 0, NULL, NULL));
  assert_ok(shape_layout_strided(&one, LIST(1), VALUES(1)));
  assert_int_equal(shape_layout_span(&scalar), 1);
  assert_int_equal(shape_layout_offset(&scalar, NULL), 0);
  assert_false(shape_layout_equal(&scalar, &one));
}

TEST(bad_layouts_are_refused) {
  shape_layout layout = {0};
  const struct {
    shape_arrangement arrangement;
    shape_status status;
  } cases[] = {
      {{.order = {0, 0}}, SHAPE_BAD_AXIS},
      {{.order = {0, 2}}, SHAPE_BAD_AXIS},
      {{.order = {0, 1}, .pitch = {-4}}, SHAPE_NEGATIVE},
      {{.order = {0, 1}, .pitch = {INT64_MAX}}, SHAPE_OVERFLOW},
      {{.order = {0, 1}, .block_count = 13}, SHAPE_BAD_ARGUMENT},
      {{.order = {0, 1}, .block_count = 1, .block = {{2, 4, 0}}}, SHAPE_BAD_AXIS},
      {{.order = {0, 1}, .block_count = 1, .block = {{1, 0, 0}}}, SHAPE_BAD_ARGUMENT},
      {{.order = {0, 1}, .block_count = 2, .block = {{0, POWER(40), 0}, {1, POWER(40), 0}}},
       SHAPE_OVERFLOW},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_refused(layout, shape_layout_arrange(&layout, LIST(2, 3), &cases[i].arrangement, NULL),
                   cases[i].status);
  assert_refused(layout, shape_layout_strided(&layout, LIST(2), VALUES(-1)), SHAPE_NEGATIVE);
  assert_refused(layout, shape_layout_strided(&layout, LIST(3), VALUES(POWER(62))), SHAPE_OVERFLOW);
  assert_refused(layout, shape_layout_strided(&layout, LIST(3), NULL), SHAPE_BAD_ARGUMENT);
}

TEST(overlap_agrees_with_marking_every_element) {
  uint64_t seed = random_seed(2);
  for (int round = 0; round < 5000; round++) {
    int rank = random_between(&seed, 1, 4);
    int64_t extents[4], strides[4], indices[4] = {0};
    for (int axis = 0; axis < rank; axis++) {
      extents[axis] = random_between(&seed, 1, 4);
      strides[axis] = random_between(&seed, 0, 24);
    }
    bool seen[4 * 3 * 24 + 1] = {false}, twice = false;
    do {
      bool *mark = &seen[shape_index(strides, indices, rank, 0)];
      twice |= *mark;
      *mark = true;
    } while (next_indices(indices, extents, rank));
    shape_layout layout;
    assert_ok(shape_layout_strided(&layout, extents, rank, strides));
    assert_int_equal(shape_layout_overlaps(&layout), twice);
  }
}

TEST(every_status_has_its_own_text) {
  for (int a = SHAPE_OK; a <= SHAPE_BAD_FILE + 1; a++)
    for (int b = SHAPE_OK; b < a; b++)
      assert_true(strcmp(shape_status_text((shape_status)a), shape_status_text((shape_status)b)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(counts),
      cmocka_unit_test(a_zero_extent_clears_overflow_wherever_it_stands),
      cmocka_unit_test(bad_counts_are_told_apart),
      cmocka_unit_test(products_are_exact_up_to_the_last_that_fits),
      cmocka_unit_test(signed_arithmetic_agrees_with_the_compilers),
      cmocka_unit_test(a_fault_passes_through_signed_arithmetic),
      cmocka_unit_test(division_agrees_with_the_compilers),
      cmocka_unit_test(strides),
      cmocka_unit_test(strides_do_not_wrap),
      cmocka_unit_test(index_from_any_axis),
      cmocka_unit_test(unravel_undoes_index),
      cmocka_unit_test(axis_order),
      cmocka_unit_test(offsets_pass_32_bits),
      cmocka_unit_test(padded_rows),
      cmocka_unit_test(block_tail),
      cmocka_unit_test(unused_strides_do_not_count),
      cmocka_unit_test(rank_0_is_not_one_axis_of_extent_1),
      cmocka_unit_test(bad_layouts_are_refused),
      cmocka_unit_test(overlap_agrees_with_marking_every_element),
      cmocka_unit_test(every_status_has_its_own_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
