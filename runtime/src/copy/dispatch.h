// shape_copy has the kernels of every path and picks among them at run time, whatever the flags of
// the build, unless that defines SHAPE_DISPATCH as 0. This must come before any kernel's header.
#ifndef SHAPE_COPY_DISPATCH_H
#define SHAPE_COPY_DISPATCH_H

#ifndef SHAPE_DISPATCH
#define SHAPE_DISPATCH 1
#endif

// Its instances reach a kernel through wrappers, which the compiler simplifies once for them all.
#define SHAPE_FORCES_INLINING 1

#endif
