#include "graph/onnx/type.h"

#include <shape/detail/half.h>

#include <string.h>

const char onnx_no_shape[] = "has no shape in the file";

static const element_type element_types[] = {
    [ONNX_FLOAT] = NATIVE_TYPE(SHAPE_F32, 4),
    [ONNX_UINT8] = NATIVE_TYPE(SHAPE_U8, 1),
    [ONNX_INT8] = NATIVE_TYPE(SHAPE_I8, 1),
    [ONNX_UINT16] = NATIVE_TYPE(SHAPE_U16, 2),
    [ONNX_INT16] = NATIVE_TYPE(SHAPE_I16, 2),
    [ONNX_INT32] = NATIVE_TYPE(SHAPE_I32, 4),
    [ONNX_INT64] = NATIVE_TYPE(SHAPE_I64, 8),
    [ONNX_BOOL] = NATIVE_TYPE(SHAPE_BOOL, 1),
    [ONNX_FLOAT16] = NATIVE_TYPE(SHAPE_F16, 2),
    [ONNX_DOUBLE] = NATIVE_TYPE(SHAPE_F64, 8),
    [ONNX_UINT32] = NATIVE_TYPE(SHAPE_U32, 4),
    [ONNX_UINT64] = NATIVE_TYPE(SHAPE_U64, 8),
    [ONNX_COMPLEX64] = RAW_TYPE("COMPLEX64", 1, 8),
    [ONNX_COMPLEX128] = RAW_TYPE("COMPLEX128", 1, 16),
    [ONNX_BFLOAT16] = NATIVE_TYPE(SHAPE_BF16, 2),
    [ONNX_FLOAT8E4M3FN] = RAW_TYPE("FLOAT8E4M3FN", 1, 1),
    [ONNX_FLOAT8E4M3FNUZ] = RAW_TYPE("FLOAT8E4M3FNUZ", 1, 1),
    [ONNX_FLOAT8E5M2] = RAW_TYPE("FLOAT8E5M2", 1, 1),
    [ONNX_FLOAT8E5M2FNUZ] = RAW_TYPE("FLOAT8E5M2FNUZ", 1, 1),
    [ONNX_UINT4] = PACKED_TYPE("UINT4", SHAPE_U4, 2, 1),
    [ONNX_INT4] = PACKED_TYPE("INT4", SHAPE_I4, 2, 1),
    [ONNX_FLOAT4E2M1] = RAW_TYPE("FLOAT4E2M1", 2, 1),
    [ONNX_FLOAT8E8M0] = RAW_TYPE("FLOAT8E8M0", 1, 1),
    [ONNX_UINT2] = RAW_TYPE("UINT2", 4, 1),
    [ONNX_INT2] = RAW_TYPE("INT2", 4, 1),
};

onnx_code onnx_code_of(int64_t number) {
  bool is_known = number > 0 && number < (int64_t)COUNT_OF(element_types);
  return is_known ? (onnx_code)number : ONNX_UNDEFINED;
}

const element_type *onnx_element_type(onnx_code code) {
  return element_types[code].count ? &element_types[code] : NULL;
}

graph_value *onnx_add_value(model_graph *graph, const char *name) {
  graph_value *value = graph_add_value(graph, name);
  if (!value) return NULL;
  value->onnx = POOL_NEW(&graph->file->memory, onnx_value);
  value->problem = onnx_no_shape;
  return value;
}

void onnx_set_type(model_graph *graph, graph_value *value, const onnx_type *type) {
  const element_type *element = onnx_element_type(type->code);
  if (!element) {
    value->problem = type->code == ONNX_STRING ? "holds strings" : "has no known element type";
    return;
  }
  format_shape shape = {0};
  for (int axis = 0; axis < type->rank; axis++) format_add_extent(&shape, type->extent[axis]);
  tensor_form before = value->form;
  value->onnx->type = *type;
  value->problem = format_form(graph->file, &value->form, element, &shape);
  if (value->problem || before.rank != value->form.rank) return;
  for (int axis = 0; axis < before.rank; axis++)
    if (!value->form.axis[axis]) value->form.axis[axis] = before.axis[axis];
}

int64_t onnx_count_between(const onnx_type *type, int first, int end) {
  int64_t count = 1;
  for (int axis = first; axis < end; axis++) count *= type->extent[axis];
  return count;
}

int64_t onnx_count(const onnx_type *type) {
  return onnx_count_between(type, 0, type->rank);
}

