// RNN, GRU and LSTM, with the options that exporters write for the usual layers.
#include "network/onnx/translation.h"

#include <string.h>

enum { INPUT_BIAS = 3, INPUT_LENGTHS, INPUT_STATE, INPUT_CELL, INPUT_PEEPHOLES };

// Exporters often spell out the usual activations. An RNN's is Tanh.
static bool has_usual_activations(const translation *from) {
  const graph_attribute *given = node_attribute(from->node, "activations", ATTRIBUTE_STRINGS);
  size_t per_direction = call_is(from->call, "GRU") ? 2 : 3;
  bool has_gates = !call_is(from->call, "RNN");
  for (size_t i = 0; given && i < given->count; i++) {
    bool is_gate = has_gates && i % per_direction == 0;
    if (strcmp(given->strings[i], is_gate ? "Sigmoid" : "Tanh") != 0) return false;
  }
  return true;
}

static bool is_usual_recurrence(const translation *from) {
  const graph_node *node = from->node;
  return has_usual_activations(from) && !node_input(node, INPUT_LENGTHS) &&
         !node_input(node, INPUT_PEEPHOLES) && !node_attribute(node, "clip", ATTRIBUTE_REALS) &&
         !node_integer(node, "layout", 0) && !node_integer(node, "input_forget", 0);
}

// An input that is zeros if it is not given.
static void add_or_zeros(const translation *from, net_operator *op, const char *name, size_t place,
                         const net_form *form, const char *axes) {
  const net_tensor *tensor = plain_input(from, place);
  if (!tensor) tensor = net_filled(from->net, form, 0);
  tensor = net_reshape(from->net, tensor, form->rank, form->extent);
  net_add_input(op, name, tensor, axes)->need = NET_NEEDED_UNLESS_ZERO;
}

bool translate_recurrent(translation *from) {
  network *net = from->net;
  if (!is_usual_recurrence(from)) return false;
  const net_tensor *input = plain_input(from, 0), *recurrence = plain_input(from, 2);
  if (!input || !recurrence) return false;
  shape_dtype dtype = input->form.dtype;
  int64_t steps = input->form.extent[0], batch = input->form.extent[1];
  int64_t directions = recurrence->form.extent[0], hidden = recurrence->form.extent[2];
  net_form all = net_make_form(net, dtype, 4, (int64_t[]){steps, directions, batch, hidden});
  net_form last = net_make_form(net, dtype, 3, (int64_t[]){directions, batch, hidden});
  net_form biases =
      net_make_form(net, dtype, 2, (int64_t[]){directions, 2 * recurrence->form.extent[1]});
  bool has_cell = call_is(from->call, "LSTM");

  net_operator *op = net_add_operator(net, from->name);
  net_add_input(op, "input", input, "t n c");
  const net_tensor *results[3] = {net_add_output(op, "output", &all, "t direction n c")->tensor};
  results[1] = net_add_output(op, "output_1", &last, "direction n c")->tensor;
  if (has_cell) results[2] = net_add_output(op, "output_2", &last, "direction n c")->tensor;
  net_add_input(op, "filter", plain_input(from, 1), "direction out in");
  net_add_input(op, "recurrent_filter", recurrence, "direction out in");
  add_or_zeros(from, op, "bias", INPUT_BIAS, &biases, "direction out");
  add_or_zeros(from, op, "initial_state", INPUT_STATE, &last, "direction n c");
  if (has_cell) add_or_zeros(from, op, "initial_cell", INPUT_CELL, &last, "direction n c");
  net_add_option(op, "directions", directions, 1);
  net_add_option(op, "reverse", call_has_text(from->call, "direction", "reverse"), 0);
  if (call_is(from->call, "GRU"))
    net_add_option(op, "linear_before_reset", node_integer(from->node, "linear_before_reset", 0),
                   0);
  for (size_t place = 0; place < COUNT_OF(results); place++)
    if (results[place] && node_output(from->node, place))
      net_define(net, node_output(from->node, place), results[place]);
  return true;
}
