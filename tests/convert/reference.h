// The independent answer: a naive loop, with casts done in long double by the C library.
#ifndef SHAPEC_TESTS_CONVERT_REFERENCE_H
#define SHAPEC_TESTS_CONVERT_REFERENCE_H

#include <shape/shape.h>

void reference_cast(void *dst, shape_dtype to, const void *src, shape_dtype from);

// Writes every element and all block padding of `dst`. Axes match by position.
void reference_copy(const shape_tensor *dst, const shape_tensor *src);

// Fills `count` elements with random bits, mixed with ties, limits and other edge values.
void reference_fill(void *data, shape_dtype dtype, size_t count, uint64_t *seed);

// The first of `count` elements that differs, or -1. If `cast`, all NaNs are alike.
ptrdiff_t reference_compare(const void *a, const void *b, shape_dtype dtype, size_t count,
                            bool cast);

// The elements that a layout reaches, block padding included.
size_t reference_span(const shape_layout *layout);

#endif
