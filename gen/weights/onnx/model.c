// An ONNX ModelProto. The weights are the main graph's initializers. The steps are the nodes that
// depend on an input: the others compute constants, which need no room in an arena. Fields may come
// in any order, so the graph is walked once for each kind of entry.
#include "weights/onnx/protobuf.h"
#include "weights/onnx/tensor.h"

#include <string.h>

enum { MODEL_GRAPH = 7 };
enum {
  GRAPH_NODE = 1,
  GRAPH_INITIALIZER = 5,
  GRAPH_INPUT = 11,
  GRAPH_OUTPUT = 12,
  GRAPH_VALUE_INFO = 13,
  GRAPH_SPARSE_INITIALIZER = 15
};
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_OP_TYPE = 4, NODE_ATTRIBUTE = 5 };
enum { ATTRIBUTE_NAME = 1, ATTRIBUTE_INTEGER = 3, ATTRIBUTE_GRAPH = 6, ATTRIBUTE_GRAPHS = 11 };
enum { VALUE_NAME = 1, VALUE_TYPE = 2, SPARSE_VALUES = 1, TENSOR_NAME = 8 };

typedef struct onnx_reader {
  weight_file *file;
  map initializers, values; // by name; `values` has graph_value
  map varying;              // those values that depend on an input
  size_t constant_count, subgraph_count;
} onnx_reader;

// What one node has been seen to say.
typedef struct onnx_node {
  graph_step step;
  operand_forms forms;
  size_t input_count;
  bool is_transposed;
} onnx_node;

static const char *find_name(weight_file *file, span message, uint64_t number) {
  return format_name(file, protobuf_find(file, message, PROTOBUF_BYTES(number)).bytes);
}

static void add_initializer(onnx_reader *reader, const char *name) {
  if (name && format_count_operands(reader->file, 1))
    map_add(&reader->initializers, &reader->file->memory, name, reader);
}

static void read_initializer(onnx_reader *reader, span message) {
  add_initializer(reader, onnx_read_tensor(reader->file, message));
}

static void read_sparse_initializer(onnx_reader *reader, span message) {
  weight_file *file = reader->file;
  span values = protobuf_find(file, message, PROTOBUF_BYTES(SPARSE_VALUES)).bytes;
  const char *name = find_name(file, values, TENSOR_NAME);
  if (name) format_omit(file, "weight", name, "is sparse");
  add_initializer(reader, name);
}

static graph_value *find_or_add_value(onnx_reader *reader, const char *name) {
  graph_value *value = name ? map_get(&reader->values, name) : NULL;
  if (value) return value;
  value = graph_add_value(reader->file->graph, name);
  if (!value) return NULL;
  value->problem = "has no shape in the file";
  map_add(&reader->values, &reader->file->memory, name, value);
  return value;
}

// Of several descriptions of a value, the first that gives a form stands.
static graph_value *describe_value(onnx_reader *reader, const char *name, span message) {
  weight_file *file = reader->file;
  graph_value *value = format_count_operands(file, 1) ? find_or_add_value(reader, name) : NULL;
  if (value && value->problem)
    onnx_read_type(file, protobuf_find(file, message, PROTOBUF_BYTES(VALUE_TYPE)).bytes, value);
  return value;
}

static void read_input(onnx_reader *reader, span message) {
  weight_file *file = reader->file;
  const char *name = find_name(file, message, VALUE_NAME);
  if (!name || map_get(&reader->initializers, name)) return;
  graph_value *value = describe_value(reader, name, message);
  if (!value) return;
  map_add(&reader->varying, &file->memory, name, value);
  LIST_PUSH(&file->memory, file->graph->inputs, value);
}

static void read_output(onnx_reader *reader, span message) {
  weight_file *file = reader->file;
  graph_value *value = describe_value(reader, find_name(file, message, VALUE_NAME), message);
  if (value) LIST_PUSH(&file->memory, file->graph->outputs, value);
}

static void read_value_info(onnx_reader *reader, span message) {
  describe_value(reader, find_name(reader->file, message, VALUE_NAME), message);
}

// Returns the value if it varies.
static graph_value *add_read(onnx_reader *reader, onnx_node *node, const char *name) {
  if (!name || !*name || !format_count_operands(reader->file, 1)) return NULL;
  graph_value *value = map_get(&reader->varying, name);
  if (value) LIST_PUSH(&reader->file->memory, node->step.reads, value);
  return value;
}

static void read_attribute(onnx_reader *reader, onnx_node *node, span message, int depth);

// A subgraph may use any value of the graphs around it, which the node therefore reads.
static void read_subgraph(onnx_reader *reader, onnx_node *node, span graph, int depth) {
  weight_file *file = reader->file;
  if (depth > FORMAT_MAX_NESTING)
    format_fail(file, "its subgraphs nest past the limit of %d levels", FORMAT_MAX_NESTING);
  reader->subgraph_count++;
  for (protobuf_field entry, field; protobuf_next(file, &graph, &entry);) {
    if (entry.tag == PROTOBUF_BYTES(GRAPH_OUTPUT))
      add_read(reader, node, find_name(file, entry.bytes, VALUE_NAME));
    while (entry.tag == PROTOBUF_BYTES(GRAPH_NODE) && protobuf_next(file, &entry.bytes, &field)) {
      if (field.tag == PROTOBUF_BYTES(NODE_INPUT))
        add_read(reader, node, format_name(file, field.bytes));
      if (field.tag == PROTOBUF_BYTES(NODE_ATTRIBUTE))
        read_attribute(reader, node, field.bytes, depth);
    }
  }
}

