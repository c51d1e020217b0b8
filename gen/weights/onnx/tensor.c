// A TensorProto keeps its elements in one of three ways: as little-endian bytes in raw_data, as
// such bytes in an external file, or in the repeated field that belongs to its type. That field is
// used in place if it is one packed run of floats, and is otherwise decoded when it is asked for.
#include "weights/onnx/tensor.h"

#include "weights/onnx/protobuf.h"

#include <shape/detail/algebra.h>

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

enum { TYPE_STRING = 8, LOCATION_EXTERNAL = 1 };

typedef struct onnx_type {
  element_type element;
  uint64_t field; // that holds elements of this type
} onnx_type;

// By TensorProto.DataType.
static const onnx_type types[] = {
    [1] = {NATIVE_TYPE(SHAPE_F32, 4), FLOAT_DATA},
    [2] = {NATIVE_TYPE(SHAPE_U8, 1), INT32_DATA},
    [3] = {NATIVE_TYPE(SHAPE_I8, 1), INT32_DATA},
    [4] = {NATIVE_TYPE(SHAPE_U16, 2), INT32_DATA},
    [5] = {NATIVE_TYPE(SHAPE_I16, 2), INT32_DATA},
    [6] = {NATIVE_TYPE(SHAPE_I32, 4), INT32_DATA},
    [7] = {NATIVE_TYPE(SHAPE_I64, 8), INT64_DATA},
    [9] = {NATIVE_TYPE(SHAPE_BOOL, 1), INT32_DATA},
    [10] = {NATIVE_TYPE(SHAPE_F16, 2), INT32_DATA},
    [11] = {NATIVE_TYPE(SHAPE_F64, 8), DOUBLE_DATA},
    [12] = {NATIVE_TYPE(SHAPE_U32, 4), UINT64_DATA},
    [13] = {NATIVE_TYPE(SHAPE_U64, 8), UINT64_DATA},
    [14] = {RAW_TYPE("COMPLEX64", 1, 8), FLOAT_DATA},
    [15] = {RAW_TYPE("COMPLEX128", 1, 16), DOUBLE_DATA},
    [16] = {NATIVE_TYPE(SHAPE_BF16, 2), INT32_DATA},
    [17] = {RAW_TYPE("FLOAT8E4M3FN", 1, 1), INT32_DATA},
    [18] = {RAW_TYPE("FLOAT8E4M3FNUZ", 1, 1), INT32_DATA},
    [19] = {RAW_TYPE("FLOAT8E5M2", 1, 1), INT32_DATA},
    [20] = {RAW_TYPE("FLOAT8E5M2FNUZ", 1, 1), INT32_DATA},
    [21] = {RAW_TYPE("UINT4", 2, 1), INT32_DATA},
    [22] = {RAW_TYPE("INT4", 2, 1), INT32_DATA},
    [23] = {RAW_TYPE("FLOAT4E2M1", 2, 1), INT32_DATA},
    [24] = {RAW_TYPE("FLOAT8E8M0", 1, 1), INT32_DATA},
    [25] = {RAW_TYPE("UINT2", 4, 1), INT32_DATA},
    [26] = {RAW_TYPE("INT2", 4, 1), INT32_DATA},
};

static const onnx_type *find_type(uint64_t code) {
  return code < COUNT_OF(types) && types[code].field ? &types[code] : NULL;
}

// The bytes of one value of the type's field; 0 if they are varints.
static size_t fixed_bytes(const onnx_type *type) {
  return type->field == FLOAT_DATA ? 4 : type->field == DOUBLE_DATA ? 8 : 0;
}

// Finds the next run of the type's field: a packed one, or a single value.
static bool next_run(weight_file *file, span *rest, const onnx_type *type, span *run) {
  uint64_t single = type->field == FLOAT_DATA    ? PROTOBUF_FIXED32(FLOAT_DATA)
                    : type->field == DOUBLE_DATA ? PROTOBUF_FIXED64(DOUBLE_DATA)
                                                 : PROTOBUF_VARINT(type->field);
  for (protobuf_field field; protobuf_next(file, rest, &field);) {
    *run = field.bytes;
    if (field.tag == single || field.tag == PROTOBUF_BYTES(type->field)) return true;
  }
  return false;
}

