// NodeProto. A node that calls one of the model's own functions is replaced by that function's
// nodes, which are read in a scope where the function's parameters name the caller's operands.
// A subgraph, as in If and Loop, is only searched for what it uses of the graph around it.
#include "weights/onnx/reader.h"

#include "graph/onnx/operators.h"

#include <string.h>

// Past this, and past FORMAT_MAX_NESTING calls within calls, a call stays a node of its own.
#define MAX_EXPANDED_BYTES (16 << 20)

enum {
  NODE_INPUT = 1,
  NODE_OUTPUT = 2,
  NODE_NAME = 3,
  NODE_OP_TYPE = 4,
  NODE_ATTRIBUTE = 5,
  NODE_DOMAIN = 7,
  NODE_OVERLOAD = 8
};
enum {
  FUNCTION_NAME = 1,
  FUNCTION_INPUT = 4,
  FUNCTION_OUTPUT = 5,
  FUNCTION_NODE = 7,
  FUNCTION_OPSET = 9,
  FUNCTION_DOMAIN = 10,
  FUNCTION_DEFAULT = 11,
  FUNCTION_OVERLOAD = 13
};
enum { ATTRIBUTE_NAME = 1, ATTRIBUTE_GRAPH = 6, ATTRIBUTE_GRAPHS = 11, ATTRIBUTE_REFERENCE = 21 };
enum { GRAPH_NODE = 1, GRAPH_OUTPUT = 12, VALUE_NAME = 1 };
enum { OPSET_DOMAIN = 1, OPSET_VERSION = 2 };

// A node while it is read.
typedef struct node_reader {
  onnx_reader *reader;
  onnx_scope *scope;
  graph_node node;
  bool has_random_subgraph;
} node_reader;

static const char *find_string(weight_file *file, span message, uint64_t number) {
  return protobuf_string(file, protobuf_bytes(file, message, number));
}

// ONNX's own domain has two spellings.
static const char *find_domain(weight_file *file, span message, uint64_t number) {
  const char *domain = find_string(file, message, number);
  return strcmp(domain, "ai.onnx") == 0 ? "" : domain;
}

void onnx_read_opsets(onnx_reader *reader, onnx_scope *scope, span message, uint64_t tag) {
  weight_file *file = reader->file;
  for (protobuf_field field; protobuf_next(file, &message, &field);) {
    if (field.tag != tag || !format_count_operands(file, 1)) continue;
    int64_t *version = POOL_NEW(reader->memory, int64_t);
    *version = (int64_t)protobuf_find(file, field.bytes, PROTOBUF_VARINT(OPSET_VERSION)).integer;
    map_add(&scope->opsets, reader->memory, find_domain(file, field.bytes, OPSET_DOMAIN), version);
  }
}

// These three fields of a node, or of a function, together name a function.
static const char *function_key(onnx_reader *reader, span message, uint64_t domain, uint64_t name,
                                uint64_t overload) {
  weight_file *file = reader->file;
  return pool_format(reader->memory, "%s\n%s\n%s", find_domain(file, message, domain),
                     find_string(file, message, name), find_string(file, message, overload));
}

void onnx_add_function(onnx_reader *reader, span message) {
  if (!format_count_operands(reader->file, 1)) return;
  span *function = POOL_NEW(reader->memory, span);
  *function = message;
  map_add(&reader->functions, reader->memory,
          function_key(reader, message, FUNCTION_DOMAIN, FUNCTION_NAME, FUNCTION_OVERLOAD),
          function);
}

// A name that the scope lacks is the subgraph's own.
static void capture(node_reader *current, span name_bytes) {
  onnx_reader *reader = current->reader;
  const char *name = format_name(reader->file, name_bytes);
  if (!name || !*name || !format_count_operands(reader->file, 1)) return;
  graph_value *value = map_get(&current->scope->values, name);
  bool exists = value && (value->writer || value->onnx->is_initializer || !value->is_constant);
  if (exists) LIST_PUSH(reader->memory, current->node.captures, value);
}

static void search_attribute(node_reader *current, span attribute, int depth);

static void search_node(node_reader *current, span message, int depth) {
  weight_file *file = current->reader->file;
  if (onnx_is_random(find_string(file, message, NODE_OP_TYPE))) current->has_random_subgraph = true;
  for (protobuf_field field; protobuf_next(file, &message, &field);) {
    if (field.tag == PROTOBUF_BYTES(NODE_INPUT)) capture(current, field.bytes);
    if (field.tag == PROTOBUF_BYTES(NODE_ATTRIBUTE)) search_attribute(current, field.bytes, depth);
  }
}

