// Counts the values that a cast changes, other than by the rounding that was asked for.
#ifndef SHAPEC_PACK_LOSS_H
#define SHAPEC_PACK_LOSS_H

#include <shape/tensor.h>

// `source` is aligned and has no gaps. Rounding from one floating type to another, or quantising,
// is no loss unless a finite value becomes infinite. In any other cast every change is one.
int64_t loss_count(const shape_tensor *source, shape_dtype dtype);

#endif