// A value is cut to the element's width: narrower types are stored in the low bits of wider ones.
static void write_element(FILE *out, uint64_t value, const weight *item, size_t size) {
  bool is_big_endian = weight_arrives_big_endian(item);
  if (item->form.dtype == SHAPE_BOOL) value = value != 0;
  for (size_t i = 0; i < size; i++)
    putc_unlocked((int)(value >> 8 * (is_big_endian ? size - 1 - i : i) & 0xFF), out);
}

static bool next_value(weight_file *file, span *run, size_t fixed, uint64_t *value) {
  if (!fixed) return protobuf_next_varint(file, run, value);
  if (run->size < fixed) return false;
  *value = format_integer(run->bytes, fixed, false);
  *run = (span){run->bytes + fixed, run->size - fixed};
  return true;
}

// `stored` is the whole TensorProto, which has been read once without error.
static bool decode_field(weight_file *file, const weight *item, FILE *out) {
  span rest = item->source->stored;
  const onnx_type *type = find_type(protobuf_find(file, rest, PROTOBUF_VARINT(DATA_TYPE)).integer);
  size_t fixed = fixed_bytes(type), size = fixed ? fixed : (size_t)type->element.bytes;
  int64_t wanted = item->bytes / (int64_t)size, found = 0;
  for (span run; next_run(file, &rest, type, &run);)
    for (uint64_t value; next_value(file, &run, fixed, &value);)
      if (found++ < wanted) write_element(out, value, item, size);
  if (found != wanted)
    format_fail_tensor(file, item->key, "has %" PRId64 " values, but its shape takes %" PRId64,
                       found, wanted);
  return !file->error;
}

// Counting varints would read the weights, so here they are only known to have a byte each.
static bool store_field(weight_file *file, weight *item, span message, const onnx_type *type) {
  span last = {message.bytes, 0};
  size_t total = 0;
  for (span rest = message, run; next_run(file, &rest, type, &run); total += run.size) last = run;
  if (fixed_bytes(type)) {
    if (!format_store(file, item, (span){last.bytes, total})) return false;
    if (last.size == total) return true;
  } else if (total < (uint64_t)(item->bytes / type->element.bytes)) {
    return format_fail_tensor(file, item->key, "has fewer values than its shape takes");
  }
  item->source->stored = message;
  item->source->decode = decode_field;
  return true;
}

// -1 unless it is all digits.
static int64_t parse_decimal(span digits) {
  int64_t value = digits.size ? 0 : -1;
  for (size_t i = 0; i < digits.size; i++) {
    int digit = digits.bytes[i] - '0';
    value = shape_checked_add(shape_checked_multiply(value, 10), digit > 9 ? -1 : digit);
  }
  return value;
}

static bool leaves_folder(const char *location) {
  int depth = *location == '/' ? -1 : 0;
  for (const char *at = location; *at && depth >= 0; at += *at == '/') {
    span part = {(const unsigned char *)at, strcspn(at, "/")};
    depth += span_equals(part, "..") ? -1 : part.size && !span_equals(part, ".");
    at += part.size;
  }
  return depth < 0;
}

