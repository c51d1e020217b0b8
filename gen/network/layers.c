// The operators that sum products or slide a window: convolutions, products of matrices and pools.
#include "network/operators.h"

#include "network/moves.h"
#include "network/quantisation.h"

#include <string.h>

#define MAP_AXES "n h w c"
#define ALL_SCALES "input_scale filter_scale output_scale"

enum { AXIS_N, AXIS_H, AXIS_W, AXIS_C };

static const net_tensor *disagree(network *net) {
  return net_fail(net, "has operands whose extents do not agree");
}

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

// One axis of a sliding window: `wide` indices give `narrow` ones.
typedef struct window_axis {
  net_window window;
  int64_t wide, narrow;
} window_axis;

#define LARGEST_WINDOW_NUMBER INT32_MAX

static bool is_in_range(int64_t value, int64_t least) {
  return value >= least && value <= LARGEST_WINDOW_NUMBER;
}

// Whether there are as many windows as fit. A pool may have one more, which hangs over the end.
static bool window_fits(const window_axis *axis, bool may_overhang) {
  const net_window *w = &axis->window;
  if (!is_in_range(w->length, 1) || !is_in_range(w->stride, 1) || !is_in_range(w->dilation, 1) ||
      !is_in_range(w->pad_before, 0) || !is_in_range(w->pad_after, 0))
    return false;
  int64_t room = axis->wide + w->pad_before + w->pad_after - ((w->length - 1) * w->dilation + 1);
  int64_t whole = room < 0 ? 0 : room / w->stride + 1;
  return axis->narrow == whole || (may_overhang && axis->narrow == whole + 1);
}

static void set_optional_if(net_field *field, bool changes_nothing) {
  if (changes_nothing) field->need = NET_OPTIONAL;
}

// A stride matters only between two windows, and a dilation only within a window of two.
static void add_window(net_operator *op, const window_axis *h, const window_axis *w) {
  set_optional_if(net_add_option(op, "stride_h", h->window.stride, 1), h->narrow == 1);
  set_optional_if(net_add_option(op, "stride_w", w->window.stride, 1), w->narrow == 1);
  set_optional_if(net_add_option(op, "dilation_h", h->window.dilation, 1), h->window.length == 1);
  set_optional_if(net_add_option(op, "dilation_w", w->window.dilation, 1), w->window.length == 1);
  net_add_option(op, "pad_top", h->window.pad_before, 0);
  net_add_option(op, "pad_left", w->window.pad_before, 0);
  net_add_integer(op, "pad_bottom", h->window.pad_after)->need = NET_OPTIONAL;
  net_add_integer(op, "pad_right", w->window.pad_after)->need = NET_OPTIONAL;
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
  if (input[AXIS_N] != output[AXIS_N] || output[AXIS_C] != channels) disagree(net);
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
  const int64_t *wide = is_transposed ? output : input, *narrow = is_transposed ? input : output;
  window_axis h = {convolution->h, wide[AXIS_H], narrow[AXIS_H]};
  window_axis w = {convolution->w, wide[AXIS_W], narrow[AXIS_W]};
  h.window.length = lengths[0];
  w.window.length = lengths[1];
  // A transposed convolution may be asked for any part of its result.
  bool moves = h.window.stride > 0 && w.window.stride > 0;
  bool fits = is_transposed ? moves : window_fits(&h, false) && window_fits(&w, false);
  if (!fits) net_fail(op->net, "has a window that does not give the extents of its output");
  add_window(op, &h, &w);
}

static const net_tensor *convolve(network *net, const char *kind,
                                  const net_convolution *convolution, bool is_transposed) {
  weighted_sum sum = sum_of(convolution, 0);
  net_operator *op = start_convolution(net, kind, &sum, "out h w in");
  if (!op) return NULL;
  const int64_t *filter = convolution->filter->form.extent;
  int64_t channels = convolution->input->form.extent[AXIS_C], in = filter[3];
  if (in == 0 || channels == 0 || channels % in || filter[0] % (channels / in))
    return disagree(net);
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
  if (channels == 0 || filter[2] % channels) return disagree(net);
  add_filter_window(op, convolution, filter, false);
  net_add_integer(op, "depth_multiplier", filter[2] / channels)->need = NET_OPTIONAL;
  return finish_sum(op, &sum, convolution->clamp);
}

