// Rewriting gives the same formula with other formulas in the place of its names: a number for what
// -D has fixed, say, or its definition for a derived constant. Proofs that two formulas agree rest
// on it.
#include "sema/formula.h"

#include <string.h>

typedef struct rewriter {
  pool *memory;
  // True if it gives a replacement for the name.
  bool (*replace)(struct rewriter *r, const term *name, formula *replacement);
  const binding *bindings;
  size_t binding_count;
  bool met_unbound;
} rewriter;

static formula rewrite(rewriter *r, formula f);

static formula rewrite_term(rewriter *r, const term *t) {
  formula replacement;
  if (!t->name) return formula_apply(r->memory, t->kind, rewrite(r, t->left), rewrite(r, t->right));
  return r->replace(r, t, &replacement) ? replacement : formula_of_term(r->memory, *t);
}

static formula rewrite(rewriter *r, formula f) {
  if (f.product_count == 0) return f;
  formula total = formula_constant(f.constant);
  for (const product *p = f.products; p < f.products + f.product_count; p++) {
    formula part = formula_constant(p->factor);
    for (int i = 0; i < p->term_count; i++)
      part = formula_multiply(r->memory, part, rewrite_term(r, p->terms[i]));
    total = formula_add(r->memory, total, part);
  }
  return total;
}

static bool replace_bound(rewriter *r, const term *name, formula *replacement) {
  for (size_t i = 0; i < r->binding_count; i++) {
    if (strcmp(r->bindings[i].field, name->name) != 0) continue;
    *replacement = r->bindings[i].value;
    return true;
  }
  if (name->kind != TERM_OPEN) r->met_unbound = true;
  return false;
}

bool formula_substitute(pool *memory, formula f, const binding *bindings, size_t count,
                        formula *result) {
  rewriter r = {memory, replace_bound, bindings, count, false};
  formula substituted = rewrite(&r, f);
  if (!r.met_unbound) *result = substituted;
  return !r.met_unbound;
}

static bool replace_fixed(rewriter *r, const term *name, formula *replacement) {
  if (name->open) {
    *replacement = formula_constant(name->open->value);
    return name->open->is_fixed;
  }
  if (!name->size) return false;
  *replacement = rewrite(r, *name->size);
  return replacement->product_count == 0;
}

static bool uses_fixed(formula f) {
  if (f.product_count == 0) return false;
  for (const product *p = f.products; p < f.products + f.product_count; p++) {
    for (int i = 0; i < p->term_count; i++) {
      const term *t = p->terms[i];
      if (t->open && t->open->is_fixed) return true;
      if (t->size && (t->size->product_count == 0 || uses_fixed(*t->size))) return true;
      if (uses_fixed(t->left) || uses_fixed(t->right)) return true;
    }
  }
  return false;
}

formula formula_fixed(pool *memory, formula f) {
  if (!uses_fixed(f)) return f; // as most do not, and a copy would stay in the pool
  return rewrite(&(rewriter){memory, .replace = replace_fixed}, f);
}

static bool replace_field(rewriter *r, const term *name, formula *replacement) {
  (void)r;
  if (name->size) *replacement = *name->size;
  return name->size != NULL;
}

formula formula_in_sizes(pool *memory, formula f) {
  return rewrite(&(rewriter){memory, .replace = replace_field}, f);
}

static bool replace_derived(rewriter *r, const term *name, formula *replacement) {
  const formula *meaning = name->size;
  if (name->open && !name->open->field) meaning = &name->open->definition;
  if (meaning) *replacement = rewrite(r, *meaning);
  return meaning != NULL;
}

formula formula_expanded(pool *memory, formula f) {
  return rewrite(&(rewriter){memory, .replace = replace_derived}, f);
}

// Exact quotients obey the rules of fractions, so formulas that hold them are compared as such.
typedef struct {
  formula over, under;
} fraction;

static fraction multiply_fractions(pool *memory, fraction a, fraction b) {
  return (fraction){formula_multiply(memory, a.over, b.over),
                    formula_multiply(memory, a.under, b.under)};
}

static fraction add_fractions(pool *memory, fraction a, fraction b) {
  formula over = formula_add(memory, formula_multiply(memory, a.over, b.under),
                             formula_multiply(memory, b.over, a.under));
  return (fraction){over, formula_multiply(memory, a.under, b.under)};
}

static fraction as_fraction(pool *memory, formula f);

static fraction term_as_fraction(pool *memory, const term *t) {
  if (t->kind != TERM_QUOTIENT) return (fraction){formula_of_term(memory, *t), formula_constant(1)};
  fraction divisor = as_fraction(memory, t->right);
  return multiply_fractions(memory, as_fraction(memory, t->left),
                            (fraction){divisor.under, divisor.over});
}

static fraction as_fraction(pool *memory, formula f) {
  const formula one = formula_constant(1);
  if (f.product_count == 0) return (fraction){f, one};
  fraction total = {formula_constant(f.constant), one};
  for (const product *p = f.products; p < f.products + f.product_count; p++) {
    fraction part = {formula_constant(p->factor), one};
    for (int i = 0; i < p->term_count; i++)
      part = multiply_fractions(memory, part, term_as_fraction(memory, p->terms[i]));
    total = add_fractions(memory, total, part);
  }
  return total;
}

bool formula_agree(pool *memory, formula a, formula b) {
  if (formula_equal(a, b)) return true;
  fraction x = as_fraction(memory, formula_expanded(memory, a));
  fraction y = as_fraction(memory, formula_expanded(memory, b));
  return formula_equal(formula_multiply(memory, x.over, y.under),
                       formula_multiply(memory, y.over, x.under));
}
