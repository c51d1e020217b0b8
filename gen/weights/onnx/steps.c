// The steps as the file states them, before anything is inferred or folded: one for each node of
// the main graph that follows from an input or is random.
//
// If the file fixes every shape that those steps need, they are the arena's steps, even where a
// node only does arithmetic on shapes. Programs name them, so they must not change as shapec learns
// to fold more. For the same reason the steps that follow from an input are numbered first, and the
// axes of weights, inputs and outputs are named here, from what the file itself says.
#include "weights/onnx/reader.h"

#include "graph/onnx/operators.h"

static bool any_follows_input(graph_values values) {
  for (size_t i = 0; i < values.count; i++)
    if (values.items[i] && values.items[i]->onnx->follows_input) return true;
  return false;
}

static bool follows_input(const graph_node *node) {
  return any_follows_input(node->inputs) || any_follows_input(node->captures);
}

static tensor_form *stated_form(graph_value *value) {
  return value && value->onnx->follows_input && value->onnx->is_stated ? &value->form : NULL;
}

static void name_axes(onnx_reader *reader, const graph_step *step) {
  const graph_node *node = step->node;
  operand_forms forms = {.input = stated_form(node_input(node, 0))};
  if (step->writes.count) forms.output = stated_form(step->writes.items[0]);
  for (size_t place = 0; place < COUNT_OF(forms.weights); place++) {
    const graph_value *value = node_input(node, place);
    weight *item = value ? map_get(&reader->file->by_key, value->name) : NULL;
    if (item) forms.weights[place] = &item->form;
  }
  axes_name_operands(reader->file, onnx_axes_kind(node), &forms);
}

static void add_activations(onnx_reader *reader, graph_values *list, graph_values operands) {
  for (size_t i = 0; i < operands.count; i++) {
    graph_value *value = operands.items[i];
    if (value && (!value->is_constant || value->onnx->follows_input))
      LIST_PUSH(reader->memory, *list, value);
  }
}

void onnx_add_step(onnx_reader *reader, const graph_node *node) {
  bool is_from_input = follows_input(node);
  for (size_t i = 0; is_from_input && i < node->outputs.count; i++)
    if (node->outputs.items[i]) node->outputs.items[i]->onnx->follows_input = true;
  graph_step step = {.kind = node->kind, .node = node};
  add_activations(reader, &step.reads, node->inputs);
  add_activations(reader, &step.reads, node->captures);
  add_activations(reader, &step.writes, node->outputs);
  if (!step.reads.count && !step.writes.count) {
    reader->constant_node_count++;
    return;
  }
  if (is_from_input) name_axes(reader, &step);
  LIST_PUSH(reader->memory, reader->graph->steps, step);
}

static bool is_needed(const graph_value *value) {
  return value->onnx->is_read || value->onnx->is_edge;
}

static bool are_stated(graph_values values) {
  for (size_t i = 0; i < values.count; i++) {
    const graph_value *value = values.items[i];
    if (value->onnx->follows_input && is_needed(value) && !value_is_fixed(value)) return false;
  }
  return true;
}

// A result that nothing reads, and whose shape the file does not fix, is no member.
static void drop_unstated_writes(graph_step *step) {
  size_t kept = 0;
  for (size_t i = 0; i < step->writes.count; i++) {
    graph_value *value = step->writes.items[i];
    if (is_needed(value) || value_is_fixed(value)) step->writes.items[kept++] = value;
  }
  step->writes.count = kept;
}

void onnx_finish_steps(onnx_reader *reader) {
  model_graph *graph = reader->graph;
  size_t count = 0;
  bool is_stated = true;
  for (size_t i = 0; i < graph->steps.count; i++) {
    graph_step *step = &graph->steps.items[i];
    if (follows_input(step->node)) step->number = count++;
    is_stated = is_stated && are_stated(step->reads) && are_stated(step->writes);
  }
  graph->has_stated_steps = is_stated && count > 0;
  for (size_t i = 0; i < graph->steps.count; i++) {
    graph_step *step = &graph->steps.items[i];
    if (!follows_input(step->node)) step->number = count++;
    drop_unstated_writes(step);
  }
}
