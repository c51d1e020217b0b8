// One spelling for what C, C++ and their compilers each spell differently.
#ifndef SHAPE_DETAIL_COMPILER_H
#define SHAPE_DETAIL_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Raised whenever what generated code uses under shape/detail/ grows or changes. A header accepts
// only the version that it was generated for.
#define SHAPE_RUNTIME_VERSION 2

#if (defined(__GNUC__) || defined(__clang__)) && !defined(__TINYC__)
#define SHAPE_GNU 1
#else
#define SHAPE_GNU 0
#endif

#ifdef __cplusplus
#define SHAPE_BEGIN_C extern "C" {
#define SHAPE_END_C }
#define SHAPE_RESTRICT __restrict
#define SHAPE_ALIGNAS(bytes) alignas(bytes)
#define SHAPE_ALIGNOF(type) alignof(type)
#define SHAPE_STATIC_ASSERT(condition, message) static_assert(condition, message)
#else
#define SHAPE_BEGIN_C
#define SHAPE_END_C
#ifdef _MSC_VER
#define SHAPE_RESTRICT __restrict
#else
#define SHAPE_RESTRICT restrict
#endif
#define SHAPE_ALIGNAS(bytes) _Alignas(bytes)
#define SHAPE_ALIGNOF(type) _Alignof(type)
#define SHAPE_STATIC_ASSERT(condition, message) _Static_assert(condition, message)
#endif

// These stand around the library's private functions, in place of SHAPE_BEGIN_C and SHAPE_END_C. A
// shared library that links it then exports none of them. That is settled where they are defined,
// in C; in C++ the pragma would hide types too.
#if SHAPE_GNU && (defined(__ELF__) || defined(__APPLE__)) && !defined(__cplusplus)
#define SHAPE_BEGIN_PRIVATE SHAPE_BEGIN_C _Pragma("GCC visibility push(hidden)")
#define SHAPE_END_PRIVATE _Pragma("GCC visibility pop") SHAPE_END_C
#else
#define SHAPE_BEGIN_PRIVATE SHAPE_BEGIN_C
#define SHAPE_END_PRIVATE SHAPE_END_C
#endif

#ifdef __CUDACC__
#define SHAPE_DEVICE __host__ __device__
#else
#define SHAPE_DEVICE
#endif

// SHAPE_INLINE is for accessors: it forces inlining, without which -Os keeps every index check,
// and it also compiles for a CUDA device. SHAPE_FUNCTION is for larger functions and for those
// that call the library.
#if SHAPE_GNU
#define SHAPE_INLINE static inline SHAPE_DEVICE __attribute__((always_inline, unused))
#define SHAPE_FUNCTION static inline __attribute__((unused))
#define SHAPE_MAY_ALIAS __attribute__((may_alias))
#define SHAPE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#else
#ifdef _MSC_VER
#define SHAPE_INLINE static SHAPE_DEVICE __forceinline
#else
#define SHAPE_INLINE static inline SHAPE_DEVICE
#endif
#define SHAPE_FUNCTION static inline
#define SHAPE_MAY_ALIAS
#define SHAPE_UNLIKELY(condition) (condition)
#endif

// Both are SHAPE_INLINE, except in a build without optimisation, where a debugger may want to call
// them. An accessor is then a real function, and a getter is kept even if the program never calls
// it, unless SHAPE_KEEP_GETTERS is 0.
#ifndef SHAPE_KEEP_GETTERS
#define SHAPE_KEEP_GETTERS 1
#endif
#if SHAPE_GNU && !defined(__OPTIMIZE__) && !defined(__CUDACC__)
#define SHAPE_ACCESSOR SHAPE_FUNCTION
#if SHAPE_KEEP_GETTERS
#define SHAPE_GETTER SHAPE_FUNCTION __attribute__((used))
#else
#define SHAPE_GETTER SHAPE_FUNCTION
#endif
#else
#define SHAPE_ACCESSOR SHAPE_INLINE
#define SHAPE_GETTER SHAPE_INLINE
#endif

// The builtins need no header, which a freestanding target may lack.
#if SHAPE_GNU && !defined(__CUDACC__)
#define SHAPE_MEMCPY __builtin_memcpy
#define SHAPE_MEMSET __builtin_memset
#else
#include <string.h>
#define SHAPE_MEMCPY memcpy
#define SHAPE_MEMSET memset
#endif

SHAPE_INLINE bool shape_is_big_endian(void) {
  const uint16_t one = 1;
  return *(const unsigned char *)&one == 0;
}

#endif
