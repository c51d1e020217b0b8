// Making tensors, reaching their elements, and printing them.
#include "support.h"

#include <math.h>
#include <shape/detail/traits.h>
#include <stdio.h>
#include <stdlib.h>

static SHAPE_ALIGNAS(8) char memory[1105664];

TEST(buffers_are_checked) {
  shape_tensor t = {0};
  assert_refused(t, shape_tensor_init(&t, memory, 23, SHAPE_F32, LIST(2, 3)), SHAPE_TOO_SHORT);
  assert_refused(t, shape_tensor_init(&t, memory + 2, 24, SHAPE_F32, LIST(2, 3)), SHAPE_MISALIGNED);
  assert_refused(t, shape_tensor_init(&t, NULL, 24, SHAPE_F32, LIST(2, 3)), SHAPE_BAD_ARGUMENT);
  assert_refused(t, shape_tensor_init(&t, memory, 24, SHAPE_F32, LIST(2, -3)), SHAPE_NEGATIVE);
  assert_refused(t, shape_tensor_init(&t, memory, 24, SHAPE_F32, VALUES(1), 13), SHAPE_BAD_RANK);
  memset(&t.dtype, 0x7f, sizeof t.dtype);
  assert_refused(t, shape_tensor_init(&t, memory, 24, t.dtype, LIST(2)), SHAPE_BAD_ARGUMENT);
  assert_ok(shape_tensor_init(&t, memory, 24, SHAPE_F32, LIST(2, 3)));
  assert_values(t.layout.stride, 3, 1);
  assert_ok(shape_tensor_init(&t, NULL, 0, SHAPE_F32, LIST(0, 5)));
}

TEST(sizes_past_the_limits_are_refused) {
  shape_tensor t = {0};
  assert_refused(t, shape_tensor_init(&t, memory, SIZE_MAX, SHAPE_F32, LIST(POWER(31), POWER(31))),
                 SHAPE_OVERFLOW);
  assert_refused(t, shape_tensor_init(&t, memory, SIZE_MAX, SHAPE_U8, LIST(POWER(61))),
                 SHAPE_OVERFLOW);
  assert_refused(t, shape_tensor_init(&t, memory, INT32_MAX, SHAPE_F32, LIST(32768, 16384)),
                 sizeof(size_t) > 4 ? SHAPE_TOO_SHORT : SHAPE_OVERFLOW);
}

TEST(the_last_row_needs_no_padding_but_the_last_block_does) {
  shape_layout layout;
  shape_tensor t;
  assert_ok(shape_layout_strided(&layout, LIST(720, 1280), VALUES(1536, 1)));
  assert_ok(shape_tensor_wrap(&t, memory, 1105664, SHAPE_U8, &layout));
  assert_refused(t, shape_tensor_wrap(&t, memory, 1105663, SHAPE_U8, &layout), SHAPE_TOO_SHORT);
  shape_arrangement blocks = {.order = {0, 1}, .block_count = 1, .block = {{0, 8, 0}}};
  assert_ok(shape_layout_arrange(&layout, LIST(7, 5), &blocks, NULL));
  assert_ok(shape_tensor_wrap(&t, memory, 40, SHAPE_U8, &layout));
  assert_refused(t, shape_tensor_wrap(&t, memory, 39, SHAPE_U8, &layout), SHAPE_TOO_SHORT);
}

TEST(layouts_filled_in_wrongly_are_refused) {
  const struct {
    shape_layout layout;
    shape_status status;
  } cases[] = {
      {{.rank = 13}, SHAPE_BAD_RANK},
      {{.rank = 1, .extent = {-1}}, SHAPE_NEGATIVE},
      {{1, 1, {8}, {-4}, {{0, 4, 1}}}, SHAPE_NEGATIVE},
      {{.rank = 1, .extent = {3}, .stride = {POWER(62)}}, SHAPE_OVERFLOW},
      {{.rank = 2, .extent = {POWER(62), 2}}, SHAPE_OVERFLOW},
      {{.block_count = 13}, SHAPE_BAD_ARGUMENT},
      {{1, 1, {4}, {4}, {{1, 4, 1}}}, SHAPE_BAD_AXIS},
      {{1, 1, {4}, {4}, {{0, 0, 1}}}, SHAPE_BAD_ARGUMENT},
      {{1, 1, {4}, {4}, {{0, 4, -1}}}, SHAPE_NEGATIVE},
      {{1, 1, {2}, {4}, {{0, 4, POWER(62)}}}, SHAPE_OVERFLOW},
      {{1, 1, {INT64_MAX}, {0}, {{0, 4, 0}}}, SHAPE_OVERFLOW},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    shape_tensor t = {memory, SHAPE_U8, false, cases[i].layout};
    shape_iterator run;
    shape_status status = cases[i].status;
    assert_refused(t, shape_tensor_wrap(&t, memory, SIZE_MAX, SHAPE_U8, &t.layout), status);
    assert_int_equal(shape_tensor_set(&t, VALUES(0, 0), 1), status);
    assert_int_equal(shape_iterator_init(&run, &t, SHAPE_INDEX_ORDER), status);
    assert_int_equal(shape_tensor_print(&t, stdout), status);
    assert_int_equal(shape_tensor_save_npy(&t, ""), status);
  }
}

