// Makes an operator and its fields.
#include "network/network.h"

#include <string.h>

net_operator *net_add_operator(network *net, const char *kind) {
  net_operator *op = POOL_NEW(net->memory, net_operator);
  *op = (net_operator){.net = net, .kind = kind, .node = net->node};
  LIST_PUSH(net->memory, net->operators, op);
  return op;
}

net_field *net_find_field(const net_operator *op, const char *name) {
  for (size_t i = 0; i < op->fields.count; i++)
    if (strcmp(op->fields.items[i]->name, name) == 0) return op->fields.items[i];
  return NULL;
}

static int count_words(const char *words) {
  int count = *words != '\0';
  for (; *words; words++) count += *words == ' ';
  return count;
}

static net_field *add_field(net_operator *op, net_field given) {
  network *net = op->net;
  net_field *field = POOL_NEW(net->memory, net_field);
  if (!given.tensor)
    net_fail(net, "lacks its %s", given.name);
  else if (given.axes && count_words(given.axes) != given.tensor->form.rank)
    net_fail(net, "has %d axes in its %s, where %s takes %d", given.tensor->form.rank, given.name,
             op->kind, count_words(given.axes));
  else if (op->fields.count == NET_MOST_FIELDS)
    net_fail(net, "has more than the limit of %d fields", NET_MOST_FIELDS);
  else if (net_find_field(op, given.name))
    net_fail(net, "has two fields called %s", given.name);
  if (!given.tensor || net_has_failed(net)) return field;
  *field = given;
  if (given.tensor->origin == NET_ABSENT) field->need = NET_OPTIONAL;
  LIST_PUSH(net->memory, op->fields, field);
  return field;
}

net_field *net_add_input(net_operator *op, const char *name, const net_tensor *tensor,
                         const char *axes) {
  return add_field(op, (net_field){.name = name, .tensor = tensor, .axes = axes});
}

net_field *net_add_output(net_operator *op, const char *name, const net_form *form,
                          const char *axes) {
  const net_tensor *tensor = net_add_tensor(op->net, NET_RESULT, form);
  return add_field(op,
                   (net_field){.name = name, .tensor = tensor, .access = NET_WRITE, .axes = axes});
}

net_field *net_add_update(net_operator *op, const char *name, const net_tensor *state,
                          const char *axes) {
  if (state && state->origin != NET_STATE) net_fail(op->net, "has a %s that is no variable", name);
  return add_field(op,
                   (net_field){.name = name, .tensor = state, .access = NET_UPDATE, .axes = axes});
}

static const net_tensor *integer_constant(network *net, const int64_t *values, size_t count,
                                          int rank) {
  net_form form = {.dtype = SHAPE_I64, .rank = rank, .extent = {(int64_t)count}};
  int32_t *narrow = POOL_ARRAY(net->memory, int32_t, count);
  for (size_t i = 0; i < count; i++) {
    if (values[i] < INT32_MIN || values[i] > INT32_MAX) return net_constant(net, &form, values);
    narrow[i] = (int32_t)values[i];
  }
  form.dtype = SHAPE_I32;
  return net_constant(net, &form, narrow);
}

static const net_tensor *real_constant(network *net, const double *values, size_t count, int rank) {
  net_form form = {.dtype = SHAPE_F32, .rank = rank, .extent = {(int64_t)count}};
  float *narrow = POOL_ARRAY(net->memory, float, count);
  for (size_t i = 0; i < count; i++) narrow[i] = (float)values[i];
  return net_constant(net, &form, narrow);
}

net_field *net_add_integer(net_operator *op, const char *name, int64_t value) {
  return net_add_input(op, name, integer_constant(op->net, &value, 1, 0), "");
}

net_field *net_add_option(net_operator *op, const char *name, int64_t value, int64_t neutral) {
  net_field *field = net_add_integer(op, name, value);
  if (value == neutral) field->need = NET_OPTIONAL;
  return field;
}

net_field *net_add_real(net_operator *op, const char *name, double value) {
  return net_add_input(op, name, real_constant(op->net, &value, 1, 0), "");
}

net_field *net_add_integers(net_operator *op, const char *name, const int64_t *values,
                            size_t count) {
  return net_add_input(op, name, integer_constant(op->net, values, count, 1), "i");
}

net_field *net_add_reals(net_operator *op, const char *name, const double *values, size_t count) {
  return net_add_input(op, name, real_constant(op->net, values, count, 1), "i");
}
