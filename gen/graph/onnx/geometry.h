// What a node's options say about where its elements come from. Shapes, folds and the translation
// for kernels all start from these, so each operator's options are read in one place.
#ifndef SHAPEC_GRAPH_ONNX_GEOMETRY_H
#define SHAPEC_GRAPH_ONNX_GEOMETRY_H

#include "graph/onnx/call.h"

// How a filter or a pool moves along one axis of its input.
typedef struct window_axis {
  int64_t length, stride, dilation, before, after;
  int64_t extent; // of the result
} window_axis;

typedef struct onnx_window {
  int rank;         // how many axes it moves along
  int first_axis;   // the first of those, among the input's
  int channel_axis; // 1, or the last if the node has `channels_last`
  window_axis axes[SHAPE_MAX_RANK];
} onnx_window;

// The window over input 0. It has the lengths of the filter, or if that is NULL of `kernel_shape`.
// `auto_pad` is turned into `before` and `after`.
bool onnx_find_window(onnx_call *call, const onnx_type *filter, onnx_window *window);
// One that covers the whole input.
bool onnx_find_global_window(onnx_call *call, onnx_window *window);
// For ConvTranspose and MaxUnpool. `before` and `after` are cut from the result, and `after` is
// negative where the result goes on past the last window.
bool onnx_find_transposed_window(onnx_call *call, const onnx_type *filter, onnx_window *window);

// On each axis, `count` indices from `start` on and `step` apart.
typedef struct onnx_slice {
  int64_t start[SHAPE_MAX_RANK], step[SHAPE_MAX_RANK], count[SHAPE_MAX_RANK];
} onnx_slice;

bool onnx_find_slice(onnx_call *call, onnx_slice *slice);

// By axis. A negative amount cuts elements off.
typedef struct onnx_padding {
  int64_t before[SHAPE_MAX_RANK], after[SHAPE_MAX_RANK];
} onnx_padding;

bool onnx_find_padding(onnx_call *call, onnx_padding *padding);

// For Transpose: axis i of the result is axis `axes[i]` of the input.
bool onnx_find_permutation(onnx_call *call, int *axes);

// For Shape: the axes from `first` up to, and not with, `end`.
void onnx_find_shape_axes(const onnx_call *call, int *first, int *end);

// For Resize and Upsample. The list is empty if the node has sizes instead.
bool onnx_find_scales(onnx_call *call, real_list *scales);

// For ReduceSum and the like, and for ArgMax and ArgMin.
bool onnx_find_reduced_axes(onnx_call *call, axis_list *axes);

// An input's type, with extents of 1 appended where the node lines it up with input 0 in some other
// way than NumPy's, as nodes before opset 7 do.
onnx_type onnx_aligned_type(const onnx_call *call, size_t place);

#endif
