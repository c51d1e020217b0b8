// TFLite keeps state in two ways. A resource variable is named by VAR_HANDLE, and is copied out and
// in by READ_VARIABLE and ASSIGN_VARIABLE. A variable tensor is an operand that a recurrent
// operator updates where it lies.
#include "network/moves.h"
#include "network/tflite/translator.h"

#include <string.h>

typedef struct variable {
  const net_tensor *start; // what the setup assigns, or NULL
  const net_tensor *state; // NULL until the model itself uses it
} variable;

static bool nothing(tflite_translator *t) {
  (void)t;
  return true;
}

// The subgraph that it calls has been translated already, as the nodes before it.
static bool call_once(tflite_translator *t) {
  return !t->node->is_folded;
}

// Handles of one name, in any subgraph, are one variable.
static variable *find_variable(tflite_translator *t) {
  pool *memory = t->net->memory;
  const graph_value *handle = node_input(t->node, 0);
  const graph_node *maker = handle ? handle->writer : NULL;
  if (!maker || maker->domain || strcmp(maker->kind, "VAR_HANDLE") != 0)
    return net_fail(t->net, "has a variable that does not come straight from a VAR_HANDLE");
  const char *container = node_string(maker, "container", "");
  const char *key = pool_format(memory, "%zu %s%s", strlen(container), container,
                                node_string(maker, "shared_name", ""));
  variable *fresh = POOL_NEW(memory, variable);
  variable *known = map_add(&t->variables, memory, key, fresh);
  return known ? known : fresh;
}

// The first use gives the variable its form.
static const net_tensor *state_of(const tflite_translator *t, variable *found,
                                  const net_form *form) {
  if (found->state) return found->state;
  const net_tensor *start = found->start;
  if (start && start->form.dtype != form->dtype)
    return net_fail(t->net, "gives a variable another type than it starts with");
  if (start) start = net_reshape(t->net, start, form->rank, form->extent);
  found->state = net_state(t->net, form, start);
  return found->state;
}

static bool read_variable(tflite_translator *t) {
  variable *found = find_variable(t);
  net_form form = tflite_result_form(t);
  if (!found) return true;
  return tflite_finish(t, net_copy(t->net, state_of(t, found, &form)));
}

static bool assign_variable(tflite_translator *t) {
  variable *found = find_variable(t);
  const net_tensor *value = tflite_input(t, 1);
  if (!found || !value) return true;
  if (!t->node->is_folded)
    net_write_state(t->net, state_of(t, found, &value->form), value);
  else if (value->origin != NET_CONSTANT || found->state)
    net_fail(t->net, "sets up a variable that is in use already, or with what is no constant");
  else
    found->start = value;
  return true;
}

// An operand of a recurrent operator. One that is not given is like the operand at `model`.
typedef struct named_operand {
  const char *name, *axes;
  size_t model;
} named_operand;

static void add_operand(const tflite_translator *t, net_operator *op, size_t place,
                        const named_operand *named) {
  network *net = t->net;
  const net_tensor *tensor = net_optional_operand(net, node_input(t->node, place));
  if (tensor && tensor->origin == NET_STATE) {
    net_add_update(op, named->name, tensor, named->axes);
  } else if (tensor) {
    net_add_input(op, named->name, tensor, named->axes);
  } else {
    shape_dtype dtype = net_form_of(net, node_input(t->node, named->model)).dtype;
    int rank = strchr(named->axes, ' ') ? 2 : 1;
    net_add_input(op, named->name, net_absent(net, dtype, rank), named->axes);
  }
}

static bool is_variable(const tflite_translator *t, size_t place) {
  const graph_value *value = node_input(t->node, place);
  return value && value->is_state;
}

static void add_all_quantisation(net_operator *op) {
  size_t count = op->fields.count;
  for (size_t i = 0; i < count; i++)
    net_add_quantisation(op, op->fields.items[i]->name, &op->fields.items[i]->tensor->form);
}

// These have a fused activation that need not be a clamp, so kernels get TFLite's number for it.
static void add_option(const tflite_translator *t, net_operator *op, const char *name) {
  net_add_option(op, name, node_integer(t->node, name, 0), 0);
}

