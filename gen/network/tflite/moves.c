// TFLite's operators that only move elements, or whose result follows from shapes alone. The file
// states every result's shape, so an operand that only gives a shape is never looked at.
#include "network/moves.h"

#include "network/quantisation.h"
#include "network/tflite/translator.h"

#include <string.h>

static bool is_kind(const tflite_translator *t, const char *kind) {
  return strcmp(t->node->kind, kind) == 0;
}

static bool fail(const tflite_translator *t, const char *cause) {
  net_fail(t->net, "%s", cause);
  return true;
}

// Reads the first input, and a list with `per_axis` items for each of its axes. It fails for a list
// of another length. False if the list is not known, but not after a failure.
static bool read_axis_list(const tflite_translator *t, size_t place, int per_axis,
                           tflite_list *list) {
  if (!tflite_read_list(t, place, list)) return false;
  const graph_value *input = node_input(t->node, 0);
  if (!input || list->count != per_axis * input->form.rank)
    fail(t, "has a list whose length does not agree with the axes of its input");
  return !net_has_failed(t->net);
}

static bool reshape(tflite_translator *t) {
  return tflite_finish(t, tflite_input(t, 0));
}

static bool transpose(tflite_translator *t) {
  tflite_list list;
  if (!read_axis_list(t, 1, 1, &list)) return false;
  int axes[SHAPE_MAX_RANK];
  for (int i = 0; i < list.count; i++) axes[i] = tflite_axis(t, list.items[i], list.count);
  return tflite_finish(t, net_transpose(t->net, tflite_input(t, 0), axes));
}

// A size of -1 takes the rest of its axis.
static bool slice(tflite_translator *t) {
  tflite_list begin, size;
  if (!read_axis_list(t, 1, 1, &begin) || !read_axis_list(t, 2, 1, &size)) return false;
  const net_tensor *input = tflite_input(t, 0);
  int64_t step[SHAPE_MAX_RANK], count[SHAPE_MAX_RANK];
  for (int axis = 0; input && axis < begin.count; axis++) {
    step[axis] = 1;
    count[axis] = size.items[axis];
    if (count[axis] == -1) count[axis] = input->form.extent[axis] - begin.items[axis];
  }
  return tflite_finish(t, net_slice(t->net, input, begin.items, step, count));
}

typedef struct axis_selection {
  int64_t start[SHAPE_MAX_RANK], step[SHAPE_MAX_RANK], count[SHAPE_MAX_RANK];
} axis_selection;

static axis_selection select_all(const net_form *form) {
  axis_selection all = {0};
  for (int axis = 0; axis < form->rank; axis++) {
    all.step[axis] = 1;
    all.count[axis] = form->extent[axis];
  }
  return all;
}

static bool has_bit(const tflite_translator *t, const char *mask, int bit) {
  return bit < 32 && (uint64_t)node_integer(t->node, mask, 0) >> bit & 1;
}

// As Python takes the bound of a slice: from the end if negative, and never far outside the axis.
static int64_t clamp_bound(int64_t bound, int64_t extent, bool goes_backwards) {
  int64_t least = goes_backwards ? -1 : 0;
  int64_t most = least + extent;
  if (bound < 0) bound += extent;
  if (bound < least) return least;
  return bound > most ? most : bound;
}

typedef struct strided_bounds {
  tflite_list begin, end, strides;
} strided_bounds;

// Entry `i` of the lists applies to this axis.
static void select_range(const tflite_translator *t, const strided_bounds *bounds, int i, int axis,
                         axis_selection *selection) {
  int64_t extent = selection->count[axis], step = bounds->strides.items[i];
  bool goes_backwards = step < 0;
  int64_t start = clamp_bound(bounds->begin.items[i], extent, goes_backwards);
  if (has_bit(t, "begin_mask", i)) start = goes_backwards ? extent - 1 : 0;
  int64_t end = bounds->end.items[i];
  if (node_integer(t->node, "offset", 0)) end += bounds->begin.items[i];
  end = clamp_bound(end, extent, goes_backwards);
  if (has_bit(t, "end_mask", i)) end = goes_backwards ? -1 : extent;
  int64_t distance = goes_backwards ? start - end : end - start;
  int64_t pace = goes_backwards ? -step : step;
  selection->start[axis] = start;
  selection->step[axis] = step;
  selection->count[axis] = distance > 0 ? (distance + pace - 1) / pace : 0;
  if (has_bit(t, "shrink_axis_mask", i)) selection->count[axis] = 1;
}

