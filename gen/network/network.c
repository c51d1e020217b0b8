// The start and the end of a translation, and the way from a graph's values to a network's tensors.
#include "network/network.h"

#include "graph/constant.h"
#include "support/text.h"
#include "weights/format.h"

#include <string.h>

bool net_has_failed(const network *net) {
  return net->graph->file->error != NULL;
}

void *net_fail(network *net, const char *format, ...) {
  if (net_has_failed(net)) return NULL;
  text cause = {0};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&cause, format, arguments);
  va_end(arguments);
  const char *subject = net->node ? node_describe(net->graph, net->node) : "the model";
  format_fail(net->graph->file, "%s %s", subject, text_finish(&cause, net->memory));
  return NULL;
}

void *net_disagree(network *net) {
  return net_fail(net, "has operands whose extents do not agree");
}

static void *fail_value(network *net, const graph_value *value, const char *cause) {
  return net_fail(net, "uses %s, which %s", weight_quote(net->memory, value->name), cause);
}

// One zero point may serve all the scales, and none stands for zeros.
static const int64_t *read_zero_points(network *net, const graph_value *value, int64_t count) {
  const graph_value *given = value->quantisation.zero_point;
  int64_t *zero_points = POOL_ARRAY(net->memory, int64_t, (size_t)count);
  if (!given) return zero_points;
  int64_t given_count = constant_is_known(given) ? form_count(&given->form) : -1;
  if (given_count != 1 && given_count != count)
    return fail_value(net, value, "has not as many zero points as scales");
  const int64_t *integers = constant_integers(net->graph, given);
  for (int64_t i = 0; integers && i < count; i++) {
    zero_points[i] = integers[given_count == 1 ? 0 : i];
    if (zero_points[i] < INT32_MIN || zero_points[i] > INT32_MAX)
      return fail_value(net, value, "has a zero point that does not fit 32 bits");
  }
  return zero_points;
}

// Why the scales are not one for the tensor or one for each index of an axis; or NULL.
static const char *find_scale_problem(const graph_value *value, const net_form *form) {
  const graph_quantisation *given = &value->quantisation;
  if (given->block_size) return "is quantised in blocks; kernels take a scale for each channel";
  if (!constant_is_known(given->scale) || given->scale->form.raw)
    return "has scales that are not constant numbers";
  int64_t count = form_count(&given->scale->form);
  if (count == 1) return NULL;
  bool has_axis = given->axis >= 0 && given->axis < form->rank;
  if (count > 1 && has_axis && form->extent[given->axis] == count) return NULL;
  return "has neither one scale nor one for each index of its quantised axis";
}

static net_quantisation read_quantisation(network *net, const graph_value *value,
                                          const net_form *form) {
  const graph_quantisation *given = &value->quantisation;
  if (!given->scale || net_is_float(value->form.dtype)) return (net_quantisation){0};
  const char *problem = find_scale_problem(value, form);
  if (problem) {
    fail_value(net, value, problem);
    return (net_quantisation){0};
  }
  net_quantisation result = {.count = form_count(&given->scale->form), .axis = given->axis};
  result.scales = constant_reals(net->graph, given->scale);
  result.zero_points = read_zero_points(net, value, result.count);
  if (net_has_failed(net)) return (net_quantisation){0};
  // To TFLite a scale of 0 means that there is none.
  bool is_placeholder = !value->onnx && result.count == 1 && result.scales[0] == 0;
  return is_placeholder ? (net_quantisation){0} : result;
}

net_form net_form_of(network *net, const graph_value *value) {
  // TFLite's weights of four bits keep their shape. ONNX gives raw types, as bytes, to its kernels.
  bool is_packed = value && value->is_constant && value->form.typed && !value->onnx;
  if (!value) {
    net_fail(net, "lacks an input or an output");
  } else if (!value_is_fixed(value)) {
    fail_value(net, value, value_why_open(value));
  } else if (value->quantisation.problem) {
    fail_value(net, value, value->quantisation.problem);
  } else if (value->form.raw && !value->onnx && !is_packed) {
    fail_value(net, value,
               pool_format(net->memory, "no kernel can take: it is %s", value->form.raw));
  }
  if (!value || net_has_failed(net)) return (net_form){.dtype = SHAPE_F32};
  const tensor_form *given = is_packed ? value->form.typed : &value->form;
  net_form form = net_make_form(net, given->dtype, given->rank, given->extent);
  form.quantisation = read_quantisation(net, value, &form);
  return form;
}

static const char *key_of(network *net, const graph_value *value) {
  return pool_format(net->memory, "%zu", value->index);
}

static const net_tensor *remember(network *net, const graph_value *value,
                                  const net_tensor *tensor) {
  if (!tensor) return NULL;
  if (map_add(&net->by_value, net->memory, key_of(net, value), (void *)(uintptr_t)tensor))
    return net_fail(net, "writes %s, which has a value already",
                    weight_quote(net->memory, value->name));
  return tensor;
}

static const net_tensor *add_constant(network *net, const graph_value *value,
                                      const net_form *form) {
  net_tensor *tensor = net_add_tensor(net, NET_CONSTANT, form);
  if (tensor) tensor->constant = value;
  return tensor;
}

