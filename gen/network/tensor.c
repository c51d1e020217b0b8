// Makes a network's tensors. A constant is a value of the graph, whose elements are read or worked
// out only when they are packed; a reshaped constant shares that value.
#include "network/moves.h"
#include "network/quantisation.h"

#include "graph/constant.h"
#include "support/text.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

#include <string.h>

// A constant with more elements is not searched for a single value.
#define LONGEST_UNIFORM 65536

int64_t net_count(const net_form *form) {
  int64_t count = 1;
  for (int axis = 0; axis < form->rank; axis++) count *= form->extent[axis];
  return count;
}

bool net_is_float(shape_dtype dtype) {
  return shape_dtype_is_float(dtype);
}

// As strides are computed: an empty axis counts as 1.
static bool fits_limits(shape_dtype dtype, int rank, const int64_t *extents) {
  int64_t count = 1;
  for (int axis = 0; axis < rank; axis++) {
    if (extents[axis] < 0 || extents[axis] > SHAPE_BYTES_LIMIT / count) return false;
    if (extents[axis]) count *= extents[axis];
  }
  return shape_span_bytes(count, dtype, 1) >= 0;
}

net_form net_make_form(network *net, shape_dtype dtype, int rank, const int64_t *extents) {
  net_form form = {.dtype = dtype};
  if (rank < 0 || rank > SHAPE_MAX_RANK)
    net_fail(net, "needs a tensor of more than %d axes", SHAPE_MAX_RANK);
  else if (!fits_limits(dtype, rank, extents))
    net_fail(net, "needs a tensor with a negative extent, or of 2^61 bytes or more");
  if (net_has_failed(net)) return form;
  form.rank = rank;
  for (int axis = 0; axis < rank; axis++) form.extent[axis] = extents[axis];
  return form;
}

net_tensor *net_add_tensor(network *net, net_origin origin, const net_form *form) {
  if (net_has_failed(net)) return NULL;
  net_tensor *tensor = POOL_NEW(net->memory, net_tensor);
  *tensor = (net_tensor){.origin = origin, .form = *form, .index = net->tensors.count};
  LIST_PUSH(net->memory, net->tensors, tensor);
  return tensor;
}

const net_tensor *net_computed(network *net, const net_form *form, graph_compute *compute,
                               const void *recipe) {
  net_tensor *tensor = net_add_tensor(net, NET_CONSTANT, form);
  if (!tensor) return NULL;
  tensor_form stored = {.dtype = form->dtype, .rank = form->rank};
  memcpy(stored.extent, form->extent, sizeof stored.extent);
  tensor->constant = constant_add_computed(net->graph, "a constant", &stored, compute, recipe);
  return tensor->constant ? tensor : NULL;
}

static size_t bytes_of(shape_dtype dtype, int64_t count) {
  return (size_t)shape_span_bytes(count, dtype, 1);
}

static bool copy_recipe(model_graph *graph, const graph_value *value, void *elements) {
  (void)graph;
  memcpy(elements, value->recipe, bytes_of(value->form.dtype, form_count(&value->form)));
  return true;
}

const net_tensor *net_constant(network *net, const net_form *form, const void *elements) {
  if (net_has_failed(net)) return NULL;
  size_t bytes = bytes_of(form->dtype, net_count(form));
  void *copy = pool_allocate(net->memory, 1, bytes + 1);
  if (bytes) memcpy(copy, elements, bytes);
  return net_computed(net, form, copy_recipe, copy);
}

static shape_tensor dense_tensor(const void *elements, const tensor_form *form) {
  shape_tensor tensor = {.data = (void *)(uintptr_t)elements, .dtype = form->dtype};
  shape_layout_arrange(&tensor.layout, form->extent, form->rank, NULL, NULL);
  return tensor;
}

static bool repeat_recipe(model_graph *graph, const graph_value *value, void *elements) {
  (void)graph;
  shape_tensor to = dense_tensor(elements, &value->form), from = to;
  from.data = (void *)(uintptr_t)value->recipe;
  from.dtype = SHAPE_F64;
  memset(from.layout.stride, 0, sizeof from.layout.stride);
  shape_copy(&to, &from);
  return true;
}

