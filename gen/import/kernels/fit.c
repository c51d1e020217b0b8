// A kernel fits an operator if it can take each field that it declares, and declares each field
// that the operator needs. The second half is what keeps a kernel that knows nothing of dilation
// from being given a dilated convolution.
#include "import/kernels/fit.h"

#include "import/kernels/values.h"
#include "support/text.h"

#include <shape/detail/algebra.h>

#include <string.h>

static void add_kernels(pool *memory, const program *file, bool *is_seen, kernel_list *kernels) {
  if (is_seen[file->number]) return;
  is_seen[file->number] = true;
  for (size_t i = 0; i < file->declarations.count; i++)
    if (file->declarations.items[i]->kind == DECLARATION_KERNEL)
      LIST_PUSH(memory, *kernels, file->declarations.items[i]);
  for (size_t i = 0; i < file->imports.count; i++)
    add_kernels(memory, file->imports.items[i].file, is_seen, kernels);
}

// A file's own come before those that it imports, so that it can put faster ones in their place.
kernel_list kernels_visible(pool *memory, const program *file) {
  size_t last = 0;
  for (size_t i = 0; i < file->visible.count; i++)
    if (file->visible.items[i]->number > last) last = file->visible.items[i]->number;
  kernel_list kernels = {0};
  add_kernels(memory, file, POOL_ARRAY(memory, bool, last + 1), &kernels);
  return kernels;
}

// One field of a kernel, beside the operator's field of the same name.
typedef struct pairing {
  network *net;
  pool *memory;
  const net_operator *op;
  field_fit *fit;
  const char *name;
} pairing;

static void take_operator_names(pool *memory, const net_field *given, placement *place) {
  const char *words = given->axes ? given->axes : "";
  for (int axis = 0; *words; axis++) {
    size_t length = strcspn(words, " ");
    place->axes[axis] = pool_copy(memory, words, length);
    words += length + (words[length] == ' ');
  }
}

// Where strides are given, the axes with a stride of `?` go outermost, and then the larger strides.
static bool lies_outside(const type *t, int a, int b) {
  formula first = t->axes[a].stride, second = t->axes[b].stride;
  if (!formula_is_constant(second)) return false;
  return !formula_is_constant(first) || t->layout.stride[a] > t->layout.stride[b];
}

// The layout that a type has with these extents. Its axes are in the type's order.
static placement place_as_type(const type *t, const net_form *form) {
  placement place = placement_row_major(form);
  for (int axis = 0; axis < form->rank; axis++) place.axes[axis] = t->axes[axis].name;
  if (t->arrangement) {
    place.arrangement = *t->arrangement;
  } else {
    int *order = place.arrangement.order;
    place.has_strides = true;
    for (int axis = 0; axis < form->rank; axis++) {
      int i = axis;
      for (; i > 0 && lies_outside(t, axis, order[i - 1]); i--) order[i] = order[i - 1];
      order[i] = axis;
      place.layout.stride[axis] = t->layout.stride[axis];
      place.has_strides &= formula_is_constant(t->axes[axis].stride);
    }
  }
  placement_arrange(&place);
  return place;
}

static const char *list_axes(pool *memory, const type *t) {
  text names = {0};
  for (int axis = 0; axis < t->layout.rank; axis++) {
    text_separate(&names, " ");
    text_add(&names, t->axes[axis].name);
  }
  return text_finish(&names, memory);
}

// Axes go by name where the operator has names, and otherwise by place.
static const char *place_by_axes(const pairing *p, const type *t, placement *place) {
  const net_field *given = p->fit->given;
  const net_form *form = &given->tensor->form;
  if (t->layout.rank != form->rank)
    return pool_format(p->memory, "has %d axes in its '%s', where the operator has %d",
                       t->layout.rank, p->name, form->rank);
  net_form in_type_order = {.dtype = place->dtype, .rank = form->rank};
  int type_axis[SHAPE_MAX_RANK];
  for (int axis = 0; axis < form->rank; axis++) {
    bool goes_by_name = given->axes && form->rank > 1;
    type_axis[axis] = goes_by_name ? axes_find(t->axes, form->rank, place->axes[axis]) : axis;
    if (type_axis[axis] < 0)
      return pool_format(p->memory, "has the axes [%s] in its '%s', where the operator has [%s]",
                         list_axes(p->memory, t), p->name, given->axes);
    in_type_order.extent[type_axis[axis]] = form->extent[axis];
  }
  placement typed = place_as_type(t, &in_type_order);
  *place = placement_permuted(&typed, type_axis);
  return NULL;
}

