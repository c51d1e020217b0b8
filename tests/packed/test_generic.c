// What the runtime's generic tensors and views accept and refuse for packed types.
#include "support/unit.h"

#include <dlpack/dlpack.h>
#include <shape/dlpack.h>
#include <shape/shape.h>
#include <stdlib.h>
#include <string.h>

#define EXTENTS(...) (int64_t[]){__VA_ARGS__}, sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t)

// Asserts that a step fails, and leaves the tensor `t` as it was.
#define assert_refused(call, status)                                                               \
  do {                                                                                             \
    const shape_tensor before = t;                                                                 \
    assert_int_equal(call, status);                                                                \
    assert_ptr_equal(t.data, before.data);                                                         \
    assert_true(shape_layout_equal(&t.layout, &before.layout));                                    \
  } while (0)

static shape_q4_0 blocks[2048];

static shape_tensor matrix(shape_dtype dtype, int64_t rows, int64_t columns) {
  shape_tensor t;
  assert_int_equal(shape_tensor_init(&t, blocks, sizeof blocks, dtype, EXTENTS(rows, columns)),
                   SHAPE_OK);
  return t;
}

static void sizes_count_blocks(void **state) {
  (void)state;
  assert_int_equal(shape_dtype_block(SHAPE_F32), 1);
  assert_int_equal(shape_dtype_block(SHAPE_I4), 2);
  assert_int_equal(shape_dtype_block(SHAPE_Q5_1), 32);
  assert_int_equal(shape_dtype_block(SHAPE_Q6_K), 256);
  assert_int_equal(shape_dtype_block((shape_dtype)99), 0); // NOLINT(*EnumCastOutOfRange)
  assert_int_equal(shape_dtype_bytes(SHAPE_Q6_K), 210);
  assert_string_equal(shape_dtype_name(SHAPE_Q3_K), "q3_k");

  shape_tensor t;
  assert_int_equal(shape_tensor_init(&t, blocks, 8, SHAPE_I4, EXTENTS(3, 5)), SHAPE_OK);
  assert_refused(shape_tensor_init(&t, blocks, 7, SHAPE_I4, EXTENTS(3, 5)), SHAPE_TOO_SHORT);
  assert_int_equal(shape_tensor_init(&t, blocks, 108, SHAPE_Q4_0, EXTENTS(3, 64)), SHAPE_OK);
  assert_refused(shape_tensor_init(&t, blocks, 107, SHAPE_Q4_0, EXTENTS(3, 64)), SHAPE_TOO_SHORT);
  assert_int_equal(shape_tensor_init(&t, NULL, 0, SHAPE_Q4_K, EXTENTS(0, 256)), SHAPE_OK);
  assert_int_equal(shape_tensor_init(&t, blocks, 1, SHAPE_U4, NULL, 0), SHAPE_OK);
}

static void layouts_keep_blocks_whole(void **state) {
  (void)state;
  shape_tensor t = matrix(SHAPE_Q4_0, 2, 32);
  const size_t bytes = 1000;
  assert_refused(shape_tensor_init(&t, blocks, bytes, SHAPE_Q4_0, EXTENTS(2, 48)), SHAPE_MISMATCH);
  assert_refused(shape_tensor_init(&t, blocks, bytes, SHAPE_Q4_K, EXTENTS(2, 128)), SHAPE_MISMATCH);
  assert_refused(shape_tensor_init(&t, blocks, bytes, SHAPE_Q4_0, NULL, 0), SHAPE_NOT_CONTIGUOUS);
  assert_refused(shape_tensor_init(&t, (char *)blocks + 1, bytes, SHAPE_Q4_0, EXTENTS(32)),
                 SHAPE_MISALIGNED);

  const shape_layout off_block = {.rank = 2, .extent = {2, 32}, .stride = {48, 1}};
  const shape_layout spread = {.rank = 1, .extent = {32}, .stride = {2}};
  const shape_layout blocked = {1, 1, {32}, {4}, {{0, 4, 1}}};
  assert_refused(shape_tensor_wrap(&t, blocks, bytes, SHAPE_Q4_0, &off_block), SHAPE_MISALIGNED);
  assert_refused(shape_tensor_wrap(&t, blocks, bytes, SHAPE_I4, &spread), SHAPE_NOT_CONTIGUOUS);
  assert_refused(shape_tensor_wrap(&t, blocks, bytes, SHAPE_I4, &blocked), SHAPE_BLOCKED_AXIS);
}

