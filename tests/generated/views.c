// Views of fixed tensors.
#include "suite.h"

static api_batch batch;
static api_image image;

static void a_typed_view_is_its_type(void **state) {
  (void)state;
  api_image *third = api_one_of(&batch, 2);
  assert_ptr_equal(api_image_at(third, 1, 2, 3), api_batch_at(&batch, 2, 1, 2, 3));
  assert_ptr_equal(api_one_of_const(&batch, 2), third);
  ASSERT_CHECK_FAILS(api_one_of(&batch, 4), "api_one n 4 4");
}

static void run_time_arguments_come_in_the_order_written(void **state) {
  (void)state;
  assert_ptr_equal(api_patch_at(api_patch_of(&image, 2, 1, 0), 1, 2),
                   api_image_at(&image, 0, 3, 3));
  ASSERT_CHECK_FAILS(api_patch_of(&image, 3, 0, 0), "api_patch h 3 3");
  ASSERT_CHECK_FAILS(api_patch_of(&image, 0, -1, 0), "api_patch w -1 3");
  ASSERT_CHECK_FAILS(api_patch_get(api_patch_of(&image, 0, 0, 0), 0, 3), "api_patch w 3 3");
}

static void a_view_has_a_tensors_macros(void **state) {
  (void)state;
  assert_int_equal(API_SWAPPED_DIM_W, 4);
  assert_int_equal(API_SWAPPED_STRIDE_H, 1);
  assert_int_equal(API_LANES_COUNT, 32);
  assert_int_equal(API_LANES_SPAN, 60);
  assert_int_equal(API_PATCH_BYTES, 8 * 4);
}

static void wrapping_a_blocked_view_needs_its_padding_too(void **state) {
  (void)state;
  static float memory[8];
  assert_int_equal(API_TILE_ROW_SPAN, 5);
  assert_null(api_tile_row_wrap(memory, 7 * sizeof(float)));
  assert_non_null(api_tile_row_wrap(memory, sizeof memory));
}

int run_view_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_typed_view_is_its_type),
      cmocka_unit_test(run_time_arguments_come_in_the_order_written),
      cmocka_unit_test(a_view_has_a_tensors_macros),
      cmocka_unit_test(wrapping_a_blocked_view_needs_its_padding_too),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
