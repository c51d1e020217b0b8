// The operators that sum products: convolutions and products of matrices.
#include "network/operators.h"

#include "network/moves.h"
#include "network/quantisation.h"
#include "network/windows.h"

#define ALL_SCALES "input_scale filter_scale output_scale"

// How many scales of what precision make the multipliers: see quantisation.h.
typedef enum product_precision { PRODUCT_IN_F32, PRODUCT_IN_F64 } product_precision;

typedef struct weighted_sum {
  const net_tensor *input, *filter, *bias;
  const net_form *result;
  int out_axis; // of the filter
  product_precision precision;
} weighted_sum;

static net_field *per_channel(net_field *field) {
  field->axes = "out";
  return field;
}

static shape_dtype bias_dtype(const weighted_sum *sum) {
  shape_dtype input = sum->input->form.dtype;
  if (net_is_float(input)) return input;
  return input == SHAPE_I16 ? SHAPE_I64 : SHAPE_I32;
}

static void add_bias(net_operator *op, const weighted_sum *sum, int64_t channels) {
  network *net = op->net;
  const net_tensor *bias = sum->bias;
  if (!bias) {
    net_form form = net_make_form(net, bias_dtype(sum), 1, &channels);
    bias = net_filled(net, &form, 0);
  }
  bias = net_reshape(net, bias, 1, &channels);
  net_add_input(op, "bias", bias, "out")->need = NET_NEEDED_UNLESS_ZERO;
}

static void add_multipliers(net_operator *op, const weighted_sum *sum, const double *filter_scales,
                            size_t channels) {
  network *net = op->net;
  float input_scale = net_scale_of(net, &sum->input->form);
  float output_scale = net_scale_of(net, sum->result);
  int64_t *multipliers = POOL_ARRAY(net->memory, int64_t, channels);
  int64_t *shifts = POOL_ARRAY(net->memory, int64_t, channels);
  for (size_t i = 0; i < channels; i++) {
    double product = (double)input_scale * filter_scales[i];
    if (sum->precision == PRODUCT_IN_F32) product = (float)product;
    net_multiplier fixed = net_multiplier_of(net, product / (double)output_scale);
    multipliers[i] = fixed.multiplier;
    shifts[i] = fixed.shift;
  }
  per_channel(net_add_integers(op, "multiplier", multipliers, channels))->unless = ALL_SCALES;
  per_channel(net_add_integers(op, "shift", shifts, channels))->unless = ALL_SCALES;
}

// Each channel gets scales in memory, so a damaged extent must not ask for too many.
#define MOST_QUANTISED_CHANNELS (1 << 22)

// Where the sum is scaled back to integers, the multipliers make the scales optional. A filter that
// is quantised beside a floating-point input has only its scales.
static void add_filter_quantisation(net_operator *op, const weighted_sum *sum, int64_t channels) {
  network *net = op->net;
  const net_quantisation *given = &sum->filter->form.quantisation;
  if (given->count > 1 && given->axis != sum->out_axis)
    net_fail(net, "has a filter whose scales do not run along its output channels");
  if (channels > MOST_QUANTISED_CHANNELS)
    net_fail(net, "has more than the limit of %d quantised channels", MOST_QUANTISED_CHANNELS);
  if (net_has_failed(net)) return;

  size_t count = (size_t)channels;
  double *scales = POOL_ARRAY(net->memory, double, count);
  int64_t *zero_points = POOL_ARRAY(net->memory, int64_t, count);
  for (size_t i = 0; i < count; i++) {
    scales[i] = given->scales[given->count > 1 ? i : 0];
    zero_points[i] = given->zero_points[given->count > 1 ? i : 0];
  }
  bool has_multipliers = net_is_quantised(&sum->input->form) && net_is_quantised(sum->result);
  if (has_multipliers) add_multipliers(op, sum, scales, count);
  per_channel(net_add_integers(op, "filter_zero_point", zero_points, count))->need =
      NET_NEEDED_UNLESS_ZERO;
  per_channel(net_add_reals(op, "filter_scale", scales, count))->need =
      has_multipliers ? NET_OPTIONAL : NET_NEEDED;
}

