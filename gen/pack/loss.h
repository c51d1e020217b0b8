// Counts the values that a cast changes, other than by the rounding that was asked for.
#ifndef SHAPEC_PACK_LOSS_H
#define SHAPEC_PACK_LOSS_H

#include <shape/tensor.h>

// `source` is aligned and has no gaps. Rounding from one floating type to another is no loss unless
// a finite value becomes infinite. Quantising loses only the values that no block can hold. In any
// other cast every change is a loss.
int64_t loss_count(const shape_tensor *source, shape_dtype dtype);

// Whether a cast can lose values only by making them infinite. Its result then shows whether there
// is anything to count, which spares nearly every such tensor a second reading.
bool loss_is_only_overflow(shape_dtype from, shape_dtype to);

// `dtype` is f16, bf16 or f32.
bool loss_is_all_finite(const void *elements, int64_t count, shape_dtype dtype);

#endif
