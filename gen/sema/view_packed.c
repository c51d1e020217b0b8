#include "sema/view_packed.h"

#include "sema/packed.h"

#include <shape/detail/packed/layout.h>

bool view_keeps_rows(const draft *d, int i, const char *step, location where) {
  shape_dtype dtype = d->result->source->dtype;
  if (!shape_dtype_is_packed(dtype) || i != packed_row_axis(d->axes, d->rank)) return true;
  return checker_error(d->c, where, "the blocks of %s run along axis '%s', which takes no '.%s'",
                       shape_dtype_name(dtype), d->axes[i].name, step);
}

static bool is_always_whole(uint64_t factor_bits, shape_dtype dtype) {
  return shape_is_whole_blocks((int64_t)factor_bits, dtype);
}

// A start is a number, plus parts that vary. If those are always whole blocks, the number decides.
static bool check_start(const draft *d, location where) {
  shape_dtype dtype = d->result->source->dtype;
  formula varying = formula_fixed(d->c->memory, d->offset);
  int64_t number = varying.constant;
  varying.constant = 0;
  d->result->checks_block = !is_always_whole(formula_factor_bits(varying) | d->index_bits, dtype);
  if (d->result->checks_block || shape_is_whole_blocks(number, dtype)) return true;
  int block = shape_dtype_block(dtype);
  return checker_error(d->c, where,
                       "a view of %s starts on a block of %d values, but this one starts at value "
                       "%d of one",
                       shape_dtype_name(dtype), block, (int)((uint64_t)number % (uint64_t)block));
}

// The source's rows are whole blocks, and so only a row of another length needs a check.
static void require_whole_row(draft *d) {
  const type *source = d->result->source;
  int row = packed_row_axis(d->axes, d->rank);
  int source_row = packed_row_axis(source->axes, source->layout.rank);
  formula length = d->axes[row].extent;
  if (is_always_whole(formula_factor_bits(length), source->dtype)) return;
  if (source_row >= 0 && formula_equal(length, source->axes[source_row].open_extent)) return;
  formula block = formula_constant(shape_dtype_block(source->dtype));
  draft_require_equal(d, row, formula_apply(d->c->memory, TERM_REMAINDER, length, block),
                      formula_constant(0));
}

bool view_keeps_blocks(draft *d, location where) {
  const type *source = d->result->source;
  if (!shape_dtype_is_packed(source->dtype) || type_is_empty(source) || draft_is_empty(d))
    return true;
  if (!check_start(d, where) || !packed_check_axes(d->c, source->dtype, d->axes, d->rank, where))
    return false;
  if (shape_dtype_is_quantised(source->dtype) && packed_row_axis(d->axes, d->rank) >= 0)
    require_whole_row(d);
  return true;
}