static void read_attribute(onnx_reader *reader, onnx_node *node, span message, int depth) {
  weight_file *file = reader->file;
  span name = protobuf_find(file, message, PROTOBUF_BYTES(ATTRIBUTE_NAME)).bytes;
  for (protobuf_field field; protobuf_next(file, &message, &field);) {
    if (field.tag == PROTOBUF_VARINT(ATTRIBUTE_INTEGER) && !depth && span_equals(name, "transB"))
      node->is_transposed = field.integer != 0;
    if (field.tag == PROTOBUF_BYTES(ATTRIBUTE_GRAPH) ||
        field.tag == PROTOBUF_BYTES(ATTRIBUTE_GRAPHS))
      read_subgraph(reader, node, field.bytes, depth + 1);
  }
}

static void read_node_input(onnx_reader *reader, onnx_node *node, span bytes) {
  const char *name = format_name(reader->file, bytes);
  graph_value *value = add_read(reader, node, name);
  weight *item = name ? map_get(&reader->file->by_key, name) : NULL;
  size_t place = node->input_count++;
  if (value && !value->problem && place == 0) node->forms.input = &value->form;
  if (item && place < COUNT_OF(node->forms.weights)) node->forms.weights[place] = &item->form;
}

// An empty name stands for an optional output that is not wanted.
static void read_node_outputs(onnx_reader *reader, onnx_node *node, span message) {
  weight_file *file = reader->file;
  for (protobuf_field field; protobuf_next(file, &message, &field);) {
    if (field.tag != PROTOBUF_BYTES(NODE_OUTPUT) || !field.bytes.size) continue;
    graph_value *value = find_or_add_value(reader, format_name(file, field.bytes));
    if (!value || !format_count_operands(file, 1)) return;
    map_add(&reader->varying, &file->memory, value->name, value);
    LIST_PUSH(&file->memory, node->step.writes, value);
  }
}

static void read_node(onnx_reader *reader, span message) {
  weight_file *file = reader->file;
  onnx_node node = {.step.kind = find_name(file, message, NODE_OP_TYPE)};
  span rest = message;
  for (protobuf_field field; protobuf_next(file, &rest, &field);) {
    if (field.tag == PROTOBUF_BYTES(NODE_INPUT)) read_node_input(reader, &node, field.bytes);
    if (field.tag == PROTOBUF_BYTES(NODE_ATTRIBUTE)) read_attribute(reader, &node, field.bytes, 0);
  }
  if (file->error || !format_count_operands(file, 1)) return;
  if (!node.step.reads.count) {
    reader->constant_count++;
    return;
  }
  read_node_outputs(reader, &node, message);
  graph_value *output = node.step.writes.count ? node.step.writes.items[0] : NULL;
  if (output && !output->problem) node.forms.output = &output->form;
  bool is_transposed = node.is_transposed && strcmp(node.step.kind, "Gemm") == 0;
  axes_name_operands(file, is_transposed ? "Gemm/transB" : node.step.kind, &node.forms);
  LIST_PUSH(&file->memory, file->graph->steps, node.step);
}

// Protobuf joins a message that is given in several parts.
static void read_each(onnx_reader *reader, uint64_t number, void (*read)(onnx_reader *, span)) {
  weight_file *file = reader->file;
  span model = {file->bytes, file->size};
  for (protobuf_field graph, entry; protobuf_next(file, &model, &graph);)
    while (graph.tag == PROTOBUF_BYTES(MODEL_GRAPH) && protobuf_next(file, &graph.bytes, &entry))
      if (entry.tag == PROTOBUF_BYTES(number)) read(reader, entry.bytes);
}

bool onnx_read(weight_file *file) {
  onnx_reader reader = {.file = file};
  if (!protobuf_find(file, (span){file->bytes, file->size}, PROTOBUF_BYTES(MODEL_GRAPH)).tag)
    return format_fail(file, "the file is cut short or not an ONNX model: it has no graph");
  graph_create(file);
  read_each(&reader, GRAPH_INITIALIZER, read_initializer);
  read_each(&reader, GRAPH_SPARSE_INITIALIZER, read_sparse_initializer);
  read_each(&reader, GRAPH_INPUT, read_input);
  read_each(&reader, GRAPH_OUTPUT, read_output);
  read_each(&reader, GRAPH_VALUE_INFO, read_value_info);
  read_each(&reader, GRAPH_NODE, read_node);
  format_note_extra(file, "results of nodes that depend on no input, such as Constant",
                    reader.constant_count);
  format_note_extra(file, "subgraphs and their tensors", reader.subgraph_count);
  return !file->error;
}
