#include "graph/onnx/call.h"

#include <string.h>

bool call_fail(onnx_call *call, const char *cause) {
  if (!call->cause) call->cause = cause;
  return false;
}

bool call_misfit(onnx_call *call) {
  return call_fail(call, "has operands or attributes that do not fit its operator");
}

bool call_depends_on_data(onnx_call *call) {
  return call_fail(call, "gives a shape that depends on data");
}

bool call_is(const onnx_call *call, const char *kind) {
  return strcmp(call->node->kind, kind) == 0;
}

bool call_has_text(const onnx_call *call, const char *name, const char *text) {
  return strcmp(node_string(call->node, name, ""), text) == 0;
}

const onnx_type *call_type(const onnx_call *call, size_t place) {
  const graph_value *value = node_input(call->node, place);
  return value ? &value->onnx->type : NULL;
}

const void *call_elements(const onnx_call *call, size_t place) {
  return call->opened[place].elements;
}

static bool check_option(onnx_call *call, const graph_value *value) {
  pool *memory = &call->graph->file->memory;
  if (!value->is_constant) return call_depends_on_data(call);
  if (!constant_is_known(value))
    return call_fail(call,
                     pool_format(memory, "needs the elements of %s, which shapec cannot work out",
                                 weight_quote(memory, value->name)));
  bool is_short = form_bytes(&value->form) <= CONSTANT_SMALL_BYTES;
  return (is_short && onnx_is_native(value->onnx->type.code)) || call_misfit(call);
}

// An option that cannot be read spoils only its own node, so the failure moves there.
static bool take_failure(onnx_call *call) {
  weight_file *file = call->graph->file;
  call_fail(call, pool_format(&file->memory, "needs a constant that is not to be had: %s",
                              file->error ? file->error : "it cannot be read"));
  file->error = NULL;
  return false;
}

bool call_integers(onnx_call *call, const char *name, size_t place, integer_list *list) {
  const graph_value *value = node_input(call->node, place);
  *list = (integer_list){0};
  if (!value) {
    const graph_attribute *attribute =
        name ? node_attribute(call->node, name, ATTRIBUTE_INTEGERS) : NULL;
    if (attribute) *list = (integer_list){attribute->integers, attribute->count, true};
    return true;
  }
  if (!check_option(call, value)) return false;
  const int64_t *items = constant_integers(call->graph, value);
  if (!items) return take_failure(call);
  *list = (integer_list){items, (size_t)form_count(&value->form), true};
  return true;
}

bool call_reals(onnx_call *call, const char *name, size_t place, real_list *list) {
  const graph_value *value = node_input(call->node, place);
  *list = (real_list){0};
  if (!value) {
    const graph_attribute *attribute =
        name ? node_attribute(call->node, name, ATTRIBUTE_REALS) : NULL;
    if (attribute) *list = (real_list){attribute->reals, attribute->count};
    return true;
  }
  if (!check_option(call, value)) return false;
  const double *items = constant_reals(call->graph, value);
  if (!items) return take_failure(call);
  *list = (real_list){items, (size_t)form_count(&value->form)};
  return true;
}

bool call_integer(onnx_call *call, const char *name, size_t place, int64_t *number) {
  integer_list list;
  if (!call_integers(call, name, place, &list)) return false;
  if (list.count > 1) return call_misfit(call);
  if (list.count) *number = list.items[0];
  return true;
}

bool call_real(onnx_call *call, const char *name, size_t place, double *number) {
  real_list list;
  if (!call_reals(call, name, place, &list)) return false;
  if (list.count > 1) return call_misfit(call);
  if (list.count) *number = list.items[0];
  return true;
}

bool call_axis(onnx_call *call, int64_t number, int rank, int *axis) {
  *axis = 0;
  if (number < -rank || number >= rank) return call_misfit(call);
  *axis = (int)(number < 0 ? number + rank : number);
  return true;
}

bool call_axis_attribute(onnx_call *call, int64_t absent, int rank, int *axis) {
  return call_axis(call, node_integer(call->node, "axis", absent), rank, axis);
}

bool call_axes(onnx_call *call, size_t place, int rank, axis_list *axes) {
  integer_list list;
  *axes = (axis_list){0};
  if (!call_integers(call, "axes", place, &list)) return false;
  for (size_t i = 0; i < list.count; i++) {
    int axis;
    if (!call_axis(call, list.items[i], rank, &axis)) return false;
    if (axes->has[axis]) return call_misfit(call);
    axes->has[axis] = true;
    axes->items[axes->count++] = axis;
  }
  return true;
}

axis_list axes_up_to(int end) {
  axis_list axes = {.count = end};
  for (int axis = 0; axis < end; axis++) {
    axes.items[axis] = axis;
    axes.has[axis] = true;
  }
  return axes;
}

bool call_append(onnx_call *call, onnx_type *type, int64_t extent) {
  if (type->rank == SHAPE_MAX_RANK) return call_fail(call, "gives more than 12 axes");
  type->extent[type->rank++] = extent;
  return true;
}

bool call_append_axes(onnx_call *call, onnx_type *type, const onnx_type *from, int first, int end) {
  for (int axis = first; axis < end; axis++)
    if (!call_append(call, type, from->extent[axis])) return false;
  return true;
}

bool call_shape(onnx_call *call, const char *name, size_t place, onnx_code code, onnx_type *type) {
  integer_list extents;
  *type = (onnx_type){.code = code};
  if (!call_integers(call, name, place, &extents)) return false;
  if (!extents.is_given) return call_misfit(call);
  for (size_t i = 0; i < extents.count; i++)
    if (!call_append(call, type, extents.items[i])) return false;
  return true;
}

static int64_t extent_from_end(const onnx_type *type, int distance) {
  return distance <= type->rank ? type->extent[type->rank - distance] : 1;
}

bool call_broadcast(onnx_call *call, onnx_type *type, const onnx_type *other) {
  onnx_type wide = {.code = type->code,
                    .rank = type->rank > other->rank ? type->rank : other->rank};
  for (int distance = 1; distance <= wide.rank; distance++) {
    int64_t one = extent_from_end(type, distance), two = extent_from_end(other, distance);
    if (one != two && one != 1 && two != 1) return call_misfit(call);
    wide.extent[wide.rank - distance] = one == 1 ? two : one;
  }
  *type = wide;
  return true;
}

onnx_code call_code(const onnx_call *call, const char *name, onnx_code absent) {
  int64_t number = node_integer(call->node, name, 0);
  return number ? onnx_code_of(number) : absent;
}
