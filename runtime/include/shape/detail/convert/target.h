// What the compiler and the target offer to conversions. Kernels use the vector extensions of gcc
// and clang and a few lines of assembly, because <immintrin.h> takes longer to read than a whole
// conversion takes to compile. Everything else gets plain C.
#ifndef SHAPE_DETAIL_CONVERT_TARGET_H
#define SHAPE_DETAIL_CONVERT_TARGET_H

#include <shape/detail/compiler.h>

// The widest vectors in bytes, or 0 for plain C. gcc has __builtin_shufflevector from version 12,
// and on Windows it does not align the stack for more than 16 bytes.
#ifndef SHAPE_VECTOR_BYTES
#if !SHAPE_GNU || defined(__CUDACC__) || (!defined(__clang__) && __GNUC__ < 12)
#define SHAPE_VECTOR_BYTES 0
#elif defined(__SSE2__) && defined(_WIN32) && !defined(__clang__)
#define SHAPE_VECTOR_BYTES 16
#elif defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__) && defined(__F16C__)
#define SHAPE_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define SHAPE_VECTOR_BYTES 32
#elif defined(__SSE2__) || (defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN))
#define SHAPE_VECTOR_BYTES 16
#else
#define SHAPE_VECTOR_BYTES 0
#endif
#endif

#if defined(__x86_64__) || defined(__i386__)
#define SHAPE_X86 1
#else
#define SHAPE_X86 0
#endif

// The x86 extensions that kernels tell apart. shape_copy sets these itself, since clang defines no
// macros for a target that a pragma chose.
#ifndef SHAPE_X86_EXTENSIONS
#define SHAPE_X86_EXTENSIONS 1
#ifdef __SSSE3__
#define SHAPE_X86_SSSE3 1
#endif
#ifdef __AVX__
#define SHAPE_X86_AVX 1
#endif
#ifdef __F16C__
#define SHAPE_X86_F16C 1
#endif
#ifdef __AVX512VBMI__
#define SHAPE_X86_VBMI 1
#endif
#endif

// 32-bit NEON flushes subnormals and cannot round to nearest, so it only moves elements.
#if SHAPE_VECTOR_BYTES && (SHAPE_X86 || defined(__aarch64__))
#define SHAPE_VECTOR_CASTS 1
#else
#define SHAPE_VECTOR_CASTS 0
#endif

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) ||                         \
    __has_feature(memory_sanitizer) || __has_feature(undefined_behavior_sanitizer)
#define SHAPE_SANITIZED 1
#endif
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SHAPE_SANITIZED 1
#endif

// Whether constants fold. Sanitizers stop that, and forced inlining would then compile every branch
// of every kernel for each conversion, which takes minutes.
#if SHAPE_GNU && defined(__OPTIMIZE__) && !defined(SHAPE_SANITIZED)
#define SHAPE_FOLDS 1
#else
#define SHAPE_FOLDS 0
#endif

// SHAPE_KERNEL is for functions that are only quick once their constant arguments have folded.
// Before version 14 gcc does not say when it checks for undefined behaviour, so it is told not to.
#if SHAPE_FOLDS && !defined(__clang__) && __GNUC__ >= 8
#define SHAPE_KERNEL static inline __attribute__((always_inline, unused, no_sanitize("undefined")))
#elif SHAPE_FOLDS
#define SHAPE_KERNEL static inline __attribute__((always_inline, unused))
#elif defined(_MSC_VER)
#define SHAPE_KERNEL static __forceinline
#else
#define SHAPE_KERNEL SHAPE_FUNCTION
#endif

// Comes before a loop of at most 16 steps whose count folds to a constant.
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

#endif
