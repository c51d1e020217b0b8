// Each open constant that -D leaves open is given the same likely value. A wrong guess can cost
// memory, but never makes a plan unsound.
#include "plan/estimate.h"

#include <shape/detail/algebra.h>

enum { LIKELY_SIZE = 64, MOST_VISITS = 1000 };
#define MOST_BYTES (INT64_C(1) << 44)

typedef struct estimator {
  pool *memory;
  binding *guesses;
  size_t guess_count;
  int visits; // to the members of nested models, of which there can be very many
} estimator;

static int64_t within_bounds(int64_t bytes) {
  return bytes < 0 || bytes > MOST_BYTES ? MOST_BYTES : bytes;
}

// A formula that has no value at the guesses, as when a division is inexact, is guessed as a whole.
static int64_t estimate_extent(const estimator *guess, const axis *a) {
  formula f = formula_fixed(guess->memory, a->open_extent);
  if (formula_is_constant(f)) return f.constant;
  f = formula_fixed(guess->memory, formula_expanded(guess->memory, a->open_extent));
  bool is_known = formula_substitute(guess->memory, f, guess->guesses, guess->guess_count, &f) &&
                  formula_is_constant(f);
  return is_known && f.constant > 0 ? f.constant : LIKELY_SIZE;
}

static int64_t estimate_tensor(const estimator *guess, const type *t) {
  int64_t extents[SHAPE_MAX_RANK], span = -1;
  for (int i = 0; i < t->layout.rank; i++) extents[i] = estimate_extent(guess, &t->axes[i]);
  shape_layout layout;
  if (shape_layout_arrange(&layout, extents, t->layout.rank, t->arrangement, &span))
    return MOST_BYTES;
  return within_bounds(shape_span_bytes(span, t->dtype, t->align));
}

static int64_t estimate_member(estimator *guess, const member *m) {
  const type *t = m->type;
  int64_t each = 0;
  if (!type_is_handle(t))
    each = t->bytes;
  else if (type_has_axes(t))
    each = estimate_tensor(guess, t);
  else
    for (size_t i = 0; i < t->members.count && guess->visits++ < MOST_VISITS; i++)
      each = within_bounds(each + estimate_member(guess, &t->members.items[i]));
  return within_bounds(shape_checked_multiply(each, m->count));
}

int64_t estimate_member_bytes(pool *memory, const open_sizes *sizes, const member *m) {
  size_t count = sizes->fields.count;
  estimator guess = {memory, POOL_ARRAY(memory, binding, count), count, 0};
  for (size_t i = 0; i < count; i++)
    guess.guesses[i] = (binding){sizes->fields.items[i]->open->key, formula_constant(LIKELY_SIZE)};
  int64_t bytes = estimate_member(&guess, m);
  return bytes > 0 ? bytes : 1;
}