// Axes that it adds or drops have extent 1, so they are left to the reshape at the end.
static bool strided_slice(tflite_translator *t) {
  strided_bounds bounds;
  if (!tflite_read_list(t, 1, &bounds.begin) || !tflite_read_list(t, 2, &bounds.end) ||
      !tflite_read_list(t, 3, &bounds.strides))
    return false;
  int entries = bounds.begin.count, ranges = 0, axis = 0;
  const net_tensor *input = tflite_input(t, 0);
  if (!input || bounds.end.count != entries || bounds.strides.count != entries)
    return fail(t, "has lists of bounds whose lengths differ");
  for (int i = 0; i < entries; i++)
    if (!has_bit(t, "ellipsis_mask", i) && !has_bit(t, "new_axis_mask", i)) ranges++;
  if (ranges > input->form.rank) return fail(t, "has more bounds than its input has axes");

  axis_selection selection = select_all(&input->form);
  int skipped = input->form.rank - ranges;
  for (int i = 0; i < entries; i++) {
    if (has_bit(t, "ellipsis_mask", i)) {
      axis += skipped;
      skipped = 0;
    } else if (!has_bit(t, "new_axis_mask", i)) {
      if (bounds.strides.items[i] == 0) return fail(t, "has a stride of 0");
      select_range(t, &bounds, i, axis++, &selection);
    }
  }
  return tflite_finish(t,
                       net_slice(t->net, input, selection.start, selection.step, selection.count));
}

static bool reverse(tflite_translator *t) {
  tflite_list axes;
  if (!tflite_read_list(t, 1, &axes)) return false;
  const net_tensor *input = tflite_input(t, 0);
  if (!input) return true;
  axis_selection selection = select_all(&input->form);
  for (int i = 0; i < axes.count; i++) {
    int axis = tflite_axis(t, axes.items[i], input->form.rank);
    selection.start[axis] = selection.count[axis] - 1;
    selection.step[axis] = -1;
  }
  return tflite_finish(t,
                       net_slice(t->net, input, selection.start, selection.step, selection.count));
}

// Each output takes the next indices of the axis: one for UNPACK, and otherwise as many as it has.
static bool split_along(const tflite_translator *t, size_t place, int64_t given_axis) {
  const net_tensor *input = tflite_input(t, place);
  if (!input) return true;
  int axis = tflite_axis(t, given_axis, input->form.rank);
  int64_t start = 0;
  for (size_t i = 0; i < t->node->outputs.count && !net_has_failed(t->net); i++) {
    const graph_value *output = node_output(t->node, i);
    int64_t count = is_kind(t, "UNPACK") ? 1 : net_form_of(t->net, output).extent[axis];
    net_define(t->net, output, net_part(t->net, input, axis, start, count));
    start += count;
  }
  return true;
}

static bool split(tflite_translator *t) {
  bool has_sizes = is_kind(t, "SPLIT_V");
  tflite_list axis;
  if (!tflite_read_list(t, has_sizes ? 2 : 0, &axis) || axis.count != 1) return false;
  return split_along(t, has_sizes ? 0 : 1, axis.items[0]);
}

static bool unpack(tflite_translator *t) {
  return split_along(t, 0, node_integer(t->node, "axis", 0));
}

// Only parts of u8 may be quantised differently, and rescaling them is arithmetic.
static bool concatenate(tflite_translator *t) {
  network *net = t->net;
  net_form result = tflite_result_form(t), slab = result;
  size_t count = t->node->inputs.count;
  for (size_t i = 0; i < count && result.dtype == SHAPE_U8; i++) {
    net_form part = net_form_of(net, node_input(t->node, i));
    if (!net_quantised_alike(&part, &result)) return false;
  }
  if (node_integer(t->node, "fused_activation_function", 0)) return false;
  int axis = tflite_axis(t, node_integer(t->node, "axis", 0), result.rank);
  slab.extent[axis] = 1;
  const net_tensor **parts = POOL_ARRAY(net->memory, const net_tensor *, count);
  for (size_t i = 0; i < count; i++) {
    parts[i] = tflite_input(t, i);
    if (is_kind(t, "PACK")) parts[i] = net_reshape(net, parts[i], slab.rank, slab.extent);
  }
  return tflite_finish(t, net_concatenate(net, parts, count, axis));
}

static double zero_of(const net_form *form) {
  return net_is_quantised(form) ? (double)form->quantisation.zero_points[0] : 0;
}