// How many times a value that the operator has only once fills a field of rank 1.
static int64_t spread_length(const pairing *p, const kernel *k) {
  const kernel_field *f = p->fit->wanted;
  if (formula_is_constant(f->declared->type->axes[0].extent))
    return f->declared->type->layout.extent[0];
  for (size_t i = 0; i < k->fields.count && !f->repeats; i++) {
    const net_field *other = net_find_field(p->op, k->fields.items[i].declared->name);
    if (other && other->tensor->form.rank > 0 && other->tensor->origin != NET_ABSENT &&
        fields_go_together(f, &k->fields.items[i]))
      return net_count(&other->tensor->form);
  }
  return 1;
}

static const char *choose_placement(const pairing *p, const kernel *k, placement *place) {
  const net_field *given = p->fit->given;
  const type *t = p->fit->wanted->declared->type;
  net_form form = given->tensor->form;
  form.dtype = t->has_open_dtype ? form.dtype : t->dtype;
  if (given->is_run && t->layout.rank != 1)
    return pool_format(p->memory, "has %d axes in its '%s', which must be a run of one",
                       t->layout.rank, p->name);
  const net_field *output = net_find_field(p->op, "output");
  if (given->is_run && output && !p->fit->wanted->repeats)
    memcpy(form.extent, output->tensor->form.extent, sizeof form.extent);
  if (!given->is_run && form.rank == 0 && t->layout.rank == 1 &&
      given->tensor->origin == NET_CONSTANT) {
    form = (net_form){.dtype = form.dtype, .rank = 1, .extent = {spread_length(p, k)}};
    *place = place_as_type(t, &form);
    return NULL;
  }
  *place = placement_row_major(&form);
  take_operator_names(p->memory, given, place);
  bool is_flattened = given->is_run || (t->layout.rank == 1 && form.rank != 1);
  if (!is_flattened) return place_by_axes(p, t, place);
  placement_name_axes(p->memory, place);
  return NULL;
}

static const char *fit_access(const pairing *p) {
  static const field_role roles[] = {
      [NET_READ] = FIELD_INPUT, [NET_WRITE] = FIELD_OUTPUT, [NET_UPDATE] = FIELD_STATE};
  net_access access = p->fit->given->access;
  if (p->fit->wanted->role == roles[access]) return NULL;
  if (access == NET_UPDATE) return pool_format(p->memory, "lacks state() on its '%s'", p->name);
  return pool_format(p->memory, "has state() on its '%s', which is not state", p->name);
}

static const char *fit_tensor(const pairing *p, const kernel *k) {
  const type *t = p->fit->wanted->declared->type;
  if (!type_has_axes(t))
    return pool_format(p->memory, "takes its '%s' as a model, not as a tensor", p->name);
  placement *place = p->fit->place = POOL_NEW(p->memory, placement);
  const char *problem = fit_access(p);
  if (!problem && !t->has_open_dtype) problem = cast_problem(p->net, p->fit->given, t->dtype);
  if (!problem) problem = choose_placement(p, k, place);
  if (problem) return problem;
  if (place->span < 0) return pool_format(p->memory, "would make its '%s' too large", p->name);
  operand offered = placement_operand(place);
  problem = kernel_field_problem(p->memory, t, &offered, NULL);
  if (!problem && shape_layout_overlaps(&place->layout)) problem = "its elements would overlap";
  if (problem)
    return pool_format(p->memory, "cannot take the operator's '%s': %s", p->name, problem);
  bool needs_align = t->has_own_align && p->fit->given->tensor->origin == NET_CONSTANT;
  place->align = needs_align ? t->align : 0;
  p->fit->takes = TAKES_TENSOR;
  return NULL;
}

static const char *fit_absent(const pairing *p) {
  const type *t = p->fit->wanted->declared->type;
  p->fit->takes = TAKES_NOTHING;
  for (size_t i = 0; t && i < t->fields.count; i++)
    if (!t->fields.items[i].is_stride) return NULL;
  return pool_format(p->memory, "needs a '?' in its '%s', since the operator does not give one",
                     p->name);
}

// A node lists no optional operands after the last that it has.
static bool is_numbered_operand(const char *name) {
  const char *number = strchr(name, '_');
  if (!number || !number[1] || number[1 + strspn(number + 1, "0123456789")]) return false;
  size_t length = (size_t)(number - name) + 1;
  return strncmp(name, "input_", length) == 0 || strncmp(name, "output_", length) == 0;
}

