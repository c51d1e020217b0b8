// Open constants as a program sees them. The same tests run when -D has fixed some or all of them,
// which NET_HEAD and NET_DIM tell.
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf failure_return;
static char failure_text[100];

static _Noreturn void fail_check(const char *tensor, const char *axis) {
  snprintf(failure_text, sizeof failure_text, "%s %s", tensor, axis);
  longjmp(failure_return, 1);
}

#define SHAPE_CHECKS 1
#define SHAPE_CHECK_FAILED(tensor, axis, index, extent) fail_check(tensor, axis)
#include "net.shape.h"

#define ASSERT_CHECK_FAILS(call, expected)                                                         \
  do {                                                                                             \
    failure_text[0] = '\0';                                                                        \
    if (setjmp(failure_return) == 0) (void)(call);                                                 \
    assert_string_equal(failure_text, expected);                                                   \
  } while (0)

// A failed assertion does not return, which `abort` tells the static analyser.
#define assert_ok(call)                                                                            \
  do {                                                                                             \
    const shape_status found = (call);                                                             \
    assert_int_equal(found, SHAPE_OK);                                                             \
    if (found != SHAPE_OK) abort();                                                                \
  } while (0)

#define TEST(name) static void name(__attribute__((unused)) void **state)

static const net_sizes sizes = {.dim = 8, .heads = 2, .layers = 3, .context = 5};
static SHAPE_ALIGNAS(64) char memory[4096], other_memory[4096];

static ptrdiff_t offset_of(const void *element) {
  return (const char *)element - memory;
}

TEST(the_sizes_come_before_each_unknown) {
  size_t bytes = 0;
  net_history history;
  assert_ok(net_history_bytes(&bytes, &sizes, 3));
  assert_int_equal(bytes, sizeof(float[3][8]));
  assert_int_equal(net_history_init(&history, memory, bytes - 1, &sizes, 3), SHAPE_TOO_SHORT);
  assert_ok(net_history_init(&history, memory, bytes, &sizes, 3));
  assert_int_equal(history.dim_i, 8);
  assert_int_equal(net_history_dim_position(&history), 3);
  assert_int_equal(net_history_offset(&history, 2, 1), 17);
  ASSERT_CHECK_FAILS(net_history_get(&history, 0, 8), "net_history i");
  assert_int_equal(net_history_bytes(&bytes, NULL, 3), SHAPE_BAD_ARGUMENT);
}

TEST(match_compares_with_the_sizes) {
  shape_tensor generic;
  net_history history;
  assert_ok(shape_tensor_init(&generic, memory, sizeof memory, SHAPE_F32, (int64_t[]){4, 8}, 2));
  assert_ok(net_history_match(&history, &generic, &sizes));
  assert_int_equal(history.dim_position, 4);
  assert_ok(shape_tensor_init(&generic, memory, sizeof memory, SHAPE_F32, (int64_t[]){4, 9}, 2));
  assert_int_equal(net_history_match(&history, &generic, &sizes), SHAPE_MISMATCH);
}

TEST(bad_sizes_are_statuses) {
  size_t bytes = 7;
  assert_int_equal(net_part_bytes(&bytes, &(net_sizes){.dim = 8, .heads = 3}), SHAPE_MISMATCH);
#ifndef NET_DIM
  assert_int_equal(net_part_bytes(&bytes, &(net_sizes){.dim = 8}), SHAPE_MISMATCH);
  assert_int_equal(net_vector_bytes(&bytes, &(net_sizes){.dim = -1}), SHAPE_NEGATIVE);
  assert_int_equal(net_recent_bytes(&bytes, &(net_sizes){.context = 1}), SHAPE_NEGATIVE);
  assert_int_equal(net_square_bytes(&bytes, &(net_sizes){.dim = INT64_C(1) << 32}), SHAPE_OVERFLOW);
  assert_int_equal(net_recent_bytes(&bytes, &(net_sizes){.context = INT64_MIN + 3}),
                   SHAPE_OVERFLOW);
  const net_sizes huge = {.dim = 8, .heads = 2, .layers = INT64_MAX / 16, .context = 1};
  assert_int_equal(net_cache_bytes(&bytes, &huge), SHAPE_OVERFLOW);
#endif
  assert_int_equal(bytes, 7);
}

