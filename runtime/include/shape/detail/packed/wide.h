// The kernels for packed types have two paths. The narrow one is for whatever the build targets.
// The wide one is for x86 with AVX2 and F16C: a build that names those takes only it, and one that
// dispatches asks the processor.
#ifndef SHAPE_DETAIL_PACKED_WIDE_H
#define SHAPE_DETAIL_PACKED_WIDE_H

#include <shape/detail/convert/task.h>

// The attributes of a function on the wide path, if there is one.
#if SHAPE_FOLDS && (SHAPE_DISPATCHES || (SHAPE_VECTOR_BYTES >= 32 && defined(__F16C__)))
#define SHAPE_PACKED_WIDE SHAPE_TARGET_32
#endif

// For a function that has several callers and too much code to be copied into each.
#if SHAPE_GNU
#define SHAPE_PACKED_FUNCTION static __attribute__((noinline, unused))
#else
#define SHAPE_PACKED_FUNCTION SHAPE_FUNCTION
#endif

// Only the best path is unrolled: beside a wide one, the narrow one is for old processors.
#define SHAPE_UNROLL_wide SHAPE_UNROLL
#ifdef SHAPE_PACKED_WIDE
#define SHAPE_UNROLL_narrow
#else
#define SHAPE_UNROLL_narrow SHAPE_UNROLL
#endif

// The first statement of each path's functions.
#define SHAPE_PROLOGUE_narrow (void)0
#define SHAPE_PROLOGUE_wide SHAPE_PATH_PROLOGUE

// SHAPE_PACKED_PATHS(define, ...) is define(path, attributes, ...) for each path, and
// SHAPE_PACKED_CALL(name, arguments) calls shape_narrow_NAME or shape_wide_NAME.
#ifdef SHAPE_PACKED_WIDE
#define SHAPE_PACKED_PATHS(define, ...)                                                            \
  define(narrow, , __VA_ARGS__) define(wide, SHAPE_PACKED_WIDE, __VA_ARGS__)
#define SHAPE_PACKED_CALL(name, arguments)                                                         \
  (shape_path() >= 32 ? shape_wide_##name arguments : shape_narrow_##name arguments)
#else
#define SHAPE_PACKED_PATHS(define, ...) define(narrow, , __VA_ARGS__)
#define SHAPE_PACKED_CALL(name, arguments) shape_narrow_##name arguments
#endif

#endif
