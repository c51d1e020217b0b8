// Products of a matrix and a vector, each written with shapec's accessors and by hand.
#ifndef SHAPEC_BENCH_PACKED_PRODUCTS_H
#define SHAPEC_BENCH_PACKED_PRODUCTS_H

#include <shape/dtype.h>

typedef void product_function(float *y, const void *matrix, const float *x, ptrdiff_t rows,
                              ptrdiff_t columns);

typedef struct {
  const char *name;
  shape_dtype dtype;
  double target; // the most time that the accessors may take, as a multiple of the other's
  product_function *with_accessors, *by_hand;
} product;

enum { PRODUCT_COUNT = 5 };

// products.c, compiled at plain -O2 and with -O3 -march=native.
extern const product products_plain[PRODUCT_COUNT], products_native[PRODUCT_COUNT];

#endif
