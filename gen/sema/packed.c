#include "sema/packed.h"

#include <shape/detail/packed/layout.h>

static int64_t rank_by_length(const axis *a) {
  return formula_is_constant(a->extent) ? a->extent.constant : INT64_MAX;
}

int packed_row_axis(const axis *axes, int rank) {
  int found = -1;
  for (int i = 0; i < rank; i++) {
    if (!formula_is(axes[i].stride, 1)) continue;
    if (found < 0 || rank_by_length(&axes[i]) >= rank_by_length(&axes[found])) found = i;
  }
  return found;
}

static bool cuts_block(checker *c, formula values, shape_dtype dtype, int64_t *number) {
  formula fixed = formula_fixed(c->memory, values);
  *number = fixed.constant;
  return formula_is_constant(fixed) && !shape_is_whole_blocks(fixed.constant, dtype);
}

static bool check_whole_blocks(checker *c, shape_dtype dtype, const axis *axes, int rank, int row,
                               location where) {
  const char *name = shape_dtype_name(dtype);
  int block = shape_dtype_block(dtype);
  int64_t number;
  if (cuts_block(c, axes[row].extent, dtype, &number))
    return checker_error(c, where,
                         "%s has blocks of %d values along axis '%s', so its extent cannot be %lld",
                         name, block, axes[row].name, (long long)number);
  for (int i = 0; i < rank; i++) {
    bool is_between_rows = i != row && !formula_is(axes[i].extent, 1);
    if (is_between_rows && cuts_block(c, axes[i].stride, dtype, &number))
      return checker_error(c, where,
                           "%s has blocks of %d values, so the stride of axis '%s' cannot be %lld",
                           name, block, axes[i].name, (long long)number);
  }
  return true;
}

bool packed_check_axes(checker *c, shape_dtype dtype, const axis *axes, int rank, location where) {
  bool has_one_value = true;
  for (int i = 0; i < rank; i++) {
    if (formula_is(formula_fixed(c->memory, axes[i].extent), 0)) return true;
    if (!formula_is(axes[i].extent, 1)) has_one_value = false;
  }
  bool is_quantised = shape_dtype_is_quantised(dtype);
  int row = packed_row_axis(axes, rank);
  if (row < 0 && (is_quantised || !has_one_value))
    return checker_error(c, where, "%s needs an axis of stride 1, along which its blocks run",
                         shape_dtype_name(dtype));
  return !is_quantised || check_whole_blocks(c, dtype, axes, rank, row, where);
}

bool packed_check_type(checker *c, const type *t) {
  if (!shape_dtype_is_packed(t->dtype)) return true;
  c->current->result->has_packed_types = true;
  if (t->layout.block_count > 0)
    return checker_error(c, t->id.where, "%s has blocks of its own, and so takes no 'block'",
                         shape_dtype_name(t->dtype));
  return packed_check_axes(c, t->dtype, t->axes, t->layout.rank, t->id.where);
}