const net_tensor *net_filled(network *net, const net_form *form, double value) {
  double *recipe = POOL_NEW(net->memory, double);
  *recipe = value;
  return net_computed(net, form, repeat_recipe, recipe);
}

const net_tensor *net_absent(network *net, shape_dtype dtype, int rank) {
  return net_add_tensor(net, NET_ABSENT, &(net_form){.dtype = dtype, .rank = rank});
}

const net_tensor *net_state(network *net, const net_form *form, const net_tensor *start) {
  net_tensor *state = net_add_tensor(net, NET_STATE, form);
  if (state) state->source = start;
  return state;
}

bool net_is_uniform(network *net, const net_tensor *tensor, net_number *value) {
  int64_t count = net_count(&tensor->form);
  if (tensor->origin != NET_CONSTANT || count == 0 || count > LONGEST_UNIFORM) return false;
  if (shape_dtype_is_packed(tensor->form.dtype)) return false;
  constant_data data;
  if (!constant_open(&data, net->graph, tensor->constant)) return false;
  // Each element equals the next if the bytes equal themselves, moved by one element.
  size_t size = bytes_of(tensor->form.dtype, 1);
  const char *bytes = data.elements;
  bool is_uniform = memcmp(bytes, bytes + size, size * (size_t)(count - 1)) == 0;

  shape_dtype dtype = tensor->form.dtype;
  shape_tensor from = {.data = (void *)(uintptr_t)data.elements, .dtype = dtype};
  shape_tensor to = {.data = value, .dtype = net_is_float(dtype) ? SHAPE_F64 : SHAPE_I64};
  shape_copy(&to, &from);
  bool is_too_large = dtype == SHAPE_U64 && *(const uint64_t *)data.elements > INT64_MAX;
  constant_close(&data);
  return is_uniform && !is_too_large;
}

// Reshapes and transposes are followed by recursion, so a chain of them is cut at this length.
#define DEEPEST_BORROWING 32

// What a tensor that borrows this one's elements takes them from. State changes, so it is copied.
static const net_tensor *settled(network *net, const net_tensor *tensor) {
  return (tensor->origin == NET_STATE || tensor->depth >= DEEPEST_BORROWING) ? net_copy(net, tensor)
                                                                             : tensor;
}

static const net_tensor *with_form(network *net, const net_tensor *tensor, const net_form *form) {
  tensor = settled(net, tensor);
  if (!tensor) return NULL;
  bool is_constant = tensor->origin == NET_CONSTANT;
  net_tensor *result = net_add_tensor(net, is_constant ? NET_CONSTANT : NET_RESHAPED, form);
  if (!result) return NULL;
  if (is_constant) {
    result->constant = tensor->constant;
    return result;
  }
  result->source = tensor->origin == NET_RESHAPED ? tensor->source : tensor;
  result->depth = result->source->depth + 1;
  return result;
}

static int64_t count_before(const net_form *form, int axis) {
  int64_t count = 1;
  for (int i = 0; i < axis; i++) count *= form->extent[i];
  return count;
}

// The axis of `to` that is the quantised axis of `from`, or -1 if it has been split or merged.
static int follow_quantised_axis(const net_form *from, const net_form *to) {
  int old = from->quantisation.axis;
  for (int axis = 0; axis < to->rank; axis++)
    if (to->extent[axis] == from->extent[old] && count_before(to, axis) == count_before(from, old))
      return axis;
  return -1;
}

static bool has_extents(const net_form *form, int rank, const int64_t *extents) {
  if (form->rank != rank) return false;
  for (int axis = 0; axis < rank; axis++)
    if (form->extent[axis] != extents[axis]) return false;
  return true;
}

const net_tensor *net_reshape(network *net, const net_tensor *tensor, int rank,
                              const int64_t *extents) {
  if (net_has_failed(net)) return NULL;
  if (has_extents(&tensor->form, rank, extents)) return tensor;
  net_form form = net_make_form(net, tensor->form.dtype, rank, extents);
  if (net_count(&form) != net_count(&tensor->form))
    return net_fail(net, "has operands whose extents do not agree");
  form.quantisation = tensor->form.quantisation;
  if (form.quantisation.count > 1) {
    form.quantisation.axis = follow_quantised_axis(&tensor->form, &form);
    if (form.quantisation.axis < 0)
      return net_fail(net, "reshapes an axis that has its own scales");
  }
  return with_form(net, tensor, &form);
}

