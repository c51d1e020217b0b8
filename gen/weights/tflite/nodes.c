// The operators of a TFLite subgraph, as the nodes of a graph. Those of the first subgraph are also
// its steps. CALL_ONCE names a subgraph that gives the variables their first values; that one's
// nodes come before it, and count as folded, since they do not run with the steps.
#include "weights/tflite/operators.h"
#include "weights/tflite/reading.h"

#include <inttypes.h>
#include <string.h>

enum {
  OPERATOR_CODE_INDEX,
  OPERATOR_INPUTS,
  OPERATOR_OUTPUTS,
  OPERATOR_MUTATED_INPUTS = 7,
  OPERATOR_INTERMEDIATES
};
enum { CODE_OLD_BUILTIN, CODE_CUSTOM, CODE_VERSION, CODE_BUILTIN };

// By place, with NULL for an operand that is not given.
static graph_values read_operands(const tflite_subgraph *subgraph, flat_vector indices) {
  weight_file *file = subgraph->model->file;
  graph_values values = {0};
  if (!format_count_operands(file, indices.count)) return values;
  for (size_t i = 0; i < indices.count; i++) {
    const tflite_tensor *tensor = tflite_find_tensor(subgraph, indices, i);
    LIST_PUSH(&file->memory, values, tensor ? tensor->value : NULL);
  }
  return values;
}

static graph_values read_edges(const tflite_subgraph *subgraph, flat_vector indices) {
  graph_values all = read_operands(subgraph, indices), given = {0};
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i]) LIST_PUSH(&subgraph->model->file->memory, given, all.items[i]);
  return given;
}

// Tensors with no fixed size live outside the interpreter's arena, so steps do not name them.
static graph_values read_activations(const tflite_subgraph *subgraph, flat_vector indices) {
  weight_file *file = subgraph->model->file;
  graph_values values = {0};
  for (size_t i = 0; i < indices.count; i++) {
    tflite_tensor *tensor = tflite_find_tensor(subgraph, indices, i);
    if (!tensor || tensor->value->is_constant) continue;
    if (!tensor->is_sizeless) {
      LIST_PUSH(&file->memory, values, tensor->value);
    } else if (!tensor->is_omitted && !tensor->is_edge) {
      format_omit(file, "activation", tensor->key, tensor->value->problem);
      tensor->is_omitted = true;
    }
  }
  return values;
}

// Codes past 127 did not fit the old field, so the larger of the two is the true one.
static void read_code(graph_node *node, flat_table code) {
  node->version = flat_has(code, CODE_VERSION) ? flat_int32(code, CODE_VERSION) : 1;
  span custom = flat_list(code, CODE_CUSTOM, 1).bytes;
  if (custom.size) {
    node->kind = format_name(code.file, custom);
    node->domain = "custom";
    return;
  }
  uint64_t old = flat_integer(code, CODE_OLD_BUILTIN, 1);
  uint64_t builtin = flat_integer(code, CODE_BUILTIN, 4);
  node->kind = tflite_operator_name(old > builtin ? old : builtin);
}

static tensor_form *activation_form(const tflite_tensor *tensor) {
  bool has_form = tensor && !tensor->value->is_constant && !tensor->value->problem;
  return has_form ? &tensor->value->form : NULL;
}

static void name_axes(const tflite_subgraph *subgraph, const char *kind, flat_vector inputs,
                      flat_vector outputs) {
  operand_forms forms = {.input = activation_form(tflite_find_tensor(subgraph, inputs, 0)),
                         .output = activation_form(tflite_find_tensor(subgraph, outputs, 0))};
  for (size_t place = 0; place < COUNT_OF(forms.weights); place++) {
    const tflite_tensor *tensor = tflite_find_tensor(subgraph, inputs, place);
    if (tensor && tensor->item) forms.weights[place] = &tensor->item->form;
  }
  axes_name_operands(subgraph->model->file, kind, &forms);
}

static void mark_mutated(const graph_node *node, flat_vector flags) {
  for (size_t i = 0; i < flags.count && i < node->inputs.count; i++) {
    graph_value *value = node->inputs.items[i];
    if (flags.bytes.bytes[i] && value && !value->is_constant) value->is_state = true;
  }
}

static bool is_builtin(const graph_node *node, const char *kind) {
  return !node->domain && strcmp(node->kind, kind) == 0;
}

