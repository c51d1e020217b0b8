// Types with `?`.
#include "suite.h"

_Alignas(16) static float memory[240];

static void bytes_takes_each_unknown_in_the_order_written(void **state) {
  (void)state;
  size_t bytes = 0;
  assert_int_equal(api_plane_bytes(&bytes, 3, 5, 100), SHAPE_OK);
  assert_int_equal(bytes, 205);
  assert_int_equal(api_rows_bytes(&bytes, 2, 6), SHAPE_OK);
  assert_int_equal(bytes, 64);
  assert_int_equal(api_matrix_bytes(&bytes, 0, 7), SHAPE_OK);
  assert_int_equal(bytes, 0);
  assert_int_equal(API_IMAGES_STRIDE_N, 60);
}

static void init_tells_faults_apart_and_changes_nothing(void **state) {
  (void)state;
  api_matrix m = {0};
  assert_int_equal(api_matrix_init(&m, memory, 24, 2, 3), SHAPE_OK);
  assert_int_equal(api_matrix_init(&m, memory, 23, 3, 2), SHAPE_TOO_SHORT);
  assert_int_equal(api_matrix_init(&m, (char *)memory + 2, 24, 3, 2), SHAPE_MISALIGNED);
  assert_int_equal(api_matrix_init(&m, memory, 24, -1, 2), SHAPE_NEGATIVE);
  assert_int_equal(api_matrix_init(&m, memory, 24, INT64_C(1) << 31, INT64_C(1) << 31),
                   SHAPE_OVERFLOW);
  assert_int_equal(api_matrix_init(&m, NULL, 24, 3, 2), SHAPE_BAD_ARGUMENT);
  assert_true(m.data == memory && m.dim_out == 2 && m.dim_in == 3 && !m.read_only);
  assert_int_equal(api_matrix_offset(&m, 1, 2), 5);
  ASSERT_CHECK_FAILS(api_matrix_get(&m, 2, 0), "api_matrix out 2 2");
}

static void a_read_only_handle_refuses_writes(void **state) {
  (void)state;
  static const api_layer layer = {.wq = {{1, 2, 3, 4, 5, 6}}};
  api_matrix m = api_wq_of_const(&layer.wq), other = {0};
  assert_true(api_matrix_get(&m, 1, 0) == 4);
  ASSERT_CHECK_FAILS(api_matrix_set(&m, 0, 0, 9), "api_matrix (read-only) 0 0");
  assert_true(api_column_of(&m, 1).read_only);

  shape_tensor generic = api_matrix_generic(&m);
  assert_int_equal(shape_copy(&generic, &generic), SHAPE_READ_ONLY);
  assert_int_equal(api_matrix_match(&other, &generic), SHAPE_READ_ONLY);
  assert_int_equal(api_matrix_match_const(&other, &generic), SHAPE_OK);
  assert_true(other.read_only && other.dim_in == 3);
}

static void match_takes_only_the_types_own_layout(void **state) {
  (void)state;
  shape_tensor generic;
  api_matrix m = {NULL, 7, 7, false};
  assert_int_equal(shape_tensor_init(&generic, memory, 48, SHAPE_F32, (int64_t[]){3, 4}, 2),
                   SHAPE_OK);
  assert_int_equal(shape_view_slice(&generic, 1, 0, 2), SHAPE_OK);
  assert_int_equal(api_matrix_match(&m, &generic), SHAPE_MISMATCH);
  assert_int_equal(m.dim_out, 7);
  assert_int_equal(shape_view_slice(&generic, 0, 1, 2), SHAPE_OK);
  assert_int_equal(api_matrix_match(&m, &generic), SHAPE_OK);
  assert_true(m.data == memory + 4 && m.dim_out == 1 && m.dim_in == 2);
}

static void views_inherit_unknowns_and_check_what_they_assume(void **state) {
  (void)state;
  api_images many = {0};
  assert_int_equal(api_images_init(&many, memory, sizeof memory, 3), SHAPE_OK);
  assert_ptr_equal(api_image_of_many_of(&many, 2), memory + 120);
  assert_int_equal(api_flat_of(&many).dim_all, 180);
  assert_ptr_equal(api_first_two_of(&many), memory);
  ASSERT_CHECK_FAILS(api_image_of_many_of(&many, 3), "api_image_of_many n 3 3");
  many.dim_n = 1;
  ASSERT_CHECK_FAILS(api_first_two_of(&many), "api_first_two n 1 1");

  api_matrix m = {memory, 4, 5, false};
  api_column column = api_column_of(&m, 2);
  assert_true(column.data == memory + 2 && column.dim_out == 4 && column.stride_out == 5);
  ASSERT_CHECK_FAILS(api_halves_of(&m), "api_halves in 6 5");
}

int run_handle_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bytes_takes_each_unknown_in_the_order_written),
      cmocka_unit_test(init_tells_faults_apart_and_changes_nothing),
      cmocka_unit_test(a_read_only_handle_refuses_writes),
      cmocka_unit_test(match_takes_only_the_types_own_layout),
      cmocka_unit_test(views_inherit_unknowns_and_check_what_they_assume),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
