// The operators that work along chosen axes: softmax, reductions and resizing. The chosen axes are
// brought to a fixed place, so that one kernel serves every choice.
#include "network/operators.h"

#include "network/quantisation.h"

#include <math.h>
#include <string.h>

// TFLite's softmax of 8 bits keeps the differences from the largest input with 5 integer bits.
#define DIFFERENCE_BITS 5

static void add_softmax_multiplier(net_operator *op, const net_form *input, double beta) {
  static const char real_fields[] = "input_scale beta";
  float scale = net_scale_of(op->net, input);
  if (input->dtype == SHAPE_I16) {
    // Its table of exponentials spans 10 in 65,535 steps.
    net_add_multiplier(op, "", (scale * (float)beta) / (10.0 / 65535.0), NET_NEEDED, real_fields);
    return;
  }
  double factor = fmin(ldexp(beta * (double)scale, 31 - DIFFERENCE_BITS), 0x1p31 - 1);
  net_add_multiplier(op, "", factor, NET_NEEDED, real_fields);
  int shift = net_multiplier_of(op->net, factor).shift;
  double radius = floor(ldexp((1 << DIFFERENCE_BITS) - 1, 31 - DIFFERENCE_BITS - shift));
  net_add_integer(op, "diff_min", -(int64_t)fmin(radius, 0x1p31))->unless = real_fields;
}

// Whether the output spreads the numbers from 0 to 1 over its type, as TFLite's kernels assume.
static bool has_usual_range(const net_form *input, const net_form *result) {
  if (result->quantisation.count != 1) return false;
  double scale = result->quantisation.scales[0];
  int64_t zero_point = result->quantisation.zero_points[0];
  if (result->dtype == SHAPE_I8) return fabs(scale * 256 - 1) < 1e-3 && zero_point == -128;
  if (result->dtype == SHAPE_U8) return fabs(scale * 256 - 1) < 1e-3 && zero_point == 0;
  if (input->dtype == SHAPE_I16) return fabs(scale * 32768 - 1) < 1e-3 && zero_point == 0;
  return fabs(scale * 65536 - 1) < 1e-3 && zero_point == INT16_MIN;
}

// The input's zero point never matters, since only differences do.
static void add_softmax_fields(net_operator *op, const net_form *input, const net_form *result,
                               double beta) {
  bool has_multiplier = net_is_quantised(input) && strcmp(op->kind, "softmax") == 0;
  if (has_multiplier) add_softmax_multiplier(op, input, beta);
  if (beta == 1 || has_multiplier)
    net_add_real(op, "beta", beta)->need = NET_OPTIONAL;
  else
    net_add_real(op, "beta", beta);
  if (net_is_quantised(input)) {
    net_add_scale(op, "input", input)->need = has_multiplier ? NET_OPTIONAL : NET_NEEDED;
    net_add_zero_point(op, "input", input)->need = NET_OPTIONAL;
  }
  size_t first = op->fields.count;
  net_add_quantisation(op, "output", result);
  if (!has_multiplier || !has_usual_range(input, result)) return;
  for (size_t i = first; i < op->fields.count; i++) op->fields.items[i]->need = NET_OPTIONAL;
}

const net_tensor *net_softmax(network *net, const char *kind, const net_tensor *input, int axis,
                              double beta, const net_form *result) {
  if (net_has_failed(net)) return NULL;
  int rank = input->form.rank;
  if (axis < 0 || axis >= rank) return net_fail(net, "names an axis that its input lacks");
  int to_last[SHAPE_MAX_RANK], back[SHAPE_MAX_RANK];
  int64_t rows = 1;
  for (int i = 0; i < rank - 1; i++) {
    to_last[i] = i < axis ? i : i + 1;
    rows *= input->form.extent[to_last[i]];
  }
  to_last[rank - 1] = axis;
  for (int i = 0; i < rank; i++) back[to_last[i]] = i;

  const int64_t extents[] = {rows, input->form.extent[axis]};
  const net_tensor *moved = net_transpose(net, input, to_last);
  const net_tensor *matrix = net_reshape(net, moved, 2, extents);
  net_form form = net_regrouped(net, result, 2, extents);
  net_operator *op = net_add_operator(net, kind);
  net_add_input(op, "input", matrix, "n c");
  net_add_output(op, "output", &form, "n c");
  if (net_has_failed(net)) return NULL;
  add_softmax_fields(op, &matrix->form, &form, beta);
  return net_transpose(net, net_reshape(net, net_result(op), rank, moved->form.extent), back);
}

