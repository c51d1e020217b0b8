// The kernels of shape_copy for AVX2, whatever the flags of the build.
#include "dispatch.h"

#include <shape/detail/element.h>

#if SHAPE_DISPATCH
#define SHAPE_VECTOR_BYTES 32
#define SHAPE_X86_EXTENSIONS 1
#define SHAPE_X86_SSSE3 1
#define SHAPE_X86_AVX 1
#define SHAPE_X86_F16C 1
#define KERNEL_WIDTH 32
#define KERNEL_FINDER shape_find_kernel_32

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,f16c"))), apply_to = function)
#else
#pragma GCC target("avx2,f16c")
#endif
#include "kernels.h"
#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
