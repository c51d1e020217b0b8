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

static void a_flipped_view_starts_at_its_first_element(void **state) {
  (void)state;
  static api_bgr bgr;
  api_rgb *rgb = api_rgb_of(&bgr);
  assert_int_equal(API_RGB_STRIDE_C, -1);
  assert_int_equal(API_RGB_SPAN, 60);
  assert_ptr_equal(api_rgb_data(rgb), api_bgr_at(&bgr, 0, 0, 2));
  assert_ptr_equal(api_rgb_at(rgb, 3, 4, 2), api_bgr_at(&bgr, 3, 4, 0));
  shape_tensor generic = api_bgr_generic(&bgr);
  assert_null(api_rgb_match(&generic));
  assert_int_equal(shape_view_flip(&generic, 2), SHAPE_OK);
  assert_ptr_equal(api_rgb_match(&generic), rgb);
  assert_null(api_bgr_match(&generic));
}

static api_plane plane_of(int64_t height, int64_t width) {
  static uint8_t pixels[100];
  api_plane plane;
  assert_int_equal(api_plane_init(&plane, pixels, sizeof pixels, height, width, 10), SHAPE_OK);
  return plane;
}

static void a_flipped_view_fits_no_unknown_stride(void **state) {
  (void)state;
  api_plane plane = plane_of(6, 8);
  api_upside_down flipped = api_upside_down_of(&plane);
  assert_int_equal(flipped.stride_h, -10);
  shape_tensor generic = api_upside_down_generic(&flipped);
  assert_int_equal(api_plane_match(&plane, &generic), SHAPE_NEGATIVE);
  plane = plane_of(0, 8);
  assert_ptr_equal(api_upside_down_of(&plane).data, plane.data);
}

static void run_time_lengths_are_checked(void **state) {
  (void)state;
  api_plane plane = plane_of(6, 8);
  api_crop crop = api_crop_of(&plane, 1, 5, 2, 3);
  assert_int_equal(api_crop_dim_h(&crop), 5);
  assert_ptr_equal(api_crop_at(&crop, 4, 2), api_plane_at(&plane, 5, 4));
  ASSERT_CHECK_FAILS(api_crop_of(&plane, 2, 5, 0, 1), "api_crop h 2 2");
  ASSERT_CHECK_FAILS(api_crop_of(&plane, 0, 1, 0, 9), "api_crop w 9 9");
  assert_int_equal(api_frames_of(&plane).dim_w, 3);
  plane = plane_of(0, 3);
  ASSERT_CHECK_FAILS(api_frames_of(&plane), "api_frames w 3 3");
  ASSERT_CHECK_FAILS(api_inner_of(&plane), "api_inner h 0 0");

  api_matrix matrix = {api_image_data(&image), 2, 6, false};
  assert_int_equal(api_heads_of(&matrix, 3).dim_head, 3);
  ASSERT_CHECK_FAILS(api_heads_of(&matrix, 4), "api_heads in 8 6");
}

int run_view_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_typed_view_is_its_type),
      cmocka_unit_test(run_time_arguments_come_in_the_order_written),
      cmocka_unit_test(a_flipped_view_starts_at_its_first_element),
      cmocka_unit_test(a_flipped_view_fits_no_unknown_stride),
      cmocka_unit_test(run_time_lengths_are_checked),
      cmocka_unit_test(a_view_has_a_tensors_macros),
      cmocka_unit_test(wrapping_a_blocked_view_needs_its_padding_too),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
