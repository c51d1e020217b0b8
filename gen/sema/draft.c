#include "sema/draft.h"

#include "sema/axes.h"
#include "sema/c_names.h"
#include "sema/expression.h"

#include <shape/detail/algebra.h>
#include <shape/detail/traits.h>
#include <string.h>

// The padding inside the innermost run-time extent is there whatever that extent is.
static int64_t tail_of_handle(const type *source) {
  shape_layout inner = source->layout;
  for (int i = 0; i < inner.rank; i++)
    axis_stand_in(&inner, i, source->axes[i].open_extent, source->axes[i].open_stride);
  if (!source->arrangement || shape_layout_span(&inner) == 0) return 0;
  int64_t cell = 0;
  for (int place = 0; place < inner.rank; place++) {
    int i = source->arrangement->order[place];
    if (formula_is_constant(source->axes[i].open_extent)) continue;
    if (shape_layout_is_blocked(&inner, i)) return 0;
    cell = inner.stride[i];
    for (int outer = 0; outer < place; outer++) {
      int j = source->arrangement->order[outer];
      if (shape_layout_is_blocked(&inner, j)) return 0;
      inner.extent[j] = 1;
    }
  }
  return cell == 0 ? 0 : cell - shape_layout_span(&inner);
}

int64_t view_tail_of(const type *source) {
  if (type_is_handle(source)) return tail_of_handle(source);
  int64_t room =
      source->bytes / shape_dtype_bytes(source->dtype) * shape_dtype_block(source->dtype);
  return room - shape_layout_span(&source->layout);
}

draft draft_start(checker *c, const type *source) {
  draft d = {c, POOL_NEW(c->memory, view), source->layout.rank, .slack = view_tail_of(source)};
  d.result->source = source;
  for (int i = 0; i < d.rank; i++) {
    d.axes[i] = source->axes[i];
    d.axes[i].extent = source->axes[i].open_extent;
    d.axes[i].stride = source->axes[i].open_stride;
  }
  for (int j = 0; j < source->layout.block_count; j++)
    d.blocks[source->layout.block[j].axis] |= 1U << j;
  return d;
}

// The source's block number `j`, or NULL if it is not on axis `i`.
static const shape_block *block_on(const draft *d, int i, int j) {
  return d->blocks[i] >> j & 1U ? &d->result->source->layout.block[j] : NULL;
}

shape_layout draft_layout(const draft *d) {
  shape_layout layout = {.rank = d->rank};
  for (int i = 0; i < d->rank; i++) axis_stand_in(&layout, i, d->axes[i].extent, d->axes[i].stride);
  for (int j = 0; j < SHAPE_MAX_BLOCKS; j++) {
    for (int i = 0; i < d->rank; i++) {
      const shape_block *block = block_on(d, i, j);
      if (block) layout.block[layout.block_count++] = (shape_block){i, block->size, block->stride};
    }
  }
  return layout;
}

int64_t draft_group(const draft *d, int i) {
  shape_layout layout = draft_layout(d);
  return shape_layout_group(&layout, i);
}

bool draft_is_empty(const draft *d) {
  for (int i = 0; i < d->rank; i++)
    if (formula_is(d->axes[i].extent, 0)) return true;
  return false;
}

int64_t draft_alignment(const draft *d) {
  const type *source = d->result->source;
  uint64_t bits = formula_factor_bits(d->offset) | d->index_bits;
  if (source->has_open_dtype) return bits ? 1 : source->align;
  // A start that is not always a whole number of blocks is checked to be one, of any number.
  uint64_t block = (uint64_t)shape_dtype_block(source->dtype);
  bits = bits % block == 0 ? bits / block : 1;
  bits = bits * (uint64_t)shape_dtype_bytes(source->dtype) | (uint64_t)source->align;
  return (int64_t)(bits & (~bits + 1));
}

static bool is_within_limit(const draft *d, formula distance) {
  return shape_span_bytes(formula_largest_factor(distance), d->result->source->dtype, 1) >= 0;
}

bool draft_check_size(const draft *d, location where) {
  pool *memory = d->c->memory;
  bool fits = is_within_limit(d, d->offset) && is_within_limit(d, formula_fixed(memory, d->offset));
  for (int i = 0; i < d->rank; i++) {
    if (d->axes[i].extent.fault == FORMULA_TOO_INTRICATE)
      return formula_check(d->c, d->axes[i].extent, where);
    fits &= !formula_fixed(memory, d->axes[i].extent).fault &&
            is_within_limit(d, d->axes[i].stride) &&
            is_within_limit(d, formula_fixed(memory, d->axes[i].stride));
  }
  shape_layout layout = draft_layout(d);
  int64_t count;
  fits &= shape_count(layout.extent, layout.rank, &count) == SHAPE_OK;
  return fits || checker_error(d->c, where, "this makes the view too large");
}

bool draft_splice(draft *d, int first, int removed, int added, location where) {
  if (d->rank - removed + added > SHAPE_MAX_RANK)
    return checker_error(d->c, where, "the rank is at most %d", SHAPE_MAX_RANK);
  size_t after = (size_t)(d->rank - first - removed);
  memmove(d->axes + first + added, d->axes + first + removed, after * sizeof *d->axes);
  memmove(d->blocks + first + added, d->blocks + first + removed, after * sizeof *d->blocks);
  memset(d->blocks + first, 0, (size_t)added * sizeof *d->blocks);
  d->rank += added - removed;
  return true;
}