bool onnx_same_extents(const onnx_type *one, const onnx_type *other) {
  return one->rank == other->rank &&
         memcmp(one->extent, other->extent, (size_t)one->rank * sizeof *one->extent) == 0;
}

bool onnx_is_real(onnx_code code) {
  return code == ONNX_FLOAT || code == ONNX_DOUBLE || code == ONNX_FLOAT16 || code == ONNX_BFLOAT16;
}

bool onnx_is_native(onnx_code code) {
  return element_types[code].count && !element_types[code].raw;
}

// Arithmetic is in int64_t, which cannot hold every UINT64.
bool onnx_is_number(onnx_code code) {
  if (onnx_is_native(code)) return code != ONNX_UINT64;
  return code == ONNX_INT4 || code == ONNX_UINT4 || code == ONNX_INT2 || code == ONNX_UINT2;
}

// The first element of a byte is in its low bits.
static int64_t bits_at(const void *elements, int64_t index, int width, bool is_signed) {
  int per_byte = 8 / width, range = 1 << width;
  int bits = ((const uint8_t *)elements)[index / per_byte] >> (index % per_byte * width);
  bits &= range - 1;
  return is_signed && bits >= range / 2 ? bits - range : bits;
}

// ONNX leaves a real that no integer holds undefined. C must not, so it saturates.
static int64_t cut_to_integer(double real) {
  if (real >= 0x1p63) return INT64_MAX;
  return real >= -0x1p63 ? (int64_t)real : INT64_MIN;
}

static int64_t stored_integer(onnx_code code, const void *elements, int64_t index) {
  switch (code) {
  case ONNX_BOOL: return ((const uint8_t *)elements)[index] != 0;
  case ONNX_UINT8: return ((const uint8_t *)elements)[index];
  case ONNX_INT8: return ((const int8_t *)elements)[index];
  case ONNX_UINT16: return ((const uint16_t *)elements)[index];
  case ONNX_INT16: return ((const int16_t *)elements)[index];
  case ONNX_UINT32: return ((const uint32_t *)elements)[index];
  case ONNX_INT32: return ((const int32_t *)elements)[index];
  case ONNX_UINT4: return bits_at(elements, index, 4, false);
  case ONNX_INT4: return bits_at(elements, index, 4, true);
  case ONNX_UINT2: return bits_at(elements, index, 2, false);
  case ONNX_INT2: return bits_at(elements, index, 2, true);
  default: return ((const int64_t *)elements)[index];
  }
}

double onnx_real_at(onnx_code code, const void *elements, int64_t index) {
  switch (code) {
  case ONNX_FLOAT: return ((const float *)elements)[index];
  case ONNX_DOUBLE: return ((const double *)elements)[index];
  case ONNX_FLOAT16: return shape_f16_to_float(((const uint16_t *)elements)[index]);
  case ONNX_BFLOAT16: return shape_bf16_to_float(((const uint16_t *)elements)[index]);
  default: return (double)stored_integer(code, elements, index);
  }
}

int64_t onnx_integer_at(onnx_code code, const void *elements, int64_t index) {
  if (onnx_is_real(code)) return cut_to_integer(onnx_real_at(code, elements, index));
  return stored_integer(code, elements, index);
}

static void store_real(onnx_code code, void *elements, int64_t index, double real) {
  switch (code) {
  case ONNX_FLOAT: ((float *)elements)[index] = (float)real; break;
  case ONNX_DOUBLE: ((double *)elements)[index] = real; break;
  case ONNX_FLOAT16: ((uint16_t *)elements)[index] = shape_f16_from_float((float)real); break;
  default: ((uint16_t *)elements)[index] = shape_bf16_from_float((float)real); break;
  }
}

void onnx_set_integer(onnx_code code, void *elements, int64_t index, int64_t integer) {
  if (onnx_is_real(code)) {
    store_real(code, elements, index, (double)integer);
    return;
  }
  if (code == ONNX_BOOL) integer = integer != 0;
  switch (element_types[code].bytes) {
  case 1: ((uint8_t *)elements)[index] = (uint8_t)integer; break;
  case 2: ((uint16_t *)elements)[index] = (uint16_t)integer; break;
  case 4: ((uint32_t *)elements)[index] = (uint32_t)integer; break;
  default: ((int64_t *)elements)[index] = integer; break;
  }
}

void onnx_set_real(onnx_code code, void *elements, int64_t index, double real) {
  if (onnx_is_real(code))
    store_real(code, elements, index, real);
  else
    onnx_set_integer(code, elements, index, code == ONNX_BOOL ? real != 0 : cut_to_integer(real));
}
