// What the compiler and the target offer to conversions. Kernels use the vector extensions of gcc
// and clang and a few lines of assembly, because <immintrin.h> takes longer to read than a whole
// conversion takes to compile. Everything else gets plain C.
//
// A path is the set of kernels for one width of vectors: 16 bytes for SSE2 or NEON, 32 for AVX2
// and 64 for AVX-512. A build has the one path that its flags allow, unless it dispatches. Then it
// has all three, and asks the processor which to take.
#ifndef SHAPE_DETAIL_CONVERT_TARGET_H
#define SHAPE_DETAIL_CONVERT_TARGET_H

#include <shape/detail/compiler.h>

#if defined(__x86_64__) || defined(__i386__)
#define SHAPE_X86 1
#else
#define SHAPE_X86 0
#endif

#if SHAPE_GNU && !defined(__clang__)
#define SHAPE_GCC_VERSION __GNUC__
#else
#define SHAPE_GCC_VERSION 0
#endif

// gcc has __builtin_shufflevector from version 12.
#if SHAPE_GNU && !defined(__CUDACC__) && (defined(__clang__) || SHAPE_GCC_VERSION >= 12)
#define SHAPE_COMPILES_VECTORS 1
#else
#define SHAPE_COMPILES_VECTORS 0
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SHAPE_SANITIZED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) ||                         \
    __has_feature(memory_sanitizer) || __has_feature(undefined_behavior_sanitizer)
#define SHAPE_SANITIZED 1
#endif
#endif

// Whether constants fold. Sanitizers stop that, and forced inlining would then compile every branch
// of every kernel for each conversion, which takes minutes.
#if SHAPE_GNU && defined(__OPTIMIZE__) && !defined(SHAPE_SANITIZED)
#define SHAPE_FOLDS 1
#else
#define SHAPE_FOLDS 0
#endif

// On Windows gcc keeps wide vectors on a stack that it aligns to only 16 bytes. task.h mends that
// for the function that a kernel is inlined in, so without inlining there are no wide vectors.
#if defined(_WIN32) && SHAPE_GCC_VERSION
#define SHAPE_MISALIGNS_STACK 1
#else
#define SHAPE_MISALIGNS_STACK 0
#endif

#if SHAPE_COMPILES_VECTORS && defined(__SSE2__) && (SHAPE_FOLDS || !SHAPE_MISALIGNS_STACK)
#define SHAPE_COMPILES_AVX 1
#else
#define SHAPE_COMPILES_AVX 0
#endif

// A build names its instructions if it has more than every x86-64 does. Apple's always have SSSE3.
#if defined(__AVX__) || (defined(__SSE3__) && !defined(__APPLE__))
#define SHAPE_NAMES_INSTRUCTIONS 1
#else
#define SHAPE_NAMES_INSTRUCTIONS 0
#endif

// A program may define SHAPE_DISPATCH as 0 or 1 to overrule this.
#ifndef SHAPE_DISPATCH
#define SHAPE_DISPATCH (SHAPE_FOLDS && !SHAPE_NAMES_INSTRUCTIONS)
#endif

#if SHAPE_DISPATCH && SHAPE_COMPILES_AVX && defined(__x86_64__) && __STDC_HOSTED__ &&              \
    !defined(SHAPE_VECTOR_BYTES)
#define SHAPE_DISPATCHES 1
#else
#define SHAPE_DISPATCHES 0
#endif

// The widest path in bytes, or 0 for plain C.
#ifndef SHAPE_VECTOR_BYTES
#if !SHAPE_COMPILES_VECTORS
#define SHAPE_VECTOR_BYTES 0
#elif SHAPE_DISPATCHES
#define SHAPE_VECTOR_BYTES 64
#elif SHAPE_COMPILES_AVX && defined(__AVX512BW__) && defined(__AVX512DQ__) &&                      \
    defined(__AVX512VL__) && defined(__F16C__)
#define SHAPE_VECTOR_BYTES 64
#elif SHAPE_COMPILES_AVX && defined(__AVX2__)
#define SHAPE_VECTOR_BYTES 32
#elif defined(__SSE2__) || (defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN))
#define SHAPE_VECTOR_BYTES 16
#else
#define SHAPE_VECTOR_BYTES 0
#endif
#endif

