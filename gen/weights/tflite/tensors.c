// The tensors of a TFLite subgraph. One that has data is a weight, and any other an activation.
// Each quantised tensor, of either kind, adds the weights KEY.scale and KEY.zero_point. TFLite
// needs no names, so a tensor without one, or with one that is taken, gets a key made from its
// index.
#include "weights/tflite/reading.h"

#include "support/text.h"

#include <inttypes.h>

enum {
  TENSOR_SHAPE,
  TENSOR_TYPE,
  TENSOR_BUFFER,
  TENSOR_NAME,
  TENSOR_QUANTIZATION,
  TENSOR_IS_VARIABLE,
  TENSOR_SPARSITY,
  TENSOR_SHAPE_SIGNATURE,
  TENSOR_HAS_RANK,
  TENSOR_EXTERNAL_BUFFER = 10
};
enum {
  QUANTIZATION_SCALE = 2,
  QUANTIZATION_ZERO_POINT,
  QUANTIZATION_DETAILS_TYPE,
  QUANTIZATION_DETAILS,
  QUANTIZATION_DIMENSION
};
enum { DETAILS_NONE, DETAILS_CUSTOM, DETAILS_BLOCKWISE, DETAILS_MULTI_AXIS };
enum { BLOCKS_SCALES, BLOCKS_ZERO_POINTS, BLOCKS_SIZE, BLOCKS_DIMENSIONS };
enum { EXTERNAL_GROUP = 1, EXTERNAL_OFFSET, EXTERNAL_LENGTH, EXTERNAL_PACKING };
enum { GROUP_NAME };
enum { TYPE_FLOAT32 = 0, TYPE_UINT8 = 3, TYPE_INT64 = 4, TYPE_BFLOAT16 = 18 };

// By TensorType. Those with a count of 0 have no fixed size.
static const element_type types[] = {
    NATIVE_TYPE(SHAPE_F32, 4),
    NATIVE_TYPE(SHAPE_F16, 2),
    NATIVE_TYPE(SHAPE_I32, 4),
    NATIVE_TYPE(SHAPE_U8, 1),
    NATIVE_TYPE(SHAPE_I64, 8),
    RAW_TYPE("STRING", 0, 0),
    NATIVE_TYPE(SHAPE_BOOL, 1),
    NATIVE_TYPE(SHAPE_I16, 2),
    RAW_TYPE("COMPLEX64", 1, 8),
    NATIVE_TYPE(SHAPE_I8, 1),
    NATIVE_TYPE(SHAPE_F64, 8),
    RAW_TYPE("COMPLEX128", 1, 16),
    NATIVE_TYPE(SHAPE_U64, 8),
    RAW_TYPE("RESOURCE", 0, 0),
    RAW_TYPE("VARIANT", 0, 0),
    NATIVE_TYPE(SHAPE_U32, 4),
    NATIVE_TYPE(SHAPE_U16, 2),
    PACKED_TYPE("INT4", SHAPE_I4, 2, 1),
    NATIVE_TYPE(SHAPE_BF16, 2),
    RAW_TYPE("INT2", 4, 1),
    PACKED_TYPE("UINT4", SHAPE_U4, 2, 1),
    RAW_TYPE("FLOAT8_E4M3FN", 1, 1),
    RAW_TYPE("FLOAT8_E5M2", 1, 1),
};

// Where a tensor's bytes are, and whether they are plainly its elements.
typedef struct tensor_data {
  uint64_t size;
  span stored;
  const char *external; // the file that has them instead, or NULL
  int64_t external_offset;
  const char *encoding; // what the bytes are if they are not the elements, or NULL
} tensor_data;

static const char *free_key(tflite_subgraph *subgraph, const char *wanted, size_t index) {
  pool *memory = &subgraph->model->file->memory;
  const char *key = wanted;
  for (size_t i = 0; map_add(&subgraph->keys, memory, key, subgraph); i++)
    key = i ? pool_format(memory, "%s#%zu#%zu", wanted, index, i + 1)
            : pool_format(memory, "%s#%zu", wanted, index);
  return key;
}

