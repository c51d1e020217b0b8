// Faults that other projects have had, each with the report that it follows.
#include "suite.h"

// ARM-software/CMSIS_5#948
static void axis_order_decides_the_offset(void **state) {
  (void)state;
  assert_int_equal(api_oihw_offset(1, 2, 3, 4), 144);
  assert_int_equal(api_ohwi_offset(1, 2, 3, 4), 134);
}

// karpathy/llama2.c#111, karpathy/llm.c#700
static void sizes_past_31_bits_are_exact(void **state) {
  (void)state;
  int layer = 31, zero = 0;
  assert_int_equal(api_ffn_offset(layer, zero, zero), 2194145280);
  assert_int_equal(API_TWO_GIB_BYTES, 2147483648);
  assert_int_equal(sizeof(api_two_gib), 2147483648);
}

// safetensors/safetensors#231
static void a_misaligned_address_is_refused(void **state) {
  (void)state;
  static float memory[2];
  assert_null(api_single_wrap((char *)memory + 2, 6));
}

// pytorch/pytorch#99803
static void the_stride_of_a_single_index_does_not_count(void **state) {
  (void)state;
  static float memory[78];
  shape_tensor generic = {memory, SHAPE_F32, false, {2, 0, {1, 77}, {1, 1}, {{0}}}};
  assert_ptr_equal(api_tokens_match(&generic), memory);
  generic.layout.extent[0] = 2;
  assert_null(api_token_pair_match(&generic));
}

// gordinmitya/yuv2buf#3
static void strides_do_not_pad_the_last_row(void **state) {
  (void)state;
  static unsigned char memory[1105664];
  assert_int_equal(API_PITCHED_BYTES, 1105920);
  assert_int_equal(API_STRIDED_BYTES, 1105664);
  assert_non_null(api_strided_wrap(memory, sizeof memory));
  assert_null(api_pitched_wrap(memory, sizeof memory));
}

// kraiskil/onnx2c#68, emmtrix/emx-onnx-cgen#164
static void rank_0_has_one_element_and_an_empty_tensor_none(void **state) {
  (void)state;
  api_scalar scalar = {{3}};
  shape_tensor generic = api_scalar_generic(&scalar);
  assert_int_equal(API_SCALAR_COUNT, 1);
  assert_int_equal(api_scalar_offset(), 0);
  assert_true(api_scalar_get(&scalar) == 3);
  assert_null(api_single_match(&generic));
  assert_int_equal(API_EMPTY_COUNT + API_EMPTY_SPAN + API_EMPTY_BYTES, 0);
  assert_int_equal(API_EMPTY_STRIDE_A, 5);
  ASSERT_CHECK_FAILS(api_empty_offset(0, 0), "api_empty a 0 0");
}

// BVLC/caffe#3420, #790
static void indices_are_checked_at_both_ends(void **state) {
  (void)state;
  assert_int_equal(api_caffe_offset(9, 0, 0, 0), 1769472);
  ASSERT_CHECK_FAILS(api_caffe_offset(10, 0, 0, 0), "api_caffe n 10 10");
  ASSERT_CHECK_FAILS(api_caffe_offset(0, -1, 0, 0), "api_caffe c -1 192");
}

// uxlfoundation/oneDNN#71
static void a_block_is_padded_to_its_end(void **state) {
  (void)state;
  assert_int_equal(API_TAIL_SPAN, 40);
  assert_int_equal(api_tail_offset(0, 6, 0, 4), 38);
  ASSERT_CHECK_FAILS(api_tail_offset(0, 7, 0, 0), "api_tail c 7 7");
}

int run_case_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(axis_order_decides_the_offset),
      cmocka_unit_test(sizes_past_31_bits_are_exact),
      cmocka_unit_test(a_misaligned_address_is_refused),
      cmocka_unit_test(the_stride_of_a_single_index_does_not_count),
      cmocka_unit_test(strides_do_not_pad_the_last_row),
      cmocka_unit_test(rank_0_has_one_element_and_an_empty_tensor_none),
      cmocka_unit_test(indices_are_checked_at_both_ends),
      cmocka_unit_test(a_block_is_padded_to_its_end),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