TEST(a_fixed_constant_refuses_other_values) {
  size_t bytes = 0;
  const net_sizes wider = {.dim = 16, .heads = 4}, longer_heads = {.dim = 16, .heads = 2};
#if defined(NET_DIM)
  assert_int_equal(NET_VECTOR_DIM_I, 8);
  assert_int_equal(NET_HEAD, 4);
  assert_int_equal(net_part_bytes(&bytes, &wider), SHAPE_MISMATCH);
  assert_int_equal(net_recent_bytes(&bytes, &longer_heads), SHAPE_MISMATCH);
  assert_ok(net_part_bytes(&bytes, &(net_sizes){0}));
#elif defined(NET_HEAD)
  assert_int_equal(NET_PART_DIM_I, 4);
  assert_int_equal(net_part_bytes(&bytes, &longer_heads), SHAPE_MISMATCH);
  assert_int_equal(net_vector_bytes(&bytes, &longer_heads), SHAPE_MISMATCH);
  assert_ok(net_vector_bytes(&bytes, &(net_sizes){.dim = 16}));
  assert_ok(net_part_bytes(&bytes, &wider));
#else
  assert_ok(net_part_bytes(&bytes, &longer_heads));
  assert_ok(net_part_bytes(&bytes, &wider));
#endif
  assert_int_equal(bytes, 4 * sizeof(float));
}

TEST(a_view_that_names_a_constant_takes_the_sizes) {
  net_vector vector;
  assert_ok(net_vector_init(&vector, memory, sizeof memory, &sizes));
  net_part second = net_head_of(&vector, &sizes, 1);
  assert_int_equal(offset_of(net_part_at(&second, 3)), 7 * sizeof(float));
  assert_int_equal(net_tail_of(&vector, &sizes).dim_i, 4);
  assert_true(net_head_fits(&vector, &sizes, 1));
  assert_false(net_head_fits(&vector, &sizes, 2));
  assert_false(net_head_fits(&vector, NULL, 0));
  assert_false(net_head_fits(&vector, &(net_sizes){.dim = 16, .heads = 4}, 0));
  assert_false(net_head_fits(&vector, &(net_sizes){.dim = 8, .heads = 3}, 0));
  ASSERT_CHECK_FAILS(net_head_of(&vector, &sizes, 2), "net_head head");
  ASSERT_CHECK_FAILS(net_head_of(&vector, NULL, 0), "net_head (sizes)");
}

TEST(an_element_type_is_given_last) {
  size_t bytes = 0;
  net_any any;
  assert_ok(net_any_bytes(&bytes, &sizes, 3, SHAPE_F64));
  assert_int_equal(bytes, sizeof(double[3][8]));
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  assert_int_equal(net_any_bytes(&bytes, &sizes, 3, (shape_dtype)99), SHAPE_BAD_ARGUMENT);
  assert_int_equal(net_any_init(&any, memory + 1, 999, &sizes, 3, SHAPE_F16), SHAPE_MISALIGNED);
  assert_ok(net_any_init(&any, memory, sizeof memory, &sizes, 3, SHAPE_F16));
  net_any_row row = net_row_of(&any, 2);
  assert_int_equal(row.dtype, SHAPE_F16);
  assert_int_equal(offset_of(row.data), 2 * 8 * 2);

  net_halves halves;
  net_history floats;
  const shape_tensor generic = net_any_generic(&any);
  assert_int_equal(net_history_match(&floats, &generic, &sizes), SHAPE_MISMATCH);
  assert_ok(net_halves_match(&halves, &generic, &sizes));
  assert_ok(net_any_match(&any, &generic, &sizes));
  assert_int_equal(any.dtype, SHAPE_F16);

  net_square square;
  assert_ok(net_square_init(&square, memory, sizeof memory, &sizes));
  assert_int_equal(net_untyped_of(&square).dtype, SHAPE_F32);
}

TEST(a_view_of_packed_elements_starts_on_a_block) {
  net_wide wide;
  assert_ok(net_wide_init(&wide, memory, sizeof memory, 96, SHAPE_Q8_0));
  assert_int_equal(offset_of(net_piece_of(&wide, 64).data), 2 * 34);
  assert_false(net_piece_fits(&wide, 8));
  ASSERT_CHECK_FAILS(net_piece_of(&wide, 8), "net_piece (block)");
}

