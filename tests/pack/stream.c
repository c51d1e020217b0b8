// stream_tensor with windows so small that their edges cut through every axis, against a copy made
// one element at a time.
#include "pack/stream.h"

#include "support/random.h"
#include "support/unit.h"

#include <shape/detail/algebra.h>
#include <stdlib.h>

enum { ROUNDS = 3000, MOST_RANK = 4 };

static shape_layout random_arranged(uint64_t *seed, const int64_t *extents, int rank, int blocks) {
  shape_arrangement a = {.block_count = rank ? random_between(seed, 0, blocks) : 0};
  for (int i = 0; i < rank; i++) {
    int other = random_between(seed, 0, i);
    a.order[i] = a.order[other];
    a.order[other] = i;
    a.pitch[i] = random_between(seed, 0, 3) ? 0 : random_between(seed, 1, 7);
  }
  for (int i = 0; i < a.block_count; i++)
    a.block[i] = (shape_block){random_between(seed, 0, rank - 1), random_between(seed, 1, 4), 0};
  shape_layout layout;
  assert_int_equal(shape_layout_arrange(&layout, extents, rank, &a, NULL), SHAPE_OK);
  return layout;
}

// Given strides often interleave.
static shape_layout random_layout(uint64_t *seed, const int64_t *extents, int rank, int blocks) {
  int64_t strides[MOST_RANK];
  for (int i = 0; i < rank; i++) strides[i] = random_between(seed, 1, 40);
  shape_layout layout;
  assert_int_equal(shape_layout_strided(&layout, extents, rank, strides), SHAPE_OK);
  return random_between(seed, 0, 1) || shape_layout_overlaps(&layout)
             ? random_arranged(seed, extents, rank, blocks)
             : layout;
}

// Each element holds its number plus 1, and the source's padding holds -1.
static void number_elements(int16_t *source, const shape_layout *from, int32_t *expected,
                            const shape_layout *to) {
  int64_t count, indices[MOST_RANK];
  shape_count(from->extent, from->rank, &count);
  for (int64_t i = 0; i < shape_layout_padded_span(from); i++) source[i] = -1;
  for (int64_t i = 0; i < count; i++) {
    shape_unravel(from->extent, from->rank, i, indices);
    source[shape_layout_offset(from, indices)] = (int16_t)(i + 1);
    expected[shape_layout_offset(to, indices)] = (int32_t)(i + 1);
  }
}

static void check_stream(const shape_layout *from, const shape_layout *to, int window_bytes) {
  size_t span = (size_t)shape_layout_padded_span(to), size = 0;
  pool memory = {0};
  int16_t *source = POOL_ARRAY(&memory, int16_t, (size_t)shape_layout_padded_span(from));
  int32_t *expected = POOL_ARRAY(&memory, int32_t, span);
  number_elements(source, from, expected, to);
  char *written = NULL;
  sink out = {.stream = open_memstream(&written, &size)};
  stream_tensor(&out, &(shape_tensor){source, SHAPE_I16, true, *from}, SHAPE_I32, to, window_bytes);
  assert_int_equal(fclose(out.stream), 0);
  assert_int_equal(size, span * sizeof *expected);
  assert_memory_equal(written, expected, size);
  free(written);
  pool_free(&memory);
}

static void any_window_gives_the_same_bytes(void **state) {
  (void)state;
  uint64_t seed = random_seed(1);
  for (int round = 0; round < ROUNDS; round++) {
    int rank = random_between(&seed, 0, MOST_RANK), source_blocks = round % 2 * 3;
    int64_t extents[MOST_RANK];
    for (int i = 0; i < rank; i++) extents[i] = random_between(&seed, 1, 20 / rank);
    shape_layout from = random_layout(&seed, extents, rank, source_blocks);
    shape_layout to = random_layout(&seed, extents, rank, 3 - source_blocks);
    check_stream(&from, &to, random_between(&seed, 1, 1 << random_between(&seed, 2, 12)));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(any_window_gives_the_same_bytes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