static void search_subgraph(node_reader *current, span graph, int depth) {
  weight_file *file = current->reader->file;
  if (depth > FORMAT_MAX_NESTING)
    format_fail(file, "its subgraphs nest past the limit of %d levels", FORMAT_MAX_NESTING);
  current->reader->subgraph_count++;
  for (protobuf_field field; protobuf_next(file, &graph, &field);) {
    if (field.tag == PROTOBUF_BYTES(GRAPH_NODE)) search_node(current, field.bytes, depth);
    if (field.tag == PROTOBUF_BYTES(GRAPH_OUTPUT))
      capture(current, protobuf_bytes(file, field.bytes, VALUE_NAME));
  }
}

static void search_attribute(node_reader *current, span attribute, int depth) {
  for (protobuf_field field; protobuf_next(current->reader->file, &attribute, &field);)
    if (field.tag == PROTOBUF_BYTES(ATTRIBUTE_GRAPH) ||
        field.tag == PROTOBUF_BYTES(ATTRIBUTE_GRAPHS))
      search_subgraph(current, field.bytes, depth + 1);
}

// In a function, an attribute may stand for one of the caller's, and is absent if that one is.
static void add_attribute(node_reader *current, span message) {
  onnx_reader *reader = current->reader;
  weight_file *file = reader->file;
  span reference = protobuf_bytes(file, message, ATTRIBUTE_REFERENCE);
  if (!format_count_operands(file, 1)) return;
  if (!reference.size || !current->scope->caller) {
    search_attribute(current, message, 0);
    LIST_PUSH(reader->memory, current->node.attributes, onnx_read_attribute(reader, message));
    return;
  }
  const graph_attribute *given =
      map_get(&current->scope->attributes, protobuf_string(file, reference));
  if (!given) return;
  graph_attribute attribute = *given;
  attribute.name = find_string(file, message, ATTRIBUTE_NAME);
  LIST_PUSH(reader->memory, current->node.attributes, attribute);
}

// An empty name stands for an optional operand that is not given.
static void add_operand(node_reader *current, graph_values *operands, span name_bytes) {
  onnx_reader *reader = current->reader;
  const char *name = format_name(reader->file, name_bytes);
  graph_value *value = NULL;
  if (name && *name && !map_get(&current->scope->absent, name))
    value = onnx_find_value(reader, current->scope, name);
  else
    format_count_operands(reader->file, 1);
  LIST_PUSH(reader->memory, *operands, value);
}

static void read_fields(node_reader *current, span message) {
  weight_file *file = current->reader->file;
  graph_node *node = &current->node;
  const char *name = find_string(file, message, NODE_NAME);
  const char *domain = find_domain(file, message, NODE_DOMAIN);
  const int64_t *version = map_get(&current->scope->opsets, domain);
  node->kind = format_name(file, protobuf_bytes(file, message, NODE_OP_TYPE));
  node->name = *name ? name : NULL;
  node->domain = *domain ? domain : NULL;
  node->version = version ? *version : 1;
  for (protobuf_field field; protobuf_next(file, &message, &field);) {
    switch (field.tag) {
    case PROTOBUF_BYTES(NODE_INPUT): add_operand(current, &node->inputs, field.bytes); break;
    case PROTOBUF_BYTES(NODE_OUTPUT): add_operand(current, &node->outputs, field.bytes); break;
    case PROTOBUF_BYTES(NODE_ATTRIBUTE): add_attribute(current, field.bytes); break;
    default: break;
    }
  }
}

// Lets each of the function's parameters with that field number name one of the operands.
static void bind_parameters(onnx_reader *reader, onnx_scope *scope, span function, uint64_t number,
                            graph_values operands) {
  size_t place = 0;
  for (protobuf_field field; protobuf_next(reader->file, &function, &field);) {
    if (field.tag != PROTOBUF_BYTES(number)) continue;
    const char *name = protobuf_string(reader->file, field.bytes);
    graph_value *value = place < operands.count ? operands.items[place] : NULL;
    place++;
    if (value)
      map_add(&scope->values, reader->memory, name, value);
    else if (number == FUNCTION_INPUT)
      map_add(&scope->absent, reader->memory, name, scope);
  }
}

