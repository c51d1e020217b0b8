// An extent or a stride as a constant times a product of run-time terms. That form is enough for
// every layout with `?`, and lets the checker prove two of them equal.
#ifndef SHAPEC_SEMA_FORMULA_H
#define SHAPEC_SEMA_FORMULA_H

#include "support/pool.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct formula {
  int64_t factor; // -1 after an overflow
  int term_count;
  const struct term *terms;
} formula;

// A field of a handle, or a quotient rounded up.
typedef struct term {
  const char *field; // "dim_n"; NULL for a quotient
  formula dividend;
  int64_t divisor;
} term;

// What a field stands for.
typedef struct binding {
  const char *field;
  formula value;
} binding;

formula formula_constant(int64_t value);
formula formula_field(pool *memory, const char *field);
bool formula_is_constant(formula f);
bool formula_is(formula f, int64_t value);
bool formula_equal(formula a, formula b);

formula formula_scale(formula f, int64_t factor);
formula formula_multiply(pool *memory, formula a, formula b);
formula formula_ceil_div(pool *memory, formula f, int64_t divisor);

// False if `f` uses a field that has no binding.
bool formula_substitute(pool *memory, formula f, const binding *bindings, size_t count,
                        formula *result);

// As C, with `handle` before each field: "t->dim_w * 3". Safe as an operand of `*` and `+`.
const char *formula_text(pool *memory, formula f, const char *handle);

#endif
