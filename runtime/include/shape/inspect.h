// Looking at a tensor's elements: as text, or in Python. These need a hosted C library.
#ifndef SHAPE_INSPECT_H
#define SHAPE_INSPECT_H

#include <shape/tensor.h>

#if __STDC_HOSTED__
#include <stdio.h>

SHAPE_BEGIN_C

// Prints the type, then the elements in nested brackets. Floats get 6 significant digits. Of a
// tensor with over 1,000 elements, only the ends of each axis are shown.
shape_status shape_tensor_print(const shape_tensor *tensor, FILE *stream);

// Writes a file for numpy.load, whole or not at all. NumPy has no bf16, which is saved as f32.
// A packed type gives SHAPE_UNSUPPORTED.
shape_status shape_tensor_save_npy(const shape_tensor *tensor, const char *path);

SHAPE_END_C
#endif

#endif