// The form with other extents, of the same count. Only one scale can be carried over.
static net_form regroup(network *net, const net_form *form, int rank, const int64_t *extents) {
  net_form result = net_make_form(net, form->dtype, rank, extents);
  if (net_count(&result) != net_count(form)) disagree(net);
  net_scale_of(net, form);
  result.quantisation = form->quantisation;
  return result;
}

const net_tensor *net_fully_connected(network *net, const net_product *product) {
  if (net_has_failed(net)) return NULL;
  const net_form *filter = &product->filter->form;
  if (filter->rank != 2 || filter->extent[1] == 0) return disagree(net);
  int64_t rows = net_count(&product->input->form) / filter->extent[1];
  net_form result = regroup(net, &product->result, 2, (int64_t[]){rows, filter->extent[0]});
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
  if (input->form.rank < 2 || other->form.rank < 2 || result->rank < 2) return disagree(net);
  if (input->form.extent[input->form.rank - 1] != other->form.extent[other->form.rank - 2])
    return disagree(net);
  if (other->origin == NET_CONSTANT && other->form.rank == 2) {
    net_product product = {input, net_transpose(net, other, (int[]){1, 0}), .result = *result};
    return net_fully_connected(net, &product);
  }
  input = stack_matrices(net, input, result);
  other = stack_matrices(net, other, result);
  if (net_has_failed(net)) return NULL;
  const int64_t *left = input->form.extent, *right = other->form.extent;
  net_form form = regroup(net, result, 3, (int64_t[]){left[0], left[1], right[2]});
  net_operator *op = net_add_operator(net, "batch_matmul");
  net_add_input(op, "input", input, "n row column");
  net_add_input(op, "other", other, "n row column");
  net_add_output(op, "output", &form, "n row column");
  add_matmul_quantisation(op, &input->form, &other->form, &form);
  return net_reshape(net, net_result(op), result->rank, result->extent);
}

// A pool over its whole input has a window that follows from the extents.
static bool covers_axis(const window_axis *axis) {
  const net_window *w = &axis->window;
  return w->length == axis->wide && w->dilation == 1 && !w->pad_before && axis->narrow == 1;
}

const net_tensor *net_pool_2d(network *net, const net_pooling *pooling) {
  net_operator *op = net_add_operator(net, pooling->kind);
  net_add_input(op, "input", pooling->input, MAP_AXES);
  net_add_output(op, "output", &pooling->result, MAP_AXES);
  if (net_has_failed(net)) return NULL;
  const int64_t *input = pooling->input->form.extent, *output = pooling->result.extent;
  window_axis h = {pooling->h, input[AXIS_H], output[AXIS_H]};
  window_axis w = {pooling->w, input[AXIS_W], output[AXIS_W]};
  if (input[AXIS_N] != output[AXIS_N] || input[AXIS_C] != output[AXIS_C]) return disagree(net);
  if (!window_fits(&h, true) || !window_fits(&w, true))
    return net_fail(net, "has a window that does not give the extents of its output");

  bool is_global = covers_axis(&h) && covers_axis(&w);
  set_optional_if(net_add_integer(op, "window_h", h.window.length), is_global);
  set_optional_if(net_add_integer(op, "window_w", w.window.length), is_global);
  add_window(op, &h, &w);
  if (strcmp(pooling->kind, "average_pool_2d") == 0) {
    bool is_padded =
        h.window.pad_before || h.window.pad_after || w.window.pad_before || w.window.pad_after;
    net_add_option(op, "count_include_pad", pooling->counts_padding && is_padded, 0);
  }
  // Padding that is counted holds the zero point.
  bool needs_zero_point = pooling->counts_padding && net_is_quantised(&pooling->result);
  net_add_requantisation(op, &pooling->input->form, &pooling->result);
  net_field *zero_point = net_find_field(op, "input_zero_point");
  if (zero_point && needs_zero_point) zero_point->need = NET_NEEDED_UNLESS_ZERO;
  net_add_clamp(op, pooling->clamp, &pooling->result);
  return net_result(op);
}