static const char *read_name(flat_table table) {
  return format_name(table.file, flat_list(table, TENSOR_NAME, 1).bytes);
}

// The file's own names are taken first, so that none gives way to a key that is made up.
static void choose_keys(tflite_subgraph *subgraph) {
  pool *memory = &subgraph->model->file->memory;
  const char **names = POOL_ARRAY(memory, const char *, subgraph->tensor_count);
  for (size_t i = 0; i < subgraph->tensor_count; i++) {
    names[i] = read_name(subgraph->tensors[i].table);
    if (!names[i]) return;
    if (*names[i] && !map_add(&subgraph->keys, memory, names[i], subgraph))
      subgraph->tensors[i].key = names[i];
  }
  for (size_t i = 0; i < subgraph->tensor_count; i++) {
    if (subgraph->tensors[i].key) continue;
    const char *wanted = *names[i] ? names[i] : pool_format(memory, "tensor_%zu", i);
    subgraph->tensors[i].key = free_key(subgraph, wanted, i);
  }
}

static format_shape read_shape(flat_table table, size_t field) {
  flat_vector extents = flat_list(table, field, 4);
  format_shape shape = {.rank = extents.count};
  for (size_t axis = 0; axis < extents.count && axis < SHAPE_MAX_RANK; axis++)
    shape.extent[axis] = flat_int32_at(extents, axis);
  return shape;
}

static element_type read_type(flat_table table) {
  pool *memory = &table.file->memory;
  uint64_t code = flat_integer(table, TENSOR_TYPE, 1);
  if (code >= COUNT_OF(types))
    return (element_type){.raw = pool_format(memory, "the unknown type %" PRIu64, code)};
  element_type type = types[code];
  if (!type.count) type.raw = pool_format(memory, "the type %s", type.raw);
  return type;
}

// The types after BFLOAT16 have always been imported as one axis of bytes.
static void flatten_newer_type(flat_table table, tensor_form *form) {
  if (flat_integer(table, TENSOR_TYPE, 1) <= TYPE_BFLOAT16) return;
  int64_t bytes = form_bytes(form);
  form->rank = 1;
  form->extent[0] = bytes < 0 ? EXTENT_UNKNOWN : bytes;
  form->axis[0] = "byte";
}

static bool find_external_data(const tflite_model *model, const tflite_tensor *tensor, uint64_t id,
                               tensor_data *data) {
  weight_file *file = model->file;
  const flat_table *buffer =
      map_get(&model->external_buffers, pool_format(&file->memory, "%" PRIu64, id));
  if (!buffer)
    return format_fail_tensor(file, tensor->key,
                              "has external buffer %" PRIu64 ", which is missing", id);
  uint64_t group = flat_integer(*buffer, EXTERNAL_GROUP, 4);
  if (group < model->external_groups.count) {
    flat_table table = flat_table_at(model->external_groups, (size_t)group);
    data->external = format_name(file, flat_list(table, GROUP_NAME, 1).bytes);
  }
  if (!data->external || !*data->external)
    return format_fail_tensor(file, tensor->key, "has external data with no location");
  uint64_t offset = flat_integer(*buffer, EXTERNAL_OFFSET, 8);
  data->size = flat_integer(*buffer, EXTERNAL_LENGTH, 8);
  if (offset > INT64_MAX || data->size > INT64_MAX)
    return format_fail_tensor(file, tensor->key,
                              "has an external offset or length that is no size");
  data->external_offset = (int64_t)offset;

  span packing = flat_list(*buffer, EXTERNAL_PACKING, 1).bytes;
  if (!packing.size || span_equals(packing, "unpacked")) return true;
  const char *name = format_name(file, packing);
  if (!name) return false;
  data->encoding =
      pool_format(&file->memory, "a tensor with the packing %s", weight_quote(&file->memory, name));
  format_omit(file, "elements of", tensor->key, "has a packing that shapec does not know");
  return true;
}