// The caller's attributes go in first, so that they stand before the function's defaults.
static void bind_attributes(onnx_reader *reader, onnx_scope *scope, span function) {
  for (size_t i = 0; i < scope->caller->attributes.count; i++) {
    graph_attribute *given = &scope->caller->attributes.items[i];
    map_add(&scope->attributes, reader->memory, given->name, given);
  }
  for (protobuf_field field; protobuf_next(reader->file, &function, &field);) {
    if (field.tag != PROTOBUF_BYTES(FUNCTION_DEFAULT)) continue;
    graph_attribute *fallback = POOL_NEW(reader->memory, graph_attribute);
    *fallback = onnx_read_attribute(reader, field.bytes);
    map_add(&scope->attributes, reader->memory, fallback->name, fallback);
  }
}

// Returns whether any of them is an activation.
static bool mark_read(graph_values operands) {
  bool has_activation = false;
  for (size_t i = 0; i < operands.count; i++) {
    graph_value *value = operands.items[i];
    if (!value) continue;
    value->onnx->is_read = true;
    has_activation |= !value->is_constant;
  }
  return has_activation;
}

// Shapes that a function states hold for some of its calls at most, so they are not read.
static const graph_node *expand_call(const node_reader *current, span function) {
  onnx_reader *reader = current->reader;
  graph_node *call = POOL_NEW(reader->memory, graph_node);
  *call = current->node;
  mark_read(call->inputs);
  reader->expanded_bytes += function.size;
  onnx_scope scope = {.caller = call, .depth = current->scope->depth + 1};
  onnx_read_opsets(reader, &scope, function, PROTOBUF_BYTES(FUNCTION_OPSET));
  bind_parameters(reader, &scope, function, FUNCTION_INPUT, call->inputs);
  bind_parameters(reader, &scope, function, FUNCTION_OUTPUT, call->outputs);
  bind_attributes(reader, &scope, function);
  for (protobuf_field field; protobuf_next(reader->file, &function, &field);)
    if (field.tag == PROTOBUF_BYTES(FUNCTION_NODE)) onnx_read_node(reader, &scope, field.bytes);
  return reader->file->error ? NULL : call;
}

// ONNX requires that one node writes a value, before any reads it. A value that breaks this has no
// life that an arena could plan for.
static const char *find_misuse(const graph_value *output) {
  if (output->writer || output->onnx->is_initializer || !output->is_constant)
    return "is given a value more than once";
  return output->onnx->is_read ? "is read before the node that writes it" : NULL;
}

// Dropout is random only in training, which its third input turns on.
static bool is_random(const node_reader *current) {
  const graph_node *node = &current->node;
  if (node->domain) return current->has_random_subgraph;
  return current->has_random_subgraph || onnx_is_random(node->kind) ||
         (strcmp(node->kind, "Dropout") == 0 && node_input(node, 2));
}

static const graph_node *add_node(node_reader *current) {
  graph_node *node = &current->node;
  node->is_random = is_random(current);
  bool reads_activation = mark_read(node->inputs);
  reads_activation |= mark_read(node->captures);
  for (size_t i = 0; i < node->outputs.count; i++) {
    graph_value *output = node->outputs.items[i];
    if (!output) continue;
    const char *misuse = find_misuse(output);
    if (misuse) output->problem = misuse;
    output->onnx->is_misused = misuse != NULL;
    output->is_constant = !misuse && !reads_activation && !node->is_random;
    output->writer = node;
  }
  node = graph_add_node(current->reader->graph, node);
  if (!node->domain && strcmp(node->kind, "Constant") == 0 && !reads_activation)
    onnx_define_constant(current->reader, current->scope, node);
  return node;
}

const graph_node *onnx_read_node(onnx_reader *reader, onnx_scope *scope, span message) {
  node_reader current = {.reader = reader, .scope = scope};
  read_fields(&current, message);
  if (reader->file->error || !format_count_operands(reader->file, 1)) return NULL;
  const span *function = map_get(
      &reader->functions, function_key(reader, message, NODE_DOMAIN, NODE_OP_TYPE, NODE_OVERLOAD));
  bool can_expand = function && scope->depth < FORMAT_MAX_NESTING &&
                    reader->expanded_bytes + function->size <= MAX_EXPANDED_BYTES;
  return can_expand ? expand_call(&current, *function) : add_node(&current);
}
