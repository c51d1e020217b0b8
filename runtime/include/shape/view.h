// The language's view steps. Each changes a shape_tensor in place into another layout over the same
// memory; copy the struct first to keep the original. A blocked axis can only be carried along,
// permuted, fixed or sliced at whole blocks.
#ifndef SHAPE_VIEW_H
#define SHAPE_VIEW_H

#include <shape/tensor.h>

SHAPE_BEGIN_C

// Fixes an index and drops the axis.
shape_status shape_view_at(shape_tensor *tensor, int axis, int64_t index);

// The indices from `begin` up to, but without, `end`.
shape_status shape_view_slice(shape_tensor *tensor, int axis, int64_t begin, int64_t end);

// `length` indices from `begin` on.
shape_status shape_view_window(shape_tensor *tensor, int axis, int64_t begin, int64_t length);

// The indices 0, `step`, 2 × `step` and so on.
shape_status shape_view_every(shape_tensor *tensor, int axis, int64_t step);

// New axis i is old axis `axes[i]`.
shape_status shape_view_permute(shape_tensor *tensor, const int *axes);

// `count` axes from `first` on as one, if a single stride describes them.
shape_status shape_view_collapse(shape_tensor *tensor, int first, int count);

// One axis as `count` axes, whose extents multiply to its own.
shape_status shape_view_split(shape_tensor *tensor, int axis, const int64_t *extents, int count);

// A new outermost axis of stride 0.
shape_status shape_view_broadcast(shape_tensor *tensor, int64_t extent);

// The axis backwards, so that its stride is negative. `data` is still element (0, ..., 0).
shape_status shape_view_flip(shape_tensor *tensor, int axis);

// Every run of `length` indices along the axis, which then counts the runs. A new last axis holds
// each run.
shape_status shape_view_slide(shape_tensor *tensor, int axis, int64_t length);

SHAPE_END_C

#endif
