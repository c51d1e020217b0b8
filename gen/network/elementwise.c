// The operators that work element by element. Their operands are runs: a kernel walks them all
// from the first element to the last, so they may have any dense layout as long as it is the same.
#include "network/operators.h"

#include "network/quantisation.h"

#include <math.h>

net_field *net_add_run(net_operator *op, const char *name, const net_tensor *tensor,
                       const net_form *result) {
  network *net = op->net;
  if (tensor) {
    int added = result->rank - tensor->form.rank;
    int64_t extents[SHAPE_MAX_RANK];
    for (int axis = 0; axis < result->rank; axis++) {
      extents[axis] = axis < added ? 1 : tensor->form.extent[axis - added];
      if (extents[axis] != 1 && extents[axis] != result->extent[axis]) net_disagree(net);
    }
    // Reshaping state would add its copy after this operator.
    if (tensor->origin == NET_STATE && added) net_fail(net, "broadcasts a variable");
    tensor = net_reshape(net, tensor, result->rank, extents);
  }
  net_field *field = net_add_input(op, name, tensor, NULL);
  field->is_run = true;
  return field;
}

net_field *net_add_run_output(net_operator *op, const net_form *result) {
  net_field *field = net_add_output(op, "output", result, NULL);
  field->is_run = true;
  return field;
}

// Scales along an axis are runs too, which are broadcast over the other axes.
static void add_scale_runs(net_operator *op, const char *name, const net_form *form,
                           const net_form *result) {
  network *net = op->net;
  const net_quantisation *given = &form->quantisation;
  size_t count = (size_t)given->count;
  float *scales = POOL_ARRAY(net->memory, float, count);
  int32_t *zero_points = POOL_ARRAY(net->memory, int32_t, count);
  for (size_t i = 0; i < count; i++) {
    scales[i] = (float)given->scales[i];
    zero_points[i] = (int32_t)given->zero_points[i];
  }
  net_form along = {.dtype = SHAPE_F32, .rank = form->rank};
  for (int axis = 0; axis < form->rank; axis++) along.extent[axis] = 1;
  along.extent[given->axis] = given->count;
  net_add_run(op, pool_format(net->memory, "%s_scale", name), net_constant(net, &along, scales),
              result);
  along.dtype = SHAPE_I32;
  net_add_run(op, pool_format(net->memory, "%s_zero_point", name),
              net_constant(net, &along, zero_points), result)
      ->need = NET_NEEDED_UNLESS_ZERO;
}

// A side that is not quantised has a scale of 1 for any kernel that asks.
static void add_side(net_operator *op, const char *name, const net_form *form,
                     const net_form *result) {
  if (form->quantisation.count > 1) {
    add_scale_runs(op, name, form, result);
    return;
  }
  net_field *scale = net_add_scale(op, name, form);
  net_field *zero_point = net_add_zero_point(op, name, form);
  if (!net_is_quantised(form)) scale->need = zero_point->need = NET_UNLISTED;
}

static bool has_one_scale(const net_form *form) {
  return form->quantisation.count == 1;
}

// For an operator that only multiplies by `factor`. A kernel takes the scales or the multiplier.
static void add_rescaling(net_operator *op, double factor, const char *multipliers) {
  net_add_multiplier(op, "", factor, NET_OPTIONAL, NULL);
  if (net_has_failed(op->net)) return;
  net_field *input = net_find_field(op, "input_scale"),
            *output = net_find_field(op, "output_scale");
  input->unless = output->unless = multipliers;
  if (factor == 1) input->need = output->need = NET_OPTIONAL;
}

net_operator *net_unary(network *net, const char *kind, const net_tensor *input,
                        const net_form *result) {
  net_operator *op = net_add_operator(net, kind);
  if (input && net_count(&input->form) != net_count(result)) net_disagree(net);
  net_add_run(op, "input", input, result);
  net_add_run_output(op, result);
  if (!input || net_has_failed(net)) return op;
  add_side(op, "input", &input->form, result);
  add_side(op, "output", result, result);
  if (!has_one_scale(&input->form) || !has_one_scale(result)) return op;

  float from = net_scale_of(net, &input->form), to = net_scale_of(net, result);
  if (kind_is_among(kind, "quantize"))
    add_rescaling(op, (double)from / (double)to, "multiplier shift");
  if (kind_is_among(kind, "relu clip")) add_rescaling(op, from / to, "multiplier shift");
  return op;
}

const net_tensor *net_clip(network *net, const net_tensor *input, net_clamp clamp,
                           const net_form *result) {
  bool is_relu = clamp.has_min && clamp.min == 0 && (!clamp.has_max || clamp.max == HUGE_VAL);
  net_operator *op = net_unary(net, is_relu ? "relu" : "clip", input, result);
  net_add_clamp(op, clamp, result);
  if (net_has_failed(net)) return NULL;
  // Between equal quantisations the clamp tells all.
  if (has_one_scale(result) && net_quantised_alike(&input->form, result)) {
    const char *bounds = is_relu ? "min" : "min max";
    net_find_field(op, "input_zero_point")->unless = bounds;
    net_find_field(op, "output_zero_point")->unless = bounds;
  }
  if (is_relu) {
    net_need need = net_is_quantised(result) ? NET_OPTIONAL : NET_UNLISTED;
    net_find_field(op, "min")->need = net_find_field(op, "max")->need = need;
  }
  return net_result(op);
}