static void add_sum_quantisation(net_operator *op, const weighted_sum *sum) {
  const net_form *input = &sum->input->form, *filter = &sum->filter->form;
  if (net_is_quantised(input)) net_add_zero_point(op, "input", input);
  if (net_is_quantised(sum->result)) net_add_zero_point(op, "output", sum->result);
  if (net_is_quantised(filter)) add_filter_quantisation(op, sum, filter->extent[sum->out_axis]);
  net_need need = net_find_field(op, "multiplier") ? NET_OPTIONAL : NET_NEEDED;
  if (net_is_quantised(input)) net_add_scale(op, "input", input)->need = need;
  if (net_is_quantised(sum->result)) net_add_scale(op, "output", sum->result)->need = need;
}

// The fields that all convolutions have, in two parts so that each kind can put its own between.
static net_operator *start_convolution(network *net, const char *kind, const weighted_sum *sum,
                                       const char *filter_axes) {
  net_operator *op = net_add_operator(net, kind);
  net_add_input(op, "input", sum->input, MAP_AXES);
  net_add_output(op, "output", sum->result, MAP_AXES);
  net_add_input(op, "filter", sum->filter, filter_axes);
  if (net_has_failed(net)) return NULL;
  int64_t channels = sum->filter->form.extent[sum->out_axis];
  const int64_t *input = sum->input->form.extent, *output = sum->result->extent;
  if (input[AXIS_N] != output[AXIS_N] || output[AXIS_C] != channels) net_disagree(net);
  add_bias(op, sum, channels);
  return net_has_failed(net) ? NULL : op;
}

static const net_tensor *finish_sum(net_operator *op, const weighted_sum *sum, net_clamp clamp) {
  if (net_has_failed(op->net)) return NULL;
  add_sum_quantisation(op, sum);
  net_add_clamp(op, clamp, sum->result);
  return net_result(op);
}

// TFLite's kernels for u8 are older than scales for each channel, and multiply in f32.
static weighted_sum sum_of(const net_convolution *convolution, int out_axis) {
  bool is_u8 = convolution->result.dtype == SHAPE_U8;
  return (weighted_sum){convolution->input,   convolution->filter,
                        convolution->bias,    &convolution->result,
                        .out_axis = out_axis, .precision = is_u8 ? PRODUCT_IN_F32 : PRODUCT_IN_F64};
}

// `lengths` has the filter's h and w.
static void add_filter_window(net_operator *op, const net_convolution *convolution,
                              const int64_t *lengths, bool is_transposed) {
  const int64_t *input = convolution->input->form.extent, *output = convolution->result.extent;
  const int64_t *wide = is_transposed ? output : input;
  const int64_t *narrow = is_transposed ? input : output;
  net_window_axis h = {convolution->h, wide[AXIS_H], narrow[AXIS_H]};
  net_window_axis w = {convolution->w, wide[AXIS_W], narrow[AXIS_W]};
  h.window.length = lengths[0];
  w.window.length = lengths[1];
  // A transposed convolution may be asked for any part of its result.
  bool moves = h.window.stride > 0 && w.window.stride > 0;
  bool fits = is_transposed ? moves : net_window_fits(&h, false) && net_window_fits(&w, false);
  if (!fits) net_fail(op->net, "has a window that does not give the extents of its output");
  net_add_window(op, &h, &w);
}

static const net_tensor *convolve(network *net, const char *kind,
                                  const net_convolution *convolution, bool is_transposed) {
  weighted_sum sum = sum_of(convolution, 0);
  net_operator *op = start_convolution(net, kind, &sum, "out h w in");
  if (!op) return NULL;
  const int64_t *filter = convolution->filter->form.extent;
  int64_t channels = convolution->input->form.extent[AXIS_C], in = filter[3];
  if (in == 0 || channels == 0 || channels % in || filter[0] % (channels / in))
    return net_disagree(net);
  add_filter_window(op, convolution, filter + 1, is_transposed);
  // It follows from the extents, but a kernel that has not thought of groups would be wrong.
  net_add_option(op, "groups", channels / in, 1);
  return finish_sum(op, &sum, convolution->clamp);
}

const net_tensor *net_conv_2d(network *net, const net_convolution *convolution) {
  return convolve(net, "conv_2d", convolution, false);
}

const net_tensor *net_transpose_conv(network *net, const net_convolution *convolution) {
  return convolve(net, "transpose_conv", convolution, true);
}

