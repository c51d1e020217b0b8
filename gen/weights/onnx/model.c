// ModelProto. The weights are the main graph's initializers. Fields may come in any order, so the
// graph is walked once for each kind of entry.
#include "weights/onnx/reader.h"

enum { MODEL_GRAPH = 7, MODEL_OPSET = 8, MODEL_TRAINING_INFO = 20, MODEL_FUNCTION = 25 };
enum {
  GRAPH_NODE = 1,
  GRAPH_INITIALIZER = 5,
  GRAPH_INPUT = 11,
  GRAPH_OUTPUT = 12,
  GRAPH_VALUE_INFO = 13,
  GRAPH_SPARSE_INITIALIZER = 15
};

typedef void entry_reader(onnx_reader *reader, onnx_scope *scope, span message);

static void add_initializer(onnx_reader *reader, onnx_scope *scope, graph_value *value) {
  if (!value || !format_count_operands(reader->file, 1)) return;
  value->onnx->is_initializer = true;
  map_add(&scope->values, reader->memory, value->name, value);
}

static void read_initializer(onnx_reader *reader, onnx_scope *scope, span message) {
  add_initializer(reader, scope, onnx_read_initializer(reader, message));
}

static void read_sparse_initializer(onnx_reader *reader, onnx_scope *scope, span message) {
  const char *name = onnx_sparse_name(reader, message);
  if (!name) return;
  format_omit(reader->file, "weight", name, "is sparse");
  add_initializer(reader, scope, onnx_read_sparse(reader, name, message));
}

// Old files list every initializer as an input too.
static void read_input(onnx_reader *reader, onnx_scope *scope, span message) {
  graph_value *value = onnx_read_value(reader, scope, message);
  if (!value || value->onnx->is_initializer) return;
  value->is_constant = false;
  value->onnx->is_edge = true;
  value->onnx->follows_input = true;
  LIST_PUSH(reader->memory, reader->graph->inputs, value);
}

static void read_output(onnx_reader *reader, onnx_scope *scope, span message) {
  graph_value *value = onnx_read_value(reader, scope, message);
  if (!value) return;
  value->onnx->is_edge = true;
  LIST_PUSH(reader->memory, reader->graph->outputs, value);
}

static void read_value_info(onnx_reader *reader, onnx_scope *scope, span message) {
  onnx_read_value(reader, scope, message);
}

static void read_node(onnx_reader *reader, onnx_scope *scope, span message) {
  const graph_node *node = onnx_read_node(reader, scope, message);
  if (node) onnx_add_step(reader, node);
}

// Protobuf joins a message that is given in several parts.
static void read_each(onnx_reader *reader, onnx_scope *scope, uint64_t number, entry_reader *read) {
  weight_file *file = reader->file;
  span model = {file->bytes, file->size};
  for (protobuf_field graph, entry; protobuf_next(file, &model, &graph);)
    while (graph.tag == PROTOBUF_BYTES(MODEL_GRAPH) && protobuf_next(file, &graph.bytes, &entry))
      if (entry.tag == PROTOBUF_BYTES(number)) read(reader, scope, entry.bytes);
}

static void read_functions_and_training(onnx_reader *reader, span model) {
  size_t training_count = 0;
  for (protobuf_field field; protobuf_next(reader->file, &model, &field);) {
    if (field.tag == PROTOBUF_BYTES(MODEL_FUNCTION)) onnx_add_function(reader, field.bytes);
    if (field.tag == PROTOBUF_BYTES(MODEL_TRAINING_INFO)) training_count++;
  }
  format_note_extra(reader->file, "graphs for training, and their tensors", training_count);
}

// Such a value passes for a constant, so the arena has no room for it.
static void note_undefined(onnx_reader *reader, graph_values values) {
  for (size_t i = 0; i < values.count; i++) {
    graph_value *value = values.items[i];
    bool is_defined = value->writer || value->onnx->is_initializer || !value->is_constant;
    if (is_defined || (!value->onnx->is_read && !value->onnx->is_edge)) continue;
    value->why_open = "is not defined in the file";
    format_omit(reader->file, "value", value->name, value->why_open);
  }
}

bool onnx_read(weight_file *file) {
  span model = {file->bytes, file->size};
  if (!protobuf_find(file, model, PROTOBUF_BYTES(MODEL_GRAPH)).tag)
    return format_fail(file, "the file is cut short or not an ONNX model: it has no graph");
  onnx_reader reader = {.file = file, .graph = graph_create(file), .memory = &file->memory};
  onnx_scope scope = {0};
  onnx_read_opsets(&reader, &scope, model, PROTOBUF_BYTES(MODEL_OPSET));
  read_functions_and_training(&reader, model);
  read_each(&reader, &scope, GRAPH_INITIALIZER, read_initializer);
  read_each(&reader, &scope, GRAPH_SPARSE_INITIALIZER, read_sparse_initializer);
  read_each(&reader, &scope, GRAPH_INPUT, read_input);
  read_each(&reader, &scope, GRAPH_OUTPUT, read_output);
  read_each(&reader, &scope, GRAPH_VALUE_INFO, read_value_info);
  read_each(&reader, &scope, GRAPH_NODE, read_node);
  onnx_finish_steps(&reader);
  note_undefined(&reader, reader.graph->values);
  format_note_extra(file, "results of nodes that depend on no input, such as Constant",
                    reader.constant_node_count);
  format_note_extra(file, "subgraphs and their tensors", reader.subgraph_count);
  return !file->error;
}