const net_tensor *net_leaky_relu(network *net, const net_tensor *input, double alpha,
                                 const net_form *result) {
  net_operator *op = net_unary(net, "leaky_relu", input, result);
  net_field *slope = net_add_real(op, "alpha", alpha);
  if (net_has_failed(net) || !has_one_scale(&input->form) || !has_one_scale(result))
    return net_result(op);
  float from = net_scale_of(net, &input->form), to = net_scale_of(net, result);
  add_rescaling(op, from / to, "multiplier shift alpha_multiplier alpha_shift");
  net_add_multiplier(op, "alpha_", from * (float)alpha / to, NET_OPTIONAL, NULL);
  slope->unless = "alpha_multiplier alpha_shift";
  return net_result(op);
}

typedef struct binary_scales {
  float input, other, output;
} binary_scales;

#define BINARY_SCALES "input_scale other_scale output_scale"

// Both operands are shifted left for precision, scaled to twice the larger scale, added, and
// scaled to the output.
static void add_sum_multipliers(net_operator *op, binary_scales scales, shape_dtype dtype) {
  int left_shift = dtype == SHAPE_I16 ? 15 : 20;
  double common = 2 * (double)fmaxf(scales.input, scales.other);
  double output = ldexp(scales.output, left_shift);
  net_add_multiplier(op, "input_", (double)scales.input / common, NET_NEEDED, BINARY_SCALES);
  net_add_multiplier(op, "other_", (double)scales.other / common, NET_NEEDED, BINARY_SCALES);
  net_add_multiplier(op, "", common / output, NET_NEEDED, BINARY_SCALES);
  net_add_integer(op, "left_shift", left_shift)->need = NET_OPTIONAL;
}

static void add_binary_multipliers(net_operator *op, binary_scales scales, shape_dtype dtype) {
  float product = scales.input * scales.other / scales.output;
  if (kind_is_among(op->kind, "add sub")) {
    add_sum_multipliers(op, scales, dtype);
  } else if (kind_is_among(op->kind, "mul")) {
    net_add_multiplier(op, "", product, NET_NEEDED, BINARY_SCALES);
  } else if (kind_is_among(op->kind, "div")) {
    net_add_multiplier(op, "", scales.input / (scales.other * scales.output), NET_NEEDED,
                       BINARY_SCALES);
  } else if (kind_is_among(op->kind, "prelu")) {
    net_add_multiplier(op, "", scales.input / scales.output, NET_NEEDED, BINARY_SCALES);
    net_add_multiplier(op, "alpha_", product, NET_NEEDED, BINARY_SCALES);
  } else {
    return;
  }
  net_make_scales_optional(op);
}

static void make_optional_from(net_operator *op, size_t first) {
  for (size_t i = first; i < op->fields.count; i++)
    if (op->fields.items[i]->need != NET_UNLISTED) op->fields.items[i]->need = NET_OPTIONAL;
}

static void add_binary_quantisation(net_operator *op, const net_form *input, const net_form *other,
                                    const net_form *result) {
  network *net = op->net;
  size_t first = op->fields.count;
  add_side(op, "input", input, result);
  add_side(op, "other", other, result);
  add_side(op, "output", result, result);
  bool only_chooses = kind_is_among(op->kind, "maximum minimum select");
  if (only_chooses && net_quantised_alike(input, result) && net_quantised_alike(other, result))
    make_optional_from(op, first);
  if (!has_one_scale(input) || !has_one_scale(other) || !has_one_scale(result)) return;
  binary_scales scales = {net_scale_of(net, input), net_scale_of(net, other),
                          net_scale_of(net, result)};
  add_binary_multipliers(op, scales, result->dtype);
}

// Only `other` can repeat or be a number in the usual kernel, so it should be the lesser operand.
static bool is_better_swapped(const char *kind, const net_tensor *input, const net_tensor *other) {
  if (!kind_is_among(
          kind,
          "add mul maximum minimum equal not_equal logical_and logical_or squared_difference"))
    return false;
  int64_t input_count = net_count(&input->form), other_count = net_count(&other->form);
  if (input_count != other_count) return input_count < other_count;
  return input->origin == NET_CONSTANT && other->origin != NET_CONSTANT;
}

const net_tensor *net_binary(network *net, const char *kind, const net_tensor *input,
                             const net_tensor *other, net_clamp clamp, const net_form *result) {
  if (net_has_failed(net)) return NULL;
  if (is_better_swapped(kind, input, other)) {
    const net_tensor *lesser = input;
    input = other;
    other = lesser;
  }
  net_operator *op = net_add_operator(net, kind);
  net_add_run(op, "input", input, result);
  net_add_run(op, "other", other, result);
  net_add_run_output(op, result);
  add_binary_quantisation(op, &input->form, &other->form, result);
  if (clamp.has_min || clamp.has_max || kind_is_among(kind, "add sub mul div"))
    net_add_clamp(op, clamp, result);
  return net_result(op);
}

const net_tensor *net_select(network *net, const net_tensor *condition, const net_tensor *input,
                             const net_tensor *other, const net_form *result) {
  if (net_has_failed(net)) return NULL;
  net_operator *op = net_add_operator(net, "select");
  net_add_run(op, "condition", condition, result);
  net_add_run(op, "input", input, result);
  net_add_run(op, "other", other, result);
  net_add_run_output(op, result);
  add_binary_quantisation(op, &input->form, &other->form, result);
  return net_result(op);
}
