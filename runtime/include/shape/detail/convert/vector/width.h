// All the code of one vector width. vector.h includes this once for each, and it ends by forgetting
// the macros that differ between them:
//
//   SHAPE_LANES_2, _4, _8   the items of so many bytes that a vector holds
//   SHAPE_VECTOR_KERNEL     begins a function that may use this width's instructions
//   SHAPE_AT_WIDTH          calls the function of this name for `width`, which is no wider than
//   this
#ifdef SHAPE_WIDTH

#if SHAPE_WIDTH == 16
#define SHAPE_LANES_2 8
#define SHAPE_LANES_4 4
#define SHAPE_LANES_8 2
#define SHAPE_VECTOR_KERNEL SHAPE_NESTED_KERNEL SHAPE_TARGET_16
#define SHAPE_AT_WIDTH(width, name, ...) ((void)(width), shape_v16_##name(__VA_ARGS__))

#elif SHAPE_WIDTH == 32
#define SHAPE_HALF_WIDTH 16
#define SHAPE_LANES_2 16
#define SHAPE_LANES_4 8
#define SHAPE_LANES_8 4
#define SHAPE_VECTOR_KERNEL SHAPE_NESTED_KERNEL SHAPE_TARGET_32
#define SHAPE_AT_WIDTH(width, name, ...)                                                           \
  ((width) == 32 ? shape_v32_##name(__VA_ARGS__) : shape_v16_##name(__VA_ARGS__))

#else
#define SHAPE_HALF_WIDTH 32
#define SHAPE_LANES_2 32
#define SHAPE_LANES_4 16
#define SHAPE_LANES_8 8
#define SHAPE_VECTOR_KERNEL SHAPE_NESTED_KERNEL SHAPE_TARGET_64
#define SHAPE_AT_WIDTH(width, name, ...)                                                           \
  do {                                                                                             \
    if ((width) == 64)                                                                             \
      shape_v64_##name(__VA_ARGS__);                                                               \
    else if ((width) == 32)                                                                        \
      shape_v32_##name(__VA_ARGS__);                                                               \
    else                                                                                           \
      shape_v16_##name(__VA_ARGS__);                                                               \
  } while (0)
#endif

// Each file builds on those above it.
// clang-format off
#include <shape/detail/convert/vector/memory.h>
#include <shape/detail/convert/vector/shuffle.h>
#if SHAPE_X86
#include <shape/detail/convert/vector/x86.h>
#else
#include <shape/detail/convert/vector/neon.h>
#endif
#include <shape/detail/convert/vector/cast.h>
#if SHAPE_NEON_64
#include <shape/detail/convert/vector/neon_cast.h>
#include <shape/detail/convert/vector/neon_pixels.h>
#endif
#include <shape/detail/convert/vector/table.h>
#include <shape/detail/convert/vector/runs.h>
#include <shape/detail/convert/vector/channels.h>
#include <shape/detail/convert/vector/regroup.h>
#include <shape/detail/convert/vector/tile.h>
#include <shape/detail/convert/vector/transpose.h>
// clang-format on

#undef SHAPE_WIDTH
#undef SHAPE_HALF_WIDTH
#undef SHAPE_LANES_2
#undef SHAPE_LANES_4
#undef SHAPE_LANES_8
#undef SHAPE_VECTOR_KERNEL
#undef SHAPE_AT_WIDTH
#undef SHAPE_LOOKS_UP
#undef SHAPE_HAS_TABLES
#undef SHAPE_CONVERTS_F16
#endif