static void views_start_on_a_block(void **state) {
  (void)state;
  shape_tensor t = matrix(SHAPE_Q4_0, 5, 128);
  assert_refused(shape_view_slice(&t, 1, 16, 48), SHAPE_MISALIGNED);
  assert_refused(shape_view_slice(&t, 1, 32, 48), SHAPE_BLOCKED_AXIS);
  assert_refused(shape_view_slice(&t, 1, 32, 129), SHAPE_OUT_OF_RANGE);
  assert_refused(shape_view_at(&t, 1, 32), SHAPE_BLOCKED_AXIS);
  assert_refused(shape_view_split(&t, 1, EXTENTS(8, 16)), SHAPE_BLOCKED_AXIS);
  assert_int_equal(shape_view_flip(&t, 0), SHAPE_OK);
  assert_int_equal(shape_view_window(&t, 1, 32, 64), SHAPE_OK);
  assert_int_equal(shape_view_split(&t, 1, EXTENTS(2, 32)), SHAPE_OK);
  const void *block;
  assert_int_equal(shape_tensor_at_const(&t, (int64_t[]){3, 1, 31}, &block), SHAPE_OK);
  assert_ptr_equal(block, &blocks[1 * 4 + 2]);

  t = matrix(SHAPE_I4, 4, 5);
  assert_refused(shape_view_at(&t, 0, 1), SHAPE_MISALIGNED);
  assert_refused(shape_view_flip(&t, 0), SHAPE_MISALIGNED);
  assert_int_equal(shape_view_at(&t, 0, 2), SHAPE_OK);
  assert_int_equal(shape_view_slice(&t, 0, 2, 5), SHAPE_OK);
  assert_ptr_equal(t.data, (char *)blocks + 6);
}

static void rows_stay_in_one_piece(void **state) {
  (void)state;
  static const shape_dtype dtypes[] = {SHAPE_U4, SHAPE_Q8_0};
  for (int i = 0; i < 2; i++) {
    shape_tensor t = matrix(dtypes[i], 6, 64);
    assert_int_equal(shape_view_permute(&t, (int[]){1, 0}), SHAPE_OK);
    assert_refused(shape_view_flip(&t, 0), SHAPE_BLOCKED_AXIS);
    assert_refused(shape_view_every(&t, 0, 2), SHAPE_BLOCKED_AXIS);
    assert_refused(shape_view_slide(&t, 0, 32), SHAPE_BLOCKED_AXIS);
    assert_int_equal(shape_view_every(&t, 1, 2), SHAPE_OK);
    assert_int_equal(shape_view_slide(&t, 1, 2), SHAPE_OK);
  }
}

static void only_integers_can_be_set(void **state) {
  (void)state;
  memset(blocks, 0x11, 4);
  shape_tensor t = matrix(SHAPE_I4, 2, 3);
  assert_int_equal(shape_tensor_set(&t, (int64_t[]){0, 1}, -2.5), SHAPE_OK);
  assert_int_equal(shape_tensor_set(&t, (int64_t[]){1, 1}, 100), SHAPE_OK);
  assert_memory_equal(blocks, "\xe1\x11\x17\x11", 4);

  char text[64] = "";
  FILE *stream = tmpfile();
  if (!stream) abort();
  assert_int_equal(shape_tensor_print(&t, stream), SHAPE_OK);
  assert_int_equal(fseek(stream, 0, SEEK_SET), 0);
  assert_true(fread(text, 1, sizeof text - 1, stream) > 0);
  fclose(stream);
  assert_string_equal(text, "i4[2, 3]\n[[ 1, -2,  1],\n [ 1,  7,  1]]\n");

  t = matrix(SHAPE_Q8_0, 1, 32);
  assert_refused(shape_tensor_set(&t, (int64_t[]){0, 0}, 1), SHAPE_UNSUPPORTED);
  assert_refused(shape_fill(&t, 1), SHAPE_UNSUPPORTED);
}

static void copies_that_cannot_be_made_are_refused(void **state) {
  (void)state;
  static float floats[32 * 32];
  shape_tensor src, t = matrix(SHAPE_Q4_K, 1, 256);
  assert_int_equal(shape_tensor_init(&src, floats, sizeof floats, SHAPE_F32, EXTENTS(1, 256)), 0);
  assert_refused(shape_copy(&t, &src), SHAPE_UNSUPPORTED);

  // Turning blocks round would change their values.
  t = matrix(SHAPE_Q8_0, 32, 32);
  assert_int_equal(shape_tensor_init(&src, floats, sizeof floats, SHAPE_Q8_0, EXTENTS(32, 32)), 0);
  assert_int_equal(shape_view_permute(&src, (int[]){1, 0}), SHAPE_OK);
  assert_refused(shape_copy(&t, &src), SHAPE_UNSUPPORTED);
}

static void other_formats_refuse_packed_types(void **state) {
  (void)state;
  static const shape_dtype dtypes[] = {SHAPE_I4, SHAPE_U4, SHAPE_Q4_0, SHAPE_Q6_K};
  for (int i = 0; i < 4; i++) {
    shape_tensor t = matrix(dtypes[i], 2, 256);
    shape_iterator run;
    DLTensor described;
    assert_int_equal(shape_iterator_init(&run, &t, SHAPE_MEMORY_ORDER), SHAPE_UNSUPPORTED);
    assert_int_equal(shape_dlpack_describe(&described, &t), SHAPE_UNSUPPORTED);
    assert_int_equal(shape_tensor_save_npy(&t, "never-written.npy"), SHAPE_UNSUPPORTED);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sizes_count_blocks),
      cmocka_unit_test(layouts_keep_blocks_whole),
      cmocka_unit_test(views_start_on_a_block),
      cmocka_unit_test(rows_stay_in_one_piece),
      cmocka_unit_test(only_integers_can_be_set),
      cmocka_unit_test(copies_that_cannot_be_made_are_refused),
      cmocka_unit_test(other_formats_refuse_packed_types),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
