// Folds work out a node's result from inputs that are constants. They exist for the arithmetic of
// shapes and for the ways in which exporters prepare weights. A network's own arithmetic is left to
// the user's kernels.
//
// A fold is run only after the node's rule has succeeded, so it can rely on the shapes. The inputs
// that it reads are open and hold numbers, and its result is of a type that the language has. A
// result without elements is never asked for.
#ifndef SHAPEC_GRAPH_ONNX_FOLDS_H
#define SHAPEC_GRAPH_ONNX_FOLDS_H

#include "graph/onnx/call.h"

// One of the node's outputs, to be written.
typedef struct fold_result {
  size_t place;
  const onnx_type *type;
  void *elements;
} fold_result;

typedef bool onnx_fold(onnx_call *call, const fold_result *result);

// fold_moves.c
onnx_fold fold_copy, fold_transpose, fold_slice, fold_split, fold_expand, fold_tile, fold_pad,
    fold_concat, fold_where, fold_triangle;

// fold_indexing.c
onnx_fold fold_gather, fold_gather_elements, fold_gather_nd, fold_scatter_nd;

// fold_numbers.c
onnx_fold fold_shape, fold_size, fold_constant_of_shape, fold_range, fold_non_zero, fold_cast,
    fold_quantize, fold_dequantize;

// fold_arithmetic.c
onnx_fold fold_unary, fold_binary, fold_clip, fold_reduce, fold_cumulative_sum;

// Copies `count` elements of the result's type into it. `to` and `from` count elements.
void fold_copy_run(const fold_result *result, int64_t to, const void *source, int64_t from,
                   int64_t count);
// Counts through the indices of a type in row-major order. False after the last.
bool fold_next_index(const onnx_type *type, int64_t *index);
// Where an operand that is broadcast to a type of that rank has the element for one of its indices.
int64_t fold_broadcast_offset(const onnx_type *operand, int rank, const int64_t *index);

#endif
