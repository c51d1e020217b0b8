#include "sema/operand.h"

#include "support/text.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>
#include <string.h>

operand operand_of_type(const type *t) {
  operand result = {.dtype = t->dtype, .layout = t->layout, .bytes = t->bytes};
  for (int i = 0; i < t->layout.rank; i++) result.axis_names[i] = t->axes[i].name;
  return result;
}

int64_t operand_count(const operand *given) {
  int64_t count = 0;
  shape_count(given->layout.extent, given->layout.rank, &count);
  return count;
}

static int find_axis(const operand *given, const char *name) {
  for (int i = 0; i < given->layout.rank; i++)
    if (strcmp(given->axis_names[i], name) == 0) return i;
  return -1;
}

static const char *list_axes(pool *memory, const operand *given) {
  text names = {0};
  for (int i = 0; i < given->layout.rank; i++) {
    text_separate(&names, ", ");
    text_add(&names, given->axis_names[i]);
  }
  return pool_format(memory, "[%s]", text_finish(&names, memory));
}

// -1 if the formula has no value, as after an overflow.
static int64_t value_of(pool *memory, formula f, const binding *bindings, size_t count) {
  bool is_known = formula_substitute(memory, f, bindings, count, &f) && formula_is_constant(f);
  return is_known ? f.constant : -1;
}

// The layout that `wanted` has once each `?` takes its value from `given`.
static shape_layout expected_layout(pool *memory, const type *wanted, const shape_layout *given,
                                    int64_t *values) {
  binding bindings[2 * SHAPE_MAX_RANK];
  size_t count = wanted->fields.count;
  for (size_t i = 0; i < count; i++) {
    const field *f = &wanted->fields.items[i];
    int64_t value = f->is_stride ? given->stride[f->axis] : given->extent[f->axis];
    bindings[i] = (binding){f->name, formula_constant(value)};
    if (values) values[i] = value;
  }
  shape_layout expected = wanted->layout;
  for (int i = 0; count && i < expected.rank; i++) {
    expected.extent[i] = value_of(memory, wanted->axes[i].extent, bindings, count);
    expected.stride[i] = value_of(memory, wanted->axes[i].stride, bindings, count);
  }
  return expected;
}

static const char *stride_problem(pool *memory, const type *wanted, const shape_layout *expected,
                                  const shape_layout *given) {
  if (expected->block_count == 0 && given->block_count == 0)
    for (int i = 0; i < given->rank; i++)
      if (given->extent[i] > 1 && given->stride[i] != expected->stride[i])
        return pool_format(memory, "its axis '%s' has stride %lld, not %lld", wanted->axes[i].name,
                           (long long)given->stride[i], (long long)expected->stride[i]);
  return "its blocks differ";
}

// The padding after the last element belongs to `wanted` too, so a kernel may touch it.
static int64_t bytes_needed(const type *wanted, const shape_layout *expected, shape_dtype dtype) {
  int64_t span = shape_layout_padded_span(expected);
  shape_layout arranged;
  if (wanted->arrangement &&
      shape_layout_arrange(&arranged, expected->extent, expected->rank, wanted->arrangement, &span))
    return INT64_MAX;
  return shape_span_bytes(span, dtype, 1);
}

// `layout` is that of `given`, with its axes in the order of `wanted`.
static const char *layout_problem(pool *memory, const type *wanted, const operand *given,
                                  const shape_layout *layout, int64_t *values) {
  if (given->dtype != wanted->dtype && !wanted->has_open_dtype)
    return pool_format(memory, "its elements are %s, not %s", shape_dtype_name(given->dtype),
                       shape_dtype_name(wanted->dtype));
  shape_layout expected = expected_layout(memory, wanted, layout, values);
  for (int i = 0; i < layout->rank; i++)
    if (layout->extent[i] != expected.extent[i])
      return pool_format(memory, "its axis '%s' has extent %lld, not %lld", wanted->axes[i].name,
                         (long long)layout->extent[i], (long long)expected.extent[i]);
  if (operand_count(given) == 0) return NULL;
  if (!shape_layout_equal(layout, &expected))
    return stride_problem(memory, wanted, &expected, layout);
  int64_t needed = bytes_needed(wanted, &expected, given->dtype);
  if (needed <= given->bytes) return NULL;
  return pool_format(memory, "it has %lld bytes, and the padding at the end needs %lld",
                     (long long)given->bytes, (long long)needed);
}

const char *operand_problem(pool *memory, const type *wanted, const operand *given,
                            int64_t *values) {
  int order[SHAPE_MAX_RANK];
  bool has_axes = given->layout.rank == wanted->layout.rank;
  for (int i = 0; has_axes && i < wanted->layout.rank; i++) {
    order[i] = find_axis(given, wanted->axes[i].name);
    has_axes = order[i] >= 0;
  }
  if (!has_axes) {
    operand other = operand_of_type(wanted);
    return pool_format(memory, "its axes are %s, not %s", list_axes(memory, given),
                       list_axes(memory, &other));
  }
  shape_layout layout = given->layout;
  shape_layout_permute(&layout, order);
  return layout_problem(memory, wanted, given, &layout, values);
}