// False unless the input is a constant with one value, which a double holds.
static bool read_fill(const tflite_translator *t, size_t place, double *fill) {
  const net_tensor *tensor = net_operand(t->net, node_input(t->node, place));
  net_number number;
  if (!tensor || !net_is_uniform(t->net, tensor, &number)) return false;
  if (net_is_float(tensor->form.dtype)) {
    *fill = number.real;
    return true;
  }
  *fill = (double)number.integer;
  return *fill > -0x1p53 && *fill < 0x1p53;
}

static bool pad(tflite_translator *t) {
  enum { MODE_REFLECT, MODE_SYMMETRIC };
  tflite_list amounts;
  if (!read_axis_list(t, 1, 2, &amounts)) return false;
  net_form result = tflite_result_form(t);
  double fill = zero_of(&result);
  if (node_input(t->node, 2) && !read_fill(t, 2, &fill)) return false;
  net_border border = NET_BORDER_FILL;
  if (is_kind(t, "MIRROR_PAD")) {
    bool reflects = node_integer(t->node, "mode", MODE_REFLECT) == MODE_REFLECT;
    border = reflects ? NET_BORDER_REFLECT : NET_BORDER_SYMMETRIC;
  }
  int64_t before[SHAPE_MAX_RANK], after[SHAPE_MAX_RANK];
  for (int i = 0; i < amounts.count; i += 2) {
    before[i / 2] = amounts.items[i];
    after[i / 2] = amounts.items[i + 1];
  }
  return tflite_finish(t, net_pad(t->net, tflite_input(t, 0), before, after, border, fill));
}

static bool tile(tflite_translator *t) {
  tflite_list repeats;
  if (!read_axis_list(t, 1, 1, &repeats)) return false;
  return tflite_finish(t, net_tile(t->net, tflite_input(t, 0), repeats.items));
}

// FILL has its shape first and its value second.
static bool broadcast(tflite_translator *t) {
  net_form result = tflite_result_form(t);
  const net_tensor *input = tflite_input(t, is_kind(t, "FILL") ? 1 : 0);
  return tflite_finish(t, net_broadcast(t->net, input, result.rank, result.extent));
}

static bool zeros_like(tflite_translator *t) {
  net_form result = tflite_result_form(t);
  return tflite_finish(t, net_filled(t->net, &result, 0));
}

static bool shape(tflite_translator *t) {
  net_form input = net_form_of(t->net, node_input(t->node, 0));
  net_form result = tflite_result_form(t);
  if (is_kind(t, "RANK")) return tflite_finish(t, net_filled(t->net, &result, input.rank));
  if (net_count(&result) != input.rank) return false;
  if (result.dtype == SHAPE_I64)
    return tflite_finish(t, net_constant(t->net, &result, input.extent));
  int32_t narrow[SHAPE_MAX_RANK];
  for (int axis = 0; axis < input.rank; axis++) narrow[axis] = (int32_t)input.extent[axis];
  return result.dtype == SHAPE_I32 && tflite_finish(t, net_constant(t->net, &result, narrow));
}

// With a few indices that are known at build time, it is a concatenation of slices.
static bool gather(tflite_translator *t) {
  enum { MOST_SLICES = 8 };
  tflite_list indices;
  if (!tflite_read_list(t, 1, &indices) || node_integer(t->node, "batch_dims", 0)) return false;
  if (indices.count == 0 || indices.count > MOST_SLICES) return false;
  const net_tensor *input = tflite_input(t, 0), *parts[MOST_SLICES];
  if (!input) return true;
  int axis = tflite_axis(t, node_integer(t->node, "axis", 0), input->form.rank);
  for (int i = 0; i < indices.count; i++)
    parts[i] = net_part(t->net, input, axis, indices.items[i], 1);
  return tflite_finish(t, net_concatenate(t->net, parts, (size_t)indices.count, axis));
}

// Both swap the two middle axes of [n, h, x, y, block, c]: the coarse w, and the row in a block.
static bool swap_depth(tflite_translator *t) {
  const net_tensor *input = tflite_input(t, 0);
  net_form result = tflite_result_form(t);
  int64_t block = node_integer(t->node, "block_size", 0);
  if (!input || input->form.rank != 4 || result.rank != 4) return fail(t, "needs four axes");
  bool deepens = is_kind(t, "SPACE_TO_DEPTH");
  const int64_t *coarse = deepens ? result.extent : input->form.extent;
  const int64_t *fine = deepens ? input->form.extent : result.extent;
  int64_t extents[] = {coarse[0], coarse[1], coarse[2], coarse[2], block, fine[3]};
  extents[deepens ? 2 : 3] = block;
  input = net_reshape(t->net, input, 6, extents);
  return tflite_finish(t, net_transpose(t->net, input, (int[]){0, 1, 3, 2, 4, 5}));
}

