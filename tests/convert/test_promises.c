// What conversions promise beyond their values: padding, statuses and aliasing.
#include "promises.shape.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

static void assert_padding_is_zero(const promises_blocked *blocked) {
  int zeros = 0;
  for (int i = 0; i < PROMISES_BLOCKED_SPAN; i++) {
    uint32_t bits = shape_float_to_bits(blocked->data[i]);
    assert_int_equal(bits, i % 16 < 9 ? shape_float_to_bits(1) : 0);
    zeros += bits == 0;
  }
  assert_int_equal(zeros, 175616);
}

static void dirty_padding_becomes_zero(void **state) {
  static promises_planes planes;
  static promises_blocked blocked;
  (void)state;
  for (int i = 0; i < PROMISES_PLANES_SPAN; i++) planes.data[i] = 1;
  memset(&blocked, 0xff, sizeof blocked);
  promises_block_channels(&blocked, &planes);
  assert_padding_is_zero(&blocked);

  shape_tensor dst = promises_blocked_generic(&blocked), src = promises_planes_generic(&planes);
  memset(&blocked, 0xff, sizeof blocked);
  assert_int_equal(shape_copy(&dst, &src), SHAPE_OK);
  assert_padding_is_zero(&blocked);
}

static void run_time_sides_match_axes_by_name(void **state) {
  float values[] = {1, 2, 3, 4, 5, 6}, back[6] = {0};
  promises_any any = {0}, other = {0};
  promises_fixed fixed = {{0}};
  (void)state;
  assert_int_equal(promises_any_init_const(&any, values, sizeof values, 2, 3), SHAPE_OK);
  assert_int_equal(promises_any_init(&other, back, sizeof back, 2, 3), SHAPE_OK);
  assert_int_equal(promises_to_fixed(&fixed, &any), SHAPE_OK);
  assert_memory_equal(fixed.data, ((int16_t[]){1, 4, 2, 5, 3, 6}), sizeof fixed);
  for (int part = 0; part < 4; part++)
    assert_int_equal(promises_from_fixed_part(&other, &fixed, part, 4), SHAPE_OK);
  assert_memory_equal(back, values, sizeof values);
}

static void refusals_write_nothing(void **state) {
  float values[] = {1, 2, 3, 4, 5, 6};
  int16_t out[8] = {0};
  promises_any any = {0};
  promises_strided dst = {0};
  (void)state;
  assert_int_equal(promises_any_init(&any, values, sizeof values, 2, 3), SHAPE_OK);
  assert_int_equal(promises_strided_init(&dst, out, sizeof out, 2, 3, 3, 1), SHAPE_OK);
  assert_int_equal(promises_to_strided(&dst, &any), SHAPE_MISMATCH);
  assert_int_equal(promises_strided_init(&dst, out, sizeof out, 3, 2, 1, 2), SHAPE_OK);
  assert_int_equal(promises_to_strided(&dst, &any), SHAPE_OVERLAP);
  assert_int_equal(promises_strided_init_const(&dst, out, sizeof out, 3, 2, 2, 1), SHAPE_OK);
  assert_int_equal(promises_to_strided(&dst, &any), SHAPE_READ_ONLY);
  assert_int_equal(promises_strided_init(&dst, out, sizeof out, 3, 2, 2, 1), SHAPE_OK);
  assert_int_equal(promises_to_strided_part(&dst, &any, 2, 2), SHAPE_OUT_OF_RANGE);
  assert_int_equal(promises_to_strided(&dst, NULL), SHAPE_BAD_ARGUMENT);
  assert_memory_equal(out, ((int16_t[8]){0}), sizeof out);
}

static void a_tensor_is_not_rearranged_in_place(void **state) {
  promises_floats floats = {{1, 2}};
  shape_tensor src = promises_floats_generic(&floats), dst = src;
  (void)state;
  assert_int_equal(shape_copy(&dst, &src), SHAPE_OK);
  assert_int_equal(shape_view_permute(&dst, (int[]){1, 0}), SHAPE_OK);
  assert_int_equal(shape_copy(&dst, &src), SHAPE_OVERLAP);
  assert_memory_equal(&floats, (&(promises_floats){{1, 2}}), sizeof floats);
}

static void both_sides_may_share_bytes_with_other_types(void **state) {
  void *in = calloc(1, PROMISES_FLOATS_BYTES), *out = malloc(PROMISES_FLOATS_BYTES);
  (void)state;
  int32_t *in_words = in, *out_words = out;
  in_words[1] = 0x3f800000;
  out_words[8] = 7;
  promises_turn(out, in);
  int32_t moved = out_words[8];
  free(in);
  free(out);
  assert_int_equal(moved, 0x3f800000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(dirty_padding_becomes_zero),
      cmocka_unit_test(run_time_sides_match_axes_by_name),
      cmocka_unit_test(refusals_write_nothing),
      cmocka_unit_test(a_tensor_is_not_rearranged_in_place),
      cmocka_unit_test(both_sides_may_share_bytes_with_other_types),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
