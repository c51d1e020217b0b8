// Goes through the nodes in order, and asks each one's rule for the shapes of its results. Take
//
//     s = Shape(x);  n = Gather(s, 0);  to = Concat(n, -1);  y = Reshape(x, to)
//
// Once x has a fixed shape, the first three nodes are folded: their results become constants, of
// which only the types are worked out. Reshape's rule then asks for the elements of `to`, and only
// that makes the three folds run. A weight that no shape depends on is never computed here.
//
// What a rule finds stands above what the file states, which may be left over from before somebody
// resized the input. Where there is no rule, or the rule finds nothing, the file's shape stands.
#include "graph/onnx/infer.h"

#include "graph/onnx/operators.h"

#include <stdlib.h>
#include <string.h>

// All the constants that are worked out to find shapes may take this many bytes.
#define INFERENCE_ALLOWANCE (64 << 20)
// A fold of Sum, Min or Max visits each input for each element, so it takes only this many.
#define MOST_COMBINED_INPUTS 16

// How many of a node's first inputs its fold reads. Of the others it needs only the types.
static size_t count_read_inputs(const graph_node *node, const onnx_operator *row) {
  if (row->fold == fold_shape || row->fold == fold_size) return 0;
  return row->fold == fold_cast ? 1 : node->inputs.count;
}

static bool run_fold(onnx_call *call, const onnx_operator *row, const fold_result *result) {
  for (size_t place = 0; place < count_read_inputs(call->node, row); place++) {
    const graph_value *input = node_input(call->node, place);
    if (input && !constant_open(&call->opened[place], call->graph, input)) return false;
  }
  return row->fold(call, result);
}

static bool compute_folded(model_graph *graph, const graph_value *value, void *elements) {
  const graph_node *node = value->writer;
  fold_result result = {.type = &value->onnx->type, .elements = elements};
  if (!onnx_count(result.type)) return true;
  while (node_output(node, result.place) != value) result.place++;
  onnx_call call = {.graph = graph, .node = node};
  call.opened = calloc(node->inputs.count + 1, sizeof *call.opened);
  if (!call.opened) out_of_memory();
  bool ok = run_fold(&call, value->recipe, &result);
  for (size_t place = 0; place < node->inputs.count; place++) constant_close(&call.opened[place]);
  free(call.opened);
  if (call.cause) format_fail(graph->file, "%s %s", node_describe(graph, node), call.cause);
  return ok;
}

static bool can_fold(const graph_node *node, const onnx_operator *row) {
  if (!row->fold) return false;
  if (row->fold == fold_binary && node->inputs.count > MOST_COMBINED_INPUTS) return false;
  if (strcmp(node_string(node, "reduction", "none"), "none") != 0) return false;
  for (size_t place = 0; place < count_read_inputs(node, row); place++) {
    const graph_value *input = node_input(node, place);
    if (input && !(constant_is_known(input) && onnx_is_number(input->onnx->type.code)))
      return false;
  }
  for (size_t place = 0; place < node->outputs.count; place++) {
    const graph_value *output = node_output(node, place);
    if (!output || !output->onnx->is_inferred || !onnx_is_native(output->onnx->type.code))
      return false;
  }
  return true;
}

static bool are_constants(graph_values values) {
  for (size_t i = 0; i < values.count; i++)
    if (values.items[i] && !values.items[i]->is_constant) return false;
  return true;
}

// A node of constants gives constants even if it has no fold, but then nobody can know them.
static void fold(graph_node *node, const onnx_operator *row) {
  node->is_folded = row && can_fold(node, row);
  bool is_constant = node->is_folded || (!node->is_random && are_constants(node->inputs) &&
                                         are_constants(node->captures));
  for (size_t place = 0; place < node->outputs.count; place++) {
    graph_value *output = node_output(node, place);
    if (!output || output->onnx->is_misused) continue;
    output->is_constant = is_constant;
    if (!node->is_folded) continue;
    output->compute = compute_folded;
    output->recipe = row;
  }
}

// The first of the node's inputs whose shape is open, or NULL.
static const graph_value *find_open_input(const graph_node *node) {
  for (size_t place = 0; place < node->inputs.count; place++) {
    const graph_value *input = node_input(node, place);
    if (input && !value_is_fixed(input)) return input;
  }
  return NULL;
}

static bool check_inputs(onnx_call *call, const onnx_operator *row) {
  for (size_t place = 0; place < row->fewest_inputs; place++)
    if (!call_type(call, place)) return call_misfit(call);
  for (size_t place = 0; place < call->node->inputs.count; place++) {
    const onnx_type *type = call_type(call, place);
    for (int axis = 0; type && axis < type->rank; axis++)
      if (type->extent[axis] < 0 || type->extent[axis] > ONNX_MAX_EXTENT)
        return call_fail(call, "has an extent past 2^31 - 1, the limit for working out shapes");
  }
  return true;
}

static bool check_results(onnx_call *call) {
  for (size_t place = 0; place < call->node->outputs.count; place++)
    for (int axis = 0; axis < call->results[place].rank; axis++)
      if (call->results[place].extent[axis] < 0) return call_misfit(call);
  return true;
}

