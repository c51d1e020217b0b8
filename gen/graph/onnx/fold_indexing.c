// Folds that pick or replace elements by a tensor of indices, which is input 1.
#include "graph/onnx/folds.h"

// One of the indices, brought to count from 0 along an axis of that extent.
static bool read_index(onnx_call *call, int64_t at, int64_t extent, int64_t *index) {
  *index = onnx_integer_at(call_type(call, 1)->code, call_elements(call, 1), at);
  if (*index < -extent || *index >= extent) return call_fail(call, "has an index out of range");
  if (*index < 0) *index += extent;
  return true;
}

bool fold_gather(onnx_call *call, const fold_result *result) {
  const onnx_type *input = call_type(call, 0);
  int axis;
  if (!call_axis_attribute(call, 0, input->rank, &axis)) return false;
  int64_t rows = onnx_count_between(input, 0, axis), extent = input->extent[axis];
  int64_t length = onnx_count_between(input, axis + 1, input->rank);
  int64_t count = onnx_count(call_type(call, 1));
  for (int64_t i = 0; i < count; i++) {
    int64_t index;
    if (!read_index(call, i, extent, &index)) return false;
    for (int64_t row = 0; row < rows; row++)
      fold_copy_run(result, (row * count + i) * length, call_elements(call, 0),
                    (row * extent + index) * length, length);
  }
  return true;
}

// An element comes from its own place, but for one axis, where the indices tell.
bool fold_gather_elements(onnx_call *call, const fold_result *result) {
  const onnx_type *input = call_type(call, 0);
  int picked_axis;
  if (!call_axis_attribute(call, 0, input->rank, &picked_axis)) return false;
  int64_t index[SHAPE_MAX_RANK] = {0}, to = 0;
  do {
    int64_t from = 0;
    for (int axis = 0; axis < input->rank; axis++) {
      int64_t own = index[axis];
      if (axis == picked_axis && !read_index(call, to, input->extent[axis], &own)) return false;
      if (own >= input->extent[axis]) return call_misfit(call);
      from = from * input->extent[axis] + own;
    }
    fold_copy_run(result, to++, call_elements(call, 0), from, 1);
  } while (fold_next_index(result->type, index));
  return true;
}

// In GatherND and ScatterND, each row of the indices names a block of input 0.
typedef struct index_rows {
  int64_t count, length;
  int first_axis; // that a row indexes; those before it are a batch
  int64_t block_length;
} index_rows;

static bool find_rows(onnx_call *call, index_rows *rows) {
  const onnx_type *input = call_type(call, 0), *indices = call_type(call, 1);
  int64_t batch_rank = node_integer(call->node, "batch_dims", 0);
  *rows = (index_rows){0};
  if (batch_rank < 0 || batch_rank >= indices->rank) return call_misfit(call);
  rows->first_axis = (int)batch_rank;
  rows->length = indices->extent[indices->rank - 1];
  rows->count = onnx_count_between(indices, 0, indices->rank - 1);
  if (!rows->length || batch_rank + rows->length > input->rank) return call_misfit(call);
  for (int axis = 0; axis < rows->first_axis; axis++)
    if (indices->extent[axis] != input->extent[axis]) return call_misfit(call);
  rows->block_length = onnx_count_between(input, (int)(batch_rank + rows->length), input->rank);
  return true;
}

// Where in input 0 the block for a row starts.
static bool find_block(onnx_call *call, const index_rows *rows, int64_t row, int64_t *start) {
  const onnx_type *input = call_type(call, 0), *indices = call_type(call, 1);
  int64_t block = row / onnx_count_between(indices, rows->first_axis, indices->rank - 1);
  for (int64_t i = 0; i < rows->length; i++) {
    int64_t extent = input->extent[rows->first_axis + i], index;
    if (!read_index(call, row * rows->length + i, extent, &index)) return false;
    block = block * extent + index;
  }
  *start = block * rows->block_length;
  return true;
}

bool fold_gather_nd(onnx_call *call, const fold_result *result) {
  index_rows rows;
  if (!find_rows(call, &rows)) return false;
  for (int64_t row = 0, start; row < rows.count; row++) {
    if (!find_block(call, &rows, row, &start)) return false;
    fold_copy_run(result, row * rows.block_length, call_elements(call, 0), start,
                  rows.block_length);
  }
  return true;
}

// Only for a node with no reduction.
bool fold_scatter_nd(onnx_call *call, const fold_result *result) {
  const onnx_type *updates = call_type(call, 2);
  index_rows rows;
  if (!find_rows(call, &rows)) return false;
  int64_t count = onnx_count(updates);
  if (updates->code != result->type->code || !rows.block_length || count % rows.block_length ||
      count / rows.block_length != rows.count)
    return call_misfit(call);
  fold_copy(call, result);
  for (int64_t row = 0, start; row < rows.count; row++) {
    if (!find_block(call, &rows, row, &start)) return false;
    fold_copy_run(result, start, call_elements(call, 2), row * rows.block_length,
                  rows.block_length);
  }
  return true;
}
