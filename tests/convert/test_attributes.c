// Flips, `scale` and `pad` on small inputs whose answers are written out, and what they refuse.
#include "attributes.shape.h"
#include "support/unit.h"

#include <math.h>
#include <shape/shape.h>
#include <string.h>

enum { HALF_1 = 0x3c00, HALF_2 = 0x4000, HALF_7 = 0x4700, HALF_MINUS_1 = 0xbc00 };

static shape_tensor generic(void *memory, size_t bytes, shape_dtype dtype, int64_t rows,
                            int64_t columns) {
  shape_tensor tensor;
  assert_int_equal(shape_tensor_init(&tensor, memory, bytes, dtype, (int64_t[]){rows, columns}, 2),
                   SHAPE_OK);
  return tensor;
}

static void a_flip_swaps_blue_and_red(void **state) {
  attributes_bgr in, out;
  (void)state;
  for (int i = 0; i < 60; i++) in.data[i] = (uint8_t)i;
  attributes_swap_colours(&out, attributes_rgb_of_const(&in));
  for (int i = 0; i < 60; i++) assert_int_equal(out.data[i], i / 3 * 3 + 2 - i % 3);
}

static void a_bias_makes_bytes_signed(void **state) {
  attributes_signed_bytes out;
  (void)state;
  attributes_centre(&out, &(attributes_unsigned_bytes){{0, 128, 255}}, 1, -128);
  assert_memory_equal(out.data, ((int8_t[]){-128, 0, 127}), 3);
}

// (1 + 2^-12)^2 is 1 + 2^-11 + 2^-24, whose last term is lost only if the product is rounded.
static void the_product_is_rounded_before_the_sum(void **state) {
  const float x = 1 + 0x1p-12F, bias = -(1 + 0x1p-11F);
  attributes_floats in, out, zeros = {{0}};
  (void)state;
  for (int i = 0; i < 100; i++) in.data[i] = x;
  attributes_affine(&out, &in, x, bias);
  assert_memory_equal(&out, &zeros, sizeof out);

  memset(&out, 1, sizeof out);
  shape_tensor dst = attributes_floats_generic(&out), src = attributes_floats_generic(&in);
  assert_int_equal(shape_copy_scaled(&dst, &src, -1, &x, &bias), SHAPE_OK);
  assert_memory_equal(&out, &zeros, sizeof out);
}

static void scales_go_by_the_index_in_the_source_and_spare_the_fill(void **state) {
  const float scale[] = {0.5F, 0.25F};
  attributes_row row = {0};
  attributes_framed out;
  (void)state;
  assert_int_equal(attributes_row_init(&row, (int16_t[]){2, 8}, 4, 2), SHAPE_OK);
  assert_int_equal(attributes_frame(&out, &row, 2, 7, scale, NULL), SHAPE_OK);
  assert_memory_equal(&out, ((uint16_t[]){HALF_7, HALF_7, HALF_1, HALF_2, HALF_7}), sizeof out);
}

static void an_empty_source_leaves_only_the_fill(void **state) {
  attributes_framed out = {{0}};
  (void)state;
  assert_int_equal(attributes_frame(&out, &(attributes_row){0}, 5, -1, &(float){0}, NULL),
                   SHAPE_OK);
  for (int i = 0; i < 5; i++) assert_int_equal(out.data[i], HALF_MINUS_1);
}

static void a_source_that_does_not_fit_writes_nothing(void **state) {
  const float scale[6] = {0};
  const attributes_signed_bytes three = {{1, 2, 3}};
  int16_t six[6] = {0};
  attributes_row row = {0};
  attributes_framed out = {{0}};
  (void)state;
  const ptrdiff_t starts[] = {-1, 3, PTRDIFF_MAX, PTRDIFF_MIN};
  for (int i = 0; i < 4; i++)
    assert_int_equal(attributes_place(&out, &three, starts[i], 1), SHAPE_OUT_OF_RANGE);
  assert_int_equal(attributes_place_part(&out, &three, 0, 1, 1, 1), SHAPE_OUT_OF_RANGE);
  assert_int_equal(attributes_row_init(&row, six, sizeof six, 6), SHAPE_OK);
  assert_int_equal(attributes_frame(&out, &row, 0, 1, scale, NULL), SHAPE_OUT_OF_RANGE);
  row.dim_i = 2;
  assert_int_equal(attributes_frame(&out, &row, 0, 1, NULL, NULL), SHAPE_BAD_ARGUMENT);
  row.dim_i = -1;
  assert_int_equal(attributes_frame(&out, &row, 0, 1, scale, NULL), SHAPE_NEGATIVE);
  row = (attributes_row){.dim_i = 1};
  assert_int_equal(attributes_frame(&out, &row, 0, 1, scale, NULL), SHAPE_BAD_ARGUMENT);
  assert_memory_equal(&out, (&(attributes_framed){{0}}), sizeof out);
}