static bool svdf(tflite_translator *t) {
  static const named_operand operands[] = {{"input", "n c", 0},
                                           {"feature_filter", "filter in", 1},
                                           {"time_filter", "filter time", 2},
                                           {"bias", "out", 1},
                                           {"state", "n i", 4}};
  if (!is_variable(t, 4)) return false;
  network *net = t->net;
  net_form result = tflite_result_form(t);
  net_operator *op = net_add_operator(net, "svdf");
  for (size_t place = 0; place < COUNT_OF(operands); place++) {
    if (place == 3 && !node_input(t->node, place)) {
      shape_dtype dtype = net_is_float(result.dtype) ? result.dtype : SHAPE_I32;
      net_form bias = net_make_form(net, dtype, 1, result.extent + 1);
      net_add_input(op, "bias", net_filled(net, &bias, 0), "out")->need = NET_OPTIONAL;
    } else {
      add_operand(t, op, place, &operands[place]);
    }
  }
  net_add_output(op, "output", &result, "n c");
  add_all_quantisation(op);
  net_field *bias_scale = net_find_field(op, "bias_scale");
  if (bias_scale) bias_scale->need = NET_OPTIONAL;
  net_add_integer(op, "rank", node_integer(t->node, "rank", 0))->need = NET_OPTIONAL;
  add_option(t, op, "fused_activation_function");
  add_option(t, op, "asymmetric_quantize_inputs");
  return tflite_finish(t, net_result(op));
}

enum { LSTM_FILTER = 2, LSTM_BIAS = 13, LSTM_HIDDEN = 18, LSTM_CELL };

static const named_operand lstm_operands[] = {
    {"input_gate_filter", "out in", LSTM_FILTER},
    {"forget_gate_filter", "out in", LSTM_FILTER},
    {"cell_gate_filter", "out in", LSTM_FILTER},
    {"output_gate_filter", "out in", LSTM_FILTER},
    {"input_gate_recurrent", "out in", LSTM_FILTER},
    {"forget_gate_recurrent", "out in", LSTM_FILTER},
    {"cell_gate_recurrent", "out in", LSTM_FILTER},
    {"output_gate_recurrent", "out in", LSTM_FILTER},
    {"input_gate_peephole", "out", LSTM_CELL},
    {"forget_gate_peephole", "out", LSTM_CELL},
    {"output_gate_peephole", "out", LSTM_CELL},
    {"input_gate_bias", "out", LSTM_BIAS},
    {"forget_gate_bias", "out", LSTM_BIAS},
    {"cell_gate_bias", "out", LSTM_BIAS},
    {"output_gate_bias", "out", LSTM_BIAS},
    {"projection_filter", "out in", LSTM_FILTER},
    {"projection_bias", "projected", LSTM_BIAS},
    {"hidden_state", "n c", LSTM_HIDDEN},
    {"cell_state", "n c", LSTM_CELL},
    {"input_gate_norm", "out", LSTM_CELL},
    {"forget_gate_norm", "out", LSTM_CELL},
    {"cell_gate_norm", "out", LSTM_CELL},
    {"output_gate_norm", "out", LSTM_CELL},
};

static void add_clip(const tflite_translator *t, net_operator *op, const char *name) {
  double bound = node_real(t->node, name, 0);
  net_field *field = net_add_real(op, name, bound);
  if (bound == 0) field->need = NET_OPTIONAL;
}

// A kernel sees the batch first, whichever order the file has.
static bool sequence_lstm(tflite_translator *t) {
  static const int swapped[] = {1, 0, 2}, kept[] = {0, 1, 2};
  network *net = t->net;
  net_form result = tflite_result_form(t);
  bool is_usual = !node_integer(t->node, "diagonal_recurrent_tensors", 0) && result.rank == 3 &&
                  net_form_of(net, node_input(t->node, 0)).rank == 3;
  if (!is_usual || !is_variable(t, LSTM_HIDDEN) || !is_variable(t, LSTM_CELL)) return false;
  const int *axes = node_integer(t->node, "time_major", 0) ? swapped : kept;
  const net_tensor *input = net_transpose(net, tflite_input(t, 0), axes);
  net_form output = result;
  for (int axis = 0; axis < 3; axis++) output.extent[axis] = result.extent[axes[axis]];

  net_operator *op = net_add_operator(net, "unidirectional_sequence_lstm");
  net_add_input(op, "input", input, "n time c");
  net_add_output(op, "output", &output, "n time c");
  for (size_t i = 0; i < COUNT_OF(lstm_operands); i++) add_operand(t, op, i + 1, &lstm_operands[i]);
  add_all_quantisation(op);
  net_add_intermediates(op, t->node);
  add_clip(t, op, "cell_clip");
  add_clip(t, op, "proj_clip");
  add_option(t, op, "fused_activation_function");
  add_option(t, op, "asymmetric_quantize_inputs");
  return tflite_finish(t, net_transpose(net, net_result(op), axes));
}

static const tflite_rule_row rules[] = {
    {"VAR_HANDLE", nothing},
    {"CALL_ONCE", call_once},
    {"READ_VARIABLE", read_variable},
    {"ASSIGN_VARIABLE", assign_variable},
    {"SVDF", svdf},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", sequence_lstm},
};

tflite_rule *tflite_find_stateful(const char *kind) {
  return tflite_search(rules, COUNT_OF(rules), kind);
}
