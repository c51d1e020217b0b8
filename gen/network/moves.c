// Every move is a list of pieces, each a box of some source that lands somewhere in the result. A
// slice has one piece, and a concatenation one for each part. Reflected padding is a concatenation
// of the tensor with two slices of itself that go backwards.
#include "network/moves.h"

#include "graph/constant.h"
#include "network/quantisation.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

#include <math.h>
#include <string.h>

// Copies a piece from `axis` inwards. `from` and `to` are at the indices of the axes before it.
static void copy_piece(const net_piece *piece, const net_form *result, int axis, const char *from,
                       char *to) {
  const net_form *source = &piece->source->form;
  int64_t from_stride = shape_dtype_bytes(result->dtype), to_stride = from_stride;
  if (axis == result->rank) {
    memcpy(to, from, (size_t)to_stride);
    return;
  }
  for (int inner = axis + 1; inner < result->rank; inner++) {
    from_stride *= source->extent[inner];
    to_stride *= result->extent[inner];
  }
  for (int64_t i = 0; i < piece->count[axis]; i++)
    copy_piece(piece, result, axis + 1,
               from + (piece->start[axis] + i * piece->step[axis]) * from_stride,
               to + (piece->target[axis] + i) * to_stride);
}

static bool move_constants(model_graph *graph, const graph_value *value, void *elements) {
  const net_move *move = value->recipe;
  for (size_t i = 0; i < move->pieces.count; i++) {
    const net_piece *piece = &move->pieces.items[i];
    constant_data data;
    if (!constant_open(&data, graph, piece->source->constant)) return false;
    copy_piece(piece, &move->result->form, 0, data.elements, elements);
    constant_close(&data);
  }
  return true;
}

net_piece net_whole_piece(const net_tensor *tensor) {
  net_piece piece = {.source = tensor};
  for (int axis = 0; axis < tensor->form.rank; axis++) {
    piece.count[axis] = tensor->form.extent[axis];
    piece.step[axis] = 1;
  }
  return piece;
}

static void add_piece(network *net, net_move *move, const net_piece *piece) {
  for (int axis = 0; axis < piece->source->form.rank; axis++)
    if (piece->count[axis] == 0) return;
  LIST_PUSH(net->memory, move->pieces, *piece);
}

// Gives the move its result: `model`'s type and quantisation, with these extents.
static const net_tensor *finish_move(network *net, const char *kind, net_move *move,
                                     const net_tensor *model, const int64_t *extents) {
  net_form form = net_make_form(net, model->form.dtype, model->form.rank, extents);
  form.quantisation = model->form.quantisation;
  if (form.quantisation.count > 1) return net_fail(net, "moves a tensor that has several scales");
  if (shape_dtype_is_packed(form.dtype)) return net_fail(net, "moves elements of less than a byte");
  bool is_constant = !move->has_fill;
  for (size_t i = 0; i < move->pieces.count; i++)
    if (move->pieces.items[i].source->origin != NET_CONSTANT) is_constant = false;
  if (is_constant) {
    move->result = net_computed(net, &form, move_constants, move);
  } else {
    move->result = net_add_tensor(net, NET_RESULT, &form);
    net_add_operator(net, kind)->move = move;
  }
  return move->result;
}

static const net_tensor *move_one(network *net, const char *kind, const net_piece *piece) {
  net_move *move = POOL_NEW(net->memory, net_move);
  add_piece(net, move, piece);
  return finish_move(net, kind, move, piece->source, piece->count);
}

static bool stays_on_axis(int64_t start, int64_t step, int64_t count, int64_t extent) {
  if (count == 0) return true;
  if (count < 0 || start < 0 || start >= extent) return false;
  if (count == 1 || step == 0) return true;
  int64_t steps_left = step > 0 ? (extent - 1 - start) / step : -(start / step);
  return count - 1 <= steps_left;
}

