// An extent, a stride or an offset that is not known until run time, as a polynomial:
//
//   dim_h * dim_w * 3 - dim_w * 3 + 2
//
// is a constant (2) and two products, each a factor (3, -3) times terms (dim_h, dim_w). A term is a
// name, or an operation such as ceil_div that cannot be multiplied out. Products and terms are kept
// sorted, so that equal polynomials look alike. That is how the checker proves a collapse or a
// typed view right for every size.
//
// Formulas are values and never change. A zeroed one is the constant 0.
#ifndef SHAPEC_SEMA_FORMULA_H
#define SHAPEC_SEMA_FORMULA_H

#include "support/pool.h"

#include <stdbool.h>
#include <stdint.h>

// Like a NaN, a fault passes through every later operation.
typedef enum {
  FORMULA_SOUND,
  FORMULA_OVERFLOWS,    // a factor does not fit in 64 bits
  FORMULA_INEXACT,      // a division is by zero, or surely leaves a remainder
  FORMULA_TOO_INTRICATE // it passes LIMIT_FORMULA_PRODUCTS or LIMIT_FORMULA_TERMS
} formula_fault;

typedef struct formula {
  int64_t constant;
  const struct product *products;
  int product_count;
  int weight; // its terms, at any depth
  formula_fault fault;
} formula;

typedef struct product {
  int64_t factor; // never 0
  const struct term *const *terms;
  int term_count; // 1 or more
} product;

typedef enum {
  // Names.
  TERM_FIELD,    // of a handle
  TERM_ARGUMENT, // of a view's `_of`
  TERM_OPEN,     // an open constant
  // Operations.
  TERM_QUOTIENT, // which must be exact
  TERM_FLOOR_DIV,
  TERM_CEIL_DIV,
  TERM_REMAINDER,
  TERM_MIN,
  TERM_MAX
} term_kind;

// A constant that is given at run time, or one that is derived from such constants.
typedef struct open_constant {
  const char *name;   // as in the language
  const char *key;    // tells it from a namesake in another file
  const char *field;  // of the sizes; NULL if it is derived
  formula definition; // if it is derived
  bool is_fixed;      // by -D, directly or through its definition
  int64_t value;      // if it is fixed
} open_constant;

typedef struct term {
  term_kind kind;
  const char *name;          // NULL for an operation; an open constant's key
  const formula *size;       // what a field equals, in open constants; NULL for a `?`
  const open_constant *open; // for TERM_OPEN
  formula left, right;       // for an operation
} term;

// What a name stands for.
typedef struct binding {
  const char *field;
  formula value;
} binding;

formula formula_constant(int64_t value);
formula formula_of_term(pool *memory, term value);
formula formula_field(pool *memory, const char *name);
formula formula_sized_field(pool *memory, const char *name, const formula *size);
formula formula_argument(pool *memory, const char *name);
formula formula_open(pool *memory, const open_constant *open);

formula formula_add(pool *memory, formula a, formula b);
formula formula_subtract(pool *memory, formula a, formula b);
formula formula_multiply(pool *memory, formula a, formula b);
formula formula_plus(formula f, int64_t number);
formula formula_times(pool *memory, formula f, int64_t number);
// `operation` is TERM_QUOTIENT or a later kind.
formula formula_apply(pool *memory, term_kind operation, formula a, formula b);
formula formula_ceil_div(pool *memory, formula f, int64_t divisor);

bool formula_is_constant(formula f); // false for a fault
bool formula_is(formula f, int64_t value);
bool formula_equal(formula a, formula b);
// The term that is the whole formula, or NULL.
const term *formula_only_term(formula f);
// Looks inside operations, but not inside the definitions of open constants.
bool formula_uses(formula f, term_kind kind);
bool formula_uses_open(formula f, const open_constant *open); // likewise
// The greatest magnitude among the constant and the factors; -1 for a fault.
int64_t formula_largest_factor(formula f);
// Whether one of those numbers passes the range of a 32-bit ptrdiff_t.
bool formula_is_wide(formula f);
// The OR of the constant and the factors. Its lowest bit divides every value of the formula.
uint64_t formula_factor_bits(formula f);

// formula_rewrite.c

// False if `f` uses a field or an argument that has no binding. An open constant is bound by its
// key, and stays if it has no binding.
bool formula_substitute(pool *memory, formula f, const binding *bindings, size_t count,
                        formula *result);
// With a number for each open constant and field that -D has fixed.
formula formula_fixed(pool *memory, formula f);
// With each field that is not a `?` written in open constants.
formula formula_in_sizes(pool *memory, formula f);
// The same, and with each derived constant replaced by its definition.
formula formula_expanded(pool *memory, formula f);
// Whether the two are equal for all sizes that they accept, as HEADS * (DIM / HEADS) and DIM are.
bool formula_agree(pool *memory, formula a, formula b);

// formula_text.c. In C, `handle` goes before each field, and open constants are read from `sizes`.

// For people: "ceil_div(dim_w * 3, 16) * 16", "DIM - 1".
const char *formula_show(pool *memory, formula f);
// As C in ptrdiff_t, for values that are known to fit: "t->dim_w * 3 - 3".
const char *formula_whole_text(pool *memory, formula f, const char *handle);
// The same, but safe as an operand of `*` and `+`.
const char *formula_text(pool *memory, formula f, const char *handle);
// As C in int64_t, which gives a fault of <shape/detail/signed.h> in place of a wrong number.
const char *formula_checked_text(pool *memory, formula f, const char *handle);

#endif
