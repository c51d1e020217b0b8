#include "sema/open_operand.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>

// One axis of an operand, in open constants.
typedef struct {
  formula extent, stride;
} sized_axis;

static sized_axis axis_of(pool *memory, const type *t, int i) {
  return (sized_axis){formula_in_sizes(memory, t->axes[i].open_extent),
                      formula_in_sizes(memory, t->axes[i].open_stride)};
}

static int find_namesake(const type *t, const axis *a) {
  return axes_find(t->axes, t->layout.rank, a->name);
}

// Whether the axis may have a second index, and so uses its stride.
static bool is_long(const axis *a) {
  return !formula_is(a->open_extent, 0) && !formula_is(a->open_extent, 1);
}

static int count_long_axes(const type *t) {
  int count = 0;
  for (int i = 0; i < t->layout.rank; i++) count += is_long(&t->axes[i]);
  return count;
}

formula open_operand_count(pool *memory, const type *t) {
  formula count = formula_constant(1);
  for (int i = 0; i < t->layout.rank; i++)
    count = formula_multiply(memory, count, axis_of(memory, t, i).extent);
  return count;
}

// A long axis outside the set `used` that has this stride, or -1.
static int find_stride(pool *memory, const type *t, formula stride, unsigned used) {
  for (int i = 0; i < t->layout.rank; i++) {
    bool is_candidate = is_long(&t->axes[i]) && !(used >> i & 1U);
    if (is_candidate && formula_agree(memory, axis_of(memory, t, i).stride, stride)) return i;
  }
  return -1;
}

// From the inside out, some axis must step over exactly the elements so far.
bool open_operand_is_dense(pool *memory, const type *t) {
  if (t->layout.block_count) return false;
  formula inner = formula_constant(1);
  unsigned used = 0;
  for (int left = count_long_axes(t); left > 0; left--) {
    int i = find_stride(memory, t, inner, used);
    if (i < 0) return false;
    used |= 1U << i;
    inner = formula_multiply(memory, inner, axis_of(memory, t, i).extent);
  }
  return true;
}

static const char *difference(pool *memory, const axis *a, const char *what, formula has,
                              formula wanted) {
  if (formula_agree(memory, has, wanted)) return NULL;
  return pool_format(memory, "its axis '%s' has %s %s, not %s", a->name, what,
                     formula_show(memory, has), formula_show(memory, wanted));
}

// `given` has an entry for each axis of `wanted`. Each field takes its value from there, and all
// but a `?` must then agree.
static const char *axes_problem(pool *memory, const type *wanted, const sized_axis *given,
                                formula *values) {
  binding bindings[2 * SHAPE_MAX_RANK];
  size_t count = wanted->fields.count;
  for (size_t i = 0; i < count; i++) {
    const field *f = &wanted->fields.items[i];
    values[i] = f->is_stride ? given[f->axis].stride : given[f->axis].extent;
    bindings[i] = (binding){f->name, f->size ? *f->size : values[i]};
  }
  const char *problem = NULL;
  for (int i = 0; !problem && i < wanted->layout.rank; i++) {
    const axis *a = &wanted->axes[i];
    formula extent = a->open_extent, stride = a->open_stride;
    formula_substitute(memory, extent, bindings, count, &extent);
    formula_substitute(memory, stride, bindings, count, &stride);
    problem = difference(memory, a, "extent", given[i].extent, extent);
    if (!problem && !formula_is(extent, 1))
      problem = difference(memory, a, "stride", given[i].stride, stride);
  }
  return problem;
}

static int64_t pitch_of(const type *t, int i) {
  return t->arrangement ? t->arrangement->pitch[i] : 0;
}

// The padding that blocks and pitches bring belongs to `wanted`, so a kernel may touch it. `order`
// gives the axis of `given` for each of `wanted`.
static const char *padding_problem(const type *wanted, const type *given, const int *order) {
  const shape_layout *own = &wanted->layout, *other = &given->layout;
  if (own->block_count != other->block_count) return "its blocks differ";
  for (int i = 0; i < own->block_count; i++) {
    const shape_block *a = &own->block[i], *b = &other->block[i];
    if (order[a->axis] != b->axis || a->size != b->size || a->stride != b->stride)
      return "its blocks differ";
  }
  for (int i = 0; i < own->rank; i++)
    if (pitch_of(wanted, i) && pitch_of(wanted, i) != pitch_of(given, order[i]))
      return "its pitch differs";
  return NULL;
}