const net_tensor *net_slice(network *net, const net_tensor *tensor, const int64_t *start,
                            const int64_t *step, const int64_t *count) {
  if (net_has_failed(net)) return NULL;
  net_piece piece = {.source = tensor};
  bool is_whole = true;
  for (int axis = 0; axis < tensor->form.rank; axis++) {
    int64_t extent = tensor->form.extent[axis];
    if (!stays_on_axis(start[axis], step[axis], count[axis], extent))
      return net_fail(net, "takes indices that its input does not have");
    piece.start[axis] = start[axis];
    piece.step[axis] = count[axis] > 1 ? step[axis] : 1;
    piece.count[axis] = count[axis];
    if (count[axis] != extent || piece.step[axis] != 1) is_whole = false;
  }
  return is_whole && tensor->origin != NET_STATE ? tensor : move_one(net, "slice", &piece);
}

static bool check_axis(network *net, const net_tensor *tensor, int axis) {
  if (net_has_failed(net)) return false;
  if (axis < 0 || axis >= tensor->form.rank) net_fail(net, "names an axis that its input lacks");
  return !net_has_failed(net);
}

const net_tensor *net_part(network *net, const net_tensor *tensor, int axis, int64_t start,
                           int64_t count) {
  if (!check_axis(net, tensor, axis)) return NULL;
  net_piece piece = net_whole_piece(tensor);
  piece.start[axis] = start;
  piece.count[axis] = count;
  return net_slice(net, tensor, piece.start, piece.step, piece.count);
}

static bool agree_but_on_axis(const net_form *a, const net_form *b, int axis) {
  if (a->dtype != b->dtype || a->rank != b->rank) return false;
  for (int i = 0; i < a->rank; i++)
    if (i != axis && a->extent[i] != b->extent[i]) return false;
  return true;
}

// Puts the piece at the end of what the move has on that axis so far, which is `extents[axis]`.
static void append_piece(network *net, net_move *move, net_piece piece, int axis,
                         int64_t *extents) {
  if (piece.count[axis] >= SHAPE_BYTES_LIMIT - extents[axis]) {
    net_fail(net, "needs a tensor of 2^61 bytes or more");
    return;
  }
  piece.target[axis] = extents[axis];
  extents[axis] += piece.count[axis];
  add_piece(net, move, &piece);
}

const net_tensor *net_concatenate(network *net, const net_tensor *const *parts, size_t count,
                                  int axis) {
  if (count == 0) return net_fail(net, "has no input");
  if (!check_axis(net, parts[0], axis)) return NULL;
  if (count == 1) return net_part(net, parts[0], axis, 0, parts[0]->form.extent[axis]);
  net_move *move = POOL_NEW(net->memory, net_move);
  net_form result = parts[0]->form;
  result.extent[axis] = 0;
  for (size_t i = 0; i < count; i++) {
    if (!agree_but_on_axis(&result, &parts[i]->form, axis))
      return net_fail(net, "has inputs whose types or extents do not agree");
    if (!net_quantised_alike(&result, &parts[i]->form))
      return net_fail(net, "has inputs that are not quantised alike");
    append_piece(net, move, net_whole_piece(parts[i]), axis, result.extent);
  }
  return finish_move(net, "concatenation", move, parts[0], result.extent);
}

// What lies before the tensor on an axis, or after it: `count` of the tensor's own elements.
static net_piece border_piece(const net_tensor *tensor, int axis, net_border border, bool is_before,
                              int64_t count) {
  net_piece piece = net_whole_piece(tensor);
  int64_t last = tensor->form.extent[axis] - 1;
  piece.count[axis] = count;
  if (border == NET_BORDER_EDGE) {
    piece.start[axis] = is_before ? 0 : last;
    piece.step[axis] = 0;
  } else if (border == NET_BORDER_WRAP) {
    piece.start[axis] = is_before ? last + 1 - count : 0;
  } else {
    int64_t skipped = border == NET_BORDER_REFLECT; // the element on the mirror itself
    piece.start[axis] = is_before ? count - 1 + skipped : last - skipped;
    piece.step[axis] = -1;
  }
  return piece;
}