TEST(indices_are_checked) {
  shape_tensor t;
  void *element = NULL;
  assert_ok(shape_tensor_init(&t, memory, sizeof memory, SHAPE_I16, LIST(10, 7)));
  assert_ok(shape_tensor_at(&t, VALUES(9, 6), &element));
  assert_ptr_equal(element, memory + 138);
  assert_int_equal(shape_tensor_at(&t, VALUES(10, 0), &element), SHAPE_OUT_OF_RANGE);
  assert_int_equal(shape_tensor_at(&t, VALUES(1, -1), &element), SHAPE_OUT_OF_RANGE);
  assert_int_equal(shape_tensor_at(&t, NULL, &element), SHAPE_BAD_ARGUMENT);
  assert_ptr_equal(element, memory + 138);
}

TEST(read_only_memory_is_not_written) {
  static const int32_t values[] = {4, 5};
  shape_tensor t;
  void *element;
  double value;
  assert_ok(shape_tensor_init_const(&t, values, sizeof values, SHAPE_I32, LIST(2)));
  assert_ok(shape_view_at(&t, 0, 1));
  assert_int_equal(shape_tensor_set(&t, NULL, 1), SHAPE_READ_ONLY);
  assert_int_equal(shape_tensor_at(&t, NULL, &element), SHAPE_READ_ONLY);
  assert_int_equal(shape_copy(&t, &t), SHAPE_READ_ONLY);
  assert_ok(shape_tensor_get(&t, NULL, &value));
  assert_true(value == 5);
}

static double stored_as(shape_dtype dtype, double value) {
  shape_tensor t;
  assert_ok(shape_tensor_init(&t, memory, sizeof memory, dtype, LIST(2)));
  assert_ok(shape_tensor_set(&t, VALUES(1), value));
  assert_ok(shape_tensor_get(&t, VALUES(1), &value));
  return value;
}

TEST(set_casts_as_convert_does) {
  for (shape_dtype dtype = 0; (int)dtype < SHAPE_PLAIN_DTYPE_COUNT; dtype++)
    if (dtype != SHAPE_BOOL) assert_true(stored_as(dtype, 100) == 100);
  assert_true(stored_as(SHAPE_BOOL, -0.25) == 1);
  assert_true(stored_as(SHAPE_I8, 2.5) == 2);
  assert_true(stored_as(SHAPE_I8, -300) == -128);
  assert_true(stored_as(SHAPE_U16, NAN) == 0);
  assert_true(stored_as(SHAPE_F16, 2049) == 2048);
  assert_true(stored_as(SHAPE_BF16, 259) == 260);
}

static void assert_prints(const shape_tensor *tensor, const char *expected) {
  char text[1024] = "";
  FILE *stream = tmpfile();
  if (!stream) abort();
  assert_ok(shape_tensor_print(tensor, stream));
  assert_int_equal(fseek(stream, 0, SEEK_SET), 0);
  assert_true(fread(text, 1, sizeof text - 1, stream) > 0);
  fclose(stream);
  assert_string_equal(text, expected);
}

TEST(printing_lines_up_columns) {
  const float values[] = {1, -2.5F, 3, 4, 5, 6, 7, 1e-9F};
  shape_tensor t;
  assert_ok(shape_tensor_init_const(&t, values, sizeof values, SHAPE_F32, LIST(2, 2, 2)));
  assert_prints(&t, "f32[2, 2, 2]\n"
                    "[[[    1,  -2.5],\n"
                    "  [    3,     4]],\n\n"
                    " [[    5,     6],\n"
                    "  [    7, 1e-09]]]\n");
  assert_ok(shape_view_at(&t, 0, 0));
  assert_ok(shape_view_flip(&t, 0));
  assert_prints(&t, "f32[2, 2]\n"
                    "[[   3,    4],\n"
                    " [   1, -2.5]]\n");
}

TEST(printing_odd_tensors) {
  const uint64_t large = UINT64_MAX;
  const uint8_t flags[] = {0, 2};
  shape_tensor t;
  assert_ok(shape_tensor_init_const(&t, &large, sizeof large, SHAPE_U64, NULL, 0));
  assert_prints(&t, "u64[]\n18446744073709551615\n");
  assert_ok(shape_tensor_init_const(&t, flags, sizeof flags, SHAPE_BOOL, LIST(2)));
  assert_prints(&t, "bool[2]\n[false,  true]\n");
  assert_ok(shape_tensor_init(&t, NULL, 0, SHAPE_I8, LIST(POWER(40), 0)));
  assert_prints(&t, "i8[1099511627776, 0]\n[]\n");
}

TEST(printing_leaves_out_the_middle) {
  const int32_t values[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  shape_tensor t;
  assert_ok(shape_tensor_init_const(&t, values, sizeof values, SHAPE_I32, LIST(10)));
  assert_ok(shape_view_broadcast(&t, POWER(50)));
  assert_prints(&t, "i32[1125899906842624, 10]\n"
                    "[[0, 1, 2, ..., 7, 8, 9],\n"
                    " [0, 1, 2, ..., 7, 8, 9],\n"
                    " [0, 1, 2, ..., 7, 8, 9],\n"
                    " ...,\n"
                    " [0, 1, 2, ..., 7, 8, 9],\n"
                    " [0, 1, 2, ..., 7, 8, 9],\n"
                    " [0, 1, 2, ..., 7, 8, 9]]\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(buffers_are_checked),
      cmocka_unit_test(sizes_past_the_limits_are_refused),
      cmocka_unit_test(the_last_row_needs_no_padding_but_the_last_block_does),
      cmocka_unit_test(layouts_filled_in_wrongly_are_refused),
      cmocka_unit_test(indices_are_checked),
      cmocka_unit_test(read_only_memory_is_not_written),
      cmocka_unit_test(set_casts_as_convert_does),
      cmocka_unit_test(printing_lines_up_columns),
      cmocka_unit_test(printing_odd_tensors),
      cmocka_unit_test(printing_leaves_out_the_middle),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
