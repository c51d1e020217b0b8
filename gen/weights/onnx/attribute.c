// AttributeProto, and the Constant node, whose value is its one attribute.
#include "weights/onnx/reader.h"

#include <shape/detail/half.h>

#include <string.h>

enum {
  ATTRIBUTE_NAME = 1,
  FIELD_FLOAT = 2,
  FIELD_INT = 3,
  FIELD_STRING = 4,
  FIELD_TENSOR = 5,
  FIELD_FLOATS = 7,
  FIELD_INTS = 8,
  FIELD_STRINGS = 9,
  ATTRIBUTE_TYPE = 20,
  FIELD_SPARSE_TENSOR = 22
};

// The field that holds the value, by AttributeType. It is 0 for subgraphs and the like.
static const uint64_t field_of_type[] = {
    [1] = FIELD_FLOAT,  [2] = FIELD_INT,  [3] = FIELD_STRING,  [4] = FIELD_TENSOR,
    [6] = FIELD_FLOATS, [7] = FIELD_INTS, [8] = FIELD_STRINGS, [11] = FIELD_SPARSE_TENSOR,
};

// The oldest files give no type, so the field that is there tells it.
static uint64_t find_value_field(weight_file *file, span message) {
  uint64_t type = protobuf_find(file, message, PROTOBUF_VARINT(ATTRIBUTE_TYPE)).integer;
  if (type) return type < COUNT_OF(field_of_type) ? field_of_type[type] : 0;
  for (protobuf_field field; protobuf_next(file, &message, &field);)
    for (size_t i = 0; i < COUNT_OF(field_of_type); i++)
      if (field_of_type[i] == PROTOBUF_NUMBER(field.tag)) return field_of_type[i];
  return 0;
}

// In each of these three, a single value that is absent is zero or empty, and the last given
// stands.

static void read_integers(onnx_reader *reader, span message, uint64_t number,
                          graph_attribute *attribute) {
  LIST(int64_t) list = {0};
  if (!attribute->is_list) LIST_PUSH(reader->memory, list, 0);
  for (protobuf_field field; protobuf_next(reader->file, &message, &field);) {
    if (field.tag != PROTOBUF_VARINT(number) && field.tag != PROTOBUF_BYTES(number)) continue;
    for (uint64_t integer; protobuf_next_varint(reader->file, &field.bytes, &integer);)
      LIST_PUSH(reader->memory, list, (int64_t)integer);
  }
  attribute->kind = ATTRIBUTE_INTEGERS;
  attribute->count = attribute->is_list ? list.count : 1;
  if (list.count) attribute->integers = &list.items[list.count - attribute->count];
}

static void read_reals(onnx_reader *reader, span message, uint64_t number,
                       graph_attribute *attribute) {
  LIST(double) list = {0};
  if (!attribute->is_list) LIST_PUSH(reader->memory, list, 0);
  for (protobuf_field field; protobuf_next(reader->file, &message, &field);) {
    if (field.tag != PROTOBUF_FIXED32(number) && field.tag != PROTOBUF_BYTES(number)) continue;
    for (size_t at = 0; at + 4 <= field.bytes.size; at += 4) {
      uint32_t bits = (uint32_t)format_integer(field.bytes.bytes + at, 4, false);
      LIST_PUSH(reader->memory, list, shape_float_from_bits(bits));
    }
  }
  attribute->kind = ATTRIBUTE_REALS;
  attribute->count = attribute->is_list ? list.count : 1;
  if (list.count) attribute->reals = &list.items[list.count - attribute->count];
}

static void read_strings(onnx_reader *reader, span message, uint64_t number,
                         graph_attribute *attribute) {
  LIST(const char *) list = {0};
  if (!attribute->is_list) LIST_PUSH(reader->memory, list, "");
  for (protobuf_field field; protobuf_next(reader->file, &message, &field);)
    if (field.tag == PROTOBUF_BYTES(number))
      LIST_PUSH(reader->memory, list, protobuf_string(reader->file, field.bytes));
  attribute->kind = ATTRIBUTE_STRINGS;
  attribute->count = attribute->is_list ? list.count : 1;
  if (list.count) attribute->strings = &list.items[list.count - attribute->count];
}

