// A TensorProto keeps its elements in one of three ways: as little-endian bytes in raw_data, as
// such bytes in an external file, or in the repeated field that belongs to its type. That field is
// used in place if it is one packed run of floats, and is otherwise decoded when it is asked for.
#include "weights/onnx/reader.h"

#include <inttypes.h>
#include <string.h>

// The fields of TensorProto.
enum {
  DIMS = 1,
  DATA_TYPE = 2,
  SEGMENT = 3,
  FLOAT_DATA = 4,
  INT32_DATA = 5,
  INT64_DATA = 7,
  NAME = 8,
  RAW_DATA = 9,
  DOUBLE_DATA = 10,
  UINT64_DATA = 11,
  EXTERNAL_DATA = 13,
  DATA_LOCATION = 14
};

enum { LOCATION_EXTERNAL = 1, ENTRY_KEY = 1, ENTRY_VALUE = 2 };

// The repeated field that holds the elements of a type.
typedef struct typed_field {
  uint64_t number;
  uint64_t single_tag; // of one value that is not in a packed run
  size_t fixed_bytes;  // of one value, or 0 if they are varints
} typed_field;

static typed_field field_of(onnx_code code) {
  switch (code) {
  case ONNX_FLOAT:
  case ONNX_COMPLEX64: return (typed_field){FLOAT_DATA, PROTOBUF_FIXED32(FLOAT_DATA), 4};
  case ONNX_DOUBLE:
  case ONNX_COMPLEX128: return (typed_field){DOUBLE_DATA, PROTOBUF_FIXED64(DOUBLE_DATA), 8};
  case ONNX_INT64: return (typed_field){INT64_DATA, PROTOBUF_VARINT(INT64_DATA), 0};
  case ONNX_UINT32:
  case ONNX_UINT64: return (typed_field){UINT64_DATA, PROTOBUF_VARINT(UINT64_DATA), 0};
  default: return (typed_field){INT32_DATA, PROTOBUF_VARINT(INT32_DATA), 0};
  }
}

// Finds the next run of the type's field: a packed one, or a single value.
static bool next_run(weight_file *file, span *rest, onnx_code code, span *run) {
  typed_field wanted = field_of(code);
  for (protobuf_field field; protobuf_next(file, rest, &field);) {
    *run = field.bytes;
    if (field.tag == wanted.single_tag || field.tag == PROTOBUF_BYTES(wanted.number)) return true;
  }
  return false;
}

// A value is cut to the element's width: narrower types are stored in the low bits of wider ones.
static void write_element(weight_writer *out, uint64_t value, const weight *item, size_t size) {
  bool is_big_endian = weight_arrives_big_endian(item);
  if (item->form.dtype == SHAPE_BOOL) value = value != 0;
  unsigned char bytes[sizeof value];
  for (size_t i = 0; i < size; i++)
    bytes[is_big_endian ? size - 1 - i : i] = (unsigned char)(value >> 8 * i);
  weight_write(out, bytes, size);
}

static bool next_value(weight_file *file, span *run, size_t fixed, uint64_t *value) {
  if (!fixed) return protobuf_next_varint(file, run, value);
  if (run->size < fixed) return false;
  *value = format_integer(run->bytes, fixed, false);
  *run = (span){run->bytes + fixed, run->size - fixed};
  return true;
}

// `stored` is the whole TensorProto, which has been read once without error.
static bool decode_field(weight_file *file, const weight *item, weight_writer *out) {
  span rest = item->source->stored;
  onnx_code code = (onnx_code)protobuf_find(file, rest, PROTOBUF_VARINT(DATA_TYPE)).integer;
  size_t fixed = field_of(code).fixed_bytes;
  size_t size = fixed ? fixed : (size_t)onnx_element_type(code)->bytes;
  int64_t wanted = item->bytes / (int64_t)size, found = 0;
  for (span run; next_run(file, &rest, code, &run);)
    for (uint64_t value; next_value(file, &run, fixed, &value);)
      if (found++ < wanted) write_element(out, value, item, size);
  if (found != wanted)
    format_fail_tensor(file, item->key, "has %" PRId64 " values, but its shape takes %" PRId64,
                       found, wanted);
  return !file->error;
}

// Counting varints would read the weights, so here they are only known to have a byte each.
static bool store_field(weight_file *file, weight *item, span message, onnx_code code) {
  span last = {message.bytes, 0};
  size_t total = 0;
  for (span rest = message, run; next_run(file, &rest, code, &run); total += run.size) last = run;
  if (field_of(code).fixed_bytes) {
    if (!format_store(file, item, (span){last.bytes, total})) return false;
    if (last.size == total) return true;
  } else if (total < (uint64_t)(item->bytes / onnx_element_type(code)->bytes)) {
    return format_fail_tensor(file, item->key, "has fewer values than its shape takes");
  }
  item->source->stored = message;
  item->source->decode = decode_field;
  return true;
}

// -1 unless it is all digits.
static int64_t parse_decimal(span digits) {
  int64_t value = 0;
  for (size_t i = 0; i < digits.size; i++) {
    int digit = digits.bytes[i] - '0';
    if (digit < 0 || digit > 9 || value > (INT64_MAX - digit) / 10) return -1;
    value = value * 10 + digit;
  }
  return digits.size ? value : -1;
}

