// Blobs, on an allocator that counts, hands out dirty memory and fails on request.
#include "support.h"

#include <stdlib.h>

typedef struct {
  int calls;
  size_t live_bytes;
  bool fails;
  size_t skew; // added to each address
} heap;

static void *heap_allocate(void *context, size_t bytes) {
  heap *h = context;
  h->calls++;
  char *memory = h->fails ? NULL : malloc(bytes + h->skew);
  if (!memory) return NULL;
  h->live_bytes += bytes;
  return memset(memory + h->skew, 0x7f, bytes);
}

static void heap_release(void *context, void *memory, size_t bytes) {
  heap *h = context;
  h->live_bytes -= bytes;
  free((char *)memory - h->skew);
}

// data[i] is i and diff[i] is -i.
static shape_blob numbered(heap *h, const int64_t *extents, int rank) {
  shape_blob blob;
  assert_ok(shape_blob_init(&blob, &(shape_allocator){heap_allocate, heap_release, h}));
  assert_ok(shape_blob_reshape(&blob, extents, rank));
  for (int i = 0; i < blob.count; i++) {
    blob.data[i] = (float)i;
    blob.diff[i] = (float)-i;
  }
  return blob;
}

static void assert_numbered(const shape_blob *blob, int first, int count) {
  assert_int_equal(blob->count, count);
  for (int i = 0; i < count; i++)
    assert_true(blob->data[i] == (float)(first + i) && blob->diff[i] == -blob->data[i]);
}

static void assert_zero(const shape_blob *blob, int count) {
  assert_int_equal(blob->count, count);
  for (int i = 0; i < count; i++) assert_true(blob->data[i] == 0 && blob->diff[i] == 0);
}

static void finish(shape_blob *blob, const heap *h) {
  shape_blob_free(blob);
  assert_int_equal(h->live_bytes, 0);
}

TEST(an_empty_blob_cannot_be_touched) {
  shape_blob blob = {0}, item;
  shape_tensor tensor;
  float *element;
  assert_int_equal(shape_blob_num(&blob), 0);
  assert_int_equal(shape_blob_at_offset(&blob, SHAPE_BLOB_DATA, 0, &element), SHAPE_EMPTY);
  assert_int_equal(shape_blob_at(&blob, SHAPE_BLOB_DIFF, NULL, 0, &element), SHAPE_EMPTY);
  assert_int_equal(shape_blob_item(&item, &blob, 0), SHAPE_EMPTY);
  assert_int_equal(shape_blob_tensor(&blob, SHAPE_BLOB_DATA, &tensor), SHAPE_EMPTY);
  assert_ok(shape_blob_reshape(&blob, LIST(3, 0)));
  assert_int_equal(shape_blob_at(&blob, SHAPE_BLOB_DATA, LIST(1), &element), SHAPE_EMPTY);
  assert_ok(shape_blob_item(&item, &blob, 2));
  assert_int_equal(item.count, 0);
  shape_blob_update(&blob, 1);
  assert_true(shape_blob_sum_abs(&blob, SHAPE_BLOB_DATA) == 0);
}

TEST(extents_and_counts) {
  shape_blob blob = {0};
  int64_t count;
  assert_ok(shape_blob_reshape(&blob, LIST(2, 3, 4, 5)));
  assert_zero(&blob, 120);
  const int64_t named[] = {shape_blob_num(&blob), shape_blob_channels(&blob),
                           shape_blob_height(&blob), shape_blob_width(&blob)};
  assert_values(named, 2, 3, 4, 5);
  assert_ok(shape_blob_count(&blob, 1, 3, &count));
  assert_int_equal(count, 12);
  assert_ok(shape_blob_count(&blob, 4, 4, &count));
  assert_int_equal(count, 1);
  assert_refused(count, shape_blob_count(&blob, 2, 5, &count), SHAPE_BAD_AXIS);
  assert_refused(count, shape_blob_count(&blob, 2, 1, &count), SHAPE_BAD_AXIS);
  assert_ok(shape_blob_reshape(&blob, NULL, 0));
  assert_zero(&blob, 1);
  assert_int_equal(shape_blob_width(&blob), 1);
  assert_ok(shape_blob_reshape(&blob, LIST(2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2)));
  assert_zero(&blob, 4096);
  shape_blob_free(&blob);
  shape_blob_free(&blob);
  assert_null(blob.data);
}