// What an index adds to an offset. Each block takes a digit of it, the last block the lowest.
static formula offset_of(const draft *d, int i, formula index) {
  pool *memory = d->c->memory;
  formula offset = {0};
  for (int j = SHAPE_MAX_BLOCKS - 1; j >= 0; j--) {
    const shape_block *block = block_on(d, i, j);
    if (!block) continue;
    formula size = formula_constant(block->size);
    formula digit = formula_apply(memory, TERM_REMAINDER, index, size);
    offset = formula_add(memory, offset, formula_times(memory, digit, block->stride));
    index = formula_apply(memory, TERM_FLOOR_DIV, index, size);
  }
  return formula_add(memory, offset, formula_multiply(memory, index, d->axes[i].stride));
}

// An empty view stays where it is, since its start could lie outside the source.
void draft_move(draft *d, int i, formula index) {
  if (!draft_is_empty(d)) d->offset = formula_add(d->c->memory, d->offset, offset_of(d, i, index));
}

void draft_keep(draft *d, int i, formula first, formula last) {
  const axis *a = &d->axes[i];
  // The highest element was at one end of the axis. What is given up there becomes slack.
  formula was_highest = a->is_flipped ? formula_constant(0) : formula_plus(a->extent, -1);
  formula is_highest = a->is_flipped ? first : last;
  formula given_up =
      formula_subtract(d->c->memory, offset_of(d, i, was_highest), offset_of(d, i, is_highest));
  if (formula_is_constant(given_up) && given_up.constant > 0 && !draft_is_empty(d))
    d->slack =
        shape_signed_min(SHAPE_BYTES_LIMIT, d->slack + given_up.constant % SHAPE_BYTES_LIMIT);
  draft_move(d, i, first);
}

// No parameter may be called like another, or like anything else that its formulas name.
static const char *choose_parameter(const draft *d, const char *name) {
  const view *v = d->result;
  LIST(const char *) taken = {0};
  LIST_PUSH(d->c->memory, taken, "sizes");
  for (size_t j = 0; j < v->arguments.count; j++)
    LIST_PUSH(d->c->memory, taken, v->arguments.items[j].parameter);
  for (size_t j = 0; j < v->source->fields.count; j++)
    LIST_PUSH(d->c->memory, taken, v->source->fields.items[j].name);
  return c_names_parameter(d->c, name, taken.items, taken.count);
}

formula draft_add_index(draft *d, int i, formula choices) {
  view_argument index = {choose_parameter(d, d->axes[i].name), draft_layout(d), .axis = i};
  // Only an index that can leave the first group of blocks uses the axis's stride.
  int64_t last = formula_is_constant(choices) ? choices.constant - 1 : INT64_MAX;
  if (last >= draft_group(d, i)) index.stride = d->axes[i].stride;
  d->index_bits |= formula_factor_bits(index.stride);
  for (int j = 0; j < SHAPE_MAX_BLOCKS && last > 0; j++)
    if (block_on(d, i, j)) d->index_bits |= (uint64_t)block_on(d, i, j)->stride;
  LIST_PUSH(d->c->memory, d->result->arguments, index);
  return formula_argument(d->c->memory, index.parameter);
}

formula draft_add_length(draft *d, const char *name) {
  view_argument length = {.parameter = choose_parameter(d, name)};
  LIST_PUSH(d->c->memory, d->result->arguments, length);
  return formula_argument(d->c->memory, length.parameter);
}

static bool require(draft *d, int i, formula value, formula limit, bool is_exact) {
  pool *memory = d->c->memory;
  view_check check = {d->axes[i].name, formula_fixed(memory, value), formula_fixed(memory, limit),
                      .is_exact = is_exact};
  if (check.value.fault || check.limit.fault) return false;
  if (is_exact && formula_equal(check.value, check.limit)) return true;
  if (formula_is_constant(check.value) && formula_is_constant(check.limit))
    return !is_exact && check.value.constant >= 0 && check.value.constant < check.limit.constant;
  if (!is_exact && formula_is_constant(check.limit) && check.limit.constant <= 0) return false;
  LIST_PUSH(memory, d->result->checks, check);
  return true;
}

bool draft_require_below(draft *d, int i, formula value, formula limit) {
  return require(d, i, value, limit, false);
}

// The limit is known not to be negative.
bool draft_require_at_most(draft *d, int i, formula value, formula limit) {
  formula fixed = formula_fixed(d->c->memory, value);
  if (formula_is(fixed, 0) || formula_equal(value, limit)) return true;
  // This way a failed check names the last index that the view needs.
  if (formula_is_constant(fixed)) return require(d, i, formula_plus(fixed, -1), limit, false);
  return require(d, i, value, formula_plus(limit, 1), false);
}

bool draft_require_equal(draft *d, int i, formula value, formula limit) {
  return require(d, i, value, limit, true);
}

bool draft_require_size(draft *d, int i, formula value) {
  formula fixed = formula_fixed(d->c->memory, value);
  if (fixed.product_count == 0) return formula_is_constant(fixed) && fixed.constant >= 0;
  LIST_PUSH(d->c->memory, d->result->checks,
            (view_check){d->axes[i].name, fixed, .is_unbounded = true});
  return true;
}

bool draft_agree(draft *d, int i, formula a, formula b) {
  if (formula_equal(a, b)) return true;
  return formula_agree(d->c->memory, a, b) && draft_require_equal(d, i, a, b);
}

const char *draft_show(const draft *d, formula f) {
  pool *memory = d->c->memory;
  return formula_show(memory, formula_fixed(memory, formula_in_sizes(memory, f)));
}
