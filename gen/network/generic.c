// An operator that shapec knows nothing about. Its kernel gets the node as the file has it: the
// operands by their place, their quantisation, and every attribute.
#include "network/operators.h"

#include "graph/constant.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

#define LONGEST_NAME 64

static bool is_upper(char letter) {
  return letter >= 'A' && letter <= 'Z';
}

static bool is_lower(char letter) {
  return letter >= 'a' && letter <= 'z';
}

static bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

// A word begins at a capital after a small letter, and at the last of several capitals if a small
// letter follows it. So SignalPCAN is signal_pcan, and QLinearConv is q_linear_conv.
const char *net_snake_case(pool *memory, const char *words) {
  text out = {0};
  bool is_apart = false;
  for (const char *at = words; *at && out.length < LONGEST_NAME; at++) {
    if (!is_upper(*at) && !is_lower(*at) && !is_digit(*at)) {
      is_apart = true;
      continue;
    }
    bool begins_word = at > words && is_upper(*at) && (is_lower(at[-1]) || is_lower(at[1]));
    if (is_apart || begins_word) text_separate(&out, "_");
    is_apart = false;
    text_format(&out, "%c", tolower((unsigned char)*at));
  }
  const char *name = text_finish(&out, memory);
  if (!*name) return "unnamed";
  return is_digit(*name) ? pool_format(memory, "item_%s", name) : name;
}

const net_tensor *net_result(const net_operator *op) {
  const net_field *output = net_has_failed(op->net) ? NULL : net_find_field(op, "output");
  return output ? output->tensor : NULL;
}

// Several strings are one list of bytes, each ending in NUL.
static void add_strings(net_operator *op, const char *name, const graph_attribute *attribute) {
  text all = {0};
  for (size_t i = 0; i < attribute->count; i++)
    text_add_bytes(&all, attribute->strings[i], strlen(attribute->strings[i]) + 1);
  net_form form = {.dtype = SHAPE_U8, .rank = 1, .extent = {(int64_t)all.length}};
  net_add_input(op, name, net_constant(op->net, &form, all.bytes), "i");
  text_free(&all);
}

// An attribute called `output` would be taken for a result.
static const char *field_name(net_operator *op, const char *attribute) {
  const char *name = net_snake_case(op->net->memory, attribute);
  const char *number = strncmp(name, "output_", 7) == 0 ? name + 7 : "no";
  bool is_written = strcmp(name, "output") == 0 || !number[strspn(number, "0123456789")];
  if (is_written || net_find_field(op, name))
    return pool_format(op->net->memory, "%s_attribute", name);
  return name;
}

static void add_attribute(net_operator *op, const graph_attribute *attribute) {
  network *net = op->net;
  const char *name = field_name(op, attribute->name);
  bool is_one = !attribute->is_list && attribute->count == 1;
  switch (attribute->kind) {
  case ATTRIBUTE_INTEGERS:
    if (is_one)
      net_add_integer(op, name, attribute->integers[0]);
    else
      net_add_integers(op, name, attribute->integers, attribute->count);
    return;
  case ATTRIBUTE_REALS:
    if (is_one)
      net_add_real(op, name, attribute->reals[0]);
    else
      net_add_reals(op, name, attribute->reals, attribute->count);
    return;
  case ATTRIBUTE_STRINGS: add_strings(op, name, attribute); return;
  case ATTRIBUTE_TENSOR: net_add_input(op, name, net_operand(net, attribute->tensor), NULL); return;
  case ATTRIBUTE_OPAQUE:
    if (attribute->bytes) {
      net_form form = {.dtype = SHAPE_U8, .rank = 1, .extent = {(int64_t)attribute->count}};
      net_add_input(op, name, net_constant(net, &form, attribute->bytes), "i");
      return;
    }
    net_fail(net,
             "has the attribute %s, which is a subgraph or otherwise no number; steps run in "
             "one fixed order",
             name);
    return;
  }
}

// Of an operand that is not given, the file tells no type.
static void add_inputs(net_operator *op, const graph_node *node) {
  network *net = op->net;
  for (size_t i = 0; i < node->inputs.count && !net_has_failed(net); i++) {
    const char *name = pool_format(net->memory, "input_%zu", i);
    const net_tensor *tensor = net_optional_operand(net, node->inputs.items[i]);
    // An ONNX node that needs scales has them among its inputs.
    if (tensor && node->inputs.items[i]->onnx && tensor->form.quantisation.count)
      tensor = net_quantised(net, tensor, (net_quantisation){0});
    if (!tensor)
      net_add_input(op, name, net_absent(net, SHAPE_F32, 1), NULL)->need = NET_UNLISTED;
    else if (tensor->origin == NET_STATE)
      net_add_update(op, name, tensor, NULL);
    else
      net_add_input(op, name, tensor, NULL);
  }
}

static void add_outputs(net_operator *op, const graph_node *node) {
  network *net = op->net;
  for (size_t i = 0; i < node->outputs.count && !net_has_failed(net); i++) {
    const graph_value *value = node->outputs.items[i];
    if (!value) continue;
    net_form form = net_form_of(net, value);
    const char *name = pool_format(net->memory, "output_%zu", i);
    net_define(net, value, net_add_output(op, name, &form, NULL)->tensor);
  }
}

void net_add_intermediates(net_operator *op, const graph_node *node) {
  for (size_t i = 0; i < node->intermediates.count && !net_has_failed(op->net); i++) {
    const graph_value *value = node->intermediates.items[i];
    if (!value || !value->quantisation.scale) continue;
    net_form form = net_form_of(op->net, value);
    net_add_quantisation(op, pool_format(op->net->memory, "intermediate_%zu", i), &form);
  }
}

net_operator *net_generic(network *net, const graph_node *node) {
  net_operator *op = net_add_operator(net, net_snake_case(net->memory, node->kind));
  op->is_generic = true;
  add_inputs(op, node);
  add_outputs(op, node);
  size_t operand_count = op->fields.count;
  for (size_t i = 0; i < operand_count; i++)
    net_add_quantisation(op, op->fields.items[i]->name, &op->fields.items[i]->tensor->form);
  net_add_intermediates(op, node);
  for (size_t i = 0; i < node->attributes.count && !net_has_failed(net); i++)
    add_attribute(op, &node->attributes.items[i]);
  return op;
}
