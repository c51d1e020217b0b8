#include "support.h"

#define assert_dims(dims, ...)                                                                     \
  do {                                                                                             \
    assert_int_equal((dims).rank, sizeof VALUES(__VA_ARGS__) / sizeof(int64_t));                   \
    assert_values((dims).dim, __VA_ARGS__);                                                        \
  } while (0)

static const shape_dims four = {4, {2, 3, 4, 5}};

TEST(init_and_get) {
  shape_dims dims = {0};
  assert_ok(shape_dims_init(&dims, LIST(2, 3, 4, 5)));
  assert_dims(dims, 2, 3, 4, 5);
  assert_int_equal(shape_dims_get(&dims, 1), 3);
  assert_int_equal(shape_dims_x(&dims), 5);
  assert_int_equal(shape_dims_y(&dims), 4);
  assert_int_equal(shape_dims_z(&dims), 3);
  assert_refused(dims, shape_dims_init(&dims, LIST(2, -3)), SHAPE_NEGATIVE);
  assert_refused(dims, shape_dims_init(&dims, four.dim, 13), SHAPE_BAD_RANK);
  assert_ok(shape_dims_init(&dims, NULL, 0));
  assert_int_equal(dims.rank, 0);
}

TEST(absent_axes_read_as_1) {
  shape_dims dims = {1, {7, 9}};
  assert_int_equal(shape_dims_get(&dims, 1), 1);
  assert_int_equal(shape_dims_get(&dims, -1), 1);
  assert_int_equal(shape_dims_x(&dims), 7);
  assert_int_equal(shape_dims_y(&dims), 1);
}

TEST(axes_skipped_by_set_are_1) {
  shape_dims dims = {1, {2, 99, 0}};
  assert_ok(shape_dims_set(&dims, 3, 5, false));
  assert_dims(dims, 2, 1, 1, 5);
  assert_refused(dims, shape_dims_set(&dims, 12, 2, true), SHAPE_BAD_RANK);
  assert_refused(dims, shape_dims_set(&dims, -1, 2, true), SHAPE_BAD_AXIS);
  assert_refused(dims, shape_dims_set(&dims, 6, -2, true), SHAPE_NEGATIVE);
}

TEST(an_extent_of_1_grows_the_rank_only_on_request) {
  shape_dims dims = {2, {2, 3}};
  assert_ok(shape_dims_set(&dims, 3, 1, false));
  assert_dims(dims, 2, 3);
  assert_ok(shape_dims_set(&dims, 1, 1, false));
  assert_dims(dims, 2, 1);
  assert_ok(shape_dims_set(&dims, 3, 1, true));
  assert_dims(dims, 2, 1, 1, 1);
}

TEST(dropped_axes_do_not_come_back) {
  shape_dims dims = four;
  assert_ok(shape_dims_set_rank(&dims, 2));
  assert_dims(dims, 2, 3);
  assert_ok(shape_dims_set_rank(&dims, 4));
  assert_dims(dims, 2, 3, 1, 1);
  assert_refused(dims, shape_dims_set_rank(&dims, 13), SHAPE_BAD_RANK);
  assert_refused(dims, shape_dims_set_rank(&dims, -1), SHAPE_BAD_RANK);
}

TEST(increment_reports_overflow) {
  shape_dims dims = four;
  assert_ok(shape_dims_increment(&dims, 0, -2));
  assert_ok(shape_dims_increment(&dims, 1, INT64_MAX - 3));
  assert_dims(dims, 0, INT64_MAX, 4, 5);
  assert_refused(dims, shape_dims_increment(&dims, 1, 1), SHAPE_OVERFLOW);
  assert_refused(dims, shape_dims_increment(&dims, 1, INT64_MIN), SHAPE_NEGATIVE);
  assert_refused(dims, shape_dims_increment(&dims, 0, -1), SHAPE_NEGATIVE);
  assert_refused(dims, shape_dims_increment(&dims, 4, 1), SHAPE_BAD_AXIS);
}

TEST(collapse) {
  shape_dims two = four, clipped = four, from = four, none = four;
  assert_ok(shape_dims_collapse(&two, 1, 2));
  assert_dims(two, 2, 12, 5);
  assert_ok(shape_dims_collapse(&clipped, 2, 4));
  assert_dims(clipped, 2, 3, 20);
  assert_ok(shape_dims_collapse_from(&from, 1));
  assert_dims(from, 2, 60);
  assert_ok(shape_dims_collapse(&none, 1, 0));
  assert_ok(shape_dims_collapse(&none, 1, 1));
  assert_ok(shape_dims_collapse(&none, 3, INT32_MAX));
  assert_ok(shape_dims_collapse_from(&none, 4));
  assert_dims(none, 2, 3, 4, 5);
  assert_refused(none, shape_dims_collapse_from(&none, 5), SHAPE_BAD_AXIS);
  assert_refused(none, shape_dims_collapse(&none, -1, 2), SHAPE_BAD_AXIS);
  assert_refused(none, shape_dims_collapse(&none, 1, -2), SHAPE_BAD_ARGUMENT);
}

TEST(products_are_not_kept_in_an_int) {
  shape_dims dims = {3, {65536, 65536, POWER(31)}};
  assert_refused(dims, shape_dims_collapse_from(&dims, 0), SHAPE_OVERFLOW);
  assert_ok(shape_dims_collapse(&dims, 0, 2));
  assert_dims(dims, POWER(32), POWER(31));
}

