// Folds that make elements from a few numbers, or give them another type.
#include "graph/onnx/folds.h"
#include "graph/onnx/geometry.h"

#include <math.h>
#include <string.h>

bool fold_shape(onnx_call *call, const fold_result *result) {
  int first, end;
  onnx_find_shape_axes(call, &first, &end);
  memcpy(result->elements, call_type(call, 0)->extent + first,
         (size_t)(end - first) * sizeof(int64_t));
  return true;
}

bool fold_size(onnx_call *call, const fold_result *result) {
  *(int64_t *)result->elements = onnx_count(call_type(call, 0));
  return true;
}

// What has been filled is copied after itself, so a large constant takes few calls.
bool fold_constant_of_shape(onnx_call *call, const fold_result *result) {
  const graph_attribute *fill = node_attribute(call->node, "value", ATTRIBUTE_TENSOR);
  char *bytes = result->elements;
  size_t filled = (size_t)onnx_element_type(result->type->code)->bytes;
  size_t total = (size_t)onnx_count(result->type) * filled;
  memset(bytes, 0, filled);
  if (fill) {
    constant_data data;
    if (!constant_open(&data, call->graph, fill->tensor)) return false;
    memcpy(bytes, data.elements, filled);
    constant_close(&data);
  }
  for (; filled < total; filled *= 2)
    memcpy(bytes + filled, bytes, filled < total - filled ? filled : total - filled);
  return true;
}

static double real_input(const onnx_call *call, size_t place, int64_t index) {
  return onnx_real_at(call_type(call, place)->code, call_elements(call, place), index);
}

static int64_t integer_input(const onnx_call *call, size_t place, int64_t index) {
  return onnx_integer_at(call_type(call, place)->code, call_elements(call, place), index);
}

bool fold_range(onnx_call *call, const fold_result *result) {
  onnx_code code = result->type->code;
  uint64_t start = (uint64_t)integer_input(call, 0, 0), delta = (uint64_t)integer_input(call, 2, 0);
  for (int64_t i = 0; i < result->type->extent[0]; i++) {
    if (onnx_is_real(code))
      onnx_set_real(code, result->elements, i,
                    real_input(call, 0, 0) + (double)i * real_input(call, 2, 0));
    else
      onnx_set_integer(code, result->elements, i, (int64_t)(start + (uint64_t)i * delta));
  }
  return true;
}

// The result has a row for each axis, and a column for each element that is not zero.
bool fold_non_zero(onnx_call *call, const fold_result *result) {
  const onnx_type *input = call_type(call, 0);
  int64_t *rows = result->elements, columns = result->type->extent[1];
  int64_t index[SHAPE_MAX_RANK] = {0}, at = 0, column = 0;
  do {
    if (real_input(call, 0, at++) == 0) continue;
    for (int axis = 0; axis < input->rank; axis++) rows[axis * columns + column] = index[axis];
    column++;
  } while (column < columns && fold_next_index(input, index));
  return true;
}

bool fold_cast(onnx_call *call, const fold_result *result) {
  onnx_code code = result->type->code;
  bool is_from_real = onnx_is_real(call_type(call, 0)->code);
  for (int64_t i = 0, count = onnx_count(result->type); i < count; i++) {
    if (is_from_real)
      onnx_set_real(code, result->elements, i, real_input(call, 0, i));
    else
      onnx_set_integer(code, result->elements, i, integer_input(call, 0, i));
  }
  return true;
}

// Which of the scales belongs to each element of input 0.
typedef struct scale_finder {
  const onnx_type *scales;
  bool is_single;
  int axis;
  int64_t block_size; // 0 unless the scales have the input's rank
} scale_finder;

static bool start_finder(onnx_call *call, scale_finder *finder) {
  const onnx_type *input = call_type(call, 0), *scales = call_type(call, 1);
  const onnx_type *zero_points = call_type(call, 2);
  *finder =
      (scale_finder){scales, onnx_count(scales) == 1, 0, node_integer(call->node, "block_size", 0)};
  if (zero_points && onnx_count(zero_points) != onnx_count(scales)) return call_misfit(call);
  if (finder->is_single) return true;
  if (!call_axis_attribute(call, 1, input->rank, &finder->axis)) return false;
  if (finder->block_size <= 0)
    return onnx_count(scales) == input->extent[finder->axis] || call_misfit(call);
  onnx_type blocks = *input;
  blocks.extent[finder->axis] = (input->extent[finder->axis] - 1) / finder->block_size + 1;
  return onnx_same_extents(&blocks, scales) || call_misfit(call);
}

static int64_t find_scale(const scale_finder *finder, const int64_t *index) {
  if (finder->is_single) return 0;
  if (finder->block_size <= 0) return index[finder->axis];
  int64_t offset = 0;
  for (int axis = 0; axis < finder->scales->rank; axis++) {
    int64_t own_index = axis == finder->axis ? index[axis] / finder->block_size : index[axis];
    offset = offset * finder->scales->extent[axis] + own_index;
  }
  return offset;
}

// Either direction, for one element. ONNX defines both in f32.
typedef double quantiser(double element, double scale, double zero_point, onnx_code result);

static double dequantize(double element, double scale, double zero_point, onnx_code result) {
  (void)result;
  return (float)(element - zero_point) * scale;
}

static double quantize(double element, double scale, double zero_point, onnx_code result) {
  double range = ldexp(1, 8 * (int)onnx_element_type(result)->bytes);
  bool is_signed = result == ONNX_INT8 || result == ONNX_INT16 || result == ONNX_INT32;
  double least = is_signed ? -range / 2 : 0;
  double nearest = (double)nearbyintf((float)(element / scale)) + zero_point;
  return fmin(fmax(nearest, least), least + range - 1);
}

static bool apply_scales(onnx_call *call, const fold_result *result, quantiser *apply) {
  onnx_code code = result->type->code;
  scale_finder finder;
  if (!start_finder(call, &finder)) return false;
  bool has_zero_points = call_type(call, 2) != NULL;
  int64_t index[SHAPE_MAX_RANK] = {0}, at = 0;
  do {
    int64_t which = find_scale(&finder, index);
    double zero_point = has_zero_points ? real_input(call, 2, which) : 0;
    double element = apply(real_input(call, 0, at), real_input(call, 1, which), zero_point, code);
    onnx_set_real(code, result->elements, at++, element);
  } while (fold_next_index(result->type, index));
  return true;
}

bool fold_quantize(onnx_call *call, const fold_result *result) {
  return apply_scales(call, result, quantize);
}

bool fold_dequantize(onnx_call *call, const fold_result *result) {
  return apply_scales(call, result, dequantize);
}