static bool has_binary_string(weight_file *file, span message, uint64_t number) {
  for (protobuf_field field; protobuf_next(file, &message, &field);)
    if (field.tag == PROTOBUF_BYTES(number) && memchr(field.bytes.bytes, 0, field.bytes.size))
      return true;
  return false;
}

graph_attribute onnx_read_attribute(onnx_reader *reader, span message) {
  weight_file *file = reader->file;
  uint64_t number = find_value_field(file, message);
  graph_attribute attribute = {
      .name = protobuf_string(file, protobuf_bytes(file, message, ATTRIBUTE_NAME)),
      .kind = ATTRIBUTE_OPAQUE,
      .is_list = number == FIELD_FLOATS || number == FIELD_INTS || number == FIELD_STRINGS};
  switch (number) {
  case FIELD_INT:
  case FIELD_INTS: read_integers(reader, message, number, &attribute); break;
  case FIELD_FLOAT:
  case FIELD_FLOATS: read_reals(reader, message, number, &attribute); break;
  case FIELD_STRING:
  case FIELD_STRINGS:
    if (!has_binary_string(file, message, number))
      read_strings(reader, message, number, &attribute);
    break;
  case FIELD_TENSOR:
    attribute.tensor =
        onnx_read_tensor(reader, attribute.name, protobuf_bytes(file, message, number));
    break;
  case FIELD_SPARSE_TENSOR:
    attribute.tensor =
        onnx_read_sparse(reader, attribute.name, protobuf_bytes(file, message, number));
    break;
  default: break;
  }
  if (attribute.tensor) attribute.kind = ATTRIBUTE_TENSOR;
  if (attribute.kind != ATTRIBUTE_OPAQUE) return attribute;
  attribute.bytes = message.bytes;
  attribute.count = message.size;
  return attribute;
}

// For value_int, value_floats and so on.
static void define_by_numbers(onnx_reader *reader, graph_value *value,
                              const graph_attribute *attribute) {
  bool is_real = attribute->kind == ATTRIBUTE_REALS;
  int64_t count = (int64_t)attribute->count;
  onnx_type type = {is_real ? ONNX_FLOAT : ONNX_INT64, attribute->is_list, {count}};
  onnx_set_type(reader->graph, value, &type);
  format_shape shape = {(size_t)type.rank, {count}};
  weight *item =
      format_make_weight(reader->file, value->name, onnx_element_type(type.code), &shape);
  if (!item) return;
  void *elements = pool_allocate(reader->memory, 1, (size_t)item->bytes + 1);
  for (int64_t i = 0; i < count; i++) {
    if (is_real)
      onnx_set_real(type.code, elements, i, attribute->reals[i]);
    else
      onnx_set_integer(type.code, elements, i, attribute->integers[i]);
  }
  item->source->is_big_endian = weight_arrives_big_endian(item);
  format_store(reader->file, item, (span){elements, (size_t)item->bytes});
  value->stored = item;
}

static void define_by_tensor(onnx_reader *reader, graph_value *value, const graph_value *tensor) {
  value->problem = tensor->problem;
  if (tensor->problem) return;
  onnx_set_type(reader->graph, value, &tensor->onnx->type);
  value->compute = tensor->compute;
  value->recipe = tensor->recipe;
  if (!tensor->stored) return;
  weight *item = POOL_NEW(reader->memory, weight);
  *item = *tensor->stored;
  item->key = value->name;
  value->stored = item;
}

// The value is no listed weight, so import does not write it, but pack finds it by its name.
void onnx_define_constant(onnx_reader *reader, const onnx_scope *scope, graph_node *node) {
  graph_value *value = node_output(node, 0);
  if (!value || value->onnx->is_misused || !node->attributes.count) return;
  const graph_attribute *attribute = &node->attributes.items[0];
  switch (attribute->kind) {
  case ATTRIBUTE_INTEGERS:
  case ATTRIBUTE_REALS: define_by_numbers(reader, value, attribute); break;
  case ATTRIBUTE_TENSOR: define_by_tensor(reader, value, attribute->tensor); break;
  case ATTRIBUTE_STRINGS: value->problem = "holds strings"; break;
  case ATTRIBUTE_OPAQUE: return;
  }
  node->is_folded = true;
  if (value->problem) format_omit(reader->file, "constant", value->name, value->problem);
  if (value->stored && !scope->caller)
    map_add(&reader->file->by_key, reader->memory, value->name, (void *)(uintptr_t)value->stored);
}