// The external file is not opened until its data is asked for, so import works without it.
static bool store_external(weight_file *file, weight *item, span message) {
  weight_source *source = item->source;
  int64_t length = item->bytes;
  for (protobuf_field field; protobuf_next(file, &message, &field);) {
    if (field.tag != PROTOBUF_BYTES(EXTERNAL_DATA)) continue;
    span key = protobuf_find(file, field.bytes, PROTOBUF_BYTES(1)).bytes;
    span value = protobuf_find(file, field.bytes, PROTOBUF_BYTES(2)).bytes;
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

static bool add_weight(weight_file *file, const char *key, span message,
                       const tensor_fields *fields) {
  const onnx_type *type = find_type(fields->data_type);
  if (!type)
    return format_fail_tensor(file, key, "has the unknown data type %" PRIu64, fields->data_type);
  if (fields->is_segment)
    return format_fail_tensor(file, key, "is stored in segments, which shapec does not read");
  weight *item = format_add_weight(file, key, &type->element, &fields->shape);
  if (!item) return false;
  if (fields->location == LOCATION_EXTERNAL) return store_external(file, item, message);
  if (fields->raw_data.bytes) return format_store(file, item, fields->raw_data);
  return store_field(file, item, message, type);
}

const char *onnx_read_tensor(weight_file *file, span message) {
  tensor_fields fields = {0};
  read_fields(file, message, &fields);
  const char *key = format_name(file, fields.name);
  if (!key) return NULL;
  if (fields.data_type == TYPE_STRING)
    format_omit(file, "weight", key, "holds strings");
  else
    add_weight(file, key, message, &fields);
  return key;
}

// A dimension's standard denotation names its axis; failing that its symbol does, unless an
// exporter made that up, as in unk__749, Addstate_dim_0 or ?.
static const char *read_axis_name(weight_file *file, span dimension) {
  static const char *const denotations[][2] = {
      {"DATA_BATCH", "n"},         {"DATA_CHANNEL", "c"},         {"DATA_TIME", "t"},
      {"FILTER_IN_CHANNEL", "in"}, {"FILTER_OUT_CHANNEL", "out"},
  };
  span denotation = protobuf_find(file, dimension, PROTOBUF_BYTES(3)).bytes;
  for (size_t i = 0; i < COUNT_OF(denotations); i++)
    if (span_equals(denotation, denotations[i][0])) return denotations[i][1];
  span symbol = protobuf_find(file, dimension, PROTOBUF_BYTES(2)).bytes;
  const char *name = symbol.size ? format_name(file, symbol) : NULL;
  if (!name || span_starts_with(symbol, "unk__") || strstr(name, "_dim_")) return NULL;
  return span_equals(symbol, "?") || span_equals(symbol, "None") ? NULL : name;
}

static const char *read_form(weight_file *file, span message, const element_type *type,
                             tensor_form *form) {
  format_shape shape = {0};
  const char *names[SHAPE_MAX_RANK] = {0};
  for (protobuf_field field; protobuf_next(file, &message, &field);) {
    if (field.tag != PROTOBUF_BYTES(1)) continue;
    protobuf_field extent = protobuf_find(file, field.bytes, PROTOBUF_VARINT(1));
    if (shape.rank < SHAPE_MAX_RANK) names[shape.rank] = read_axis_name(file, field.bytes);
    format_add_extent(&shape, extent.bytes.bytes ? (int64_t)extent.integer : EXTENT_UNKNOWN);
  }
  const char *problem = format_form(file, form, type, &shape);
  for (int axis = 0; !problem && axis < form->rank; axis++)
    if (!form->axis[axis]) form->axis[axis] = names[axis];
  return problem;
}

static const char *read_tensor_type(weight_file *file, span message, tensor_form *form) {
  uint64_t code = protobuf_find(file, message, PROTOBUF_VARINT(1)).integer;
  span shape = protobuf_find(file, message, PROTOBUF_BYTES(2)).bytes;
  const onnx_type *type = find_type(code);
  if (!type) return code == TYPE_STRING ? "holds strings" : "has no known element type";
  return shape.bytes ? read_form(file, shape, &type->element, form) : "has no shape in the file";
}

void onnx_read_type(weight_file *file, span message, graph_value *value) {
  for (protobuf_field field; protobuf_next(file, &message, &field);) {
    switch (field.tag) {
    case PROTOBUF_BYTES(1):
      value->problem = read_tensor_type(file, field.bytes, &value->form);
      break;
    case PROTOBUF_BYTES(4): value->problem = "is a sequence"; break;
    case PROTOBUF_BYTES(5): value->problem = "is a map"; break;
    case PROTOBUF_BYTES(8): value->problem = "is sparse"; break;
    case PROTOBUF_BYTES(9): value->problem = "is optional"; break;
    default: break;
    }
  }
}