// A file may come from any system, so both kinds of slash part a path, and C: begins one.
static bool leaves_folder(const char *location) {
  if (location[0] == '/' || location[0] == '\\' || location[1] == ':') return true;
  int depth = 0;
  for (const char *at = location; *at && depth >= 0;) {
    span part = {(const unsigned char *)at, strcspn(at, "/\\")};
    if (span_equals(part, ".."))
      depth--;
    else if (part.size && !span_equals(part, "."))
      depth++;
    at += part.size;
    if (*at) at++;
  }
  return depth < 0;
}

// The external file is not opened until its data is asked for, so import works without it.
static bool store_external(weight_file *file, weight *item, span message) {
  weight_source *source = item->source;
  int64_t length = item->bytes;
  for (protobuf_field field; protobuf_next(file, &message, &field);) {
    if (field.tag != PROTOBUF_BYTES(EXTERNAL_DATA)) continue;
    span key = protobuf_bytes(file, field.bytes, ENTRY_KEY);
    span value = protobuf_bytes(file, field.bytes, ENTRY_VALUE);
    if (span_equals(key, "location")) source->external = format_name(file, value);
    if (span_equals(key, "offset")) source->external_offset = parse_decimal(value);
    if (span_equals(key, "length")) length = parse_decimal(value);
  }
  if (!source->external || !*source->external)
    return format_fail_tensor(file, item->key, "has external data with no location");
  if (leaves_folder(source->external))
    return format_fail_tensor(file, item->key, "has its data in %s, outside the model's folder",
                              weight_quote(&file->memory, source->external));
  if (source->external_offset < 0 || length < 0)
    return format_fail_tensor(file, item->key, "has an external offset or length that is no size");
  return format_check_size(file, item, (uint64_t)length);
}

typedef struct tensor_fields {
  span name, raw_data;
  format_shape shape;
  uint64_t data_type, location;
  bool is_segment;
} tensor_fields;

static void read_fields(weight_file *file, span message, tensor_fields *fields) {
  for (protobuf_field field; protobuf_next(file, &message, &field);) {
    switch (field.tag) {
    case PROTOBUF_VARINT(DIMS):
    case PROTOBUF_BYTES(DIMS):
      for (uint64_t extent; protobuf_next_varint(file, &field.bytes, &extent);)
        format_add_extent(&fields->shape, (int64_t)extent);
      break;
    case PROTOBUF_VARINT(DATA_TYPE): fields->data_type = field.integer; break;
    case PROTOBUF_BYTES(SEGMENT): fields->is_segment = true; break;
    case PROTOBUF_BYTES(NAME): fields->name = field.bytes; break;
    case PROTOBUF_BYTES(RAW_DATA): fields->raw_data = field.bytes; break;
    case PROTOBUF_VARINT(DATA_LOCATION): fields->location = field.integer; break;
    default: break;
    }
  }
}

// Either of format_add_weight and format_make_weight.
typedef weight *weight_maker(weight_file *file, const char *key, const element_type *type,
                             const format_shape *shape);

static weight *make_weight(weight_file *file, weight_maker *make, const char *key, span message,
                           const tensor_fields *fields) {
  onnx_code code = onnx_code_of((int64_t)fields->data_type);
  const element_type *type = onnx_element_type(code);
  if (!type) format_fail_tensor(file, key, "has the unknown data type %" PRIu64, fields->data_type);
  if (fields->is_segment)
    format_fail_tensor(file, key, "is stored in segments, which shapec does not read");
  weight *item = file->error ? NULL : make(file, key, type, &fields->shape);
  if (!item) return NULL;
  if (fields->location == LOCATION_EXTERNAL)
    store_external(file, item, message);
  else if (fields->raw_data.bytes)
    format_store(file, item, fields->raw_data);
  else
    store_field(file, item, message, code);
  return file->error ? NULL : item;
}

static graph_value *add_stored(onnx_reader *reader, const weight *item,
                               const tensor_fields *fields) {
  graph_value *value = graph_add_stored(reader->graph, item);
  value->onnx = POOL_NEW(reader->memory, onnx_value);
  onnx_type *type = &value->onnx->type;
  type->code = (onnx_code)fields->data_type;
  type->rank = (int)fields->shape.rank;
  memcpy(type->extent, fields->shape.extent, sizeof type->extent);
  return value;
}

static graph_value *add_unusable(onnx_reader *reader, const char *name, const char *problem) {
  graph_value *value = onnx_add_value(reader->graph, name);
  if (!value) return NULL;
  value->is_constant = true;
  value->problem = problem;
  return value;
}

graph_value *onnx_read_initializer(onnx_reader *reader, span message) {
  weight_file *file = reader->file;
  tensor_fields fields = {0};
  read_fields(file, message, &fields);
  const char *key = format_name(file, fields.name);
  if (!key) return NULL;
  if (fields.data_type == ONNX_STRING) {
    format_omit(file, "weight", key, "holds strings");
    return add_unusable(reader, key, "holds strings");
  }
  weight *item = make_weight(file, format_add_weight, key, message, &fields);
  return item ? add_stored(reader, item, &fields) : NULL;
}

graph_value *onnx_read_tensor(onnx_reader *reader, const char *name, span message) {
  weight_file *file = reader->file;
  tensor_fields fields = {0};
  read_fields(file, message, &fields);
  if (file->error || !format_count_operands(file, 1)) return NULL;
  if (fields.data_type == ONNX_STRING) return add_unusable(reader, name, "holds strings");
  weight *item = make_weight(file, format_make_weight, name, message, &fields);
  if (item) return add_stored(reader, item, &fields);
  const char *problem = pool_format(reader->memory, "cannot be read: %s", file->error);
  file->error = NULL;
  return add_unusable(reader, name, problem);
}
