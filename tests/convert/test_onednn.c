// shape_copy against oneDNN's reorder, byte for byte, padding included. The benchmark holds
// generated code to the same standard.
#include "onednn.h"
#include "reference.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

static const shape_arrangement layouts[] = {
    {.order = {0, 1, 2, 3}},
    {.order = {0, 2, 3, 1}},
    {.order = {2, 3, 1, 0}},
    {.order = {0, 1, 2, 3}, .block_count = 1, .block = {{1, 4, 0}}},
    {.order = {0, 1, 2, 3}, .block_count = 1, .block = {{1, 8, 0}}},
    {.order = {0, 1, 2, 3}, .block_count = 1, .block = {{1, 16, 0}}},
    {.order = {0, 1, 2, 3}, .block_count = 2, .block = {{1, 16, 0}, {0, 16, 0}}},
    {.order = {0, 1, 2, 3}, .block_count = 3, .block = {{1, 4, 0}, {0, 16, 0}, {1, 4, 0}}},
};
static const shape_dtype types[][2] = {
    {SHAPE_F32, SHAPE_F32},  {SHAPE_I8, SHAPE_I8},   {SHAPE_BF16, SHAPE_BF16},
    {SHAPE_F32, SHAPE_U8},   {SHAPE_U8, SHAPE_F32},  {SHAPE_I8, SHAPE_F32},
    {SHAPE_BF16, SHAPE_F32}, {SHAPE_F16, SHAPE_F32}, {SHAPE_F32, SHAPE_F16},
    {SHAPE_I32, SHAPE_F32},  {SHAPE_I8, SHAPE_I32},
};
enum { LAYOUTS = sizeof layouts / sizeof *layouts, TYPES = sizeof types / sizeof *types };

static size_t make_dirty(shape_tensor *tensor, shape_dtype dtype, const int64_t *extents,
                         int layout) {
  *tensor = (shape_tensor){.dtype = dtype};
  assert_int_equal(shape_layout_arrange(&tensor->layout, extents, 4, &layouts[layout], NULL),
                   SHAPE_OK);
  size_t bytes = reference_span(&tensor->layout) * (size_t)shape_dtype_bytes(dtype);
  tensor->data = memset(test_malloc(bytes), 0xff, bytes);
  return bytes;
}

// Whether oneDNN can do it at all.
static bool compare(const shape_dtype *pair, int to, int from, uint64_t *seed) {
  const int64_t extents[] = {random_between(seed, 1, 35), random_between(seed, 1, 50),
                             random_between(seed, 1, 7), random_between(seed, 1, 12)};
  shape_tensor ours, theirs, dense, src;
  size_t bytes = make_dirty(&ours, pair[0], extents, to);
  make_dirty(&theirs, pair[0], extents, to);
  make_dirty(&dense, pair[1], extents, 0);
  make_dirty(&src, pair[1], extents, from);
  onednn_fill(dense.data, pair[1], reference_span(&dense.layout), seed);
  reference_copy(&src, &dense); // oneDNN needs the source's padding to be zero

  onednn_reorder *reorder = onednn_make(&theirs, &src);
  bool is_known = reorder != NULL;
  if (is_known) {
    onednn_run(reorder);
    assert_int_equal(shape_copy(&ours, &src), SHAPE_OK);
    assert_memory_equal(ours.data, theirs.data, bytes);
  }
  onednn_free(reorder);
  test_free(ours.data), test_free(theirs.data), test_free(dense.data), test_free(src.data);
  return is_known;
}

static void every_pair_of_layouts_agrees(void **state) {
  uint64_t seed = random_seed(1);
  int compared = 0;
  (void)state;
  for (int i = 0; i < 3 * LAYOUTS * LAYOUTS; i++)
    compared += compare(types[i % TYPES], i % LAYOUTS, i / LAYOUTS % LAYOUTS, &seed);
  assert_in_range(compared, 2 * LAYOUTS * LAYOUTS, 3 * LAYOUTS * LAYOUTS);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_pair_of_layouts_agrees)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
