// The kernels of shape_copy for the narrowest vectors: SSE2 or NEON.
#include "copy.h"

#if SHAPE_VECTOR_BYTES
#define KERNEL_WIDTH 16
#define KERNEL_FINDER shape_find_kernel_16
#include "kernels.h"
#endif
