// Folds that copy elements from their inputs, whatever their type.
#include "graph/onnx/folds.h"
#include "graph/onnx/geometry.h"

#include <string.h>

bool fold_next_index(const onnx_type *type, int64_t *index) {
  for (int axis = type->rank - 1; axis >= 0; axis--) {
    if (++index[axis] < type->extent[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

int64_t fold_broadcast_offset(const onnx_type *operand, int rank, const int64_t *index) {
  const int64_t *own_index = index + (rank - operand->rank);
  int64_t offset = 0;
  for (int axis = 0; axis < operand->rank; axis++)
    if (operand->extent[axis] != 1) offset = offset * operand->extent[axis] + own_index[axis];
  return offset;
}

static size_t element_bytes(const fold_result *result) {
  return (size_t)onnx_element_type(result->type->code)->bytes;
}

void fold_copy_run(const fold_result *result, int64_t to, const void *source, int64_t from,
                   int64_t count) {
  size_t size = element_bytes(result);
  memcpy((char *)result->elements + (size_t)to * size, (const char *)source + (size_t)from * size,
         (size_t)count * size);
}

static int64_t stride_of(const onnx_type *type, int axis) {
  return onnx_count_between(type, axis + 1, type->rank);
}

// The result's element at an index is input 0's at `offset` plus the index times the strides.
static bool copy_strided(onnx_call *call, const fold_result *result, int64_t offset,
                         const int64_t *strides) {
  int64_t index[SHAPE_MAX_RANK] = {0}, to = 0;
  do {
    int64_t from = offset;
    for (int axis = 0; axis < result->type->rank; axis++) from += index[axis] * strides[axis];
    fold_copy_run(result, to++, call_elements(call, 0), from, 1);
  } while (fold_next_index(result->type, index));
  return true;
}

bool fold_copy(onnx_call *call, const fold_result *result) {
  fold_copy_run(result, 0, call_elements(call, 0), 0, onnx_count(result->type));
  return true;
}

bool fold_transpose(onnx_call *call, const fold_result *result) {
  int axes[SHAPE_MAX_RANK] = {0};
  int64_t strides[SHAPE_MAX_RANK] = {0};
  if (!onnx_find_permutation(call, axes)) return false;
  for (int axis = 0; axis < result->type->rank; axis++)
    strides[axis] = stride_of(call_type(call, 0), axes[axis]);
  return copy_strided(call, result, 0, strides);
}

bool fold_slice(onnx_call *call, const fold_result *result) {
  onnx_slice slice;
  int64_t strides[SHAPE_MAX_RANK] = {0}, offset = 0;
  if (!onnx_find_slice(call, &slice)) return false;
  for (int axis = 0; axis < result->type->rank; axis++) {
    int64_t stride = stride_of(call_type(call, 0), axis);
    offset += slice.start[axis] * stride;
    strides[axis] = slice.step[axis] * stride;
  }
  return copy_strided(call, result, offset, strides);
}

bool fold_split(onnx_call *call, const fold_result *result) {
  const onnx_type *input = call_type(call, 0);
  int64_t strides[SHAPE_MAX_RANK] = {0}, start = 0;
  int split_axis;
  if (!call_axis_attribute(call, 0, input->rank, &split_axis)) return false;
  for (size_t place = 0; place < result->place; place++)
    start += node_output(call->node, place)->onnx->type.extent[split_axis];
  for (int axis = 0; axis < input->rank; axis++) strides[axis] = stride_of(input, axis);
  return copy_strided(call, result, start * strides[split_axis], strides);
}

bool fold_expand(onnx_call *call, const fold_result *result) {
  int64_t index[SHAPE_MAX_RANK] = {0}, to = 0;
  do {
    int64_t from = fold_broadcast_offset(call_type(call, 0), result->type->rank, index);
    fold_copy_run(result, to++, call_elements(call, 0), from, 1);
  } while (fold_next_index(result->type, index));
  return true;
}

bool fold_where(onnx_call *call, const fold_result *result) {
  const onnx_type *condition = call_type(call, 0);
  int rank = result->type->rank;
  int64_t index[SHAPE_MAX_RANK] = {0}, to = 0;
  do {
    int64_t at = fold_broadcast_offset(condition, rank, index);
    size_t chosen = onnx_integer_at(condition->code, call_elements(call, 0), at) ? 1 : 2;
    int64_t from = fold_broadcast_offset(call_type(call, chosen), rank, index);
    fold_copy_run(result, to++, call_elements(call, chosen), from, 1);
  } while (fold_next_index(result->type, index));
  return true;
}

// Each of these brings an index that may lie outside an axis into it. The axis is not empty.
typedef int64_t border_rule(int64_t index, int64_t extent);

static int64_t border_wrap(int64_t index, int64_t extent) {
  return (index % extent + extent) % extent;
}

static int64_t border_edge(int64_t index, int64_t extent) {
  if (index < 0) return 0;
  return index < extent ? index : extent - 1;
}

static int64_t border_reflect(int64_t index, int64_t extent) {
  if (extent == 1) return 0;
  int64_t period = 2 * (extent - 1), phase = border_wrap(index, period);
  return phase < extent ? phase : period - phase;
}

// Where input 0 has the element for an index of the padded result, or -1 if the element is fill.
// What a negative amount cuts off is gone before the border is made.
static int64_t padded_offset(const onnx_type *input, const onnx_padding *padding,
                             border_rule *border, const int64_t *index) {
  int64_t offset = 0;
  for (int axis = 0; axis < input->rank; axis++) {
    int64_t first = padding->before[axis] < 0 ? -padding->before[axis] : 0;
    int64_t end = input->extent[axis] + (padding->after[axis] < 0 ? padding->after[axis] : 0);
    int64_t from = index[axis] - padding->before[axis];
    bool is_outside = from < first || from >= end;
    if (is_outside && (!border || first >= end)) return -1;
    if (is_outside) from = first + border(from - first, end - first);
    offset = offset * input->extent[axis] + from;
  }
  return offset;
}

static bool copy_padded(onnx_call *call, const fold_result *result, const onnx_padding *padding,
                        border_rule *border, double fill) {
  int64_t index[SHAPE_MAX_RANK] = {0}, to = 0;
  do {
    int64_t from = padded_offset(call_type(call, 0), padding, border, index);
    if (from < 0)
      onnx_set_real(result->type->code, result->elements, to++, fill);
    else
      fold_copy_run(result, to++, call_elements(call, 0), from, 1);
  } while (fold_next_index(result->type, index));
  return true;
}

// A tile is a border that wraps.
bool fold_tile(onnx_call *call, const fold_result *result) {
  return copy_padded(call, result, &(onnx_padding){0}, border_wrap, 0);
}

bool fold_pad(onnx_call *call, const fold_result *result) {
  onnx_padding padding;
  double fill = 0;
  if (!onnx_find_padding(call, &padding) || !call_real(call, "value", 2, &fill)) return false;
  border_rule *border = NULL;
  if (call_has_text(call, "mode", "wrap")) border = border_wrap;
  if (call_has_text(call, "mode", "edge")) border = border_edge;
  if (call_has_text(call, "mode", "reflect")) border = border_reflect;
  return copy_padded(call, result, &padding, border, fill);
}

bool fold_concat(onnx_call *call, const fold_result *result) {
  const onnx_type *whole = result->type;
  int axis;
  if (!call_axis_attribute(call, 1, whole->rank, &axis)) return false;
  int64_t rows = onnx_count_between(whole, 0, axis), start = 0;
  int64_t row_length = onnx_count_between(whole, axis, whole->rank);
  for (size_t place = 0; place < call->node->inputs.count; place++) {
    int64_t length = onnx_count_between(call_type(call, place), axis, whole->rank);
    for (int64_t row = 0; length && row < rows; row++)
      fold_copy_run(result, row * row_length + start, call_elements(call, place), row * length,
                    length);
    start += length;
  }
  return true;
}

// Trilu keeps what lies on one side of a diagonal, and the diagonal.
bool fold_triangle(onnx_call *call, const fold_result *result) {
  int rank = result->type->rank;
  int64_t index[SHAPE_MAX_RANK] = {0}, at = 0, diagonal = 0;
  bool keeps_upper = node_integer(call->node, "upper", 1) != 0;
  if (!call_integer(call, NULL, 1, &diagonal)) return false;
  if (rank < 2) return call_misfit(call);
  fold_copy(call, result);
  do {
    int64_t distance = index[rank - 1] - index[rank - 2];
    bool is_kept = keeps_upper ? distance >= diagonal : distance <= diagonal;
    if (!is_kept) onnx_set_integer(result->type->code, result->elements, at, 0);
    at++;
  } while (fold_next_index(result->type, index));
  return true;
}
