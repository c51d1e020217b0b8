// A TFLite model's first subgraph. A tensor whose buffer has data is a weight, and any other is a
// value. Each quantised tensor, of either kind, adds the weights KEY.scale and KEY.zero_point.
// TFLite needs no names, so a tensor without one, or with one that is taken, gets a key made from
// its index.
#include "graph/graph.h"
#include "weights/tflite/flatbuffer.h"
#include "weights/tflite/operators.h"

#include <inttypes.h>

enum { MODEL_OPERATOR_CODES = 1, MODEL_SUBGRAPHS = 2, MODEL_BUFFERS = 4 };
enum { SUBGRAPH_TENSORS, SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS, SUBGRAPH_OPERATORS };
enum {
  TENSOR_SHAPE,
  TENSOR_TYPE,
  TENSOR_BUFFER,
  TENSOR_NAME,
  TENSOR_QUANTIZATION,
  TENSOR_IS_VARIABLE,
  TENSOR_SPARSITY,
  TENSOR_SHAPE_SIGNATURE
};
enum { QUANTIZATION_SCALE = 2, QUANTIZATION_ZERO_POINT = 3 };
enum { BUFFER_DATA, BUFFER_OFFSET, BUFFER_SIZE };
enum { OPERATOR_CODE_INDEX, OPERATOR_INPUTS, OPERATOR_OUTPUTS };
enum { CODE_OLD_BUILTIN = 0, CODE_CUSTOM = 1, CODE_BUILTIN = 3 };
enum { TYPE_FLOAT32 = 0, TYPE_UINT8 = 3, TYPE_INT64 = 4 };

// By TensorType. Those with a count of 0 have no fixed size.
static const element_type types[] = {
    NATIVE_TYPE(SHAPE_F32, 4),  NATIVE_TYPE(SHAPE_F16, 2),  NATIVE_TYPE(SHAPE_I32, 4),
    NATIVE_TYPE(SHAPE_U8, 1),   NATIVE_TYPE(SHAPE_I64, 8),  RAW_TYPE("STRING", 0, 0),
    NATIVE_TYPE(SHAPE_BOOL, 1), NATIVE_TYPE(SHAPE_I16, 2),  RAW_TYPE("COMPLEX64", 1, 8),
    NATIVE_TYPE(SHAPE_I8, 1),   NATIVE_TYPE(SHAPE_F64, 8),  RAW_TYPE("COMPLEX128", 1, 16),
    NATIVE_TYPE(SHAPE_U64, 8),  RAW_TYPE("RESOURCE", 0, 0), RAW_TYPE("VARIANT", 0, 0),
    NATIVE_TYPE(SHAPE_U32, 4),  NATIVE_TYPE(SHAPE_U16, 2),  RAW_TYPE("INT4", 2, 1),
    NATIVE_TYPE(SHAPE_BF16, 2),
};

// One of the subgraph's tensors. A variable with a starting value is both a weight and a value.
typedef struct tflite_tensor {
  const char *key;
  weight *item;
  graph_value *value;
  bool is_edge; // an input or an output
  bool is_omitted;
} tflite_tensor;

typedef struct tflite_reader {
  weight_file *file;
  flat_vector buffers, codes, tables;
  tflite_tensor *tensors;
  map keys;
} tflite_reader;

// A model past 2 GiB keeps its buffers after the FlatBuffer. An offset of 0 or 1 means none.
static span read_buffer(flat_table buffer) {
  span data = flat_list(buffer, BUFFER_DATA, 1).bytes;
  uint64_t offset = flat_integer(buffer, BUFFER_OFFSET, 8);
  if (offset > 1)
    format_span(buffer.file, offset, flat_integer(buffer, BUFFER_SIZE, 8), "a buffer", &data);
  return data;
}

static const char *free_key(tflite_reader *reader, const char *wanted, size_t index) {
  pool *memory = &reader->file->memory;
  const char *key = wanted;
  for (size_t i = 0; map_add(&reader->keys, memory, key, reader); i++)
    key = i ? pool_format(memory, "%s#%zu#%zu", wanted, index, i + 1)
            : pool_format(memory, "%s#%zu", wanted, index);
  return key;
}

// The file's own names are taken first, so that none gives way to a key that is made up.
static void choose_keys(tflite_reader *reader) {
  weight_file *file = reader->file;
  const char **names = POOL_ARRAY(&file->memory, const char *, reader->tables.count);
  for (size_t i = 0; i < reader->tables.count; i++) {
    names[i] = format_name(file, flat_list(flat_table_at(reader->tables, i), TENSOR_NAME, 1).bytes);
    if (!names[i]) return;
    if (*names[i] && !map_add(&reader->keys, &file->memory, names[i], reader))
      reader->tensors[i].key = names[i];
  }
  for (size_t i = 0; i < reader->tables.count; i++) {
    if (reader->tensors[i].key) continue;
    const char *wanted = *names[i] ? names[i] : pool_format(&file->memory, "tensor_%zu", i);
    reader->tensors[i].key = free_key(reader, wanted, i);
  }
}

