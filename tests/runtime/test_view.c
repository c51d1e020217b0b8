// View steps and the iterator. Random steps are applied both to a tensor and to a plain table of
// its elements' addresses, which knows nothing of strides.
#include "support.h"

#include <shape/detail/algebra.h>
#include <stdlib.h>

enum { MOST_ELEMENTS = 4096 };

static int16_t memory[1 << 18];

typedef struct {
  shape_dims dims;
  int count;
  int offset[MOST_ELEMENTS]; // into `memory`, in index order
} table;

static int offset_in(const shape_tensor *tensor, const int64_t *indices) {
  void *element;
  assert_ok(shape_tensor_at(tensor, indices, &element));
  return (int)((int16_t *)element - memory);
}

static void tabulate(table *t, const shape_tensor *tensor) {
  int64_t indices[SHAPE_MAX_RANK] = {0};
  assert_ok(shape_dims_init(&t->dims, tensor->layout.extent, tensor->layout.rank));
  t->count = 0;
  do t->offset[t->count++] = offset_in(tensor, indices);
  while (next_indices(indices, t->dims.dim, t->dims.rank));
}

static shape_tensor random_tensor(uint64_t *seed) {
  int rank = random_between(seed, 0, 4);
  int64_t extents[4];
  shape_arrangement arrangement = {.block_count = rank ? random_between(seed, 0, 9) / 3 : 0};
  shuffle_axes(seed, arrangement.order, rank);
  for (int axis = 0; axis < rank; axis++) {
    extents[axis] = random_between(seed, 1, rank < 3 ? 20 : 6);
    arrangement.pitch[axis] = random_between(seed, 0, 5) ? 0 : random_between(seed, 1, 4);
  }
  for (int i = 0; i < arrangement.block_count; i++) {
    arrangement.block[i].axis = random_between(seed, 0, rank - 1);
    arrangement.block[i].size = random_between(seed, 1, 4);
  }
  shape_layout layout;
  shape_tensor tensor;
  assert_ok(shape_layout_arrange(&layout, extents, rank, &arrangement, NULL));
  assert_ok(shape_tensor_wrap(&tensor, memory, sizeof memory, SHAPE_I16, &layout));
  return tensor;
}

// Keeps the indices `begin`, `begin + step` and so on, below `end`.
static void keep_indices(table *t, int axis, int begin, int end, int step) {
  int64_t indices[SHAPE_MAX_RANK] = {0};
  int kept = 0;
  for (int i = 0; i < t->count; i++, next_indices(indices, t->dims.dim, t->dims.rank))
    if (indices[axis] >= begin && indices[axis] < end && (indices[axis] - begin) % step == 0)
      t->offset[kept++] = t->offset[i];
  t->count = kept;
  t->dims.dim[axis] = (end - begin + step - 1) / step;
}

static void permute_table(table *t, const int *axes) {
  table old = *t;
  int64_t strides[SHAPE_MAX_RANK], permuted[SHAPE_MAX_RANK], indices[SHAPE_MAX_RANK] = {0};
  int rank = t->dims.rank;
  assert_ok(shape_strides(old.dims.dim, rank, strides));
  for (int axis = 0; axis < rank; axis++) {
    t->dims.dim[axis] = old.dims.dim[axes[axis]];
    permuted[axis] = strides[axes[axis]];
  }
  for (int i = 0; i < t->count; i++, next_indices(indices, t->dims.dim, rank))
    t->offset[i] = old.offset[shape_index(permuted, indices, rank, 0)];
}

static void flip_table(table *t, int axis) {
  table old = *t;
  int64_t strides[SHAPE_MAX_RANK], indices[SHAPE_MAX_RANK] = {0};
  assert_ok(shape_strides(t->dims.dim, t->dims.rank, strides));
  for (int i = 0; i < t->count; i++, next_indices(indices, t->dims.dim, t->dims.rank))
    t->offset[i] = old.offset[i + (t->dims.dim[axis] - 1 - 2 * indices[axis]) * strides[axis]];
}

static void slide_table(table *t, int axis, int length) {
  table old = *t;
  int64_t strides[SHAPE_MAX_RANK], indices[SHAPE_MAX_RANK] = {0};
  assert_ok(shape_strides(old.dims.dim, old.dims.rank, strides));
  strides[t->dims.rank] = strides[axis];
  t->dims.dim[axis] -= length - 1;
  t->dims.dim[t->dims.rank++] = length;
  t->count = 0;
  do t->offset[t->count++] = old.offset[shape_index(strides, indices, t->dims.rank, 0)];
  while (next_indices(indices, t->dims.dim, t->dims.rank));
}