TEST(removing_an_absent_axis_is_an_error) {
  shape_dims dims = four, scalar = {0};
  assert_ok(shape_dims_remove(&dims, 1));
  assert_dims(dims, 2, 4, 5);
  assert_refused(dims, shape_dims_remove(&dims, 3), SHAPE_BAD_AXIS);
  assert_refused(dims, shape_dims_remove(&dims, -1), SHAPE_BAD_AXIS);
  assert_refused(scalar, shape_dims_remove(&scalar, 0), SHAPE_BAD_AXIS);
}

TEST(reverse) {
  shape_dims even = four, odd = {3, {2, 3, 4}}, scalar = {0};
  assert_ok(shape_dims_reverse(&even));
  assert_dims(even, 5, 4, 3, 2);
  assert_ok(shape_dims_reverse(&odd));
  assert_dims(odd, 4, 3, 2);
  assert_ok(shape_dims_reverse(&scalar));
}

TEST(equality_stops_at_the_rank) {
  assert_true(shape_dims_equal(&(shape_dims){2, {2, 3, 8}}, &(shape_dims){2, {2, 3, 9}}));
  assert_false(shape_dims_equal(&(shape_dims){2, {2, 3, 1}}, &(shape_dims){3, {2, 3, 1}}));
  assert_false(shape_dims_equal(&(shape_dims){2, {2, 3}}, &(shape_dims){2, {2, 4}}));
}

TEST(broadcast) {
  shape_dims a = {4, {8, 1, 6, 1}}, b = {3, {7, 1, 0}}, out;
  assert_ok(shape_dims_broadcast(&out, &a, &b));
  assert_dims(out, 8, 7, 6, 0);
  assert_ok(shape_dims_broadcast(&b, &b, &a));
  assert_dims(b, 8, 7, 6, 0);
  assert_ok(shape_dims_broadcast(&out, &four, &(shape_dims){0}));
  assert_dims(out, 2, 3, 4, 5);
  assert_refused(a, shape_dims_broadcast(&a, &a, &(shape_dims){3, {7, 5, 2}}), SHAPE_MISMATCH);
  assert_refused(out, shape_dims_broadcast(&out, &four, &b), SHAPE_MISMATCH);
}

TEST(format) {
  char text[SHAPE_DIMS_TEXT_BYTES] = "";
  shape_dims dims = {3, {10, 0, POWER(40)}};
  assert_refused(text, shape_dims_format(&dims, text, 22), SHAPE_TOO_SHORT);
  assert_ok(shape_dims_format(&dims, text, 23));
  assert_string_equal(text, "[10, 0, 1099511627776]");
  assert_ok(shape_dims_format(&(shape_dims){0}, text, sizeof text));
  assert_string_equal(text, "[]");
  for (int axis = 0; axis < SHAPE_MAX_RANK; axis++) shape_dims_set(&dims, axis, INT64_MAX, true);
  assert_ok(shape_dims_format(&dims, text, sizeof text));
  assert_int_equal(strlen(text), 12 * 21);
  assert_memory_equal(text, "[9223372036854775807, 9", 23);
}

static void assert_all_refuse(shape_dims *dims, shape_status status) {
  char text[SHAPE_DIMS_TEXT_BYTES];
  shape_dims out;
  assert_int_equal(shape_dims_set(dims, 0, 2, true), status);
  assert_int_equal(shape_dims_set_rank(dims, 1), status);
  assert_int_equal(shape_dims_increment(dims, 0, 1), status);
  assert_int_equal(shape_dims_collapse_from(dims, 0), status);
  assert_int_equal(shape_dims_remove(dims, 0), status);
  assert_int_equal(shape_dims_reverse(dims), status);
  assert_int_equal(shape_dims_broadcast(&out, dims, &four), status);
  assert_int_equal(shape_dims_broadcast(&out, &four, dims), status);
  assert_int_equal(shape_dims_format(dims, text, sizeof text), status);
  assert_false(shape_dims_equal(dims, dims));
}

TEST(dims_filled_in_wrongly_are_refused) {
  assert_all_refuse(&(shape_dims){13, {1}}, SHAPE_BAD_RANK);
  assert_all_refuse(&(shape_dims){2, {1, -1}}, SHAPE_NEGATIVE);
  assert_all_refuse(NULL, SHAPE_BAD_ARGUMENT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(init_and_get),
      cmocka_unit_test(absent_axes_read_as_1),
      cmocka_unit_test(axes_skipped_by_set_are_1),
      cmocka_unit_test(an_extent_of_1_grows_the_rank_only_on_request),
      cmocka_unit_test(dropped_axes_do_not_come_back),
      cmocka_unit_test(increment_reports_overflow),
      cmocka_unit_test(collapse),
      cmocka_unit_test(products_are_not_kept_in_an_int),
      cmocka_unit_test(removing_an_absent_axis_is_an_error),
      cmocka_unit_test(reverse),
      cmocka_unit_test(equality_stops_at_the_rank),
      cmocka_unit_test(broadcast),
      cmocka_unit_test(format),
      cmocka_unit_test(dims_filled_in_wrongly_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
