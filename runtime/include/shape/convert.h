// The kernels behind `convert` and shape_copy. Generated headers that convert include this file.
// Programs have no need to: every name in it may change in any release.
#ifndef SHAPE_CONVERT_H
#define SHAPE_CONVERT_H

#include <shape/detail/convert/task.h>
#include <shape/tensor.h>

SHAPE_BEGIN_C

// One of `parts` disjoint shares of shape_copy, where axis i of `dst` is axis `axes[i]` of `src`.
shape_status shape_copy_part(shape_tensor dst, shape_tensor src, const int *axes, int part,
                             int parts);

SHAPE_END_C

#endif