static format_shape read_shape(flat_table table, size_t field) {
  flat_vector extents = flat_list(table, field, 4);
  format_shape shape = {.rank = extents.count};
  for (size_t axis = 0; axis < extents.count && axis < SHAPE_MAX_RANK; axis++)
    shape.extent[axis] = flat_int32_at(extents, axis);
  return shape;
}

static weight *add_vector(weight_file *file, const char *key, int type, flat_vector elements) {
  format_shape shape = {1, {(int64_t)elements.count}};
  weight *item = format_add_weight(file, key, &types[type], &shape);
  return item && format_store(file, item, elements.bytes) ? item : NULL;
}

static void add_parameter(tflite_reader *reader, size_t index, const char *suffix, int type,
                          flat_vector elements) {
  weight_file *file = reader->file;
  if (!elements.count) return;
  const char *key = pool_format(&file->memory, "%s.%s", reader->tensors[index].key, suffix);
  weight *item = add_vector(file, free_key(reader, key, index), type, elements);
  if (item) item->form.axis[0] = "channel";
}

// Strings, sparse tensors and types newer than this reader arrive as the bytes of their buffer.
static weight *add_weight(weight_file *file, const char *key, flat_table table,
                          const element_type *type, span data) {
  bool is_sparse = flat_child(table, TENSOR_SPARSITY).position != 0;
  if (type->count && !is_sparse) {
    format_shape shape = read_shape(table, TENSOR_SHAPE);
    weight *item = format_add_weight(file, key, type, &shape);
    return item && format_store(file, item, data) ? item : NULL;
  }
  weight *item = add_vector(file, key, TYPE_UINT8, (flat_vector){file, data.size, data});
  if (!item) return NULL;
  item->form.raw = is_sparse ? "the stored values of a sparse tensor" : type->raw;
  item->form.axis[0] = "byte";
  if (is_sparse) format_omit(file, "indices of", key, "is sparse");
  return item;
}

static graph_value *add_value(weight_file *file, const char *key, flat_table table,
                              const element_type *type) {
  graph_value *value = graph_add_value(file->graph, key);
  if (!value) return NULL;
  format_shape shape = read_shape(table, TENSOR_SHAPE);
  format_shape signature = read_shape(table, TENSOR_SHAPE_SIGNATURE);
  value->problem = type->count ? format_form(file, &value->form, type, &shape)
                               : pool_format(&file->memory, "is of %s", type->raw);
  for (size_t axis = 0; axis < SHAPE_MAX_RANK; axis++)
    value->is_resizable |= signature.extent[axis] < 0;
  value->is_state = flat_integer(table, TENSOR_IS_VARIABLE, 1) != 0;
  return value;
}

static bool read_tensor(tflite_reader *reader, size_t index) {
  weight_file *file = reader->file;
  tflite_tensor *tensor = &reader->tensors[index];
  flat_table table = flat_table_at(reader->tables, index);
  uint64_t code = flat_integer(table, TENSOR_TYPE, 1);
  uint64_t buffer = flat_integer(table, TENSOR_BUFFER, 4);
  if (buffer && buffer >= reader->buffers.count)
    return format_fail_tensor(file, tensor->key, "has buffer %" PRIu64 ", but there are only %zu",
                              buffer, reader->buffers.count);
  span data = buffer ? read_buffer(flat_table_at(reader->buffers, (size_t)buffer)) : (span){0};

  element_type type = code < COUNT_OF(types) ? types[code] : (element_type){0};
  if (!type.count)
    type.raw = type.raw ? pool_format(&file->memory, "the type %s", type.raw)
                        : pool_format(&file->memory, "the unknown type %" PRIu64, code);
  if (data.size) tensor->item = add_weight(file, tensor->key, table, &type, data);
  if (!data.size || tensor->is_edge || flat_integer(table, TENSOR_IS_VARIABLE, 1))
    tensor->value = add_value(file, tensor->key, table, &type);

  flat_table quantization = flat_child(table, TENSOR_QUANTIZATION);
  add_parameter(reader, index, "scale", TYPE_FLOAT32,
                flat_list(quantization, QUANTIZATION_SCALE, 4));
  add_parameter(reader, index, "zero_point", TYPE_INT64,
                flat_list(quantization, QUANTIZATION_ZERO_POINT, 8));
  return !file->error;
}

// NULL past the end, and for -1, which stands for an optional operand that is not given.
static tflite_tensor *find_tensor(tflite_reader *reader, flat_vector indices, size_t place) {
  int32_t index = place < indices.count ? flat_int32_at(indices, place) : -1;
  if (index >= 0 && (size_t)index < reader->tables.count) return &reader->tensors[index];
  if (index != -1)
    format_fail(reader->file, "its graph names tensor %" PRId32 ", but there are only %zu", index,
                reader->tables.count);
  return NULL;
}

static void mark_edges(tflite_reader *reader, flat_vector indices) {
  for (size_t i = 0; i < indices.count; i++) {
    tflite_tensor *tensor = find_tensor(reader, indices, i);
    if (tensor) tensor->is_edge = true;
  }
}

