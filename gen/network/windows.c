// Sliding windows, and the pools, which have nothing but a window.
#include "network/windows.h"

#include "network/quantisation.h"

#include <string.h>

#define LARGEST_WINDOW_NUMBER INT32_MAX

static bool is_in_range(int64_t value, int64_t least) {
  return value >= least && value <= LARGEST_WINDOW_NUMBER;
}

bool net_window_fits(const net_window_axis *axis, bool may_overhang) {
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
void net_add_window(net_operator *op, const net_window_axis *h, const net_window_axis *w) {
  set_optional_if(net_add_option(op, "stride_h", h->window.stride, 1), h->narrow == 1);
  set_optional_if(net_add_option(op, "stride_w", w->window.stride, 1), w->narrow == 1);
  set_optional_if(net_add_option(op, "dilation_h", h->window.dilation, 1), h->window.length == 1);
  set_optional_if(net_add_option(op, "dilation_w", w->window.dilation, 1), w->window.length == 1);
  net_add_option(op, "pad_top", h->window.pad_before, 0);
  net_add_option(op, "pad_left", w->window.pad_before, 0);
  net_add_integer(op, "pad_bottom", h->window.pad_after)->need = NET_OPTIONAL;
  net_add_integer(op, "pad_right", w->window.pad_after)->need = NET_OPTIONAL;
}

// A pool over its whole input has a window that follows from the extents.
static bool covers_axis(const net_window_axis *axis) {
  const net_window *w = &axis->window;
  return w->length == axis->wide && w->dilation == 1 && !w->pad_before && axis->narrow == 1;
}

const net_tensor *net_pool_2d(network *net, const net_pooling *pooling) {
  net_operator *op = net_add_operator(net, pooling->kind);
  net_add_input(op, "input", pooling->input, MAP_AXES);
  net_add_output(op, "output", &pooling->result, MAP_AXES);
  if (net_has_failed(net)) return NULL;
  const int64_t *input = pooling->input->form.extent, *output = pooling->result.extent;
  net_window_axis h = {pooling->h, input[AXIS_H], output[AXIS_H]};
  net_window_axis w = {pooling->w, input[AXIS_W], output[AXIS_W]};
  if (input[AXIS_N] != output[AXIS_N] || input[AXIS_C] != output[AXIS_C]) return net_disagree(net);
  if (!net_window_fits(&h, true) || !net_window_fits(&w, true))
    return net_fail(net, "has a window that does not give the extents of its output");

  bool is_global = covers_axis(&h) && covers_axis(&w);
  set_optional_if(net_add_integer(op, "window_h", h.window.length), is_global);
  set_optional_if(net_add_integer(op, "window_w", w.window.length), is_global);
  net_add_window(op, &h, &w);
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