static bool is_compressed(const tflite_subgraph *subgraph, size_t index, uint64_t size) {
  const tflite_model *model = subgraph->model;
  weight_file *file = model->file;
  if (!model->has_compression) return false;
  if (map_get(&model->compressed, pool_format(&file->memory, "%zu %zu", subgraph->index, index)))
    return true;
  flat_table table = subgraph->tensors[index].table;
  element_type type = read_type(table);
  format_shape shape = read_shape(table, TENSOR_SHAPE);
  tensor_form form;
  if (!type.count || format_form(file, &form, &type, &shape)) return false;
  return form_bytes(&form) > (int64_t)size;
}

static bool find_data(const tflite_subgraph *subgraph, size_t index, tensor_data *data) {
  const tflite_model *model = subgraph->model;
  const tflite_tensor *tensor = &subgraph->tensors[index];
  weight_file *file = model->file;
  uint64_t buffer = flat_integer(tensor->table, TENSOR_BUFFER, 4);
  uint64_t external = flat_integer(tensor->table, TENSOR_EXTERNAL_BUFFER, 4);
  if (buffer && buffer >= model->buffers.count)
    return format_fail_tensor(file, tensor->key, "has buffer %" PRIu64 ", but there are only %zu",
                              buffer, model->buffers.count);
  if (external && !find_external_data(model, tensor, external, data)) return false;
  if (buffer && !external) {
    data->stored = tflite_buffer(model, (size_t)buffer);
    data->size = data->stored.size;
  }
  if (!data->size || data->encoding) return true;
  if (flat_has(tensor->table, TENSOR_SPARSITY)) {
    data->encoding = "the stored values of a sparse tensor";
    format_omit(file, "indices of", tensor->key, "is sparse");
  } else if (is_compressed(subgraph, index, data->size)) {
    data->encoding = "indices into a look-up table";
    format_omit(file, "look-up table of", tensor->key,
                "is compressed, as its COMPRESSION_METADATA says");
  }
  return true;
}

static weight *make_weight(const tflite_subgraph *subgraph, const char *key,
                           const element_type *type, const format_shape *shape,
                           const tensor_data *data) {
  weight_file *file = subgraph->model->file;
  weight *item = subgraph->index == 0 ? format_add_weight(file, key, type, shape)
                                      : format_make_weight(file, key, type, shape);
  if (!item) return NULL;
  if (!data->external) return format_store(file, item, data->stored) ? item : NULL;
  item->source->external = data->external;
  item->source->external_offset = data->external_offset;
  return format_check_size(file, item, data->size) ? item : NULL;
}

// Strings, encoded tensors and types newer than this reader arrive as the bytes of their buffer.
static weight *add_weight(const tflite_subgraph *subgraph, const tflite_tensor *tensor,
                          const tensor_data *data) {
  element_type type = read_type(tensor->table);
  if (type.count && !data->encoding) {
    format_shape shape = read_shape(tensor->table, TENSOR_SHAPE);
    weight *item = make_weight(subgraph, tensor->key, &type, &shape, data);
    if (item) flatten_newer_type(tensor->table, &item->form);
    return item;
  }
  format_shape bytes = {1, {(int64_t)data->size}};
  weight *item = make_weight(subgraph, tensor->key, &types[TYPE_UINT8], &bytes, data);
  if (!item) return NULL;
  item->form.raw = data->encoding ? data->encoding : type.raw;
  item->form.axis[0] = "byte";
  return item;
}

static void read_activation(tflite_tensor *tensor) {
  weight_file *file = tensor->table.file;
  graph_value *value = tensor->value;
  element_type type = read_type(tensor->table);
  format_shape shape = read_shape(tensor->table, TENSOR_SHAPE);
  format_shape signature = read_shape(tensor->table, TENSOR_SHAPE_SIGNATURE);
  value->problem = type.count ? format_form(file, &value->form, &type, &shape)
                              : pool_format(&file->memory, "is of %s", type.raw);
  if (!value->problem) flatten_newer_type(tensor->table, &value->form);
  tensor->is_sizeless = value->problem != NULL;
  tensor->lacks_rank = shape.rank == 0 && !flat_integer(tensor->table, TENSOR_HAS_RANK, 1);
  for (size_t axis = 0; axis < SHAPE_MAX_RANK; axis++) {
    tensor->is_open[axis] = signature.extent[axis] < 0 && axis < shape.rank;
    if (signature.extent[axis] < 0) value->is_resizable = true;
  }
  value->is_state = flat_integer(tensor->table, TENSOR_IS_VARIABLE, 1) != 0;
  value->stored = tensor->item;
}