static void nothing_is_flipped_or_scaled_in_place(void **state) {
  int16_t values[] = {1, 2, 3};
  attributes_row row = {0};
  (void)state;
  assert_int_equal(attributes_row_init(&row, values, sizeof values, 3), SHAPE_OK);
  attributes_backwards flipped = attributes_backwards_of(&row);
  assert_int_equal(attributes_keep(&row, &row), SHAPE_OK);
  assert_int_equal(attributes_reverse(&row, &flipped), SHAPE_OVERLAP);
  shape_tensor dst = attributes_row_generic(&row), src = attributes_backwards_generic(&flipped);
  assert_int_equal(shape_copy(&dst, &src), SHAPE_OVERLAP);
  assert_int_equal(shape_copy_scaled(&dst, &dst, -1, &(float){2}, NULL), SHAPE_OVERLAP);
  assert_memory_equal(values, ((int16_t[]){1, 2, 3}), sizeof values);
}

static void rows_of_a_destination_may_not_overlap(void **state) {
  uint8_t in[] = {1, 2, 3, 4, 5, 6}, out[8] = {0};
  attributes_rows rows = {0};
  attributes_pitched dst = {0};
  (void)state;
  assert_int_equal(attributes_rows_init(&rows, in, sizeof in, 2, 3), SHAPE_OK);
  assert_int_equal(attributes_pitched_init(&dst, out, sizeof out, 2, 3, 2), SHAPE_OK);
  assert_int_equal(attributes_to_pitched(&dst, &rows), SHAPE_OVERLAP);
  assert_int_equal(attributes_pitched_init(&dst, out, sizeof out, 2, 2, 4), SHAPE_OK);
  assert_int_equal(attributes_to_pitched(&dst, &rows), SHAPE_MISMATCH);
  assert_int_equal(attributes_pitched_init_const(&dst, out, sizeof out, 2, 3, 4), SHAPE_OK);
  assert_int_equal(attributes_to_pitched(&dst, &rows), SHAPE_READ_ONLY);
  assert_memory_equal(out, ((uint8_t[8]){0}), sizeof out);

  // A stride that is shorter than a row does no harm if there is only one row.
  assert_int_equal(attributes_rows_init(&rows, in, sizeof in, 1, 3), SHAPE_OK);
  assert_int_equal(attributes_pitched_init(&dst, out, sizeof out, 1, 3, 0), SHAPE_OK);
  assert_int_equal(attributes_to_pitched(&dst, &rows), SHAPE_OK);
  assert_memory_equal(out, ((uint8_t[8]){1, 2, 3}), sizeof out);
}

static void strides_in_any_order_are_planned_at_run_time(void **state) {
  const float scale[] = {1, 10}, bias[] = {0, 1};
  uint8_t in[] = {1, 2, 3, 4}, out[6] = {0};
  attributes_rows rows = {0};
  attributes_strided dst = {0};
  (void)state;
  assert_int_equal(attributes_rows_init(&rows, in, sizeof in, 2, 2), SHAPE_OK);
  assert_int_equal(attributes_strided_init(&dst, out, sizeof out, 2, 3, 1, 2), SHAPE_OK);
  assert_int_equal(attributes_to_strided(&dst, &rows, scale, bias, 2, 9), SHAPE_OUT_OF_RANGE);
  assert_memory_equal(out, ((uint8_t[6]){0}), sizeof out);
  assert_int_equal(attributes_to_strided(&dst, &rows, scale, bias, 1, 9), SHAPE_OK);
  assert_memory_equal(out, ((uint8_t[]){9, 9, 1, 3, 21, 41}), sizeof out);
}

static void sides_may_have_open_sizes_and_element_types(void **state) {
  const attributes_sizes sizes = {.dim = 2};
  int16_t in[] = {3, -4};
  float middle[2];
  int8_t out[3];
  attributes_anything any = {0};
  attributes_vector vector = {0};
  attributes_roomy roomy = {0};
  (void)state;
  assert_int_equal(attributes_anything_init(&any, in, sizeof in, &sizes, SHAPE_I16), SHAPE_OK);
  assert_int_equal(attributes_vector_init(&vector, middle, sizeof middle, &sizes), SHAPE_OK);
  assert_int_equal(attributes_roomy_init(&roomy, out, sizeof out, &sizes, SHAPE_I8), SHAPE_OK);
  assert_int_equal(attributes_load(&vector, &any), SHAPE_OK);
  assert_int_equal(attributes_store(&roomy, &vector, 1000, 2, 1), SHAPE_OK);
  assert_memory_equal(out, ((int8_t[]){127, 7, -7}), sizeof out);
}