TEST(an_index_equal_to_its_extent_is_refused) {
  shape_blob blob = {0};
  int64_t offset;
  float *element;
  assert_ok(shape_blob_reshape(&blob, LIST(10, 192, 32, 32)));
  assert_ok(shape_blob_offset(&blob, LIST(9), &offset));
  assert_int_equal(offset, 1769472);
  assert_refused(offset, shape_blob_offset(&blob, LIST(10), &offset), SHAPE_OUT_OF_RANGE);
  assert_refused(offset, shape_blob_offset(&blob, LIST(0, -1), &offset), SHAPE_OUT_OF_RANGE);
  assert_refused(offset, shape_blob_offset(&blob, LIST(0, 0, 0, 32), &offset), SHAPE_OUT_OF_RANGE);
  assert_refused(offset, shape_blob_offset(&blob, LIST(0, 0, 0, 0, 0), &offset), SHAPE_BAD_AXIS);
  assert_int_equal(shape_blob_at_offset(&blob, SHAPE_BLOB_DATA, blob.count, &element),
                   SHAPE_OUT_OF_RANGE);
  assert_int_equal(shape_blob_at_offset(&blob, SHAPE_BLOB_DATA, -1, &element), SHAPE_OUT_OF_RANGE);
  assert_ok(shape_blob_at(&blob, SHAPE_BLOB_DIFF, LIST(1, 2, 3, 4), &element));
  assert_ptr_equal(element, blob.diff + 196608 + 2048 + 96 + 4);
  assert_ok(shape_blob_at_offset(&blob, SHAPE_BLOB_DATA, 7, &element));
  assert_ptr_equal(element, blob.data + 7);
  shape_blob_free(&blob);
}

TEST(an_unknown_part_is_refused) {
  shape_blob blob = {0};
  shape_tensor t = {0};
  float *element = NULL;
  shape_blob_part part;
  memset(&part, 2, sizeof part);
  assert_ok(shape_blob_reshape(&blob, LIST(2)));
  assert_refused(t, shape_blob_tensor(&blob, part, &t), SHAPE_BAD_ARGUMENT);
  assert_refused(element, shape_blob_at(&blob, part, LIST(0), &element), SHAPE_BAD_ARGUMENT);
  shape_blob_free(&blob);
}

TEST(reshape_reuses_capacity_and_fills_with_zeros) {
  heap h = {0};
  shape_blob blob = numbered(&h, LIST(4, 6)), larger = {0};
  assert_ok(shape_blob_reshape(&blob, LIST(5)));
  assert_zero(&blob, 5);
  assert_ok(shape_blob_reshape(&blob, LIST(0)));
  assert_ok(shape_blob_reshape(&blob, LIST(2, 12)));
  assert_zero(&blob, 24);
  assert_int_equal(h.calls, 1);
  assert_ok(shape_blob_reshape(&larger, LIST(5, 5)));
  assert_ok(shape_blob_reshape_like(&blob, &larger));
  assert_true(shape_dims_equal(&blob.dims, &larger.dims));
  assert_zero(&blob, 25);
  assert_int_equal(h.live_bytes, sizeof(float) * 2 * 25);
  shape_blob_free(&larger);
  finish(&blob, &h);
}

TEST(a_failed_reshape_changes_nothing) {
  heap h = {0};
  shape_blob blob = numbered(&h, LIST(2, 3)), larger = numbered(&h, LIST(7));
  h.skew = 2;
  assert_refused(blob, shape_blob_reshape(&blob, LIST(7)), SHAPE_MISALIGNED);
  h.skew = 0;
  h.fails = true;
  assert_refused(blob, shape_blob_reshape(&blob, LIST(7)), SHAPE_NO_MEMORY);
  assert_refused(blob, shape_blob_copy(&blob, &larger, SHAPE_BLOB_RESHAPE), SHAPE_NO_MEMORY);
  assert_refused(blob, shape_blob_reshape(&blob, LIST(2, -1)), SHAPE_NEGATIVE);
  assert_refused(blob, shape_blob_reshape(&blob, blob.dims.dim, 13), SHAPE_BAD_RANK);
  assert_refused(blob, shape_blob_reshape(&blob, LIST(POWER(31), POWER(31))), SHAPE_OVERFLOW);
  assert_refused(blob, shape_blob_reshape(&blob, LIST(POWER(59))), SHAPE_OVERFLOW);
  // Its count is not 0, so it needs memory.
  assert_refused(blob, shape_blob_reshape(&blob, LIST(65536, 65536, 1, 1)),
                 sizeof(size_t) > 4 ? SHAPE_NO_MEMORY : SHAPE_OVERFLOW);
  assert_numbered(&blob, 0, 6);
  shape_blob_free(&larger);
  finish(&blob, &h);
}

