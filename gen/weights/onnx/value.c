// ValueInfoProto: a value's name, and what the file says of its type and shape.
#include "weights/onnx/reader.h"

#include <string.h>

enum { VALUE_NAME = 1, VALUE_TYPE = 2 };
enum {
  TYPE_TENSOR = 1,
  TYPE_SEQUENCE = 4,
  TYPE_MAP = 5,
  TYPE_OPAQUE = 7,
  TYPE_SPARSE = 8,
  TYPE_OPTIONAL = 9
};
enum { TENSOR_ELEMENT_TYPE = 1, TENSOR_SHAPE = 2, SHAPE_DIMENSION = 1 };
enum { DIMENSION_VALUE = 1, DIMENSION_SYMBOL = 2, DIMENSION_DENOTATION = 3 };

// Some exporters write `?` or `None` where they mean no symbol.
static const char *read_symbol(weight_file *file, span dimension) {
  span symbol = protobuf_bytes(file, dimension, DIMENSION_SYMBOL);
  if (!symbol.size || span_equals(symbol, "?") || span_equals(symbol, "None")) return NULL;
  return format_name(file, symbol);
}

// A dimension's standard denotation names its axis. Failing that its symbol does, unless an
// exporter made that up, as in unk__749 or Addstate_dim_0.
static const char *read_axis_name(weight_file *file, span dimension, const char *symbol) {
  static const char *const denotations[][2] = {
      {"DATA_BATCH", "n"},         {"DATA_CHANNEL", "c"},         {"DATA_TIME", "t"},
      {"FILTER_IN_CHANNEL", "in"}, {"FILTER_OUT_CHANNEL", "out"},
  };
  span denotation = protobuf_bytes(file, dimension, DIMENSION_DENOTATION);
  for (size_t i = 0; i < COUNT_OF(denotations); i++)
    if (span_equals(denotation, denotations[i][0])) return denotations[i][1];
  bool is_made_up = symbol && (strncmp(symbol, "unk__", 5) == 0 || strstr(symbol, "_dim_"));
  return is_made_up ? NULL : symbol;
}

static int64_t read_extent(weight_file *file, span dimension) {
  protobuf_field field = protobuf_find(file, dimension, PROTOBUF_VARINT(DIMENSION_VALUE));
  int64_t extent = (int64_t)field.integer;
  return field.tag && extent >= 0 ? extent : EXTENT_UNKNOWN;
}

static void read_shape(onnx_reader *reader, span shape, onnx_code code, graph_value *value) {
  weight_file *file = reader->file;
  onnx_type type = {.code = code};
  const char *names[SHAPE_MAX_RANK] = {0}, *symbols[SHAPE_MAX_RANK] = {0};
  for (protobuf_field field; protobuf_next(file, &shape, &field);) {
    if (field.tag != PROTOBUF_BYTES(SHAPE_DIMENSION)) continue;
    if (type.rank == SHAPE_MAX_RANK) {
      value->problem = "has more than 12 axes";
      return;
    }
    int axis = type.rank++;
    const char *symbol = read_symbol(file, field.bytes);
    type.extent[axis] = read_extent(file, field.bytes);
    names[axis] = read_axis_name(file, field.bytes, symbol);
    if (type.extent[axis] == EXTENT_UNKNOWN) symbols[axis] = symbol;
  }
  onnx_set_type(reader->graph, value, &type);
  if (value->problem) return;
  memcpy((void *)value->onnx->symbol, (const void *)symbols, sizeof symbols);
  for (int axis = 0; axis < value->form.rank; axis++)
    if (!value->form.axis[axis]) value->form.axis[axis] = names[axis];
}

static void read_tensor_type(onnx_reader *reader, span message, graph_value *value) {
  weight_file *file = reader->file;
  uint64_t number = protobuf_find(file, message, PROTOBUF_VARINT(TENSOR_ELEMENT_TYPE)).integer;
  onnx_code code = onnx_code_of((int64_t)number);
  span shape = protobuf_bytes(file, message, TENSOR_SHAPE);
  if (!onnx_element_type(code))
    onnx_set_type(reader->graph, value, &(onnx_type){.code = code});
  else if (shape.bytes)
    read_shape(reader, shape, code, value);
  else
    value->problem = onnx_no_shape;
}

static void read_type(onnx_reader *reader, span message, graph_value *value) {
  for (protobuf_field field; protobuf_next(reader->file, &message, &field);) {
    switch (field.tag) {
    case PROTOBUF_BYTES(TYPE_TENSOR): read_tensor_type(reader, field.bytes, value); break;
    case PROTOBUF_BYTES(TYPE_SEQUENCE): value->problem = "is a sequence"; break;
    case PROTOBUF_BYTES(TYPE_MAP): value->problem = "is a map"; break;
    case PROTOBUF_BYTES(TYPE_OPAQUE): value->problem = "is opaque"; break;
    case PROTOBUF_BYTES(TYPE_SPARSE): value->problem = "is sparse"; break;
    case PROTOBUF_BYTES(TYPE_OPTIONAL): value->problem = "is optional"; break;
    default: break;
    }
  }
  value->onnx->is_stated = !value->problem;
}

// A function's own values are named after the call, so that those of two calls can be told apart.
static const char *name_in_scope(onnx_reader *reader, const onnx_scope *scope, const char *name) {
  if (!scope->caller) return name;
  const char *call = scope->caller->name ? scope->caller->name : scope->caller->kind;
  return pool_format(reader->memory, "%.200s/%.200s", call, name);
}

// A value counts as a constant until it proves to be an input or the result of a node that runs.
graph_value *onnx_find_value(onnx_reader *reader, onnx_scope *scope, const char *name) {
  if (!name || !format_count_operands(reader->file, 1)) return NULL;
  graph_value *value = map_get(&scope->values, name);
  if (value) return value;
  value = onnx_add_value(reader->graph, name_in_scope(reader, scope, name));
  if (!value) return NULL;
  value->is_constant = true;
  map_add(&scope->values, reader->memory, name, value);
  return value;
}

graph_value *onnx_read_value(onnx_reader *reader, onnx_scope *scope, span message) {
  weight_file *file = reader->file;
  const char *name = format_name(file, protobuf_bytes(file, message, VALUE_NAME));
  graph_value *value = onnx_find_value(reader, scope, name);
  if (value && value->problem && !value->onnx->is_initializer)
    read_type(reader, protobuf_bytes(file, message, VALUE_TYPE), value);
  return value;
}