const net_tensor *net_quantised(network *net, const net_tensor *tensor,
                                net_quantisation quantisation) {
  if (net_has_failed(net)) return NULL;
  net_form form = tensor->form;
  form.quantisation = quantisation;
  if (net_quantised_alike(&form, &tensor->form)) return tensor;
  int axis = quantisation.axis;
  bool fits_axis = axis >= 0 && axis < form.rank && form.extent[axis] == quantisation.count;
  if (quantisation.count > 1 && !fits_axis)
    return net_fail(net, "has neither one scale nor one for each index of its quantised axis");
  return with_form(net, tensor, &form);
}

typedef struct transposition {
  const net_tensor *source;
  int axes[SHAPE_MAX_RANK];
} transposition;

static bool transpose_recipe(model_graph *graph, const graph_value *value, void *elements) {
  const transposition *recipe = value->recipe;
  const net_form *form = &recipe->source->form;
  constant_data data;
  if (!constant_open(&data, graph, recipe->source->constant)) return false;
  shape_tensor to = dense_tensor(elements, &value->form);
  shape_tensor from = {.data = (void *)(uintptr_t)data.elements, .dtype = form->dtype};
  shape_layout_arrange(&from.layout, form->extent, form->rank, NULL, NULL);
  shape_layout_permute(&from.layout, recipe->axes);
  shape_copy(&to, &from);
  constant_close(&data);
  return true;
}

// Steps that share a weight then share its transpose too, and it is packed once.
static const net_tensor *transpose_constant(network *net, const net_tensor *tensor, const int *axes,
                                            const net_form *form) {
  text identity = {0};
  text_format(&identity, "%zu", tensor->constant->index);
  for (int axis = 0; axis < form->rank; axis++)
    text_format(&identity, " %d:%lld", axes[axis], (long long)form->extent[axis]);
  const char *key = text_finish(&identity, net->memory);
  const net_tensor *known = map_get(&net->transposes, key);
  if (known) return with_form(net, known, form);

  transposition *recipe = POOL_NEW(net->memory, transposition);
  recipe->source = tensor;
  memcpy(recipe->axes, axes, (size_t)form->rank * sizeof *axes);
  const net_tensor *result = net_computed(net, form, transpose_recipe, recipe);
  if (result) map_add(&net->transposes, net->memory, key, (void *)(uintptr_t)result);
  return result;
}

static bool is_permutation(const int *axes, int rank) {
  bool is_taken[SHAPE_MAX_RANK] = {0};
  for (int i = 0; i < rank; i++) {
    if (axes[i] < 0 || axes[i] >= rank || is_taken[axes[i]]) return false;
    is_taken[axes[i]] = true;
  }
  return true;
}

const net_tensor *net_transpose(network *net, const net_tensor *tensor, const int *axes) {
  if (net_has_failed(net)) return NULL;
  net_form form = tensor->form;
  if (!is_permutation(axes, form.rank)) return net_fail(net, "does not list each axis once");
  bool is_identity = true;
  for (int axis = 0; axis < form.rank; axis++) {
    form.extent[axis] = tensor->form.extent[axes[axis]];
    if (axes[axis] == tensor->form.quantisation.axis) form.quantisation.axis = axis;
    if (axes[axis] != axis) is_identity = false;
  }
  if (is_identity) return tensor;
  if (shape_dtype_is_packed(form.dtype)) return net_fail(net, "moves elements of less than a byte");
  if (tensor->origin == NET_CONSTANT) return transpose_constant(net, tensor, axes, &form);

  tensor = settled(net, tensor);
  net_tensor *result = net_add_tensor(net, NET_TRANSPOSED, &form);
  if (!tensor || !result) return NULL;
  result->source = tensor;
  result->depth = tensor->depth + 1;
  memcpy(result->source_axis, axes, (size_t)form.rank * sizeof *axes);
  return result;
}