const net_tensor *net_depthwise_conv_2d(network *net, const net_convolution *convolution) {
  weighted_sum sum = sum_of(convolution, 2);
  net_operator *op = start_convolution(net, "depthwise_conv_2d", &sum, "h w out");
  if (!op) return NULL;
  const int64_t *filter = convolution->filter->form.extent;
  int64_t channels = convolution->input->form.extent[AXIS_C];
  if (channels == 0 || filter[2] % channels) return net_disagree(net);
  add_filter_window(op, convolution, filter, false);
  net_add_integer(op, "depth_multiplier", filter[2] / channels)->need = NET_OPTIONAL;
  return finish_sum(op, &sum, convolution->clamp);
}

const net_tensor *net_fully_connected(network *net, const net_product *product) {
  if (net_has_failed(net)) return NULL;
  const net_form *filter = &product->filter->form;
  if (filter->rank != 2 || filter->extent[1] == 0) return net_disagree(net);
  int64_t rows = net_count(&product->input->form) / filter->extent[1];
  net_form result = net_regrouped(net, &product->result, 2, (int64_t[]){rows, filter->extent[0]});
  weighted_sum sum = {
      .input = net_reshape(net, product->input, 2, (int64_t[]){rows, filter->extent[1]}),
      .filter = product->filter,
      .bias = product->bias,
      .result = &result,
      .precision = filter->quantisation.count > 1 ? PRODUCT_IN_F64 : PRODUCT_IN_F32};
  net_operator *op = net_add_operator(net, "fully_connected");
  net_add_input(op, "input", sum.input, "n c");
  net_add_output(op, "output", &result, "n c");
  net_add_input(op, "filter", sum.filter, "out in");
  if (net_has_failed(net)) return NULL;
  add_bias(op, &sum, filter->extent[0]);
  const net_tensor *output = finish_sum(op, &sum, product->clamp);
  return net_reshape(net, output, product->result.rank, product->result.extent);
}

// The operand's matrices, one for each of the result's, as [n, row, column].
static const net_tensor *stack_matrices(network *net, const net_tensor *tensor,
                                        const net_form *result) {
  const net_form *form = &tensor->form;
  net_form stacked = *result;
  int batch_rank = result->rank - 2;
  stacked.extent[batch_rank] = form->extent[form->rank - 2];
  stacked.extent[batch_rank + 1] = form->extent[form->rank - 1];
  tensor = net_broadcast(net, tensor, stacked.rank, stacked.extent);
  stacked.rank = batch_rank;
  int64_t extents[] = {net_count(&stacked), stacked.extent[batch_rank],
                       stacked.extent[batch_rank + 1]};
  return net_reshape(net, tensor, 3, extents);
}

static void add_matmul_quantisation(net_operator *op, const net_form *input, const net_form *other,
                                    const net_form *result) {
  network *net = op->net;
  net_add_quantisation(op, "input", input);
  net_add_quantisation(op, "other", other);
  net_add_quantisation(op, "output", result);
  if (!net_is_quantised(input) || !net_is_quantised(other) || !net_is_quantised(result)) return;
  float product = net_scale_of(net, input) * net_scale_of(net, other);
  double factor = (double)product / (double)net_scale_of(net, result);
  net_add_multiplier(op, "", factor, NET_NEEDED, "input_scale other_scale output_scale");
  net_make_scales_optional(op);
}

const net_tensor *net_matmul(network *net, const net_tensor *input, const net_tensor *other,
                             const net_form *result) {
  if (net_has_failed(net)) return NULL;
  if (input->form.rank < 2 || other->form.rank < 2 || result->rank < 2) return net_disagree(net);
  if (input->form.extent[input->form.rank - 1] != other->form.extent[other->form.rank - 2])
    return net_disagree(net);
  if (other->origin == NET_CONSTANT && other->form.rank == 2) {
    net_product product = {input, net_transpose(net, other, (int[]){1, 0}), .result = *result};
    return net_fully_connected(net, &product);
  }
  input = stack_matrices(net, input, result);
  other = stack_matrices(net, other, result);
  if (net_has_failed(net)) return NULL;
  const int64_t *left = input->form.extent, *right = other->form.extent;
  net_form form = net_regrouped(net, result, 3, (int64_t[]){left[0], left[1], right[2]});
  net_operator *op = net_add_operator(net, "batch_matmul");
  net_add_input(op, "input", input, "n row column");
  net_add_input(op, "other", other, "n row column");
  net_add_output(op, "output", &form, "n row column");
  add_matmul_quantisation(op, &input->form, &other->form, &form);
  return net_reshape(net, net_result(op), result->rank, result->extent);
}