// The input as [n, i, c], where i has the reduced axes, n those before the first of them, and c all
// the others.
static const net_tensor *group_axes(network *net, const net_tensor *input, const bool *is_reduced) {
  enum { BEFORE, REDUCED, AFTER, GROUPS };
  const net_form *form = &input->form;
  int first = 0, order[SHAPE_MAX_RANK], placed = 0;
  while (first < form->rank && !is_reduced[first]) first++;
  int64_t extents[GROUPS] = {1, 1, 1};
  for (int group = BEFORE; group < GROUPS; group++) {
    for (int axis = 0; axis < form->rank; axis++) {
      int kept_group = axis < first ? BEFORE : AFTER;
      if (group != (is_reduced[axis] ? REDUCED : kept_group)) continue;
      order[placed++] = axis;
      extents[group] *= form->extent[axis];
    }
  }
  return net_reshape(net, net_transpose(net, input, order), GROUPS, extents);
}

static void add_reduction_fields(net_operator *op, const net_form *input, const net_form *result) {
  bool finds_index = strncmp(op->kind, "arg_", 4) == 0;
  bool chooses = strcmp(op->kind, "reduce_max") == 0 || strcmp(op->kind, "reduce_min") == 0;
  bool adds = strcmp(op->kind, "mean") == 0 || strcmp(op->kind, "sum") == 0;
  if (finds_index) return;
  if (chooses) {
    net_add_requantisation(op, input, result);
    return;
  }
  net_add_quantisation(op, "input", input);
  net_add_quantisation(op, "output", result);
  if (!adds || !net_is_quantised(input) || !net_is_quantised(result)) return;
  double factor = (double)net_scale_of(op->net, input) / (double)net_scale_of(op->net, result);
  net_add_multiplier(op, "", factor, NET_NEEDED, "input_scale output_scale");
  net_make_scales_optional(op);
}

const net_tensor *net_reduce(network *net, const char *kind, const net_tensor *input,
                             const bool *is_reduced, const net_form *result) {
  if (net_has_failed(net)) return NULL;
  input = group_axes(net, input, is_reduced);
  if (!input) return NULL;
  net_scale_of(net, &input->form);
  const int64_t *extents = input->form.extent;
  net_form form = net_regrouped(net, result, 2, (int64_t[]){extents[0], extents[2]});
  net_operator *op = net_add_operator(net, kind);
  net_add_input(op, "input", input, "n i c");
  net_add_output(op, "output", &form, "n c");
  add_reduction_fields(op, &input->form, &form);
  return net_reshape(net, net_result(op), result->rank, result->extent);
}

const net_tensor *net_resize(network *net, const net_resizing *resizing) {
  net_operator *op = net_add_operator(net, resizing->kind);
  net_add_input(op, "input", resizing->input, "n h w c");
  net_add_output(op, "output", &resizing->result, "n h w c");
  if (net_has_failed(net)) return NULL;
  const int64_t *input = resizing->input->form.extent, *output = resizing->result.extent;
  if (input[0] != output[0] || input[3] != output[3]) return net_disagree(net);
  net_add_option(op, "align_corners", resizing->align_corners, 0);
  net_add_option(op, "half_pixel_centers", resizing->half_pixel_centers, 0);
  net_add_requantisation(op, &resizing->input->form, &resizing->result);
  return net_result(op);
}