static void shape_copy_scaled_checks_its_arguments(void **state) {
  const float scale[] = {1, 2, 3};
  uint8_t in[] = {1, 2, 3, 4, 5, 6};
  float out[6] = {0};
  double wide[6] = {0};
  shape_tensor src = generic(in, sizeof in, SHAPE_U8, 2, 3);
  shape_tensor dst = generic(out, sizeof out, SHAPE_F32, 2, 3);
  shape_tensor doubles = generic(wide, sizeof wide, SHAPE_F64, 2, 3);
  (void)state;
  assert_int_equal(shape_copy_scaled(&dst, &src, 2, scale, NULL), SHAPE_BAD_AXIS);
  assert_int_equal(shape_copy_scaled(&dst, &src, -2, scale, NULL), SHAPE_BAD_AXIS);
  assert_int_equal(shape_copy_scaled(&dst, &src, 1, NULL, scale), SHAPE_BAD_ARGUMENT);
  assert_int_equal(shape_copy_scaled(&dst, NULL, 1, scale, NULL), SHAPE_BAD_ARGUMENT);
  assert_int_equal(shape_copy_scaled(&dst, &doubles, 1, scale, NULL), SHAPE_UNSUPPORTED);
  assert_int_equal(shape_copy_scaled(&doubles, &src, 1, scale, NULL), SHAPE_UNSUPPORTED);
  assert_memory_equal(out, ((float[6]){0}), sizeof out);
  assert_int_equal(shape_copy_scaled(&dst, &src, 1, scale, NULL), SHAPE_OK);
  assert_memory_equal(out, ((float[]){1, 4, 9, 4, 10, 18}), sizeof out);
}

static void shape_fill_casts_its_value_and_spares_the_gaps(void **state) {
  int8_t out[6] = {0};
  shape_tensor dst = generic(out, sizeof out, SHAPE_I8, 2, 3);
  (void)state;
  assert_int_equal(shape_fill(&dst, 2.5), SHAPE_OK);
  assert_int_equal(shape_view_flip(&dst, 1), SHAPE_OK);
  assert_int_equal(shape_view_slice(&dst, 1, 0, 2), SHAPE_OK);
  assert_int_equal(shape_fill(&dst, -INFINITY), SHAPE_OK);
  assert_int_equal(shape_fill(NULL, 1), SHAPE_BAD_ARGUMENT);
  dst.read_only = true;
  assert_int_equal(shape_fill(&dst, 1), SHAPE_READ_ONLY);
  dst.read_only = false;
  assert_int_equal(shape_view_broadcast(&dst, 2), SHAPE_OK);
  assert_int_equal(shape_fill(&dst, 1), SHAPE_OVERLAP);
  assert_memory_equal(out, ((int8_t[]){2, -128, -128, 2, -128, -128}), sizeof out);
}

static void shape_fill_zeros_block_padding(void **state) {
  const shape_arrangement in_fours = {.block_count = 1, .block = {{.axis = 0, .size = 4}}};
  double out[8] = {9, 9, 9, 9, 9, 9, 9, 9};
  shape_layout layout;
  shape_tensor dst;
  (void)state;
  assert_int_equal(shape_layout_arrange(&layout, (int64_t[]){6}, 1, &in_fours, NULL), SHAPE_OK);
  assert_int_equal(shape_tensor_wrap(&dst, out, sizeof out, SHAPE_F64, &layout), SHAPE_OK);
  assert_int_equal(shape_fill(&dst, 0.1), SHAPE_OK);
  assert_memory_equal(out, ((double[8]){0.1, 0.1, 0.1, 0.1, 0.1, 0.1}), sizeof out);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_flip_swaps_blue_and_red),
      cmocka_unit_test(a_bias_makes_bytes_signed),
      cmocka_unit_test(the_product_is_rounded_before_the_sum),
      cmocka_unit_test(scales_go_by_the_index_in_the_source_and_spare_the_fill),
      cmocka_unit_test(an_empty_source_leaves_only_the_fill),
      cmocka_unit_test(a_source_that_does_not_fit_writes_nothing),
      cmocka_unit_test(nothing_is_flipped_or_scaled_in_place),
      cmocka_unit_test(rows_of_a_destination_may_not_overlap),
      cmocka_unit_test(strides_in_any_order_are_planned_at_run_time),
      cmocka_unit_test(sides_may_have_open_sizes_and_element_types),
      cmocka_unit_test(shape_copy_scaled_checks_its_arguments),
      cmocka_unit_test(shape_fill_casts_its_value_and_spares_the_gaps),
      cmocka_unit_test(shape_fill_zeros_block_padding),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
