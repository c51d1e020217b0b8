// Constants that the translation derives from a model's own. Like all constants they are worked out
// only when they are packed.
#include "network/onnx/translation.h"

#include <math.h>

static onnx_code code_of_real(shape_dtype dtype) {
  switch (dtype) {
  case SHAPE_F16: return ONNX_FLOAT16;
  case SHAPE_BF16: return ONNX_BFLOAT16;
  case SHAPE_F64: return ONNX_DOUBLE;
  default: return ONNX_FLOAT;
  }
}

typedef struct scaling {
  const graph_value *source;
  double factor;
} scaling;

static bool compute_scaled(model_graph *graph, const graph_value *value, void *elements) {
  const scaling *recipe = value->recipe;
  onnx_code code = code_of_real(value->form.dtype);
  constant_data source;
  if (!constant_open(&source, graph, recipe->source)) return false;
  for (int64_t i = 0, count = form_count(&value->form); i < count; i++)
    onnx_set_real(code, elements, i, onnx_real_at(code, source.elements, i) * recipe->factor);
  constant_close(&source);
  return true;
}

const net_tensor *scaled_constant(network *net, const net_tensor *constant, double factor) {
  scaling *recipe = POOL_NEW(net->memory, scaling);
  *recipe = (scaling){constant->constant, factor};
  return net_computed(net, &constant->form, compute_scaled, recipe);
}

// BatchNormalization's inputs after the first.
enum { GAIN, SHIFT, MEAN, VARIANCE, STATISTIC_COUNT };

typedef struct line_recipe {
  const graph_node *node;
  bool is_bias;
} line_recipe;

// (x - mean) / sqrt(variance + epsilon) * gain + shift is x * scale + bias.
static void write_line(const graph_value *value, const constant_data *statistics, void *elements) {
  const line_recipe *recipe = value->recipe;
  double epsilon = node_real(recipe->node, "epsilon", 1e-5F);
  for (int64_t channel = 0, count = form_count(&value->form); channel < count; channel++) {
    double of[STATISTIC_COUNT];
    for (size_t i = 0; i < STATISTIC_COUNT; i++) {
      onnx_code code = node_input(recipe->node, i + 1)->onnx->type.code;
      of[i] = onnx_real_at(code, statistics[i].elements, channel);
    }
    double scale = of[GAIN] / sqrt(of[VARIANCE] + epsilon), bias = of[SHIFT] - of[MEAN] * scale;
    onnx_set_real(code_of_real(value->form.dtype), elements, channel,
                  recipe->is_bias ? bias : scale);
  }
}

static bool compute_line(model_graph *graph, const graph_value *value, void *elements) {
  const line_recipe *recipe = value->recipe;
  constant_data statistics[STATISTIC_COUNT] = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < STATISTIC_COUNT; i++)
    ok = constant_open(&statistics[i], graph, node_input(recipe->node, i + 1));
  if (ok) write_line(value, statistics, elements);
  for (size_t i = 0; i < STATISTIC_COUNT; i++) constant_close(&statistics[i]);
  return ok;
}

channel_line normalization_line(const translation *from, const net_form *form) {
  network *net = from->net;
  for (size_t i = 0; i < STATISTIC_COUNT; i++) {
    const graph_value *statistic = node_input(from->node, i + 1);
    if (!constant_is_known(statistic) || form_count(&statistic->form) != net_count(form))
      net_fail(net, "has statistics that are not a constant for each channel");
  }
  line_recipe *recipes = POOL_ARRAY(net->memory, line_recipe, 2);
  recipes[0] = (line_recipe){from->node, false};
  recipes[1] = (line_recipe){from->node, true};
  channel_line line = {.scale = net_computed(net, form, compute_line, &recipes[0])};
  line.bias = net_computed(net, form, compute_line, &recipes[1]);
  return line;
}