// What an operator says of its operands' bytes, and of where they must lie.
static void heed_operator(model_graph *graph, const graph_node *node) {
  graph_value *filter = node_input(node, 1);
  if (is_builtin(node, "FULLY_CONNECTED") && node_integer(node, "weights_format", 0) && filter) {
    filter->remark = "shuffled in blocks of 4 by 16, with the sign bits flipped";
    filter->quantisation.problem = "is stored in TFLite's shuffled format";
  }
  if (node->domain && strcmp(node->kind, "ethos-u") == 0 && !graph->obstacle)
    graph->obstacle = "Vela has compiled it for an Ethos-U, which fixes where its tensors lie";
}

static bool read_setup(const tflite_subgraph *subgraph, const graph_node *call) {
  tflite_model *model = subgraph->model;
  int64_t index = node_integer(call, "init_subgraph_index", 0);
  if (subgraph->index != 0 || index <= 0 || (uint64_t)index >= model->subgraphs.count) return true;
  return model->is_subgraph_read[index] || tflite_read_subgraph(model, (size_t)index);
}

static bool read_operator(const tflite_subgraph *subgraph, flat_table table) {
  const tflite_model *model = subgraph->model;
  weight_file *file = model->file;
  model_graph *graph = file->graph;
  uint64_t code = flat_integer(table, OPERATOR_CODE_INDEX, 4);
  if (code >= model->codes.count)
    return format_fail(file, "an operator has code %" PRIu64 ", but there are only %zu", code,
                       model->codes.count);
  flat_vector inputs = flat_list(table, OPERATOR_INPUTS, 4);
  flat_vector outputs = flat_list(table, OPERATOR_OUTPUTS, 4);
  graph_node draft = {.is_folded = subgraph->index != 0};
  read_code(&draft, flat_table_at(model->codes, (size_t)code));
  draft.inputs = read_operands(subgraph, inputs);
  draft.outputs = read_operands(subgraph, outputs);
  draft.intermediates = read_operands(subgraph, flat_list(table, OPERATOR_INTERMEDIATES, 4));
  if (file->error || !format_count_operands(file, 1)) return false;
  tflite_read_options(graph, &draft, table);
  if (is_builtin(&draft, "CALL_ONCE") && !read_setup(subgraph, &draft)) return false;

  const graph_node *node = graph_add_node(graph, &draft);
  mark_mutated(node, flat_list(table, OPERATOR_MUTATED_INPUTS, 1));
  heed_operator(graph, node);
  tflite_settle_extents(subgraph, node, inputs, outputs);
  if (node->is_folded) return !file->error;
  name_axes(subgraph, node->kind, inputs, outputs);
  graph_step step = {.kind = node->kind, .node = node, .number = graph->steps.count};
  step.reads = read_activations(subgraph, inputs);
  step.writes = read_activations(subgraph, outputs);
  LIST_PUSH(&file->memory, graph->steps, step);
  return !file->error;
}

// An input whose rank is not stated gets its shape from the program that runs the model.
static void mark_rankless_inputs(const tflite_subgraph *subgraph, flat_vector inputs) {
  for (size_t i = 0; i < inputs.count && subgraph->states_ranks; i++) {
    const tflite_tensor *tensor = tflite_find_tensor(subgraph, inputs, i);
    if (tensor && tensor->lacks_rank && !tensor->is_sizeless)
      tensor->value->problem = "has no shape in the file";
  }
}

bool tflite_read_subgraph(tflite_model *model, size_t index) {
  weight_file *file = model->file;
  flat_table table = flat_table_at(model->subgraphs, index);
  tflite_subgraph subgraph = {.model = model, .index = index};
  model->is_subgraph_read[index] = true;
  if (!tflite_read_tensors(&subgraph, table)) return false;
  if (index == 0) {
    flat_vector inputs = flat_list(table, SUBGRAPH_INPUTS, 4);
    file->graph->inputs = read_edges(&subgraph, inputs);
    file->graph->outputs = read_edges(&subgraph, flat_list(table, SUBGRAPH_OUTPUTS, 4));
    mark_rankless_inputs(&subgraph, inputs);
  }
  flat_vector operators = flat_list(table, SUBGRAPH_OPERATORS, 4);
  for (size_t i = 0; i < operators.count && !file->error; i++)
    read_operator(&subgraph, flat_table_at(operators, i));
  return !file->error;
}