static void insert_axis(shape_dims *dims, int axis, int64_t extent) {
  for (int i = dims->rank++; i > axis; i--) dims->dim[i] = dims->dim[i - 1];
  dims->dim[axis] = extent;
}

// Only a blocked axis, or one that is out of step, may stop a step.
static bool is_taken(shape_status status) {
  if (status != SHAPE_BLOCKED_AXIS && status != SHAPE_NOT_CONTIGUOUS) assert_ok(status);
  return status == SHAPE_OK;
}

static void step_on_axis(uint64_t *seed, shape_tensor *tensor, table *t, int axis) {
  int extent = (int)t->dims.dim[axis], begin = random_between(seed, 0, extent - 1);
  int length = random_between(seed, 1, extent - begin), small = random_between(seed, 1, 3);
  switch (random_between(seed, 0, 7)) {
  case 0:
    assert_ok(shape_view_at(tensor, axis, begin));
    keep_indices(t, axis, begin, begin + 1, 1);
    assert_ok(shape_dims_remove(&t->dims, axis));
    break;
  case 1:
    if (is_taken(shape_view_window(tensor, axis, begin, length)))
      keep_indices(t, axis, begin, begin + length, 1);
    break;
  case 2:
    if (is_taken(shape_view_every(tensor, axis, small))) keep_indices(t, axis, 0, extent, small);
    break;
  case 3:
    if (axis + small <= t->dims.rank && is_taken(shape_view_collapse(tensor, axis, small)))
      assert_ok(shape_dims_collapse(&t->dims, axis, small));
    break;
  case 4:
  case 5:
    if (is_taken(shape_view_flip(tensor, axis))) flip_table(t, axis);
    break;
  case 6:
    if (length * t->count <= MOST_ELEMENTS && is_taken(shape_view_slide(tensor, axis, length)))
      slide_table(t, axis, length);
    break;
  default:
    if (extent % small || !is_taken(shape_view_split(tensor, axis, LIST(small, extent / small))))
      break;
    t->dims.dim[axis] /= small;
    insert_axis(&t->dims, axis, small);
  }
}

static void random_step(uint64_t *seed, shape_tensor *tensor, table *t) {
  int choice = random_between(seed, 0, 7), axes[SHAPE_MAX_RANK] = {0};
  if (choice == 0 && 2 * t->count <= MOST_ELEMENTS) {
    assert_ok(shape_view_broadcast(tensor, 2));
    insert_axis(&t->dims, 0, 2);
    memcpy(t->offset + t->count, t->offset, sizeof(int) * (size_t)t->count);
    t->count *= 2;
  } else if (choice <= 2 || t->dims.rank == 0) {
    shuffle_axes(seed, axes, t->dims.rank);
    assert_ok(shape_view_permute(tensor, axes));
    permute_table(t, axes);
  } else {
    step_on_axis(seed, tensor, t, random_between(seed, 0, t->dims.rank - 1));
  }
}

// Returns the number of runs.
static int walk(table *t, const shape_tensor *tensor, shape_order order) {
  shape_iterator run;
  int runs = 0;
  t->count = 0;
  assert_ok(shape_iterator_init(&run, tensor, order));
  for (; shape_iterator_next(&run); runs++) {
    assert_true(run.count > 0 && run.count <= (size_t)(MOST_ELEMENTS - t->count));
    for (size_t i = 0; i < run.count; i++)
      t->offset[t->count++] = (int)((int16_t *)run.data + i - memory);
  }
  assert_false(shape_iterator_next(&run));
  return runs;
}

static void assert_same_elements(const table *a, const table *b) {
  assert_int_equal(a->count, b->count);
  assert_memory_equal(a->offset, b->offset, sizeof(int) * (size_t)a->count);
}

