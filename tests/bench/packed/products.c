// The two forms of a product share their arithmetic, and differ only in how they reach an element
// or a block. Sums are kept in lanes, so that compilers may vectorise without -ffast-math.
#include "products.h"

#include "products.shape.h"

enum { LANES = 16 };

SHAPE_INLINE float total(const float *sums) {
  float sum = 0;
  for (int i = 0; i < LANES; i++) sum += sums[i];
  return sum;
}

SHAPE_INLINE void add_q4_0(float *sums, const shape_q4_0 *block, const float *x) {
  float d = shape_f16_to_float(block->d);
  for (int i = 0; i < LANES; i++) {
    float low = (float)((block->qs[i] & 15) - 8), high = (float)((block->qs[i] >> 4) - 8);
    sums[i] += d * (low * x[i] + high * x[LANES + i]);
  }
}

SHAPE_INLINE void add_q8_0(float *sums, const shape_q8_0 *block, const float *x) {
  float d = shape_f16_to_float(block->d);
  for (int i = 0; i < LANES; i++)
    sums[i] += d * ((float)block->qs[i] * x[i] + (float)block->qs[LANES + i] * x[LANES + i]);
}

// `add` adds the `step` columns from `column` on to `sums`.
#define PRODUCT(name, row_count, column_count, step, setup, add)                                   \
  static void name(float *y, const void *matrix, const float *x, ptrdiff_t rows,                   \
                   ptrdiff_t columns) {                                                            \
    (void)rows, (void)columns;                                                                     \
    setup;                                                                                         \
    for (ptrdiff_t row = 0; row < (row_count); row++) {                                            \
      float sums[LANES] = {0};                                                                     \
      for (ptrdiff_t turn = 0; turn < (column_count) / (step); turn++) {                           \
        const ptrdiff_t column = turn * (step);                                                    \
        add;                                                                                       \
      }                                                                                            \
      y[row] = total(sums);                                                                        \
    }                                                                                              \
  }

#define FIXED(name, step, setup, add)                                                              \
  PRODUCT(name, PRODUCTS_ROWS, PRODUCTS_COLUMNS, step, setup, add)

#define BLOCK_PRODUCTS(name, dtype)                                                                \
  FIXED(name##_typed, 32, const products_##name *m = matrix,                                       \
        add_##dtype(sums, products_##name##_at_const(m, row, column), x + column))                 \
  FIXED(name##_by_hand, 32, const shape_##dtype *block = matrix,                                   \
        add_##dtype(sums, block++, x + column))                                                    \
  PRODUCT(name##_handle, rows, columns, 32, products_any_##name m;                                 \
          if (products_any_##name##_init_const(&m, matrix, SIZE_MAX, rows, columns)) return,       \
          add_##dtype(sums, products_any_##name##_at_const(&m, row, column), x + column))          \
  PRODUCT(name##_any_by_hand, rows, columns, 32, const shape_##dtype *block = matrix,              \
          add_##dtype(sums, block++, x + column))
BLOCK_PRODUCTS(q4, q4_0)
BLOCK_PRODUCTS(q8, q8_0)

__extension__ typedef _Float16 half;

FIXED(f16_typed, LANES, const products_halves *m = matrix,
      for (int i = 0; i < LANES; i++) sums[i] +=
      products_halves_get(m, row, column + i) * x[column + i])
FIXED(f16_by_hand, LANES, const half *m = matrix,
      for (int i = 0; i < LANES; i++) sums[i] +=
      (float)m[row * PRODUCTS_COLUMNS + column + i] * x[column + i])

const product PRODUCT_TABLE[PRODUCT_COUNT] = {
    {"f16 by _get, against _Float16", SHAPE_F16, 1.1, f16_typed, f16_by_hand},
    {"q4_0 by _at", SHAPE_Q4_0, 1.03, q4_typed, q4_by_hand},
    {"q8_0 by _at", SHAPE_Q8_0, 1.03, q8_typed, q8_by_hand},
    {"q4_0 by a handle's _at", SHAPE_Q4_0, 1.03, q4_handle, q4_any_by_hand},
    {"q8_0 by a handle's _at", SHAPE_Q8_0, 1.03, q8_handle, q8_any_by_hand},
};
