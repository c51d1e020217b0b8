// Times the products of products.c. The two forms of each take turns, and must agree exactly.
#include "products.h"
#include "products.shape.h"
#include "support/random.h"
#include "support/timing.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 300, ROWS = PRODUCTS_ROWS, COLUMNS = PRODUCTS_COLUMNS };

static float weights[ROWS * COLUMNS], x[COLUMNS];
static uint16_t matrix[ROWS * COLUMNS];

static bool make_matrix(shape_dtype dtype) {
  const int64_t extents[] = {ROWS, COLUMNS};
  shape_tensor dst, src;
  return !shape_tensor_init(&dst, matrix, sizeof matrix, dtype, extents, 2) &&
         !shape_tensor_init(&src, weights, sizeof weights, SHAPE_F32, extents, 2) &&
         !shape_copy(&dst, &src);
}

static void time_once(product_function *function, float *y, double *best) {
  double start = timing_seconds();
  function(y, matrix, x, ROWS, COLUMNS);
  double seconds = timing_seconds() - start;
  if (seconds < *best) *best = seconds;
}

static bool report(const product *p, const char *flags) {
  float ours[ROWS] = {0}, theirs[ROWS] = {0};
  double typed = 1e9, by_hand = 1e9;
  if (!make_matrix(p->dtype)) return false;
  for (int round = 0; round < ROUNDS; round++) {
    time_once(p->with_accessors, ours, &typed);
    time_once(p->by_hand, theirs, &by_hand);
  }
  for (int row = 0; row < ROWS; row++)
    if (ours[row] < theirs[row] || ours[row] > theirs[row]) return false;
  printf("%-30s %-18s %9.1f %9.1f %6.3fx  %s (%.2fx)\n", p->name, flags, typed * 1e6, by_hand * 1e6,
         typed / by_hand, typed / by_hand <= p->target ? "met" : "MISSED", p->target);
  return true;
}

int main(void) {
  uint64_t seed = 1;
  for (int i = 0; i < ROWS * COLUMNS; i++)
    weights[i] = (float)random_between(&seed, -1000, 1000) / 999;
  for (int i = 0; i < COLUMNS; i++) x[i] = (float)random_between(&seed, -1000, 1000) / 999;

  printf("A [%d, %d] matrix times a vector, in microseconds.\n", ROWS, COLUMNS);
  printf("%-30s %-18s %9s %9s %7s\n", "product", "flags", "shapec", "by hand", "ratio");
  for (int i = 0; i < PRODUCT_COUNT; i++) {
    if (report(&products_plain[i], "-O2") && report(&products_native[i], "-O3 -march=native"))
      continue;
    fprintf(stderr, "%s: the results differ\n", products_plain[i].name);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