// As TFLite resets a variable tensor: to its zero point if it is i8, and otherwise to zeros.
static const net_tensor *add_variable(network *net, const graph_value *value,
                                      const net_form *form) {
  if (value->stored) return net_state(net, form, add_constant(net, value, form));
  const net_quantisation *quantisation = &form->quantisation;
  if (form->dtype != SHAPE_I8 || !quantisation->count || !quantisation->zero_points[0])
    return net_state(net, form, NULL);
  return net_state(net, form, net_filled(net, form, (double)quantisation->zero_points[0]));
}

const net_tensor *net_operand(network *net, const graph_value *value) {
  if (net_has_failed(net)) return NULL;
  if (!value) return net_fail(net, "lacks an input");
  const net_tensor *known = map_get(&net->by_value, key_of(net, value));
  if (known) return known;
  net_form form = net_form_of(net, value);
  if (value->is_state) return remember(net, value, add_variable(net, value, &form));
  bool is_stored_output = value->stored && !value->writer;
  if (constant_is_known(value) || is_stored_output)
    return remember(net, value, add_constant(net, value, &form));
  if (value->is_constant)
    return fail_value(net, value, "is a constant that shapec cannot work out");
  if (net_count(&form) == 0) return remember(net, value, net_filled(net, &form, 0));
  return fail_value(net, value, "nothing has written by then");
}

const net_tensor *net_optional_operand(network *net, const graph_value *value) {
  return value ? net_operand(net, value) : NULL;
}

void net_define(network *net, const graph_value *value, const net_tensor *tensor) {
  net_form form = net_form_of(net, value);
  if (net_has_failed(net)) return;
  if (tensor->form.dtype != form.dtype) {
    net_fail(net, "gives %s, but %s is %s", shape_dtype_name(tensor->form.dtype),
             weight_quote(net->memory, value->name), shape_dtype_name(form.dtype));
    return;
  }
  tensor = net_reshape(net, tensor, form.rank, form.extent);
  if (form.quantisation.count) tensor = net_quantised(net, tensor, form.quantisation);
  remember(net, value, tensor);
}

network *net_start(model_graph *graph) {
  network *net = POOL_NEW(&graph->file->memory, network);
  *net = (network){.graph = graph, .memory = &graph->file->memory};
  for (size_t i = 0; i < graph->inputs.count; i++) {
    const graph_value *value = graph->inputs.items[i];
    net_form form = net_form_of(net, value);
    if (net_has_failed(net)) break;
    if (map_get(&net->by_value, key_of(net, value))) net_fail(net, "lists one input twice");
    net_edge edge = {value, remember(net, value, net_add_tensor(net, NET_INPUT, &form))};
    LIST_PUSH(net->memory, net->inputs, edge);
  }
  return net;
}

static void mark_needed(bool *is_needed, const net_tensor *tensor) {
  for (; tensor && !is_needed[tensor->index]; tensor = tensor->source)
    is_needed[tensor->index] = true;
}

// One that writes nothing is there for some other effect.
static bool is_worth_running(const net_operator *op, const bool *is_needed) {
  if (op->move) return op->move->result->origin == NET_STATE || is_needed[op->move->result->index];
  bool has_output = false;
  for (size_t i = 0; i < op->fields.count; i++) {
    const net_field *field = op->fields.items[i];
    if (field->access == NET_UPDATE) return true;
    if (field->access != NET_WRITE) continue;
    if (is_needed[field->tensor->index]) return true;
    has_output = true;
  }
  return !has_output;
}

static void mark_operands(bool *is_needed, const net_operator *op) {
  for (size_t i = 0; op->move && i < op->move->pieces.count; i++)
    mark_needed(is_needed, op->move->pieces.items[i].source);
  for (size_t i = 0; i < op->fields.count; i++) mark_needed(is_needed, op->fields.items[i]->tensor);
}

// Goes backwards, and gathers those that stay at the end of the list.
static void drop_unneeded(network *net) {
  bool *is_needed = POOL_ARRAY(net->memory, bool, net->tensors.count);
  for (size_t i = 0; i < net->outputs.count; i++)
    mark_needed(is_needed, net->outputs.items[i].tensor);
  size_t first_kept = net->operators.count;
  for (size_t i = net->operators.count; i-- > 0;) {
    net_operator *op = net->operators.items[i];
    if (!is_worth_running(op, is_needed)) continue;
    mark_operands(is_needed, op);
    net->operators.items[--first_kept] = op;
  }
  net->operators.count -= first_kept;
  for (size_t i = 0; i < net->operators.count; i++)
    net->operators.items[i] = net->operators.items[first_kept + i];
}

// Each kind counts from 0, so a layer that is added renames only those of its own kind.
static void name_operators(network *net) {
  map counts = {0};
  for (size_t i = 0; i < net->operators.count; i++) {
    net_operator *op = net->operators.items[i];
    size_t *count = map_get(&counts, op->kind);
    if (!count) {
      count = POOL_NEW(net->memory, size_t);
      map_add(&counts, net->memory, op->kind, count);
    }
    // The model's inputs, outputs and state have such names already.
    bool is_taken = kind_is_among(op->kind, "input output state");
    op->name = pool_format(net->memory, "%s%s_%zu", op->kind, is_taken ? "_step" : "", (*count)++);
  }
}

network *net_finish(network *net) {
  net->node = NULL;
  for (size_t i = 0; i < net->graph->outputs.count; i++) {
    const graph_value *value = net->graph->outputs.items[i];
    net_edge edge = {value, net_operand(net, value)};
    LIST_PUSH(net->memory, net->outputs, edge);
  }
  if (net_has_failed(net)) return NULL;
  drop_unneeded(net);
  name_operators(net);
  return net;
}