// Tensors with no fixed size live outside the interpreter's arena, so steps do not name them.
static graph_values read_values(tflite_reader *reader, flat_vector indices, bool are_operands) {
  weight_file *file = reader->file;
  graph_values values = {0};
  if (!format_count_operands(file, indices.count)) return values;
  for (size_t i = 0; i < indices.count; i++) {
    tflite_tensor *tensor = find_tensor(reader, indices, i);
    graph_value *value = tensor ? tensor->value : NULL;
    if (!value) continue;
    if (!are_operands || !value->problem) {
      LIST_PUSH(&file->memory, values, value);
    } else if (!tensor->is_omitted && !tensor->is_edge) {
      format_omit(file, "activation", value->name, value->problem);
      tensor->is_omitted = true;
    }
  }
  return values;
}

// Codes past 127 did not fit the old field, so the larger of the two is the true one.
static const char *read_kind(flat_table code) {
  span custom = flat_list(code, CODE_CUSTOM, 1).bytes;
  if (custom.size) return format_name(code.file, custom);
  uint64_t old = flat_integer(code, CODE_OLD_BUILTIN, 1);
  uint64_t builtin = flat_integer(code, CODE_BUILTIN, 4);
  return tflite_operator_name(old > builtin ? old : builtin);
}

static tensor_form *value_form(tflite_tensor *tensor) {
  return tensor && tensor->value && !tensor->value->problem ? &tensor->value->form : NULL;
}

static bool read_operator(tflite_reader *reader, flat_table table) {
  weight_file *file = reader->file;
  uint64_t code = flat_integer(table, OPERATOR_CODE_INDEX, 4);
  if (code >= reader->codes.count)
    return format_fail(file, "an operator has code %" PRIu64 ", but there are only %zu", code,
                       reader->codes.count);
  flat_vector inputs = flat_list(table, OPERATOR_INPUTS, 4);
  flat_vector outputs = flat_list(table, OPERATOR_OUTPUTS, 4);
  graph_step step = {.kind = read_kind(flat_table_at(reader->codes, (size_t)code))};
  step.reads = read_values(reader, inputs, true);
  step.writes = read_values(reader, outputs, true);
  if (file->error || !format_count_operands(file, 1)) return false;
  operand_forms forms = {.input = value_form(find_tensor(reader, inputs, 0)),
                         .output = value_form(find_tensor(reader, outputs, 0))};
  for (size_t place = 0; place < COUNT_OF(forms.weights); place++) {
    tflite_tensor *tensor = find_tensor(reader, inputs, place);
    if (tensor && tensor->item) forms.weights[place] = &tensor->item->form;
  }
  axes_name_operands(file, step.kind, &forms);
  LIST_PUSH(&file->memory, file->graph->steps, step);
  return true;
}

static bool read_subgraph(tflite_reader *reader, flat_table subgraph) {
  weight_file *file = reader->file;
  flat_vector inputs = flat_list(subgraph, SUBGRAPH_INPUTS, 4);
  flat_vector outputs = flat_list(subgraph, SUBGRAPH_OUTPUTS, 4);
  flat_vector operators = flat_list(subgraph, SUBGRAPH_OPERATORS, 4);
  reader->tables = flat_list(subgraph, SUBGRAPH_TENSORS, 4);
  if (!format_count_operands(file, reader->tables.count)) return false;
  reader->tensors = POOL_ARRAY(&file->memory, tflite_tensor, reader->tables.count);
  choose_keys(reader);
  mark_edges(reader, inputs);
  mark_edges(reader, outputs);
  for (size_t i = 0; i < reader->tables.count && !file->error; i++) read_tensor(reader, i);
  file->graph->inputs = read_values(reader, inputs, false);
  file->graph->outputs = read_values(reader, outputs, false);
  for (size_t i = 0; i < operators.count && !file->error; i++)
    read_operator(reader, flat_table_at(operators, i));
  return !file->error;
}

bool tflite_read(weight_file *file) {
  span mark;
  if (!format_span(file, 4, 4, "the header", &mark)) return false;
  if (!span_equals(mark, "TFL3"))
    return format_fail(file, "not a TFLite file: it lacks the identifier TFL3");
  graph_create(file);
  flat_table model = flat_root(file);
  tflite_reader reader = {.file = file,
                          .buffers = flat_list(model, MODEL_BUFFERS, 4),
                          .codes = flat_list(model, MODEL_OPERATOR_CODES, 4)};
  // Those that the first subgraph does not use still show whether the file is cut short.
  for (size_t i = 0; i < reader.buffers.count && !file->error; i++)
    read_buffer(flat_table_at(reader.buffers, i));
  flat_vector subgraphs = flat_list(model, MODEL_SUBGRAPHS, 4);
  if (!subgraphs.count) return format_fail(file, "the model has no subgraph");
  format_note_extra(file, "subgraphs after the first", subgraphs.count - 1);
  return read_subgraph(&reader, flat_table_at(subgraphs, 0));
}