TEST(a_model_is_a_struct_of_handles) {
  size_t bytes = 0;
  net_cache cache;
  assert_ok(net_cache_bytes(&bytes, &sizes));
  assert_int_equal(bytes, 4 + 240 + 64);
  assert_int_equal(net_cache_init(&cache, memory, bytes - 1, &sizes), SHAPE_TOO_SHORT);
  assert_int_equal(net_cache_init(&cache, memory + 2, bytes, &sizes), SHAPE_MISALIGNED);
  assert_ok(net_cache_init(&cache, memory, bytes, &sizes));
  assert_int_equal(offset_of(cache.flag), 0);
  assert_int_equal(offset_of(cache.sums[1].data), 244 + 32);
  net_key key = net_key_of(&cache.keys, 1, 2);
  assert_int_equal(offset_of(net_key_at(&key, 7)), 2 + ((1 * 5 + 2) * 8 + 7) * 2);

  assert_ok(net_cache_init_const(&cache, memory, bytes, &sizes));
  ASSERT_CHECK_FAILS(net_vector_set(&cache.sums[0], 0, 1), "net_vector (read-only)");
}

TEST(pinned_members_keep_their_order) {
  net_pinned pinned;
  assert_ok(net_pinned_init(&pinned, memory, 80 + 32, &sizes));
  assert_int_equal(offset_of(pinned.first.data), 28);
  assert_int_equal(offset_of(pinned.second.data), 80);
#ifndef NET_DIM
  const net_sizes crowded = {.dim = 8, .context = 3};
  assert_int_equal(net_pinned_init(&pinned, memory, sizeof memory, &crowded), SHAPE_OVERLAP);
#endif
}

TEST(a_blob_updates_every_float_of_its_model) {
  size_t bytes = 0;
  net_params params, copy;
  assert_ok(net_params_bytes(&bytes, &sizes));
  assert_int_equal(bytes, 2 * (256 + 8 + 24));
  assert_ok(net_params_init(&params, memory, bytes, &sizes));
  assert_ok(net_params_init(&copy, other_memory, bytes, &sizes));
  memset(memory, 0, bytes);
  net_square_set(&params.diff.wq, 7, 7, 2);
  net_layer_scale_tensor_set(params.diff.scale, 4);
  params.diff.pairs[1].a.data[1] = 6;
  params.diff.pairs[1].b.data[0] = 8;
  net_params_update(&params, 0.5);
  assert_ok(net_params_copy(&copy, &params, true));
  net_params_zero_diff(&params);
  assert_true(net_square_get(&copy.data.wq, 7, 7) == -1);
  assert_true(net_layer_scale_tensor_get(copy.data.scale) == -2);
  assert_true(copy.data.pairs[1].a.data[1] == -3);
  assert_int_equal(copy.data.pairs[1].b.data[0], 0);
  assert_int_equal(copy.diff.pairs[1].b.data[0], 8);
  assert_int_equal(params.diff.pairs[1].b.data[0], 0);

  assert_ok(net_params_init_const(&copy, other_memory, bytes, &sizes));
  assert_int_equal(net_params_copy(&copy, &params, false), SHAPE_READ_ONLY);
  ASSERT_CHECK_FAILS(net_params_update(&copy, 1), "net_params (read-only)");
}

TEST(a_blob_lends_itself_and_converts) {
  net_batch batch;
  net_flat flat;
  assert_ok(net_batch_init(&batch, memory, sizeof memory, &sizes));
  assert_ok(net_flat_init(&flat, other_memory, sizeof other_memory, &sizes));
  assert_int_equal(offset_of(net_batch_diff_at(&batch, 1, 2)), (40 + 10) * sizeof(float));
  shape_blob lent = net_batch_generic(&batch);
  assert_true(shape_dims_equal(&lent.dims, &(shape_dims){2, {5, 8}}));
  assert_ptr_equal(lent.diff, batch.diff.data);
  lent = net_flat_generic(&flat);
  assert_true(shape_dims_equal(&lent.dims, &(shape_dims){1, {40}}));

  for (int i = 0; i < 40; i++) batch.data.data[i] = (float)i;
  assert_ok(net_transpose(&flat.data, &batch.data));
  assert_true(flat.data.data[2 * 5 + 3] == 3 * 8 + 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_sizes_come_before_each_unknown),
      cmocka_unit_test(match_compares_with_the_sizes),
      cmocka_unit_test(bad_sizes_are_statuses),
      cmocka_unit_test(a_fixed_constant_refuses_other_values),
      cmocka_unit_test(a_view_that_names_a_constant_takes_the_sizes),
      cmocka_unit_test(an_element_type_is_given_last),
      cmocka_unit_test(a_view_of_packed_elements_starts_on_a_block),
      cmocka_unit_test(a_model_is_a_struct_of_handles),
      cmocka_unit_test(pinned_members_keep_their_order),
      cmocka_unit_test(a_blob_updates_every_float_of_its_model),
      cmocka_unit_test(a_blob_lends_itself_and_converts),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
