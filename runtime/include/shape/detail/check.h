// Index checks. They are on unless NDEBUG is set; SHAPE_CHECKS=0 or 1 overrides that. A program
// may define SHAPE_CHECK_FAILED(tensor, axis, index, extent) first: it gets two strings and two
// ptrdiff_t.
#ifndef SHAPE_DETAIL_CHECK_H
#define SHAPE_DETAIL_CHECK_H

#include <shape/detail/compiler.h>

#ifndef SHAPE_CHECKS
#ifdef NDEBUG
#define SHAPE_CHECKS 0
#else
#define SHAPE_CHECKS 1
#endif
#endif

// Reported in place of an axis by the checks that concern none.
#define SHAPE_READ_ONLY_AXIS "(read-only)"
#define SHAPE_SIZES_AXIS "(sizes)"
#define SHAPE_BLOCK_AXIS "(block)"

#if SHAPE_CHECKS && !defined(SHAPE_CHECK_FAILED)
#if defined(__CUDA_ARCH__)
#define SHAPE_CHECK_FAILED(tensor, axis, index, extent) __trap()
#elif __STDC_HOSTED__
#include <stdio.h>
#include <stdlib.h>

#if SHAPE_GNU
__attribute__((__cold__, __noinline__, __noreturn__, __unused__)) static void
#else
static inline void
#endif
shape_check_failed(const char *tensor, const char *axis, ptrdiff_t position, ptrdiff_t extent) {
  const int topic = axis[0] == '(' ? axis[1] : 0;
  if (topic == SHAPE_READ_ONLY_AXIS[1])
    fprintf(stderr, "%s: write through a read-only handle\n", tensor);
  else if (topic == SHAPE_SIZES_AXIS[1])
    fprintf(stderr, "%s: these sizes are not the ones that it was made for\n", tensor);
  else if (topic == SHAPE_BLOCK_AXIS[1])
    fprintf(stderr, "%s: starts at value %lld, inside a block of %lld\n", tensor,
            (long long)position, (long long)extent);
  else
    fprintf(stderr, "%s: index %lld is out of range for axis %s of extent %lld\n", tensor,
            (long long)position, axis, (long long)extent);
  abort();
}
#define SHAPE_CHECK_FAILED shape_check_failed
#elif SHAPE_GNU
#define SHAPE_CHECK_FAILED(tensor, axis, index, extent) __builtin_trap()
#else
#define SHAPE_CHECK_FAILED(tensor, axis, index, extent)                                            \
  for (;;) {                                                                                       \
  }
#endif
#endif

// A function, so that an extent of 0 draws no warning about a constant comparison.
SHAPE_INLINE bool shape_is_outside(ptrdiff_t position, int64_t extent) {
  return position < 0 || position >= extent;
}

// The same for a size that was worked out in 64 bits, and may be a fault.
SHAPE_INLINE bool shape_size_is_outside(int64_t size, int64_t limit) {
  return size < 0 || size >= limit;
}

#if SHAPE_CHECKS
#define SHAPE_CHECK(failed, tensor, axis, index, extent)                                           \
  do {                                                                                             \
    if (SHAPE_UNLIKELY(failed)) {                                                                  \
      SHAPE_CHECK_FAILED(tensor, axis, (ptrdiff_t)(index), (ptrdiff_t)(extent));                   \
    }                                                                                              \
  } while (0)
#else
#define SHAPE_CHECK(failed, tensor, axis, index, extent) ((void)(index), (void)(extent))
#endif

#define SHAPE_CHECK_INDEX(tensor, axis, index, extent)                                             \
  SHAPE_CHECK(shape_is_outside(index, extent), tensor, axis, index, extent)

#define SHAPE_CHECK_SIZE(tensor, axis, size, limit)                                                \
  SHAPE_CHECK(shape_size_is_outside(size, limit), tensor, axis, size, limit)

#define SHAPE_CHECK_SIZES(tensor, agree) SHAPE_CHECK(!(agree), tensor, SHAPE_SIZES_AXIS, 0, 0)

// A view of elements whose type is known only at run time, and may be packed.
#define SHAPE_CHECK_BLOCK(tensor, start, block)                                                    \
  SHAPE_CHECK((start) % (block) != 0, tensor, SHAPE_BLOCK_AXIS, start, block)

// A split of a run-time extent into parts whose product is `expected`.
#define SHAPE_CHECK_EXTENT(tensor, axis, expected, extent)                                         \
  SHAPE_CHECK((expected) != (extent), tensor, axis, expected, extent)

#define SHAPE_CHECK_WRITABLE(tensor, handle)                                                       \
  SHAPE_CHECK((handle)->read_only, tensor, SHAPE_READ_ONLY_AXIS, 0, 0)

#endif