// `order` gives the axis of `given` for each of `wanted`.
static const char *layout_problem(pool *memory, const type *wanted, const type *given,
                                  const int *order, formula *values) {
  sized_axis axes[SHAPE_MAX_RANK] = {0};
  for (int i = 0; i < wanted->layout.rank; i++) axes[i] = axis_of(memory, given, order[i]);
  const char *problem = padding_problem(wanted, given, order);
  return problem ? problem : axes_problem(memory, wanted, axes, values);
}

static const char *run_problem(pool *memory, const type *wanted, const type *given,
                               formula *values) {
  static const int only_axis[SHAPE_MAX_RANK] = {0};
  if (given->layout.rank == 1) return layout_problem(memory, wanted, given, only_axis, values);
  if (!open_operand_is_dense(memory, given) || wanted->layout.block_count)
    return "it is not dense, so its elements are not one run";
  const sized_axis run[SHAPE_MAX_RANK] = {{open_operand_count(memory, given), formula_constant(1)}};
  return axes_problem(memory, wanted, run, values);
}

const char *open_operand_problem(pool *memory, const type *wanted, const type *given,
                                 bool takes_run, formula *values) {
  if (!wanted->has_open_dtype && (given->has_open_dtype || given->dtype != wanted->dtype))
    return pool_format(memory, "its elements are %s, not %s",
                       given->has_open_dtype ? "?" : shape_dtype_name(given->dtype),
                       shape_dtype_name(wanted->dtype));
  if (takes_run && wanted->layout.rank == 1) return run_problem(memory, wanted, given, values);
  if (given->layout.rank != wanted->layout.rank)
    return pool_format(memory, "its rank is %d, not %d", given->layout.rank, wanted->layout.rank);
  int order[SHAPE_MAX_RANK] = {0};
  for (int i = 0; i < wanted->layout.rank; i++) {
    order[i] = find_namesake(given, &wanted->axes[i]);
    if (order[i] < 0) return pool_format(memory, "it has no axis '%s'", wanted->axes[i].name);
  }
  return layout_problem(memory, wanted, given, order, values);
}

bool open_operands_have_same_axes(pool *memory, const type *a, const type *b) {
  for (int i = 0; i < a->layout.rank; i++) {
    int j = find_namesake(b, &a->axes[i]);
    if (j < 0 || !formula_agree(memory, axis_of(memory, a, i).extent, axis_of(memory, b, j).extent))
      return false;
  }
  return a->layout.rank == b->layout.rank;
}

static bool lie_alike(pool *memory, sized_axis a, sized_axis b) {
  return formula_agree(memory, a.extent, b.extent) && formula_agree(memory, a.stride, b.stride);
}

// An axis of `other` must lie as its namesake in `whole` does, or else as some axis of it.
static bool has_counterpart(pool *memory, const type *whole, const type *other, int i) {
  const sized_axis own = axis_of(memory, other, i);
  int namesake = find_namesake(whole, &other->axes[i]);
  if (namesake >= 0) return lie_alike(memory, own, axis_of(memory, whole, namesake));
  for (int j = 0; j < whole->layout.rank; j++)
    if (lie_alike(memory, own, axis_of(memory, whole, j))) return true;
  return false;
}

const char *open_runs_problem(pool *memory, const type *whole, const type *other, bool may_repeat) {
  formula length = open_operand_count(memory, whole);
  formula other_length = open_operand_count(memory, other);
  bool is_as_long = formula_agree(memory, length, other_length);
  if (!is_as_long && (!may_repeat || formula_is(other_length, 0)))
    return pool_format(memory, "it has %s elements, not %s", formula_show(memory, other_length),
                       formula_show(memory, length));
  // A flat run has no order of axes to disagree with.
  if (is_as_long && (count_long_axes(whole) <= 1 || count_long_axes(other) <= 1)) return NULL;
  bool has_blocks = whole->layout.block_count || other->layout.block_count;
  for (int i = 0; i < other->layout.rank; i++)
    if (is_long(&other->axes[i]) && (has_blocks || !has_counterpart(memory, whole, other, i)))
      return pool_format(memory, "its axis '%s' lies differently in memory", other->axes[i].name);
  return NULL;
}
