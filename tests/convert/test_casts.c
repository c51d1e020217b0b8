// Casts at each vector width: every half, every tie between two halves, and known answers.
#include "copy/copy.h"
#include "reference.h"
#include "support/unit.h"

#include <math.h>
#include <shape/detail/traits.h>
#include <stdlib.h>
#include <string.h>

enum { HALVES = 1 << 16, REPEATS = 37 }; // enough to fill vectors and leave a tail

static void assert_casts(shape_dtype to, const void *expected, shape_dtype from, const void *values,
                         int64_t count) {
  size_t bytes = (size_t)(count * shape_dtype_bytes(to));
  void *memory = malloc(bytes);
  shape_tensor dst, src;
  assert_int_equal(shape_tensor_init(&dst, memory, bytes, to, &count, 1), SHAPE_OK);
  assert_int_equal(shape_tensor_init_const(&src, values, SIZE_MAX, from, &count, 1), SHAPE_OK);
  for (int width = shape_copy_width(); width >= 0; width = width > 16 ? width / 2 : width - 16) {
    memset(dst.data, 0x3b, bytes);
    const shape_mapping mapping = {.dst = &dst.layout, .src = &src.layout, .scale_axis = -1};
    const shape_transfer transfer = {dst.data, src.data, to, from, .width = width, .parts = 1};
    shape_copy_checked(&mapping, &transfer);
    ptrdiff_t wrong = reference_compare(dst.data, expected, to, (size_t)count, true);
    if (wrong >= 0)
      fail_msg("%s to %s at width %d: element %td", shape_dtype_name(from), shape_dtype_name(to),
               width, wrong);
  }
  free(memory);
}

static void assert_as_reference(shape_dtype to, shape_dtype from, const void *values,
                                ptrdiff_t count) {
  char *expected = malloc((size_t)count * 8);
  for (ptrdiff_t i = 0; i < count; i++)
    reference_cast(expected + i * shape_dtype_bytes(to), to,
                   (const char *)values + i * shape_dtype_bytes(from), from);
  assert_casts(to, expected, from, values, count);
  free(expected);
}

static void every_value_of_16_bits_casts_to_every_type(void **state) {
  static const shape_dtype sources[] = {SHAPE_F16, SHAPE_BF16, SHAPE_I16, SHAPE_U16};
  static uint16_t values[HALVES];
  (void)state;
  for (int i = 0; i < HALVES; i++) values[i] = (uint16_t)i;
  for (int i = 0; i < 4; i++)
    for (int to = 0; to < SHAPE_PLAIN_DTYPE_COUNT; to++)
      assert_as_reference((shape_dtype)to, sources[i], values, HALVES);
}

// Between each half and the next: the half, the tie, and the nearest value on either side of it.
static void every_tie_between_halves_rounds_once(void **state) {
  static float floats[HALVES][4];
  static double doubles[HALVES][4];
  (void)state;
  for (shape_dtype half = 0; shape_dtype_name(half); half++) {
    if (!shape_dtype_is_half(half)) continue;
    for (int i = 0; i < HALVES; i++) {
      double low, high;
      reference_cast(&low, SHAPE_F64, &(uint16_t){(uint16_t)i}, half);
      reference_cast(&high, SHAPE_F64, &(uint16_t){(uint16_t)(i + 1)}, half);
      if (isinf(high)) high = copysign(half == SHAPE_F16 ? 0x1p16 : 0x1p128, high);
      double tie = (low + high) / 2;
      float single = (float)tie;
      memcpy(doubles[i], (double[]){low, tie, nextafter(tie, 0), nextafter(tie, high)},
             sizeof *doubles);
      memcpy(floats[i],
             (float[]){(float)low, single, nextafterf(single, 0), nextafterf(single, (float)high)},
             sizeof *floats);
    }
    assert_as_reference(half, SHAPE_F32, floats, 4 * (ptrdiff_t)HALVES);
    assert_as_reference(half, SHAPE_F64, doubles, 4 * (ptrdiff_t)HALVES);
  }
}

#define ASSERT_CAST(from, from_type, value, to, to_type, answer)                                   \
  do {                                                                                             \
    from_type values[REPEATS];                                                                     \
    to_type answers[REPEATS];                                                                      \
    for (int i = 0; i < REPEATS; i++) values[i] = (value), answers[i] = (answer);                  \
    assert_casts(SHAPE_##to, answers, SHAPE_##from, values, REPEATS);                              \
  } while (0)

static void integers_saturate_and_take_nan_as_zero(void **state) {
  (void)state;
  ASSERT_CAST(F32, float, 2.5F, I8, int8_t, 2);
  ASSERT_CAST(F32, float, -3.5F, I8, int8_t, -4);
  ASSERT_CAST(F32, float, 255.5F, U8, uint8_t, 255);
  ASSERT_CAST(F32, float, -1e30F, U16, uint16_t, 0);
  ASSERT_CAST(F32, float, 0x1p31F, I32, int32_t, INT32_MAX);
  ASSERT_CAST(F32, float, NAN, I32, int32_t, 0);
  ASSERT_CAST(F32, float, -NAN, U8, uint8_t, 0);
  ASSERT_CAST(F64, double, 0x1p63, I64, int64_t, INT64_MAX);
  ASSERT_CAST(F64, double, INFINITY, U64, uint64_t, UINT64_MAX);
  ASSERT_CAST(U64, uint64_t, UINT64_MAX, I64, int64_t, INT64_MAX);
  ASSERT_CAST(I32, int32_t, INT32_MIN, U16, uint16_t, 0);
}

static void bool_means_not_zero(void **state) {
  (void)state;
  ASSERT_CAST(F32, float, -0.0F, BOOL, uint8_t, 0);
  ASSERT_CAST(F32, float, NAN, BOOL, uint8_t, 1);
  ASSERT_CAST(F64, double, 1e-300, BOOL, uint8_t, 1);
  ASSERT_CAST(I32, int32_t, 256, BOOL, uint8_t, 1);
  ASSERT_CAST(BOOL, uint8_t, 200, F32, float, 1);
}

// Each is just above a tie, and would land on it if it were first rounded to a float or a double.
static void wide_values_round_once(void **state) {
  (void)state;
  ASSERT_CAST(F64, double, 1 + 0x1p-11 + 0x1p-40, F16, uint16_t, 0x3c01);
  ASSERT_CAST(F64, double, 0.5 + 0x1p-40, U8, uint8_t, 1);
  ASSERT_CAST(I32, int32_t, 0x40400001, BF16, uint16_t, 0x4e81);
  ASSERT_CAST(I64, int64_t, -INT64_C(0x4040000000000001), BF16, uint16_t, 0xde81);
  ASSERT_CAST(I64, int64_t, INT64_C(0x4000004000000001), F32, float, 0x1.000002p62F);
  ASSERT_CAST(U64, uint64_t, UINT64_C(0x8000008000000001), F32, float, 0x1.000002p63F);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_value_of_16_bits_casts_to_every_type),
      cmocka_unit_test(every_tie_between_halves_rounds_once),
      cmocka_unit_test(integers_saturate_and_take_nan_as_zero),
      cmocka_unit_test(bool_means_not_zero),
      cmocka_unit_test(wide_values_round_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