bool operand_is_dense(const operand *given) {
  int64_t count = operand_count(given);
  return count == 0 ||
         (count == shape_layout_span(&given->layout) && !shape_layout_overlaps(&given->layout));
}

const char *kernel_field_problem(pool *memory, const type *wanted, const operand *given,
                                 int64_t *values) {
  if (wanted->layout.rank != 1) return operand_problem(memory, wanted, given, values);
  if (given->layout.rank == 1 && !layout_problem(memory, wanted, given, &given->layout, values))
    return NULL;
  if (!operand_is_dense(given)) return "it is not dense, so its elements are not one run";
  const shape_layout run = {.rank = 1, .extent = {operand_count(given)}, .stride = {1}};
  return layout_problem(memory, wanted, given, &run, values);
}

bool operands_have_same_axes(const operand *a, const operand *b) {
  for (int i = 0; i < a->layout.rank; i++) {
    int j = find_axis(b, a->axis_names[i]);
    if (j < 0 || a->layout.extent[i] != b->layout.extent[j]) return false;
  }
  return a->layout.rank == b->layout.rank;
}

// An axis of extent 1 has no say in the order of a run.
static int count_long_axes(const shape_layout *layout) {
  int count = 0;
  for (int i = 0; i < layout->rank; i++) count += layout->extent[i] > 1;
  return count;
}

// Axis `i` as a layout of its own, with its blocks.
static shape_layout single_axis(const shape_layout *layout, int i) {
  shape_layout single = {.rank = 1, .extent = {layout->extent[i]}, .stride = {layout->stride[i]}};
  for (const shape_block *b = layout->block; b < layout->block + layout->block_count; b++)
    if (b->axis == i) single.block[single.block_count++] = (shape_block){0, b->size, b->stride};
  return single;
}

static bool lie_alike(const operand *a, int i, const operand *b, int j) {
  shape_layout first = single_axis(&a->layout, i), second = single_axis(&b->layout, j);
  return shape_layout_equal(&first, &second);
}

// An axis of `other` must lie as its namesake in `whole` does, or else as some axis of it.
static bool has_counterpart(const operand *whole, const operand *other, int i) {
  int namesake = find_axis(whole, other->axis_names[i]);
  if (namesake >= 0) return lie_alike(whole, namesake, other, i);
  if (count_long_axes(&other->layout) <= 1) return true;
  for (int j = 0; j < whole->layout.rank; j++)
    if (lie_alike(whole, j, other, i)) return true;
  return false;
}

const char *runs_problem(pool *memory, const operand *whole, const operand *other,
                         bool may_repeat) {
  long long length = operand_count(whole), other_length = operand_count(other);
  if (other_length != length && !may_repeat)
    return pool_format(memory, "it has %lld elements, not %lld", other_length, length);
  if (length == 0) return NULL;
  if (other_length == 0 || length % other_length != 0)
    return pool_format(memory, "its %lld elements do not repeat to make %lld", other_length,
                       length);
  // A flat run has no order of axes to disagree with.
  if (count_long_axes(&whole->layout) <= 1) return NULL;
  if (count_long_axes(&other->layout) <= 1 && other_length == length) return NULL;
  for (int i = 0; i < other->layout.rank; i++)
    if (other->layout.extent[i] > 1 && !has_counterpart(whole, other, i))
      return pool_format(memory, "its axis '%s' lies differently in memory", other->axis_names[i]);
  return NULL;
}

static bool takes_open_run(const kernel_field *f) {
  const type *t = f->declared->type;
  if (!t || !type_has_axes(t) || t->layout.rank != 1) return false;
  bool is_unknown = t->fields.count && !t->fields.items[0].is_stride && !t->fields.items[0].size;
  return is_unknown && !f->derived[0];
}

bool fields_go_together(const kernel_field *a, const kernel_field *b) {
  return takes_open_run(a) && takes_open_run(b) &&
         strcmp(a->declared->type->axes[0].name, b->declared->type->axes[0].name) == 0;
}

bool integer_fits(int64_t value, shape_dtype dtype) {
  if (dtype == SHAPE_BOOL) return value == 0 || value == 1;
  bool is_signed = shape_dtype_is_signed(dtype);
  int value_bits = 8 * shape_dtype_bytes(dtype) / shape_dtype_block(dtype) - is_signed;
  if (value < 0 && !is_signed) return false;
  if (value_bits >= 63) return true;
  int64_t bound = INT64_C(1) << value_bits;
  return value >= -bound && value < bound;
}
