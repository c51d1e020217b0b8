// Translates a TFLite graph node by node. A node goes to the rule for its operator: arithmetic.c
// has those that need a kernel, moves.c those that only move elements, and stateful.c those that
// keep something between runs. Any other becomes a generic operator.
#include "network/translate.h"

#include "graph/constant.h"
#include "network/moves.h"
#include "network/tflite/translator.h"
#include "weights/tflite/operators.h"

#include <string.h>

tflite_rule *tflite_search(const tflite_rule_row *rows, size_t count, const char *kind) {
  for (size_t i = 0; i < count; i++)
    if (kind_is_among(kind, rows[i].kinds)) return rows[i].rule;
  return NULL;
}

const net_tensor *tflite_input(const tflite_translator *t, size_t place) {
  const net_tensor *tensor = net_operand(t->net, node_input(t->node, place));
  return tensor && tensor->origin == NET_STATE ? net_copy(t->net, tensor) : tensor;
}

const net_tensor *tflite_optional_input(const tflite_translator *t, size_t place) {
  return node_input(t->node, place) ? tflite_input(t, place) : NULL;
}

net_form tflite_result_form(const tflite_translator *t) {
  return net_form_of(t->net, node_output(t->node, 0));
}

bool tflite_finish(const tflite_translator *t, const net_tensor *result) {
  net_define(t->net, node_output(t->node, 0), result);
  return true;
}

bool tflite_read_list(const tflite_translator *t, size_t place, tflite_list *list) {
  const graph_value *value = node_input(t->node, place);
  const net_tensor *tensor = net_optional_operand(t->net, value);
  if (!tensor || tensor->origin != NET_CONSTANT) return false;
  int64_t count = net_count(&tensor->form);
  if (count > TFLITE_LONGEST_LIST || net_is_float(tensor->form.dtype)) return false;
  *list = (tflite_list){(int)count, constant_integers(t->net->graph, tensor->constant)};
  for (int i = 0; list->items && i < list->count; i++)
    if (list->items[i] < INT32_MIN || list->items[i] > INT32_MAX) return false;
  return list->items != NULL;
}

int tflite_axis(const tflite_translator *t, int64_t axis, int rank) {
  if (axis >= -rank && axis < rank) return (int)(axis < 0 ? axis + rank : axis);
  net_fail(t->net, "names axis %lld of a tensor that has %d", (long long)axis, rank);
  return 0;
}

net_clamp tflite_clamp(const tflite_translator *t) {
  enum { NONE, RELU, RELU_N1_TO_1, RELU6 };
  switch (node_integer(t->node, "fused_activation_function", NONE)) {
  case NONE: return (net_clamp){0};
  case RELU: return (net_clamp){.has_min = true, .min = 0};
  case RELU_N1_TO_1: return (net_clamp){true, true, -1, 1};
  case RELU6: return (net_clamp){true, true, 0, 6};
  default: net_fail(t->net, "has a fused activation that is no clamp"); return (net_clamp){0};
  }
}

// A kernel takes the options either one by one or as the bytes of their FlexBuffer.
static void translate_custom(network *net, const graph_node *node) {
  if (net->graph->obstacle) {
    net_fail(net, "cannot be given an arena, since %s", net->graph->obstacle);
    return;
  }
  net_operator *op = net_generic(net, node);
  const graph_attribute *bytes = node_attribute(node, "custom_options", ATTRIBUTE_TENSOR);
  if (!bytes || !bytes->is_redundant || net_has_failed(net)) return;
  net_field **options = op->fields.items + op->fields.count - node->attributes.count;
  size_t last = node->attributes.count - 1;
  for (size_t i = 0; i < last; i++) options[i]->unless = options[last]->name;
  options[last]->need = NET_OPTIONAL;
}

static void translate_node(tflite_translator *t) {
  const graph_node *node = t->node;
  if (node->domain) {
    translate_custom(t->net, node);
    return;
  }
  if (strcmp(node->kind, TFLITE_UNKNOWN_OPERATOR) == 0) {
    net_fail(t->net, "is a built-in operator that shapec does not know, such as StableHLO's");
    return;
  }
  tflite_rule *rule = tflite_find_arithmetic(node->kind);
  if (!rule) rule = tflite_find_move(node->kind);
  if (!rule) rule = tflite_find_stateful(node->kind);
  if (!rule || !rule(t)) net_generic(t->net, node);
}

network *net_from_tflite(model_graph *graph) {
  tflite_translator t = {.net = net_start(graph)};
  for (size_t i = 0; i < graph->nodes.count && !net_has_failed(t.net); i++) {
    t.net->node = t.node = graph->nodes.items[i];
    size_t operator_count = t.net->operators.count;
    translate_node(&t);
    if (t.node->is_folded && t.net->operators.count > operator_count)
      net_fail(t.net, "runs once to set the model up, where only constants can be assigned");
  }
  return net_finish(t.net);
}