static const graph_value *add_parameter(tflite_subgraph *subgraph, size_t index, const char *suffix,
                                        int type, flat_vector elements) {
  weight_file *file = subgraph->model->file;
  if (!elements.count) return NULL;
  const char *key = pool_format(&file->memory, "%s.%s", subgraph->tensors[index].key, suffix);
  format_shape shape = {1, {(int64_t)elements.count}};
  tensor_data data = {.size = elements.bytes.size, .stored = elements.bytes};
  weight *item = make_weight(subgraph, free_key(subgraph, key, index), &types[type], &shape, &data);
  if (!item) return NULL;
  item->form.axis[0] = "channel";
  return graph_add_stored(file->graph, item);
}

// Old converters give a bias the quantised axis of its filter.
static void read_quantisation(tflite_subgraph *subgraph, size_t index) {
  const tflite_tensor *tensor = &subgraph->tensors[index];
  flat_table table = flat_child(tensor->table, TENSOR_QUANTIZATION);
  flat_vector scales = flat_list(table, QUANTIZATION_SCALE, 4);
  graph_quantisation *quantisation = &tensor->value->quantisation;
  quantisation->scale = add_parameter(subgraph, index, "scale", TYPE_FLOAT32, scales);
  quantisation->zero_point = add_parameter(subgraph, index, "zero_point", TYPE_INT64,
                                           flat_list(table, QUANTIZATION_ZERO_POINT, 8));
  bool is_vector = flat_list(tensor->table, TENSOR_SHAPE, 4).count == 1;
  quantisation->axis = is_vector ? 0 : flat_int32(table, QUANTIZATION_DIMENSION);
  if (scales.count > 1 && !is_vector)
    tensor->value->remark =
        pool_format(&table.file->memory, "a scale for each index of axis %d", quantisation->axis);
}

static bool read_tensor(tflite_subgraph *subgraph, size_t index) {
  weight_file *file = subgraph->model->file;
  tflite_tensor *tensor = &subgraph->tensors[index];
  tensor_data data = {0};
  if (!find_data(subgraph, index, &data)) return false;
  if (data.size) tensor->item = add_weight(subgraph, tensor, &data);
  if (file->error) return false;
  if (tensor->item && !tensor->is_edge && !flat_integer(tensor->table, TENSOR_IS_VARIABLE, 1)) {
    tensor->value = graph_add_stored(file->graph, tensor->item);
  } else {
    tensor->value = graph_add_value(file->graph, tensor->key);
    if (!tensor->value) return false;
    read_activation(tensor);
  }
  read_quantisation(subgraph, index);
  return !file->error;
}

static void name_parameters(text *out, const tflite_subgraph *subgraph, const char *role,
                            int32_t index) {
  pool *memory = &subgraph->model->file->memory;
  if (index >= 0 && (size_t)index < subgraph->tensor_count)
    text_format(out, ", with the %s %s", role, weight_quote(memory, subgraph->tensors[index].key));
}

// Such quantisation has its scales in other tensors, and replaces the usual kind.
static const char *describe_details(const tflite_subgraph *subgraph, flat_table details) {
  text out = {0};
  text_add(&out, "quantised");
  int32_t block_size = flat_int32(details, BLOCKS_SIZE);
  if (block_size) text_format(&out, " in blocks of %" PRId32, block_size);
  flat_vector axes = flat_list(details, BLOCKS_DIMENSIONS, 4);
  for (size_t i = 0; i < axes.count && i < SHAPE_MAX_RANK; i++)
    text_format(&out, " %s axis %" PRId32, i ? "and" : "along", flat_int32_at(axes, i));
  name_parameters(&out, subgraph, "scales", flat_int32(details, BLOCKS_SCALES));
  name_parameters(&out, subgraph, "zero points", flat_int32(details, BLOCKS_ZERO_POINTS));
  return text_finish(&out, &subgraph->model->file->memory);
}

