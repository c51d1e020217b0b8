// Rules for operators whose results have the elements of their inputs, in other places.
#include "graph/onnx/geometry.h"
#include "graph/onnx/rules.h"

// An extent of 0 copies the input's, unless `allowzero`, and one of -1 takes what is left.
bool rule_reshape(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  onnx_type *result = &call->results[0];
  if (!call_shape(call, "shape", 1, input->code, result)) return false;
  bool copies_zeros = !node_integer(call->node, "allowzero", 0);
  int open_axis = -1;
  int64_t given = 1;
  for (int axis = 0; axis < result->rank; axis++) {
    int64_t *extent = &result->extent[axis];
    if (*extent == 0 && copies_zeros) {
      if (axis >= input->rank) return call_misfit(call);
      *extent = input->extent[axis];
    }
    if (*extent == -1 && open_axis < 0)
      open_axis = axis;
    else if (*extent < 0 || (*extent && given > INT64_MAX / *extent))
      return call_misfit(call);
    else
      given *= *extent;
  }
  int64_t count = onnx_count(input);
  if (open_axis < 0) return given == count || call_misfit(call);
  if (!given || count % given) return call_misfit(call);
  result->extent[open_axis] = count / given;
  return true;
}

bool rule_flatten(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  int axis = input->rank;
  if (node_integer(call->node, "axis", 1) != input->rank &&
      !call_axis_attribute(call, 1, input->rank, &axis))
    return false;
  int64_t rows = onnx_count_between(input, 0, axis);
  int64_t columns = onnx_count_between(input, axis, input->rank);
  call->results[0] = (onnx_type){input->code, 2, {rows, columns}};
  return true;
}

// With no axes, every extent of 1 goes.
bool rule_squeeze(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  axis_list axes;
  if (!call_axes(call, 1, input->rank, &axes)) return false;
  onnx_type *result = &call->results[0];
  result->code = input->code;
  for (int axis = 0; axis < input->rank; axis++) {
    int64_t extent = input->extent[axis];
    if (axes.has[axis] && extent != 1) return call_misfit(call);
    bool goes = axes.count ? axes.has[axis] : extent == 1;
    if (!goes) result->extent[result->rank++] = extent;
  }
  return true;
}

// Its axes count among those of the result.
bool rule_unsqueeze(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  integer_list added;
  axis_list axes;
  if (!call_integers(call, "axes", 1, &added)) return false;
  onnx_type *result = &call->results[0];
  *result = *input;
  for (size_t i = 0; i < added.count; i++)
    if (!call_append(call, result, 1)) return false;
  if (!call_axes(call, 1, result->rank, &axes)) return false;
  for (int axis = 0, next = 0; axis < result->rank; axis++)
    result->extent[axis] = axes.has[axis] ? 1 : input->extent[next++];
  return true;
}

bool rule_transpose(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  int axes[SHAPE_MAX_RANK] = {0};
  if (!onnx_find_permutation(call, axes)) return false;
  call->results[0] = *input;
  for (int axis = 0; axis < input->rank; axis++)
    call->results[0].extent[axis] = input->extent[axes[axis]];
  return true;
}

// The parts are the inputs from `first` on, `spacing` apart.
static bool join(onnx_call *call, size_t first, size_t spacing) {
  onnx_type *result = &call->results[0];
  *result = *call_type(call, first);
  int axis;
  if (!call_axis_attribute(call, 1, result->rank, &axis)) return false;
  for (size_t place = first + spacing; place < call->node->inputs.count; place += spacing) {
    if (!call_type(call, place)) return call_misfit(call);
    onnx_type part = *call_type(call, place);
    result->extent[axis] += part.extent[axis];
    part.extent[axis] = result->extent[axis];
    if (part.code != result->code || !onnx_same_extents(&part, result)) return call_misfit(call);
  }
  return true;
}

bool rule_concat(onnx_call *call) {
  return join(call, 0, 1);
}

// The result's scale and zero point come first, and each part is followed by its own.
bool rule_qlinear_concat(onnx_call *call) {
  return join(call, 2, 3);
}

// With no lengths the parts are equal, but for a last one that may be shorter.
bool rule_split(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  size_t count = call->node->outputs.count;
  integer_list lengths;
  int axis;
  if (!call_integers(call, "split", 1, &lengths) ||
      !call_axis_attribute(call, 0, input->rank, &axis))
    return false;
  if (lengths.count && lengths.count != count) return call_misfit(call);
  int64_t left = input->extent[axis], equal = (left + (int64_t)count - 1) / (int64_t)count;
  for (size_t i = 0; i < count; i++) {
    int64_t length = equal < left ? equal : left;
    if (lengths.count) length = lengths.items[i];
    if (length < 0 || length > left) return call_misfit(call);
    call->results[i] = *input;
    call->results[i].extent[axis] = length;
    left -= length;
  }
  return !left || call_misfit(call);
}