TEST(a_view_of_a_view_keeps_its_base) {
  heap h = {0};
  shape_blob blob = numbered(&h, LIST(3, 2, 2)), item, again;
  for (int n = 0; n < 3; n++) {
    assert_ok(shape_blob_item(&item, &blob, n));
    assert_ok(shape_blob_item(&again, &item, 0));
    assert_values(again.dims.dim, 1, 2, 2);
    assert_numbered(&again, 4 * n, 4);
    assert_ptr_equal(again.diff, blob.diff + 4 * (ptrdiff_t)n);
  }
  assert_refused(again, shape_blob_item(&again, &blob, 3), SHAPE_OUT_OF_RANGE);
  assert_refused(again, shape_blob_item(&again, &item, 1), SHAPE_OUT_OF_RANGE);
  assert_refused(blob, shape_blob_item(&blob, &blob, 0), SHAPE_BAD_ARGUMENT);
  shape_blob_free(&item);
  assert_numbered(&blob, 0, 12);
  finish(&blob, &h);
}

TEST(a_reshaped_view_leaves_its_source) {
  heap h = {0};
  shape_blob blob = numbered(&h, LIST(3, 4)), item;
  for (int count = 0; count < 16; count += 2) {
    assert_ok(shape_blob_item(&item, &blob, 2));
    assert_ok(shape_blob_reshape(&item, LIST(count)));
    assert_zero(&item, count);
    shape_blob_fill(&item, SHAPE_BLOB_DATA, 99);
    assert_numbered(&blob, 0, 12);
    shape_blob_free(&item);
  }
  assert_int_equal(h.calls, 8);
  finish(&blob, &h);
}

TEST(copy_honours_bases_and_compares_shapes) {
  heap h = {0};
  shape_blob blob = numbered(&h, LIST(3, 2, 2)), flat = numbered(&h, LIST(4)), dst, src;
  assert_ok(shape_blob_item(&dst, &blob, 1));
  assert_ok(shape_blob_item(&src, &blob, 2));
  assert_refused(dst, shape_blob_copy(&dst, &flat, 0), SHAPE_MISMATCH);
  assert_refused(dst, shape_blob_copy(&dst, &src, 4), SHAPE_BAD_ARGUMENT);
  assert_ok(shape_blob_copy(&dst, &src, 0));
  assert_true(blob.data[3] == 3 && blob.data[4] == 8 && blob.diff[4] == -4);
  assert_ok(shape_blob_copy(&dst, &src, SHAPE_BLOB_WITH_DIFF | SHAPE_BLOB_RESHAPE));
  assert_ptr_equal(dst.data, blob.data + 4);
  assert_numbered(&dst, 8, 4);
  assert_ok(shape_blob_copy(&flat, &blob, SHAPE_BLOB_RESHAPE));
  assert_true(shape_dims_equal(&flat.dims, &blob.dims) && flat.data[11] == 11);
  assert_true(shape_blob_sum_abs(&flat, SHAPE_BLOB_DIFF) == 0);
  shape_blob_free(&flat);
  finish(&blob, &h);
}

TEST(copying_from_itself_keeps_the_data) {
  heap h = {0};
  shape_blob blob = numbered(&h, LIST(3, 4)), item;
  for (unsigned flags = 0; flags < 4; flags++) assert_ok(shape_blob_copy(&blob, &blob, flags));
  assert_numbered(&blob, 0, 12);
  assert_ok(shape_blob_item(&item, &blob, 1));
  assert_ok(shape_blob_copy(&blob, &item, SHAPE_BLOB_WITH_DIFF | SHAPE_BLOB_RESHAPE));
  assert_numbered(&blob, 4, 4);
  finish(&blob, &h);
}

