#include "sema/formula.h"

#include "support/text.h"

#include <shape/detail/algebra.h>
#include <string.h>

static formula of_term(pool *memory, term value) {
  term *only = POOL_NEW(memory, term);
  *only = value;
  return (formula){1, 1, only};
}

formula formula_constant(int64_t value) {
  return (formula){value, 0, NULL};
}

formula formula_field(pool *memory, const char *field) {
  return of_term(memory, (term){.field = field});
}

bool formula_is_constant(formula f) {
  return f.term_count == 0;
}

bool formula_is(formula f, int64_t value) {
  return formula_is_constant(f) && f.factor == value;
}

static bool terms_equal(const term *a, const term *b) {
  if (a->field || b->field) return a->field && b->field && strcmp(a->field, b->field) == 0;
  return a->divisor == b->divisor && formula_equal(a->dividend, b->dividend);
}

static int occurrences(formula f, const term *wanted) {
  int count = 0;
  for (int i = 0; i < f.term_count; i++) count += terms_equal(&f.terms[i], wanted);
  return count;
}

bool formula_equal(formula a, formula b) {
  if (a.factor != b.factor || a.term_count != b.term_count) return false;
  for (int i = 0; i < a.term_count; i++) {
    int in_a = 1; // a term is not compared with itself: nested quotients would cost 2^depth
    for (int j = 0; j < a.term_count; j++) in_a += j != i && terms_equal(&a.terms[i], &a.terms[j]);
    if (in_a != occurrences(b, &a.terms[i])) return false;
  }
  return true;
}

formula formula_scale(formula f, int64_t factor) {
  f.factor = shape_checked_multiply(f.factor, factor);
  return f.factor == 0 ? formula_constant(0) : f;
}

formula formula_multiply(pool *memory, formula a, formula b) {
  if (formula_is_constant(a)) return formula_scale(b, a.factor);
  if (formula_is_constant(b)) return formula_scale(a, b.factor);
  int count = a.term_count + b.term_count;
  term *terms = POOL_ARRAY(memory, term, (size_t)count);
  memcpy(terms, a.terms, (size_t)a.term_count * sizeof *terms);
  memcpy(terms + a.term_count, b.terms, (size_t)b.term_count * sizeof *terms);
  return formula_scale((formula){a.factor, count, terms}, b.factor);
}

formula formula_ceil_div(pool *memory, formula f, int64_t divisor) {
  if (f.factor < 0) return f;
  if (f.factor % divisor == 0) return (formula){f.factor / divisor, f.term_count, f.terms};
  if (formula_is_constant(f)) return formula_constant(f.factor / divisor + 1);
  return of_term(memory, (term){NULL, f, divisor});
}

static bool substitute_term(pool *memory, const term *t, const binding *bindings, size_t count,
                            formula *result) {
  if (!t->field) {
    if (!formula_substitute(memory, t->dividend, bindings, count, result)) return false;
    *result = formula_ceil_div(memory, *result, t->divisor);
    return true;
  }
  for (size_t i = 0; i < count; i++) {
    if (strcmp(bindings[i].field, t->field) != 0) continue;
    *result = bindings[i].value;
    return true;
  }
  return false;
}

bool formula_substitute(pool *memory, formula f, const binding *bindings, size_t count,
                        formula *result) {
  formula product = formula_constant(f.factor), value;
  for (int i = 0; i < f.term_count; i++) {
    if (!substitute_term(memory, &f.terms[i], bindings, count, &value)) return false;
    product = formula_multiply(memory, product, value);
  }
  *result = product;
  return true;
}

static void add_formula(text *out, formula f, const char *handle) {
  for (int i = 0; i < f.term_count; i++) {
    const term *t = &f.terms[i];
    if (i) text_add(out, " * ");
    if (t->field) {
      text_format(out, "%s%s", handle, t->field);
    } else {
      text_add(out, "shape_ceil_div(");
      add_formula(out, t->dividend, handle);
      text_format(out, ", %lld)", (long long)t->divisor);
    }
  }
  if (f.term_count && f.factor != 1) text_add(out, " * ");
  if (!f.term_count || f.factor != 1) text_add_number(out, f.factor);
}

const char *formula_text(pool *memory, formula f, const char *handle) {
  text out = {0};
  add_formula(&out, f, handle);
  return text_finish(&out, memory);
}