// `count` indices of an axis, all of one value, in the other extents of the tensor.
static net_piece fill_piece(network *net, const net_tensor *tensor, int axis, double fill,
                            int64_t count) {
  net_piece piece = net_whole_piece(tensor);
  net_form one = {.dtype = tensor->form.dtype, .rank = tensor->form.rank};
  for (int i = 0; i < one.rank; i++) {
    one.extent[i] = 1;
    piece.step[i] = 0;
  }
  piece.source = net_filled(net, &one, fill);
  piece.count[axis] = count;
  return piece;
}

static const net_tensor *pad_axis(network *net, const net_tensor *tensor, int axis, int64_t before,
                                  int64_t after, net_border border, double fill) {
  if (net_has_failed(net)) return NULL;
  if (!before && !after) return tensor;
  net_piece pieces[3] = {[1] = net_whole_piece(tensor)};
  if (border == NET_BORDER_FILL) {
    pieces[0] = fill_piece(net, tensor, axis, fill, before);
    pieces[2] = fill_piece(net, tensor, axis, fill, after);
  } else {
    pieces[0] = border_piece(tensor, axis, border, true, before);
    pieces[2] = border_piece(tensor, axis, border, false, after);
  }
  if (net_has_failed(net)) return NULL;
  net_move *move = POOL_NEW(net->memory, net_move);
  net_form result = tensor->form;
  result.extent[axis] = 0;
  for (size_t i = 0; i < COUNT_OF(pieces); i++) {
    const net_piece *piece = &pieces[i];
    if (!stays_on_axis(piece->start[axis], piece->step[axis], piece->count[axis],
                       piece->source->form.extent[axis]))
      return net_fail(net, "pads by more elements than its input has to repeat");
    append_piece(net, move, *piece, axis, result.extent);
  }
  return finish_move(net, "pad", move, tensor, result.extent);
}

static int64_t positive_part(int64_t value) {
  return value > 0 ? value : 0;
}

// What is left once the negative amounts have been cut off.
static const net_tensor *crop(network *net, const net_tensor *tensor, const int64_t *before,
                              const int64_t *after) {
  net_piece kept = net_whole_piece(tensor);
  for (int axis = 0; axis < tensor->form.rank; axis++) {
    bool is_huge = before[axis] < -SHAPE_BYTES_LIMIT || before[axis] > SHAPE_BYTES_LIMIT ||
                   after[axis] < -SHAPE_BYTES_LIMIT || after[axis] > SHAPE_BYTES_LIMIT;
    if (is_huge) return net_fail(net, "needs a tensor of 2^61 bytes or more");
    kept.start[axis] = positive_part(-before[axis]);
    kept.count[axis] -= kept.start[axis] + positive_part(-after[axis]);
  }
  return net_slice(net, tensor, kept.start, kept.step, kept.count);
}

// One conversion with `pad` does all axes at once, where a step can state its fill as a number.
static const net_tensor *pad_at_once(network *net, const net_tensor *tensor, const int64_t *before,
                                     const int64_t *after, double fill) {
  net_piece piece = net_whole_piece(tensor);
  int64_t extents[SHAPE_MAX_RANK];
  bool grows = false;
  for (int axis = 0; axis < tensor->form.rank; axis++) {
    piece.target[axis] = positive_part(before[axis]);
    extents[axis] = piece.target[axis] + piece.count[axis] + positive_part(after[axis]);
    if (extents[axis] != piece.count[axis]) grows = true;
  }
  if (!grows) return tensor;
  net_move *move = POOL_NEW(net->memory, net_move);
  *move = (net_move){.has_fill = true, .fill = fill};
  add_piece(net, move, &piece);
  return finish_move(net, "pad", move, tensor, extents);
}