bool rule_slice(onnx_call *call) {
  onnx_slice slice;
  if (!onnx_find_slice(call, &slice)) return false;
  onnx_type *result = &call->results[0];
  *result = *call_type(call, 0);
  for (int axis = 0; axis < result->rank; axis++) result->extent[axis] = slice.count[axis];
  return true;
}

bool rule_pad(onnx_call *call) {
  onnx_padding padding;
  if (!onnx_find_padding(call, &padding)) return false;
  onnx_type *result = &call->results[0];
  *result = *call_type(call, 0);
  for (int axis = 0; axis < result->rank; axis++)
    result->extent[axis] += padding.before[axis] + padding.after[axis];
  return true;
}

bool rule_center_crop_pad(onnx_call *call) {
  onnx_type *result = &call->results[0];
  *result = *call_type(call, 0);
  integer_list extents;
  axis_list axes;
  if (!call_integers(call, NULL, 1, &extents) || !call_axes(call, NO_PLACE, result->rank, &axes))
    return false;
  if (!axes.count) axes = axes_up_to(result->rank);
  if (extents.count != (size_t)axes.count) return call_misfit(call);
  for (int i = 0; i < axes.count; i++) result->extent[axes.items[i]] = extents.items[i];
  return true;
}

bool rule_expand(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  return call_shape(call, NULL, 1, input->code, &call->results[0]) &&
         call_broadcast(call, &call->results[0], input);
}

// Before opset 6 it had other inputs.
bool rule_tile(onnx_call *call) {
  onnx_type *result = &call->results[0];
  *result = *call_type(call, 0);
  integer_list repeats;
  if (!call_integers(call, NULL, 1, &repeats)) return false;
  if (call_type(call, 2) || repeats.count != (size_t)result->rank) return call_misfit(call);
  for (int axis = 0; axis < result->rank; axis++) {
    if (repeats.items[axis] < 0 || repeats.items[axis] > ONNX_MAX_EXTENT) return call_misfit(call);
    result->extent[axis] *= repeats.items[axis];
  }
  return true;
}

// The axes of the indices take the place of the one that they index.
bool rule_gather(onnx_call *call) {
  const onnx_type *input = call_type(call, 0), *indices = call_type(call, 1);
  onnx_type *result = &call->results[0];
  result->code = input->code;
  int axis;
  return call_axis_attribute(call, 0, input->rank, &axis) &&
         call_append_axes(call, result, input, 0, axis) &&
         call_append_axes(call, result, indices, 0, indices->rank) &&
         call_append_axes(call, result, input, axis + 1, input->rank);
}

bool rule_gather_elements(onnx_call *call) {
  call->results[0] = *call_type(call, 1);
  call->results[0].code = call_type(call, 0)->code;
  return call_type(call, 0)->rank == call->results[0].rank || call_misfit(call);
}

// Each row of the indices picks from as many axes as it is long, after those of the batch.
bool rule_gather_nd(onnx_call *call) {
  const onnx_type *input = call_type(call, 0), *indices = call_type(call, 1);
  int64_t batch_rank = node_integer(call->node, "batch_dims", 0);
  if (batch_rank < 0 || batch_rank >= indices->rank) return call_misfit(call);
  int64_t first_kept = batch_rank + indices->extent[indices->rank - 1];
  if (first_kept > input->rank) return call_misfit(call);
  onnx_type *result = &call->results[0];
  result->code = input->code;
  return call_append_axes(call, result, indices, 0, indices->rank - 1) &&
         call_append_axes(call, result, input, (int)first_kept, input->rank);
}

// 0 unless the node has a block size, and an input of [n, c, h, w].
static int64_t find_block_size(const onnx_call *call) {
  int64_t size = node_integer(call->node, "blocksize", 0);
  return call_type(call, 0)->rank == 4 && size > 0 && size <= INT16_MAX ? size : 0;
}

bool rule_depth_to_space(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  const int64_t *from = input->extent;
  int64_t size = find_block_size(call);
  if (!size || from[1] % (size * size)) return call_misfit(call);
  call->results[0] = (onnx_type){
      input->code, 4, {from[0], from[1] / (size * size), from[2] * size, from[3] * size}};
  return true;
}

bool rule_space_to_depth(onnx_call *call) {
  const onnx_type *input = call_type(call, 0);
  const int64_t *from = input->extent;
  int64_t size = find_block_size(call);
  if (!size || from[2] % size || from[3] % size) return call_misfit(call);
  call->results[0] =
      (onnx_type){input->code, 4, {from[0], from[1] * size * size, from[2] / size, from[3] / size}};
  return true;
}
