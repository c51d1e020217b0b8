// Whether shape_copy carries kernels for wider vectors than the build's target has, and picks among
// them at run time. This is decided before any kernel header is read, as those depend on it.
#ifndef SHAPE_COPY_DISPATCH_H
#define SHAPE_COPY_DISPATCH_H

#if defined(__x86_64__) && defined(__SSE2__) && __STDC_HOSTED__ && !defined(_WIN32) &&             \
    (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 12)) && !defined(SHAPE_VECTOR_BYTES)
#define SHAPE_DISPATCH 1
#else
#define SHAPE_DISPATCH 0
#endif

#endif