static bool contradicts(const onnx_type *stated, const onnx_type *found) {
  if (stated->code != found->code || stated->rank != found->rank) return true;
  for (int axis = 0; axis < found->rank; axis++)
    if (stated->extent[axis] != EXTENT_UNKNOWN && stated->extent[axis] != found->extent[axis])
      return true;
  return false;
}

// The values whose stated shapes have proved wrong.
typedef struct corrections {
  size_t count;
  const graph_value *first;
} corrections;

static void set_result(model_graph *graph, graph_value *output, const onnx_type *type,
                       corrections *corrected) {
  bool is_wrong = output->onnx->is_stated && contradicts(&output->onnx->type, type);
  if (is_wrong && !corrected->count++) corrected->first = output;
  bool is_open_output = output->onnx->is_edge && !output->problem && !value_is_fixed(output);
  if (is_open_output && !is_wrong) {
    output->open_form = POOL_NEW(&graph->file->memory, tensor_form);
    *output->open_form = output->form;
  }
  onnx_set_type(graph, output, type);
  output->onnx->is_inferred = !output->problem;
}

// Every value downstream of an open one names that first one, which is the one to look at.
static void explain_open(onnx_call *call, graph_value *output, const graph_value *open_input) {
  pool *memory = &call->graph->file->memory;
  const char *node = node_describe(call->graph, call->node);
  if (!open_input) {
    const char *cause = call->cause ? call->cause : "has no rule for that result";
    output->why_open = pool_format(memory, "has no fixed shape: %s %s", node, cause);
    return;
  }
  const graph_value *first = open_input->onnx->open_because_of;
  if (!first) first = open_input;
  output->onnx->open_because_of = first;
  output->why_open = pool_format(memory, "has no fixed shape: it follows from %.200s, which %.600s",
                                 weight_quote(memory, first->name), value_why_open(first));
}

static bool run_rule(onnx_call *call, const onnx_operator *row) {
  if (!row) return call_fail(call, "is an operator that shapec has no rule for");
  size_t count = call->node->outputs.count + ONNX_FEWEST_RESULTS;
  call->results = POOL_ARRAY(&call->graph->file->memory, onnx_type, count);
  return check_inputs(call, row) && row->rule(call) && check_results(call);
}

// A value that is said to be a sequence, say, has its own explanation.
static bool lacks_only_a_shape(const graph_value *value) {
  return !value_is_fixed(value) && (!value->problem || value->problem == onnx_no_shape);
}

static void infer_node(model_graph *graph, graph_node *node, corrections *corrected) {
  const onnx_operator *row = onnx_find_operator(node);
  const graph_value *open_input = find_open_input(node);
  onnx_call call = {.graph = graph, .node = node};
  bool has_results = !open_input && run_rule(&call, row);
  for (size_t place = 0; place < node->outputs.count; place++) {
    graph_value *output = node_output(node, place);
    if (!output || output->onnx->is_misused) continue;
    if (has_results && call.results[place].code != ONNX_UNDEFINED)
      set_result(graph, output, &call.results[place], corrected);
    if (lacks_only_a_shape(output)) explain_open(&call, output, open_input);
  }
  fold(node, row);
}

static bool writes_activation(const graph_node *node) {
  return !are_constants(node->outputs);
}

// The axes of an input or an output keep the names that they got from what the file states.
static void name_axes(model_graph *graph, const graph_node *node) {
  graph_value *input = node_input(node, 0), *output = node_output(node, 0);
  if (!value_is_fixed(input) || !value_is_fixed(output)) return;
  tensor_form input_copy = input->form, output_copy = output->form;
  operand_forms forms = {.input = input->onnx->is_edge ? &input_copy : &input->form,
                         .output = output->onnx->is_edge ? &output_copy : &output->form};
  axes_name_operands(graph->file, onnx_axes_kind(node), &forms);
}

static void list_steps(model_graph *graph) {
  graph->steps.items = NULL;
  graph->steps.count = 0;
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const graph_node *node = graph->nodes.items[i];
    if (!writes_activation(node)) continue;
    graph_add_step(graph, node);
    name_axes(graph, node);
  }
}

static void note_corrections(model_graph *graph, const corrections *corrected) {
  if (!corrected->count) return;
  pool *memory = &graph->file->memory;
  const char *what =
      pool_format(memory, "stated shapes that their nodes contradict, such as that of %s",
                  weight_quote(memory, corrected->first->name));
  format_note_extra(graph->file, what, corrected->count);
}

void onnx_infer(model_graph *graph) {
  corrections corrected = {0};
  constant_share_allowance(graph, INFERENCE_ALLOWANCE);
  for (size_t i = 0; i < graph->nodes.count; i++) {
    graph_node *node = graph->nodes.items[i];
    if (!node->is_folded && node->outputs.count) infer_node(graph, node, &corrected);
  }
  constant_end_sharing(graph);
  note_corrections(graph, &corrected);
  if (!graph->has_stated_steps) list_steps(graph);
}