// 32-bit NEON flushes subnormals and cannot round to nearest, so it only moves elements.
#if SHAPE_VECTOR_BYTES && (SHAPE_X86 || defined(__aarch64__))
#define SHAPE_VECTOR_CASTS 1
#else
#define SHAPE_VECTOR_CASTS 0
#endif

#if SHAPE_VECTOR_BYTES && defined(__aarch64__)
#define SHAPE_NEON_64 1
#else
#define SHAPE_NEON_64 0
#endif

// The attribute that lets a function use the instructions of a path.
#define SHAPE_TARGET_16
#if SHAPE_DISPATCHES
#define SHAPE_TARGET_32 __attribute__((target("avx2,f16c")))
#define SHAPE_TARGET_64                                                                            \
  __attribute__((target("avx2,f16c,avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi")))
#else
#define SHAPE_TARGET_32
#define SHAPE_TARGET_64
#endif

// SHAPE_KERNEL is for functions that are only quick once their constant arguments have folded.
// Calls for a profiler would stop that, as would the checks for undefined behaviour, of which gcc
// gives no sign before version 14.
#if SHAPE_FOLDS && SHAPE_GCC_VERSION >= 8
#define SHAPE_KERNEL                                                                               \
  static inline                                                                                    \
      __attribute__((always_inline, unused, no_instrument_function, no_sanitize("undefined")))
#elif SHAPE_FOLDS
#define SHAPE_KERNEL static inline __attribute__((always_inline, unused, no_instrument_function))
#elif defined(_MSC_VER)
#define SHAPE_KERNEL static __forceinline
#else
#define SHAPE_KERNEL SHAPE_FUNCTION
#endif

// Under -Og gcc inlines what it must but folds next to nothing, and no macro tells that level from
// -O2. From version 12 on, this attribute changes the level and leaves the other flags alone.
#if SHAPE_FOLDS && SHAPE_GCC_VERSION >= 12 && !defined(__OPTIMIZE_SIZE__) && !defined(__CUDACC__)
#define SHAPE_OPTIMISED __attribute__((optimize("O2"), no_sanitize("undefined")))
#else
#define SHAPE_OPTIMISED
#endif

// The vector kernels are large and deeply nested, and gcc would optimise all of one again at each
// level that it is forced to inline. Instead it inlines them all at once, into a caller that is
// marked SHAPE_FLATTEN. It does so only if that calls the kernel directly, and has the same
// attributes. A file of many kernels, such as shape_copy's, is quicker with SHAPE_FORCES_INLINING.
#if SHAPE_FOLDS && SHAPE_GCC_VERSION >= 12 && !SHAPE_MISALIGNS_STACK && !defined(__NO_INLINE__) && \
    !defined(SHAPE_FORCES_INLINING)
#define SHAPE_NESTED_KERNEL                                                                        \
  SHAPE_FUNCTION SHAPE_OPTIMISED __attribute__((no_instrument_function, no_sanitize("undefined")))
#define SHAPE_FLATTEN SHAPE_OPTIMISED __attribute__((flatten, no_sanitize("undefined")))
#else
#define SHAPE_NESTED_KERNEL SHAPE_KERNEL
#define SHAPE_FLATTEN SHAPE_OPTIMISED
#endif

// Comes before a loop of at most 16 turns whose count folds to a constant.
#if !SHAPE_VECTOR_BYTES || !SHAPE_FOLDS
#define SHAPE_UNROLL
#elif defined(__clang__)
#define SHAPE_UNROLL _Pragma("clang loop unroll(full)")
#else
#define SHAPE_UNROLL _Pragma("GCC unroll 16")
#endif

// Makes the optimiser forget what it knows of a variable.
#if SHAPE_FOLDS && !defined(__CUDACC__)
#define SHAPE_HIDE(variable) __asm__("" : "+r"(variable))
#else
#define SHAPE_HIDE(variable) ((void)0)
#endif

// States what a kernel needs of its caller. Builds without optimisation, and those with sanitizers,
// stop if it does not hold.
#if SHAPE_GNU && !SHAPE_FOLDS && !defined(NDEBUG) && !defined(__CUDACC__)
#define SHAPE_REQUIRE(condition) ((condition) ? (void)0 : __builtin_trap())
#else
#define SHAPE_REQUIRE(condition) ((void)sizeof(!(condition)))
#endif

#endif
