#include "graph/graph.h"

#include "weights/format.h"

#include <string.h>

model_graph *graph_create(weight_file *file) {
  file->graph = POOL_NEW(&file->memory, model_graph);
  file->graph->file = file;
  return file->graph;
}

graph_value *graph_add_derived(model_graph *graph, const char *name) {
  pool *memory = &graph->file->memory;
  graph_value *value = POOL_NEW(memory, graph_value);
  value->name = name;
  value->index = graph->values.count;
  LIST_PUSH(memory, graph->values, value);
  return value;
}

graph_value *graph_add_value(model_graph *graph, const char *name) {
  if (!name || !format_count_tensor(graph->file)) return NULL;
  return graph_add_derived(graph, name);
}

// The weight has been counted against the limit of tensors already.
graph_value *graph_add_stored(model_graph *graph, const weight *item) {
  graph_value *value = graph_add_derived(graph, item->key);
  value->form = item->form;
  value->is_constant = true;
  value->stored = item;
  return value;
}

graph_node *graph_add_node(model_graph *graph, const graph_node *node) {
  pool *memory = &graph->file->memory;
  graph_node *copy = POOL_NEW(memory, graph_node);
  *copy = *node;
  copy->index = graph->nodes.count;
  for (size_t i = 0; i < copy->outputs.count; i++)
    if (copy->outputs.items[i]) copy->outputs.items[i]->writer = copy;
  LIST_PUSH(memory, graph->nodes, copy);
  return copy;
}

static void add_activations(pool *memory, graph_values *list, graph_values operands) {
  for (size_t i = 0; i < operands.count; i++) {
    graph_value *value = operands.items[i];
    if (value && !value->is_constant) LIST_PUSH(memory, *list, value);
  }
}

void graph_add_step(model_graph *graph, const graph_node *node) {
  pool *memory = &graph->file->memory;
  graph_step step = {.kind = node->kind, .node = node, .number = graph->steps.count};
  add_activations(memory, &step.reads, node->inputs);
  add_activations(memory, &step.reads, node->captures);
  add_activations(memory, &step.writes, node->outputs);
  LIST_PUSH(memory, graph->steps, step);
}

void node_add_integer(model_graph *graph, graph_node *node, const char *name, int64_t integer) {
  pool *memory = &graph->file->memory;
  int64_t *copy = POOL_NEW(memory, int64_t);
  *copy = integer;
  graph_attribute attribute = {
      .name = name, .kind = ATTRIBUTE_INTEGERS, .count = 1, .integers = copy};
  LIST_PUSH(memory, node->attributes, attribute);
}

void node_add_real(model_graph *graph, graph_node *node, const char *name, double real) {
  pool *memory = &graph->file->memory;
  double *copy = POOL_NEW(memory, double);
  *copy = real;
  graph_attribute attribute = {.name = name, .kind = ATTRIBUTE_REALS, .count = 1, .reals = copy};
  LIST_PUSH(memory, node->attributes, attribute);
}

void node_add_string(model_graph *graph, graph_node *node, const char *name, const char *string) {
  pool *memory = &graph->file->memory;
  const char **list = POOL_NEW(memory, const char *);
  *list = string;
  graph_attribute attribute = {
      .name = name, .kind = ATTRIBUTE_STRINGS, .count = 1, .strings = list};
  LIST_PUSH(memory, node->attributes, attribute);
}

bool value_is_fixed(const graph_value *value) {
  return value && !value->problem && form_bytes(&value->form) >= 0;
}

const char *value_why_open(const graph_value *value) {
  if (value->why_open) return value->why_open;
  return value->problem ? value->problem : "has an extent that is not fixed";
}

int64_t form_count(const tensor_form *form) {
  int64_t count = 1;
  for (int axis = 0; axis < form->rank; axis++) count *= form->extent[axis];
  return count;
}

bool kind_is_among(const char *kind, const char *kinds) {
  size_t length = strlen(kind);
  if (!length || strchr(kind, ' ')) return false;
  for (const char *at = strstr(kinds, kind); at; at = strstr(at + length, kind)) {
    bool starts_word = at == kinds || at[-1] == ' ';
    if (starts_word && (!at[length] || at[length] == ' ')) return true;
  }
  return false;
}

graph_value *node_input(const graph_node *node, size_t place) {
  return place < node->inputs.count ? node->inputs.items[place] : NULL;
}

graph_value *node_output(const graph_node *node, size_t place) {
  return place < node->outputs.count ? node->outputs.items[place] : NULL;
}

const graph_attribute *node_attribute(const graph_node *node, const char *name,
                                      attribute_kind kind) {
  for (size_t i = 0; i < node->attributes.count; i++) {
    const graph_attribute *attribute = &node->attributes.items[i];
    if (attribute->kind == kind && strcmp(attribute->name, name) == 0) return attribute;
  }
  return NULL;
}

int64_t node_integer(const graph_node *node, const char *name, int64_t absent) {
  const graph_attribute *attribute = node_attribute(node, name, ATTRIBUTE_INTEGERS);
  return attribute && attribute->count ? attribute->integers[0] : absent;
}

double node_real(const graph_node *node, const char *name, double absent) {
  const graph_attribute *attribute = node_attribute(node, name, ATTRIBUTE_REALS);
  return attribute && attribute->count ? attribute->reals[0] : absent;
}

const char *node_string(const graph_node *node, const char *name, const char *absent) {
  const graph_attribute *attribute = node_attribute(node, name, ATTRIBUTE_STRINGS);
  return attribute && attribute->count ? attribute->strings[0] : absent;
}

// An operator's name comes from the file, so it is quoted unless it is a plain word.
static const char *spell_kind(pool *memory, const char *kind) {
  static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  bool is_word = *kind && !kind[strspn(kind, plain)];
  return is_word ? kind : weight_quote(memory, kind);
}

const char *node_describe(const model_graph *graph, const graph_node *node) {
  pool *memory = &graph->file->memory;
  const char *kind = spell_kind(memory, node->kind);
  if (node->name)
    return pool_format(memory, "the %s node %s", kind, weight_quote(memory, node->name));
  const graph_value *output = node_output(node, 0);
  if (!output) return pool_format(memory, "node %zu, a %s", node->index, kind);
  return pool_format(memory, "the %s node that writes %s", kind,
                     weight_quote(memory, output->name));
}