static void read_details(const tflite_subgraph *subgraph, const tflite_tensor *tensor) {
  weight_file *file = subgraph->model->file;
  flat_table table = flat_child(tensor->table, TENSOR_QUANTIZATION);
  uint64_t kind = flat_integer(table, QUANTIZATION_DETAILS_TYPE, 1);
  if (kind == DETAILS_NONE) return;
  graph_value *value = tensor->value;
  if (kind == DETAILS_BLOCKWISE || kind == DETAILS_MULTI_AXIS) {
    value->remark = describe_details(subgraph, flat_child(table, QUANTIZATION_DETAILS));
  } else {
    value->remark = "quantised in a custom way";
    format_omit(file, "quantisation of", tensor->key, "is of a custom kind");
  }
  value->quantisation.problem = pool_format(&file->memory, "is %s", value->remark);
}

tflite_tensor *tflite_find_tensor(const tflite_subgraph *subgraph, flat_vector indices,
                                  size_t place) {
  int32_t index = place < indices.count ? flat_int32_at(indices, place) : -1;
  if (index >= 0 && (size_t)index < subgraph->tensor_count) return &subgraph->tensors[index];
  if (index != -1)
    format_fail(subgraph->model->file, "its graph names tensor %" PRId32 ", but there are only %zu",
                index, subgraph->tensor_count);
  return NULL;
}

static void mark_edges(tflite_subgraph *subgraph, flat_vector indices) {
  for (size_t i = 0; i < indices.count; i++) {
    tflite_tensor *tensor = tflite_find_tensor(subgraph, indices, i);
    if (tensor) tensor->is_edge = true;
  }
}

bool tflite_read_tensors(tflite_subgraph *subgraph, flat_table table) {
  weight_file *file = subgraph->model->file;
  flat_vector tables = flat_list(table, SUBGRAPH_TENSORS, 4);
  if (!format_count_operands(file, tables.count)) return false;
  subgraph->tensor_count = tables.count;
  subgraph->tensors = POOL_ARRAY(&file->memory, tflite_tensor, tables.count);
  for (size_t i = 0; i < tables.count; i++) {
    subgraph->tensors[i].table = flat_table_at(tables, i);
    if (flat_integer(subgraph->tensors[i].table, TENSOR_HAS_RANK, 1)) subgraph->states_ranks = true;
  }
  choose_keys(subgraph);
  mark_edges(subgraph, flat_list(table, SUBGRAPH_INPUTS, 4));
  mark_edges(subgraph, flat_list(table, SUBGRAPH_OUTPUTS, 4));
  for (size_t i = 0; i < tables.count && !file->error; i++) read_tensor(subgraph, i);
  for (size_t i = 0; i < tables.count && !file->error; i++)
    read_details(subgraph, &subgraph->tensors[i]);
  return !file->error;
}

void tflite_omit_weights(const tflite_model *model, size_t subgraph) {
  weight_file *file = model->file;
  flat_vector tables = flat_list(flat_table_at(model->subgraphs, subgraph), SUBGRAPH_TENSORS, 4);
  if (!format_count_operands(file, tables.count + 1)) return;
  const char *place = pool_format(&file->memory, "is in subgraph %zu", subgraph);
  for (size_t i = 0; i < tables.count && !file->error; i++) {
    flat_table table = flat_table_at(tables, i);
    uint64_t buffer = flat_integer(table, TENSOR_BUFFER, 4);
    bool is_stored =
        buffer && buffer < model->buffers.count && tflite_buffer(model, (size_t)buffer).size;
    if (!is_stored && !flat_integer(table, TENSOR_EXTERNAL_BUFFER, 4)) continue;
    const char *name = read_name(table);
    if (name && !*name) name = pool_format(&file->memory, "tensor_%zu", i);
    if (name) format_omit(file, "weight", name, place);
  }
}
