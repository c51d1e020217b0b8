// Generated blobs.
#include "suite.h"

static void a_tensor_blob_copies_clears_and_updates(void **state) {
  (void)state;
  api_conv a = {{{1, 2, 3, 4, 5, 6}}, {{2, 2, 2, 2, 2, 8}}}, b = {{{0}}, {{9}}};
  assert_ptr_equal(api_conv_data_at(&a, 1, 1), &a.data.data[4]);
  assert_ptr_equal(api_conv_diff_at_const(&a, 1, 2), &a.diff.data[5]);
  api_conv_update(&a, 0.5F);
  assert_true(a.data.data[0] == 0 && a.data.data[5] == 2);

  api_conv_copy(&b, &a, false);
  assert_true(b.data.data[5] == 2 && b.diff.data[0] == 9);
  api_conv_copy(&b, &a, true);
  api_conv_copy(&b, &b, true);
  assert_true(b.data.data[5] == 2 && b.diff.data[5] == 8);
  api_conv_zero_diff(&b);
  assert_true(b.data.data[5] == 2 && b.diff.data[5] == 0);
}

static void a_model_blob_updates_every_float_and_no_integer(void **state) {
  (void)state;
  static api_params params;
  params.diff.layers[1].wq.data[5] = 4;
  params.diff.layers[0].norm.data[0] = -2;
  params.diff.layers[1].steps.data[0] = 4;
  api_params_update(&params, 0.25F);
  assert_true(params.data.layers[1].wq.data[5] == -1 && params.data.layers[0].norm.data[0] == 0.5F);
  assert_int_equal(params.data.layers[1].steps.data[0], 0);

  static api_mixture mixture;
  api_brain_set(&mixture.diff.narrow, 1, 10);
  mixture.diff.exact.data[1] = 1;
  api_mixture_update(&mixture, 0.1);
  assert_true(api_brain_get(&mixture.data.narrow, 1) == -1 && mixture.data.exact.data[1] == -0.1);
}

static void a_blob_of_floats_is_lent_without_a_copy(void **state) {
  (void)state;
  static api_conv conv;
  shape_blob lent = api_conv_generic(&conv);
  assert_int_equal(shape_blob_channels(&lent), 3);
  shape_blob_fill(&lent, SHAPE_BLOB_DIFF, 3);
  assert_true(conv.diff.data[5] == 3 && conv.data.data[5] == 0);
}

int run_blob_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_tensor_blob_copies_clears_and_updates),
      cmocka_unit_test(a_model_blob_updates_every_float_and_no_integer),
      cmocka_unit_test(a_blob_of_floats_is_lent_without_a_copy),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