static const char *fit_field(const pairing *p, const kernel *k) {
  const net_field *given = p->fit->given;
  if (p->fit->wanted->role == FIELD_SCRATCH) {
    if (given)
      return pool_format(p->memory, "takes the operator's '%s' for scratch space", p->name);
    p->fit->takes = TAKES_SCRATCH;
    return NULL;
  }
  if (!given && p->op->is_generic && is_numbered_operand(p->name)) return fit_absent(p);
  if (!given)
    return pool_format(p->memory, "has a field '%s', which this operator has not", p->name);
  if (given->tensor->origin == NET_ABSENT) return fit_absent(p);
  if (p->fit->wanted->role != FIELD_NUMBER) return fit_tensor(p, k);
  p->fit->takes = TAKES_NUMBER;
  return number_problem(p->net, given, p->fit->wanted->dtype, &p->fit->number);
}

static bool declares(const kernel *k, const char *name) {
  return map_get(&k->holder->member_names, name) != NULL;
}

static bool declares_all(pool *memory, const kernel *k, const char *names) {
  while (*names) {
    size_t length = strcspn(names, " ");
    if (!declares(k, pool_copy(memory, names, length))) return false;
    names += length + (names[length] == ' ');
  }
  return true;
}

static bool can_do_without(network *net, const kernel *k, const net_field *given) {
  if (given->need == NET_OPTIONAL || given->need == NET_UNLISTED) return true;
  if (given->unless && declares_all(net->memory, k, given->unless)) return true;
  return given->need == NET_NEEDED_UNLESS_ZERO && field_is_zero(net, given);
}

static const char *find_missing_fields(const net_operator *op, const kernel *k) {
  text names = {0};
  size_t count = 0;
  for (size_t i = 0; i < op->fields.count; i++) {
    const net_field *given = op->fields.items[i];
    if (declares(k, given->name) || can_do_without(op->net, k, given)) continue;
    text_format(&names, "%s'%s'", count++ ? ", " : "", given->name);
  }
  const char *list = text_finish(&names, op->net->memory);
  if (!count) return NULL;
  return pool_format(op->net->memory, "lacks the field%s %s, which this operator needs",
                     count > 1 ? "s" : "", list);
}

// The operator's own runs are made to agree later. Others are as they are.
static const char *find_unequal_runs(pool *memory, const kernel_fit *fit) {
  for (const field_fit *a = fit->fields.items; a < fit->fields.items + fit->fields.count; a++) {
    if (a->takes != TAKES_TENSOR || a->wanted->repeats) continue;
    for (const field_fit *b = fit->fields.items; b < fit->fields.items + fit->fields.count; b++) {
      if (b == a || b->takes != TAKES_TENSOR || !fields_go_together(a->wanted, b->wanted)) continue;
      if (a->given->is_run && b->given->is_run) continue;
      operand whole = placement_operand(a->place), other = placement_operand(b->place);
      const char *problem = runs_problem(memory, &whole, &other, b->wanted->repeats);
      if (problem)
        return pool_format(memory, "gives '%s' the same axis as '%s', but %s", b->given->name,
                           a->given->name, problem);
    }
  }
  return NULL;
}

const char *kernel_try(const net_operator *op, const declaration *callee, kernel_fit *fit) {
  pool *memory = op->net->memory;
  const kernel *k = callee->kernel;
  *fit = (kernel_fit){callee, {POOL_ARRAY(memory, field_fit, k->fields.count), k->fields.count}};
  for (size_t i = 0; i < k->fields.count; i++) {
    const char *name = k->fields.items[i].declared->name;
    fit->fields.items[i] = (field_fit){&k->fields.items[i], .given = net_find_field(op, name)};
    const char *problem =
        fit_field(&(pairing){op->net, memory, op, &fit->fields.items[i], name}, k);
    if (problem) return problem;
  }
  const char *problem = find_missing_fields(op, k);
  return problem ? problem : find_unequal_runs(memory, fit);
}

bool kernel_choose(const net_operator *op, kernel_list kernels, kernel_fit *fit) {
  *fit = (kernel_fit){0};
  if (op->move) return true;
  for (size_t i = 0; i < kernels.count; i++) {
    const declaration *callee = kernels.items[i];
    if (strcmp(callee->kernel->operator_name, op->kind) == 0 && !kernel_try(op, callee, fit))
      return true;
  }
  return false;
}