TEST(no_shape_is_not_rank_0) {
  heap h = {0};
  shape_blob scalar = numbered(&h, NULL, 0), none = {0};
  assert_refused(none, shape_blob_copy(&none, &scalar, 0), SHAPE_MISMATCH);
  assert_ok(shape_blob_reshape_like(&scalar, &none));
  assert_int_equal(scalar.count, 0);
  finish(&scalar, &h);
}

TEST(wrapped_arrays_are_used_in_place) {
  float data[] = {1, -2, 3, -4}, diff[] = {2, 2, -2, 0};
  shape_blob blob = {0};
  assert_refused(blob, shape_blob_wrap(&blob, data, diff, 15, LIST(2, 2)), SHAPE_TOO_SHORT);
  assert_refused(blob, shape_blob_wrap(&blob, data, NULL, 16, LIST(2, 2)), SHAPE_BAD_ARGUMENT);
  assert_ok(shape_blob_wrap(&blob, data, diff, sizeof data, LIST(2, 2)));
  assert_true(shape_blob_sum_abs(&blob, SHAPE_BLOB_DATA) == 10);
  assert_true(shape_blob_sum_squares(&blob, SHAPE_BLOB_DATA) == 30);
  shape_blob_scale(&blob, SHAPE_BLOB_DIFF, 2);
  assert_true(shape_blob_sum_abs(&blob, SHAPE_BLOB_DIFF) == 12);
  assert_true(shape_blob_sum_squares(&blob, SHAPE_BLOB_DIFF) == 48);
  shape_blob_update(&blob, 0.25F);
  assert_true(data[0] == 0 && data[1] == -3 && data[2] == 4 && data[3] == -4);

  shape_tensor tensor;
  assert_ok(shape_blob_tensor(&blob, SHAPE_BLOB_DIFF, &tensor));
  assert_ok(shape_tensor_set(&tensor, VALUES(1, 1), 5));
  assert_true(diff[3] == 5);
  shape_blob_free(&blob);
}

TEST(sums_keep_small_terms) {
  float data[] = {16777216, 1, -1}, diff[3] = {0};
  shape_blob blob;
  assert_ok(shape_blob_wrap(&blob, data, diff, sizeof data, LIST(3)));
  assert_true(shape_blob_sum_abs(&blob, SHAPE_BLOB_DATA) == 16777218.0);
}

static void *give_context(void *context, size_t bytes) {
  return bytes <= 8 * sizeof(float) ? context : NULL;
}

TEST(an_allocator_may_have_no_release) {
  float memory[8];
  shape_blob blob = {0};
  assert_refused(blob, shape_blob_init(&blob, &(shape_allocator){0}), SHAPE_BAD_ARGUMENT);
  assert_ok(shape_blob_init(&blob, &(shape_allocator){give_context, NULL, memory}));
  assert_ok(shape_blob_reshape(&blob, LIST(4)));
  shape_blob_free(&blob);
  assert_ok(shape_blob_reshape(&blob, LIST(3)));
  assert_ptr_equal(blob.data, memory);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_empty_blob_cannot_be_touched),
      cmocka_unit_test(extents_and_counts),
      cmocka_unit_test(an_index_equal_to_its_extent_is_refused),
      cmocka_unit_test(an_unknown_part_is_refused),
      cmocka_unit_test(reshape_reuses_capacity_and_fills_with_zeros),
      cmocka_unit_test(a_failed_reshape_changes_nothing),
      cmocka_unit_test(a_view_of_a_view_keeps_its_base),
      cmocka_unit_test(a_reshaped_view_leaves_its_source),
      cmocka_unit_test(copy_honours_bases_and_compares_shapes),
      cmocka_unit_test(copying_from_itself_keeps_the_data),
      cmocka_unit_test(no_shape_is_not_rank_0),
      cmocka_unit_test(wrapped_arrays_are_used_in_place),
      cmocka_unit_test(sums_keep_small_terms),
      cmocka_unit_test(an_allocator_may_have_no_release),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
