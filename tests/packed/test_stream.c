// pack's stream_tensor with packed types, in windows so small that their edges cut through rows and
// through the source's blocks, against one shape_copy of the whole tensor.
#include "pack/stream.h"

#include "support/random.h"
#include "support/unit.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>
#include <stdlib.h>

enum { ROUNDS = 1500, MOST_RANK = 3 };

// Pairs of the member's type and the file's.
static const shape_dtype pairs[][2] = {
    {SHAPE_I4, SHAPE_I4},    {SHAPE_U4, SHAPE_I8},     {SHAPE_I16, SHAPE_I4},
    {SHAPE_F16, SHAPE_Q5_1}, {SHAPE_Q4_0, SHAPE_I8},   {SHAPE_Q8_0, SHAPE_Q4_1},
    {SHAPE_F32, SHAPE_Q3_K}, {SHAPE_Q5_0, SHAPE_Q5_0}, {SHAPE_Q8_0, SHAPE_U4}};

static int64_t row_unit(shape_dtype dtype) {
  return shape_dtype_is_quantised(dtype) ? shape_dtype_block(dtype) : 1;
}

// Any order, with gaps after some axes. Blocks that are only copied keep their axis.
static shape_arrangement random_arrangement(uint64_t *seed, int rank, shape_dtype to,
                                            shape_dtype from) {
  shape_arrangement a = {0};
  bool keeps_row = to == from && shape_dtype_is_quantised(to);
  for (int i = 0; i < rank; i++) {
    int other = keeps_row && i == rank - 1 ? i : random_between(seed, 0, i);
    a.order[i] = a.order[other];
    a.order[other] = i;
  }
  for (int place = 0; place < rank - 1; place++)
    if (random_between(seed, 0, 3) == 0) a.pitch[a.order[place]] = 3 * row_unit(to);
  if (!shape_dtype_is_packed(to) && random_between(seed, 0, 3) == 0)
    a.block[a.block_count++] = (shape_block){random_between(seed, 0, rank - 1), 3, 0};
  return a;
}

static shape_tensor allocate(shape_dtype dtype, const int64_t *extents, int rank,
                             const shape_arrangement *arrangement, size_t *bytes) {
  shape_tensor t = {.dtype = dtype};
  assert_int_equal(shape_layout_arrange(&t.layout, extents, rank, arrangement, NULL), SHAPE_OK);
  *bytes = (size_t)shape_span_bytes(shape_layout_padded_span(&t.layout), dtype, 1);
  t.data = calloc(*bytes, 1);
  return t;
}

static void check_stream(uint64_t *seed, shape_dtype to, shape_dtype from) {
  int rank = random_between(seed, 1, MOST_RANK);
  const shape_arrangement arrangement = random_arrangement(seed, rank, to, from);
  int64_t extents[MOST_RANK];
  for (int i = 0; i < rank; i++) extents[i] = random_between(seed, 1, i == 0 ? 9 : 3);
  extents[rank - 1] *= row_unit(from);
  int64_t *row = &extents[arrangement.order[rank - 1]];
  *row = shape_checked_round_up(*row, row_unit(to));

  size_t source_bytes, expected_bytes, size = 0;
  shape_tensor source = allocate(from, extents, rank, NULL, &source_bytes);
  shape_tensor expected = allocate(to, extents, rank, &arrangement, &expected_bytes);
  // Without this bit no scale is infinite or a NaN.
  for (size_t i = 0; i < source_bytes; i++)
    ((unsigned char *)source.data)[i] = (unsigned char)(random_next(seed) & ~0x40U);
  assert_int_equal(shape_copy(&expected, &source), SHAPE_OK);

  char *written = NULL;
  sink out = {.stream = open_memstream(&written, &size)};
  int window_bytes = random_between(seed, 1, 1 << random_between(seed, 4, 12));
  stream_tensor(&out, &source, to, &expected.layout, window_bytes);
  assert_int_equal(fclose(out.stream), 0);
  assert_int_equal(size, expected_bytes);
  assert_memory_equal(written, expected.data, size);
  free(written);
  free(source.data);
  free(expected.data);
}

static void any_window_gives_the_same_bytes(void **state) {
  (void)state;
  uint64_t seed = random_seed(1);
  for (size_t round = 0; round < ROUNDS; round++) {
    const shape_dtype *pair = pairs[round % COUNT_OF(pairs)];
    check_stream(&seed, pair[0], pair[1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(any_window_gives_the_same_bytes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