const net_tensor *net_pad(network *net, const net_tensor *tensor, const int64_t *before,
                          const int64_t *after, net_border border, double fill) {
  if (net_has_failed(net)) return NULL;
  tensor = crop(net, tensor, before, after);
  if (!tensor) return NULL;
  bool is_plain_number = net_is_float(tensor->form.dtype) ? isfinite(fill) : fabs(fill) < 0x1p53;
  bool has_elements = tensor->origin != NET_CONSTANT && net_count(&tensor->form) > 0;
  if (border == NET_BORDER_FILL && is_plain_number && has_elements)
    return pad_at_once(net, tensor, before, after, fill);
  int rank = tensor->form.rank;
  for (int axis = 0; axis < rank; axis++)
    tensor = pad_axis(net, tensor, axis, positive_part(before[axis]), positive_part(after[axis]),
                      border, fill);
  return tensor;
}

const net_tensor *net_broadcast(network *net, const net_tensor *tensor, int rank,
                                const int64_t *extents) {
  if (net_has_failed(net)) return NULL;
  int added = rank - tensor->form.rank;
  if (added < 0 || rank > SHAPE_MAX_RANK) return net_fail(net, "cannot broadcast its input");
  int64_t own[SHAPE_MAX_RANK], start[SHAPE_MAX_RANK] = {0}, step[SHAPE_MAX_RANK] = {0};
  bool grows = false;
  for (int axis = 0; axis < rank; axis++) {
    own[axis] = axis < added ? 1 : tensor->form.extent[axis - added];
    if (own[axis] != 1 && own[axis] != extents[axis])
      return net_fail(net, "has operands whose extents do not agree");
    step[axis] = own[axis] == extents[axis];
    if (!step[axis]) grows = true;
  }
  tensor = net_reshape(net, tensor, rank, own);
  if (!tensor || !grows) return tensor;
  size_t place = net->operators.count;
  tensor = net_slice(net, tensor, start, step, extents);
  if (net->operators.count > place) net->operators.items[place]->kind = "broadcast";
  return tensor;
}

// An axis that is repeated is split in two, of which the outer has extent 1 and is broadcast.
const net_tensor *net_tile(network *net, const net_tensor *tensor, const int64_t *repeats) {
  if (net_has_failed(net)) return NULL;
  const net_form *form = &tensor->form;
  int64_t split[2 * SHAPE_MAX_RANK], grown[2 * SHAPE_MAX_RANK] = {0}, merged[SHAPE_MAX_RANK];
  int rank = 0;
  for (int axis = 0; axis < form->rank; axis++) {
    if (repeats[axis] != 1) {
      split[rank] = 1;
      grown[rank++] = repeats[axis];
    }
    split[rank] = grown[rank] = form->extent[axis];
    rank++;
  }
  const net_tensor *repeated =
      net_broadcast(net, net_reshape(net, tensor, rank, split), rank, grown);
  if (!repeated) return NULL;
  for (int axis = 0; axis < form->rank; axis++) merged[axis] = form->extent[axis] * repeats[axis];
  return net_reshape(net, repeated, form->rank, merged);
}

const net_tensor *net_copy(network *net, const net_tensor *tensor) {
  if (net_has_failed(net)) return NULL;
  net_piece piece = net_whole_piece(tensor);
  return move_one(net, tensor->origin == NET_STATE ? "read_variable" : "copy", &piece);
}

void net_write_state(network *net, const net_tensor *state, const net_tensor *value) {
  if (net_has_failed(net)) return;
  if (!agree_but_on_axis(&state->form, &value->form, -1)) {
    net_fail(net, "gives a variable another type or shape than it had");
    return;
  }
  net_move *move = POOL_NEW(net->memory, net_move);
  move->result = state;
  net_piece piece = net_whole_piece(value);
  add_piece(net, move, &piece);
  if (move->pieces.count && value != state) net_add_operator(net, "assign_variable")->move = move;
}
