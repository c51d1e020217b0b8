// Constants, fixed tensors and models.
#include "suite.h"

#include "names.shape.h"

#include <math.h>

static void constants_are_worked_out(void **state) {
  (void)state;
  assert_int_equal(API_SIDE, 4);
  assert_true(API_LOWEST == INT64_MIN);
  assert_int_equal(API_ROUNDED, -4000 + 400 - 30 - 3);
  assert_int_equal(API_CLAMPED, 3);
}

static void accessors_reach_the_same_element(void **state) {
  (void)state;
  api_image image = {{0}};
  api_image_set(&image, 2, 1, 3, 7.5F);
  assert_true(image.data[48] == 7.5F);
  assert_true(api_image_get(&image, 2, 1, 3) == 7.5F);
  assert_ptr_equal(api_image_at(&image, 2, 1, 3), &image.data[48]);
  assert_ptr_equal(api_image_at_const(&image, 2, 1, 3), &image.data[48]);
  assert_ptr_equal(api_image_data(&image), image.data);
  assert_int_equal(api_nhwc_offset(2, 1, 3), 15 + 9 + 2);
}

static void a_derived_type_keeps_pitch_and_alignment(void **state) {
  (void)state;
  assert_int_equal(API_WIDE_STRIDE_H, 8);
  assert_int_equal(sizeof(api_wide), 64);
  assert_int_equal(API_WIDE_HALF_STRIDE_H, 8); // 10 bytes, padded to 16
  assert_int_equal(_Alignof(api_wide_half), 64);
}

static void halves_and_bools_are_converted(void **state) {
  (void)state;
  api_wide_half half = {{0}};
  api_wide_half_set(&half, 0, 0, 1.0F + 1.0F / 2048);  // a tie, down to even
  api_wide_half_set(&half, 0, 1, 1.0F + 3.0F / 2048);  // a tie, up to even
  api_wide_half_set(&half, 0, 2, 65520.0F);            // the first to overflow
  api_wide_half_set(&half, 0, 3, -1.0F / 16777216.0F); // the smallest subnormal
  api_wide_half_set(&half, 0, 4, NAN);
  assert_memory_equal(half.data, ((uint16_t[]){0x3c00, 0x3c02, 0x7c00, 0x8001}), 8);
  assert_true(api_wide_half_get(&half, 0, 3) == -1.0F / 16777216.0F);
  assert_true(isnan(api_wide_half_get(&half, 0, 4)));

  api_brain brain;
  api_brain_set(&brain, 0, 1.0F + 3.0F / 256);
  assert_int_equal(brain.data[0], 0x3f82);
  assert_true(api_brain_get(&brain, 0) == 1.0F + 1.0F / 64);

  const unsigned char bytes[] = {0, 1, 2, 255};
  const api_flags *flags = api_flags_wrap_const(bytes, sizeof bytes);
  assert_int_equal(api_flags_get(flags, 0) + api_flags_get(flags, 2) + api_flags_get(flags, 3), 2);
}

static void wrap_refuses_what_does_not_fit(void **state) {
  (void)state;
  _Alignas(64) static unsigned char memory[128];
  assert_ptr_equal(api_wide_wrap(memory, 64), memory);
  assert_null(api_wide_wrap(memory, 63));
  assert_null(api_wide_wrap(memory + 32, 96));
  assert_null(api_wide_wrap_const(NULL, 64));
}

static void match_checks_type_layout_alignment_and_writing(void **state) {
  (void)state;
  static api_image image;
  shape_tensor generic = api_image_generic(&image), fixed = api_image_generic_const(&image);
  assert_ptr_equal(api_image_match(&generic), &image);
  assert_null(api_nhwc_match(&generic));
  assert_null(api_image_match(&fixed));
  assert_ptr_equal(api_image_match_const(&fixed), &image);
  assert_null(api_image_match(NULL));
  generic.dtype = SHAPE_I32;
  assert_null(api_image_match(&generic));

  static api_wide wide[2];
  generic = api_wide_generic(wide);
  generic.data = wide[0].data + 8;
  assert_null(api_wide_match(&generic));
}

static void members_lie_where_the_rules_put_them(void **state) {
  (void)state;
  assert_int_equal(offsetof(api_layer, wq), 12);
  assert_int_equal(offsetof(api_layer, steps), 36); // the empty f64 member aligns nothing
  assert_int_equal(sizeof(api_layer), 40);
  assert_int_equal(offsetof(api_weights, layers[1].wq), 16 + 40 + 12);
  assert_int_equal(offsetof(api_weights, last), 128);
  assert_int_equal(sizeof(api_weights), 144);
  assert_int_equal(API_WEIGHTS_ALIGN, 16);
  assert_int_equal(offsetof(api_backwards, low), 2);
  assert_int_equal(offsetof(api_backwards, next), 4);
  assert_int_equal(offsetof(api_backwards, high), 8);
  assert_true(_Generic(&((api_weights *)0)->last, api_counts *: true, default: false));
}

static void reserved_member_names_get_an_underscore(void **state) {
  (void)state;
  size_t first = offsetof(step_model, class_);
  assert_int_equal(first, 4 + 2 * STEP_TENSOR_BYTES);
  assert_int_equal(offsetof(step_model, errno_), first + 1);
  assert_int_equal(offsetof(step_model, I_), first + 3);
  assert_int_equal(offsetof(step_model, _SIZE_T___), first + 7);
  assert_int_equal(offsetof(step_model, _Bool_), first + 9);
  assert_int_equal(offsetof(step_model, exp), first + 11);
  ASSERT_CHECK_FAILS(step_tensor_offset(0, 0, 0, 0, 2, 0, 0, 0), "step_tensor int 2 2");
}

int run_tensor_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(constants_are_worked_out),
      cmocka_unit_test(accessors_reach_the_same_element),
      cmocka_unit_test(a_derived_type_keeps_pitch_and_alignment),
      cmocka_unit_test(halves_and_bools_are_converted),
      cmocka_unit_test(wrap_refuses_what_does_not_fit),
      cmocka_unit_test(match_checks_type_layout_alignment_and_writing),
      cmocka_unit_test(members_lie_where_the_rules_put_them),
      cmocka_unit_test(reserved_member_names_get_an_underscore),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
