// The independent answer: a naive loop, with casts done in long double by the C library.
#ifndef SHAPEC_TESTS_CONVERT_REFERENCE_H
#define SHAPEC_TESTS_CONVERT_REFERENCE_H

#include <shape/shape.h>

void reference_cast(void *dst, shape_dtype to, const void *src, shape_dtype from);

// Writes every element and all block padding of `dst`. Axes match by position.
void reference_copy(const shape_tensor *dst, const shape_tensor *src);

// What `scale` and `pad` add to a copy. All zeros for neither.
typedef struct reference_options {
  const float *scale, *bias; // no scale for a plain copy; no bias for zeros
  int scale_axis;            // -1 for a single pair
  int64_t start[SHAPE_MAX_RANK];
  uint64_t fill; // one element of the destination, in the first bytes
} reference_options;

void reference_convert(const shape_tensor *dst, const shape_tensor *src,
                       const reference_options *options);

// Fills `count` elements with random bits, mixed with ties, limits and other edge values.
void reference_fill(void *data, shape_dtype dtype, size_t count, uint64_t *seed);

// The first of `count` elements that differs, or -1. If `cast`, all NaNs are alike.
ptrdiff_t reference_compare(const void *a, const void *b, shape_dtype dtype, size_t count,
                            bool cast);

// The elements that a layout reaches, block padding included.
size_t reference_span(const shape_layout *layout);

// How many of them lie below the first element, because of a flip.
size_t reference_below(const shape_layout *layout);

#endif
