// Follows the short lists of integers with which a model works out shapes while it runs. With an
// open batch, a converter writes `x.reshape(batch * time, c)` as
//
//     s = SHAPE(x);  rows = REDUCE_PROD(GATHER(s, [0, 1]));  y = RESHAPE(x, PACK(rows, c))
//
// and states no extent of y. These nodes stay in the graph; their elements only settle extents.
#include "graph/constant.h"
#include "weights/tflite/reading.h"

#include <string.h>

#define MOST_INTEGERS SHAPE_MAX_RANK

static bool fit_32_bits(const int64_t *integers, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    if (integers[i] < -INT32_MAX || integers[i] > INT32_MAX) return false;
  return true;
}

const int64_t *tflite_known_integers(const tflite_subgraph *subgraph, const tflite_tensor *tensor,
                                     int64_t count) {
  const graph_value *value = tensor ? tensor->value : NULL;
  if (!value_is_fixed(value) || value->form.raw || form_count(&value->form) != count) return NULL;
  if (tensor->integers) return tensor->integers;
  if (!constant_is_known(value) || value->stored->source->external) return NULL;
  const int64_t *integers = constant_integers(subgraph->model->file->graph, value);
  return integers && fit_32_bits(integers, count) ? integers : NULL;
}

// One node, whose result is a scalar or a list.
typedef struct calculation {
  const tflite_subgraph *subgraph;
  const graph_node *node;
  flat_vector inputs;
  int64_t count, result[MOST_INTEGERS];
} calculation;

// False if the result cannot be known.
typedef bool integer_rule(calculation *c);

typedef struct integer_list {
  const int64_t *items; // NULL, with a count of 0, if they are not known
  int64_t count;
} integer_list;

static bool is_short_list(const graph_value *value) {
  if (!value_is_fixed(value) || value->form.rank > 1) return false;
  bool has_integers = value->form.dtype == SHAPE_I32 || value->form.dtype == SHAPE_I64;
  return has_integers && form_count(&value->form) <= MOST_INTEGERS;
}

static integer_list operand_at(const calculation *c, size_t place) {
  const tflite_tensor *tensor = tflite_find_tensor(c->subgraph, c->inputs, place);
  if (!tensor || !is_short_list(tensor->value)) return (integer_list){0};
  int64_t count = form_count(&tensor->value->form);
  const int64_t *items = tflite_known_integers(c->subgraph, tensor, count);
  return items ? (integer_list){items, count} : (integer_list){0};
}

static bool take_shape(calculation *c) {
  const graph_value *input = node_input(c->node, 0);
  if (!value_is_fixed(input) || input->form.raw || input->form.rank != c->count) return false;
  memcpy(c->result, input->form.extent, (size_t)c->count * sizeof *c->result);
  return true;
}

static bool join_first(calculation *c, size_t part_count) {
  int64_t filled = 0;
  for (size_t place = 0; place < part_count; place++) {
    integer_list part = operand_at(c, place);
    if (!part.items || filled + part.count > c->count) return false;
    for (int64_t i = 0; i < part.count; i++) c->result[filled++] = part.items[i];
  }
  return filled == c->count;
}

static bool join(calculation *c) {
  return join_first(c, c->inputs.count);
}

static bool copy(calculation *c) {
  return join_first(c, 1);
}

static bool gather(calculation *c) {
  integer_list list = operand_at(c, 0), indices = operand_at(c, 1);
  if (!list.items || !indices.items || indices.count != c->count) return false;
  for (int64_t i = 0; i < c->count; i++) {
    if (indices.items[i] < 0 || indices.items[i] >= list.count) return false;
    c->result[i] = list.items[indices.items[i]];
  }
  return true;
}

// The file states the result's length, so only the start matters.
static bool slice(calculation *c) {
  integer_list list = operand_at(c, 0), begin = operand_at(c, 1), strides = operand_at(c, 3);
  if (!list.items || begin.count != 1 || strides.count != 1 || strides.items[0] != 1) return false;
  if (node_integer(c->node, "ellipsis_mask", 0) || node_integer(c->node, "new_axis_mask", 0))
    return false;
  int64_t start = node_integer(c->node, "begin_mask", 0) & 1 ? 0 : begin.items[0];
  if (start < 0) start += list.count;
  if (start < 0 || start + c->count > list.count) return false;
  for (int64_t i = 0; i < c->count; i++) c->result[i] = list.items[start + i];
  return true;
}

static bool multiply_all(calculation *c) {
  integer_list list = operand_at(c, 0);
  if (!list.items || c->count != 1) return false;
  c->result[0] = 1;
  for (int64_t i = 0; i < list.count; i++) {
    c->result[0] *= list.items[i];
    if (!fit_32_bits(c->result, 1)) return false;
  }
  return true;
}

// An operand of one element is broadcast.
static bool multiply(calculation *c) {
  integer_list left = operand_at(c, 0), right = operand_at(c, 1);
  if (!left.count || !right.count) return false;
  for (int64_t i = 0; i < c->count; i++)
    c->result[i] = left.items[i % left.count] * right.items[i % right.count];
  return true;
}

static const struct {
  const char *kinds;
  integer_rule *rule;
} rules[] = {
    {"SHAPE", take_shape}, {"CONCATENATION PACK", join}, {"CAST EXPAND_DIMS RESHAPE SQUEEZE", copy},
    {"GATHER", gather},    {"STRIDED_SLICE", slice},     {"REDUCE_PROD", multiply_all},
    {"MUL", multiply},
};

const int64_t *tflite_work_out_integers(const tflite_subgraph *subgraph, const graph_node *node,
                                        flat_vector inputs, const tflite_tensor *result) {
  const graph_value *value = result->value;
  if (node->domain || value->is_state || !is_short_list(value) || result->is_open[0]) return NULL;
  if (node_integer(node, "fused_activation_function", 0)) return NULL;
  calculation c = {subgraph, node, inputs, .count = form_count(&value->form)};
  for (size_t i = 0; i < COUNT_OF(rules); i++) {
    if (!kind_is_among(node->kind, rules[i].kinds)) continue;
    if (!rules[i].rule(&c) || !fit_32_bits(c.result, c.count)) return NULL;
    int64_t *integers = POOL_ARRAY(&subgraph->model->file->memory, int64_t, MOST_INTEGERS);
    return memcpy(integers, c.result, sizeof c.result);
  }
  return NULL;
}