static int compare_offsets(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

// `t` is sorted.
static void assert_measures(const table *t, const shape_tensor *tensor) {
  int lowest = t->offset[0], highest = t->offset[t->count - 1];
  bool repeats = false;
  for (int i = 1; i < t->count; i++) repeats |= t->offset[i] == t->offset[i - 1];
  assert_ptr_equal((int16_t *)tensor->data + shape_layout_lowest(&tensor->layout), memory + lowest);
  assert_int_equal(shape_layout_span(&tensor->layout), highest - lowest + 1);
  assert_int_equal(shape_layout_overlaps(&tensor->layout), repeats);
}

TEST(random_views_have_the_elements_of_their_tables) {
  static table expected, found;
  uint64_t seed = random_seed(3);
  for (int round = 0; round < 3000; round++) {
    shape_tensor tensor = random_tensor(&seed);
    tabulate(&expected, &tensor);
    for (int steps = round % 5; steps > 0; steps--) random_step(&seed, &tensor, &expected);
    tabulate(&found, &tensor);
    assert_true(shape_dims_equal(&found.dims, &expected.dims));
    assert_same_elements(&found, &expected);
    walk(&found, &tensor, SHAPE_INDEX_ORDER);
    assert_same_elements(&found, &expected);

    walk(&found, &tensor, SHAPE_MEMORY_ORDER);
    qsort(expected.offset, (size_t)expected.count, sizeof(int), compare_offsets);
    // Without steps nothing is repeated or interleaved, so the addresses only rise.
    if (round % 5) qsort(found.offset, (size_t)found.count, sizeof(int), compare_offsets);
    assert_same_elements(&found, &expected);
    assert_measures(&expected, &tensor);
  }
}

// Nothing makes such blocks but a caller who fills in a layout.
TEST(blocks_with_any_strides_are_measured_and_walked) {
  static table expected, found;
  uint64_t seed = random_seed(5);
  for (int round = 0; round < 2000; round++) {
    shape_tensor tensor = random_tensor(&seed);
    shape_layout *layout = &tensor.layout;
    for (int axis = 0; axis < layout->rank; axis++)
      layout->stride[axis] = random_between(&seed, 0, 40);
    for (int i = 0; i < layout->block_count; i++)
      layout->block[i].stride = random_between(&seed, 0, 40);
    tabulate(&expected, &tensor);
    walk(&found, &tensor, SHAPE_MEMORY_ORDER);
    qsort(expected.offset, (size_t)expected.count, sizeof(int), compare_offsets);
    qsort(found.offset, (size_t)found.count, sizeof(int), compare_offsets);
    assert_same_elements(&found, &expected);
    assert_int_equal(shape_layout_span(layout), expected.offset[expected.count - 1] + 1);
    for (int i = 1; i < expected.count; i++)
      if (expected.offset[i] == expected.offset[i - 1]) assert_true(shape_layout_overlaps(layout));
  }
}

TEST(colliding_blocks_are_no_destination) {
  const shape_layout colliding = {1, 1, {8}, {2}, {{0, 4, 1}}};
  const shape_layout interleaved = {1, 1, {5}, {1}, {{0, 4, 2}}};
  shape_tensor dst, src;
  assert_ok(shape_tensor_wrap(&dst, memory, sizeof memory, SHAPE_I16, &colliding));
  assert_ok(shape_tensor_init(&src, memory + 64, 16, SHAPE_I16, LIST(8)));
  assert_int_equal(shape_copy(&dst, &src), SHAPE_OVERLAP);
  assert_int_equal(shape_layout_span(&interleaved), 7);
}

static shape_tensor dense(const int64_t *extents, int rank) {
  shape_tensor tensor;
  assert_ok(shape_tensor_init(&tensor, memory, sizeof memory, SHAPE_I16, extents, rank));
  return tensor;
}

static shape_tensor blocked(int64_t channels) {
  shape_arrangement blocks = {.order = {0, 1}, .block_count = 1, .block = {{0, 8, 0}}};
  shape_tensor tensor = dense(NULL, 0);
  assert_ok(shape_layout_arrange(&tensor.layout, LIST(channels, 5), &blocks, NULL));
  return tensor;
}

TEST(runs_are_as_long_as_the_layout_allows) {
  static table t;
  shape_tensor tensor = dense(LIST(2, 3, 1, 4));
  assert_int_equal(walk(&t, &tensor, SHAPE_INDEX_ORDER), 1);
  assert_ok(shape_view_slice(&tensor, 1, 1, 3));
  assert_int_equal(walk(&t, &tensor, SHAPE_INDEX_ORDER), 2);
  assert_ok(shape_view_broadcast(&tensor, 3));
  assert_ok(shape_view_permute(&tensor, (const int[]){4, 3, 2, 1, 0}));
  assert_int_equal(walk(&t, &tensor, SHAPE_INDEX_ORDER), 48);
  assert_int_equal(walk(&t, &tensor, SHAPE_MEMORY_ORDER), 6);
  tensor = blocked(16);
  assert_int_equal(walk(&t, &tensor, SHAPE_MEMORY_ORDER), 1);
  tensor = dense(LIST(4, 6));
  assert_ok(shape_view_flip(&tensor, 0));
  assert_int_equal(walk(&t, &tensor, SHAPE_INDEX_ORDER), 4);
  assert_ok(shape_view_flip(&tensor, 1));
  assert_int_equal(walk(&t, &tensor, SHAPE_INDEX_ORDER), 24);
  assert_int_equal(walk(&t, &tensor, SHAPE_MEMORY_ORDER), 1);
}

TEST(an_empty_view_stays_put_and_has_no_runs) {
  static table t;
  shape_tensor tensor = dense(LIST(4, 5));
  assert_ok(shape_view_slice(&tensor, 0, 4, 4));
  assert_ok(shape_view_at(&tensor, 1, 3));
  assert_ptr_equal(tensor.data, memory);
  assert_int_equal(walk(&t, &tensor, SHAPE_INDEX_ORDER), 0);
  assert_ok(shape_tensor_init(&tensor, NULL, 0, SHAPE_F32, LIST(4, 0)));
  assert_ok(shape_view_slice(&tensor, 0, 1, 3));
  assert_ok(shape_view_flip(&tensor, 0));
  assert_ok(shape_view_flip(&tensor, 1));
  assert_null(tensor.data);
  assert_int_equal(walk(&t, &tensor, SHAPE_MEMORY_ORDER), 0);
}

TEST(bad_steps_are_told_apart) {
  shape_tensor t = dense(LIST(4, 6));
  assert_refused(t, shape_view_at(&t, 2, 0), SHAPE_BAD_AXIS);
  assert_refused(t, shape_view_at(&t, 0, 4), SHAPE_OUT_OF_RANGE);
  assert_refused(t, shape_view_at(&t, 0, -1), SHAPE_OUT_OF_RANGE);
  assert_refused(t, shape_view_slice(&t, -1, 0, 1), SHAPE_BAD_AXIS);
  assert_refused(t, shape_view_slice(&t, 0, 2, 5), SHAPE_OUT_OF_RANGE);
  assert_refused(t, shape_view_slice(&t, 0, 2, 1), SHAPE_OUT_OF_RANGE);
  assert_refused(t, shape_view_window(&t, 0, 1, INT64_MAX), SHAPE_OUT_OF_RANGE);
  assert_refused(t, shape_view_window(&t, 0, -1, 2), SHAPE_OUT_OF_RANGE);
  assert_refused(t, shape_view_every(&t, 0, 0), SHAPE_BAD_ARGUMENT);
  assert_refused(t, shape_view_every(&t, 0, INT64_MAX), SHAPE_OVERFLOW);
  assert_refused(t, shape_view_permute(&t, (const int[]){1, 1}), SHAPE_BAD_AXIS);
  assert_refused(t, shape_view_permute(&t, NULL), SHAPE_BAD_ARGUMENT);
  assert_refused(t, shape_view_collapse(&t, 1, 2), SHAPE_BAD_AXIS);
  assert_refused(t, shape_view_split(&t, 1, LIST(2, 4)), SHAPE_MISMATCH);
  assert_refused(t, shape_view_split(&t, 1, LIST(-2, -3)), SHAPE_NEGATIVE);
  assert_refused(t, shape_view_split(&t, 1, LIST(6, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)),
                 SHAPE_BAD_RANK);
  assert_refused(t, shape_view_broadcast(&t, -1), SHAPE_NEGATIVE);
  assert_refused(t, shape_view_broadcast(&t, POWER(62)), SHAPE_OVERFLOW);
  assert_refused(t, shape_view_flip(&t, 2), SHAPE_BAD_AXIS);
  assert_refused(t, shape_view_slide(&t, 0, 5), SHAPE_OUT_OF_RANGE);
  assert_refused(t, shape_view_slide(&t, 0, -1), SHAPE_NEGATIVE);
  assert_int_equal(shape_view_at(NULL, 0, 0), SHAPE_BAD_ARGUMENT);
  assert_int_equal(shape_view_slice(NULL, 0, 0, 1), SHAPE_BAD_ARGUMENT);
  assert_int_equal(shape_view_flip(NULL, 0), SHAPE_BAD_ARGUMENT);
  while (t.layout.rank < SHAPE_MAX_RANK) assert_ok(shape_view_broadcast(&t, 1));
  assert_refused(t, shape_view_broadcast(&t, 1), SHAPE_BAD_RANK);
  assert_refused(t, shape_view_slide(&t, 0, 1), SHAPE_BAD_RANK);
  t.layout.rank++;
  assert_refused(t, shape_view_at(&t, 0, 0), SHAPE_BAD_RANK);
}

TEST(steps_refuse_a_layout_filled_in_wrongly) {
  shape_tensor t = dense(LIST(4, 6));
  t.layout.stride[0] = INT64_MIN;
  assert_refused(t, shape_view_flip(&t, 0), SHAPE_OVERFLOW);
  t.layout.extent[0] = -4;
  assert_refused(t, shape_view_at(&t, 0, 2), SHAPE_NEGATIVE);
  t = blocked(7);
  t.layout.block[0].stride = -1;
  assert_refused(t, shape_view_at(&t, 0, 2), SHAPE_NEGATIVE);
  t.layout.block[0].size = 0;
  assert_refused(t, shape_view_at(&t, 0, 2), SHAPE_BAD_ARGUMENT);
}

TEST(split_may_take_the_tensors_own_extents) {
  shape_tensor t = dense(LIST(6, 2, 3));
  assert_ok(shape_view_split(&t, 0, t.layout.extent + 1, 2));
  assert_values(t.layout.extent, 2, 3, 2, 3);
  assert_values(t.layout.stride, 18, 6, 3, 1);
}

TEST(collapse_needs_one_stride) {
  shape_tensor t = dense(LIST(4, 6)), row;
  assert_ok(shape_view_every(&t, 1, 2));
  row = t;
  assert_ok(shape_view_collapse(&row, 0, 2));
  assert_int_equal(row.layout.stride[0], 2);
  assert_ok(shape_view_slice(&t, 1, 0, 2));
  assert_refused(t, shape_view_collapse(&t, 0, 2), SHAPE_NOT_CONTIGUOUS);
  assert_ok(shape_view_slice(&t, 0, 1, 2));
  assert_ok(shape_view_collapse(&t, 0, 2));
}

TEST(a_flipped_layout_cannot_be_wrapped) {
  shape_tensor flipped = dense(LIST(4, 6)), t = flipped;
  assert_ok(shape_view_flip(&flipped, 0));
  assert_refused(t, shape_tensor_wrap(&t, memory, sizeof memory, SHAPE_I16, &flipped.layout),
                 SHAPE_NEGATIVE);
}

TEST(a_blocked_axis_is_sliced_at_whole_blocks) {
  shape_tensor t = blocked(19);
  assert_refused(t, shape_view_slice(&t, 0, 4, 16), SHAPE_BLOCKED_AXIS);
  assert_refused(t, shape_view_slice(&t, 0, 8, 18), SHAPE_BLOCKED_AXIS);
  assert_ok(shape_view_slice(&t, 0, 8, 19));
  assert_int_equal(offset_in(&t, VALUES(10, 4)), 2 * 40 + 4 * 8 + 2);
  assert_ok(shape_view_window(&t, 0, 0, 8));
  assert_int_equal(offset_in(&t, VALUES(1, 0)), 41);
}

TEST(a_blocked_axis_cannot_be_cut) {
  shape_tensor t = blocked(7);
  assert_refused(t, shape_view_flip(&t, 0), SHAPE_BLOCKED_AXIS);
  assert_refused(t, shape_view_slide(&t, 0, 2), SHAPE_BLOCKED_AXIS);
  assert_refused(t, shape_view_slice(&t, 0, 0, 4), SHAPE_BLOCKED_AXIS);
  assert_refused(t, shape_view_every(&t, 0, 2), SHAPE_BLOCKED_AXIS);
  assert_refused(t, shape_view_collapse(&t, 0, 2), SHAPE_BLOCKED_AXIS);
  assert_refused(t, shape_view_split(&t, 0, LIST(7, 1)), SHAPE_BLOCKED_AXIS);
  assert_ok(shape_view_slice(&t, 1, 1, 5));
  assert_ok(shape_view_at(&t, 0, 6));
  assert_int_equal(offset_in(&t, VALUES(3)), 38);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_views_have_the_elements_of_their_tables),
      cmocka_unit_test(blocks_with_any_strides_are_measured_and_walked),
      cmocka_unit_test(colliding_blocks_are_no_destination),
      cmocka_unit_test(a_flipped_layout_cannot_be_wrapped),
      cmocka_unit_test(a_blocked_axis_is_sliced_at_whole_blocks),
      cmocka_unit_test(runs_are_as_long_as_the_layout_allows),
      cmocka_unit_test(an_empty_view_stays_put_and_has_no_runs),
      cmocka_unit_test(bad_steps_are_told_apart),
      cmocka_unit_test(steps_refuse_a_layout_filled_in_wrongly),
      cmocka_unit_test(split_may_take_the_tensors_own_extents),
      cmocka_unit_test(collapse_needs_one_stride),
      cmocka_unit_test(a_blocked_axis_cannot_be_cut),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
