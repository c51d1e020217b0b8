// The headers that shapec 0.1.0 generated for conversions include this file, and then call kernels
// that have since been replaced. They check only that the runtime is not older than they are, so
// this is where they are stopped. A source file that includes it directly gets nothing from it.
#ifndef SHAPE_CONVERT_H
#define SHAPE_CONVERT_H

#if defined(SHAPE_SHAPE_H) && (!defined(__INCLUDE_LEVEL__) || __INCLUDE_LEVEL__ > 1)
#error "an older shapec made the header that includes this file: generate it again"
#endif

#include <shape/tensor.h>

#endif