// SPACE_TO_BATCH_ND and its inverse, for one or two spatial axes. With one, h and its block are 1.
typedef struct batch_blocks {
  int64_t h, w;
  int64_t before[SHAPE_MAX_RANK], after[SHAPE_MAX_RANK]; // the padding, or what is cropped
} batch_blocks;

static bool read_blocks(const tflite_translator *t, int sign, batch_blocks *blocks) {
  tflite_list sizes, margins;
  if (!tflite_read_list(t, 1, &sizes) || !tflite_read_list(t, 2, &margins)) return false;
  int count = sizes.count, rank = tflite_result_form(t).rank;
  if (count < 1 || count > 2 || margins.count != 2 * count || rank != count + 2) return false;
  *blocks = (batch_blocks){.h = count == 2 ? sizes.items[0] : 1, .w = sizes.items[count - 1]};
  for (int i = 0; i < margins.count; i += 2) {
    blocks->before[1 + i / 2] = sign * margins.items[i];
    blocks->after[1 + i / 2] = sign * margins.items[i + 1];
  }
  const graph_value *input = node_input(t->node, 0);
  return blocks->h > 0 && blocks->w > 0 && input && input->form.rank == rank;
}

static bool space_to_batch(tflite_translator *t) {
  batch_blocks blocks;
  if (!read_blocks(t, 1, &blocks)) return false;
  net_form result = tflite_result_form(t);
  const net_tensor *padded = net_pad(t->net, tflite_input(t, 0), blocks.before, blocks.after,
                                     NET_BORDER_FILL, zero_of(&result));
  if (!padded) return true;
  int rank = result.rank;
  int64_t h = rank == 4 ? result.extent[1] : 1, w = result.extent[rank - 2];
  int64_t extents[] = {padded->form.extent[0], h, blocks.h, w, blocks.w, result.extent[rank - 1]};
  const net_tensor *split_up = net_reshape(t->net, padded, 6, extents);
  return tflite_finish(t, net_transpose(t->net, split_up, (int[]){2, 4, 0, 1, 3, 5}));
}

static bool batch_to_space(tflite_translator *t) {
  batch_blocks blocks;
  if (!read_blocks(t, -1, &blocks)) return false;
  const net_tensor *input = tflite_input(t, 0);
  if (!input) return true;
  net_form grown = input->form;
  int rank = grown.rank;
  int64_t h = rank == 4 ? grown.extent[1] : 1, w = grown.extent[rank - 2];
  grown.extent[0] /= blocks.h * blocks.w;
  int64_t extents[] = {blocks.h, blocks.w, grown.extent[0], h, w, grown.extent[rank - 1]};
  input = net_transpose(t->net, net_reshape(t->net, input, 6, extents), (int[]){2, 3, 0, 4, 1, 5});
  if (!input) return true;
  if (rank == 4) grown.extent[1] *= blocks.h;
  grown.extent[rank - 2] *= blocks.w;
  input = net_reshape(t->net, input, rank, grown.extent);
  return tflite_finish(t, net_pad(t->net, input, blocks.before, blocks.after, NET_BORDER_FILL, 0));
}

static const tflite_rule_row rules[] = {
    {"EXPAND_DIMS RESHAPE SQUEEZE", reshape},
    {"TRANSPOSE", transpose},
    {"SLICE", slice},
    {"STRIDED_SLICE", strided_slice},
    {"REVERSE_V2", reverse},
    {"SPLIT SPLIT_V", split},
    {"UNPACK", unpack},
    {"CONCATENATION PACK", concatenate},
    {"MIRROR_PAD PAD PADV2", pad},
    {"TILE", tile},
    {"BROADCAST_TO FILL", broadcast},
    {"ZEROS_LIKE", zeros_like},
    {"RANK SHAPE", shape},
    {"GATHER", gather},
    {"DEPTH_TO_SPACE SPACE_TO_DEPTH", swap_depth},
    {"SPACE_TO_BATCH_ND", space_to_batch},
    {"BATCH_TO_SPACE_ND", batch_to_space},
};

tflite_rule *tflite_find_move(const char *kind) {
  return tflite_search(rules, COUNT_OF(rules), kind);
}
