// The arithmetic of formulas, which keeps them in the sorted form that formula.h describes.
#include "sema/formula.h"

#include "support/language_limits.h"

#include <shape/detail/signed.h>
#include <string.h>

static formula faulty(formula_fault fault) {
  return (formula){.fault = fault};
}

// From a result of <shape/detail/signed.h>.
static formula of_result(int64_t result) {
  if (result == SHAPE_FAULT_OVERFLOW) return faulty(FORMULA_OVERFLOWS);
  if (result == SHAPE_FAULT_MISMATCH) return faulty(FORMULA_INEXACT);
  return formula_constant(result);
}

// An order of terms, products and formulas. Any would do; this one puts long products first.

static int compare_formulas(const formula *a, const formula *b);

static int compare_numbers(int64_t a, int64_t b) {
  return (a > b) - (a < b);
}

static int compare_terms(const term *a, const term *b) {
  if (a == b) return 0;
  if (a->kind != b->kind) return compare_numbers(a->kind, b->kind);
  if (a->name) return strcmp(a->name, b->name);
  int order = compare_formulas(&a->left, &b->left);
  return order ? order : compare_formulas(&a->right, &b->right);
}

// Without their factors.
static int compare_products(const product *a, const product *b) {
  int order = compare_numbers(b->term_count, a->term_count);
  for (int i = 0; order == 0 && i < a->term_count; i++)
    order = compare_terms(a->terms[i], b->terms[i]);
  return order;
}

static int compare_formulas(const formula *a, const formula *b) {
  int order = compare_numbers(a->constant, b->constant);
  if (order == 0) order = compare_numbers(a->product_count, b->product_count);
  for (int i = 0; order == 0 && i < a->product_count; i++) {
    order = compare_numbers(a->products[i].factor, b->products[i].factor);
    if (order == 0) order = compare_products(&a->products[i], &b->products[i]);
  }
  return order;
}

// A formula while products are added to it.
typedef struct {
  int64_t constant;
  formula_fault fault;
  int count;
  product products[LIMIT_FORMULA_PRODUCTS];
} sum;

// Like products merge, and vanish if they cancel.
static void add_product(sum *s, product added) {
  int place = 0;
  while (place < s->count && compare_products(&s->products[place], &added) < 0) place++;
  product *slot = &s->products[place];
  if (place < s->count && compare_products(slot, &added) == 0) {
    added.factor = shape_signed_add(slot->factor, added.factor);
    s->count--;
    memmove(slot, slot + 1, (size_t)(s->count - place) * sizeof *slot);
  }
  if (added.factor == 0) return;
  if (shape_is_fault(added.factor)) s->fault = FORMULA_OVERFLOWS;
  if (s->count == LIMIT_FORMULA_PRODUCTS) s->fault = FORMULA_TOO_INTRICATE;
  if (s->fault) return;
  memmove(slot + 1, slot, (size_t)(s->count - place) * sizeof *slot);
  *slot = added;
  s->count++;
}

static void add_products(sum *s, formula f, int64_t factor) {
  for (int i = 0; i < f.product_count; i++) {
    product scaled = f.products[i];
    scaled.factor = shape_signed_multiply(scaled.factor, factor);
    add_product(s, scaled);
  }
}

static int weight_of(const term *t) {
  return 1 + t->left.weight + t->right.weight + (t->open ? t->open->definition.weight : 0);
}

static formula finish_sum(pool *memory, const sum *s) {
  if (s->fault) return faulty(s->fault);
  formula f = of_result(s->constant);
  if (f.fault || s->count == 0) return f;
  for (const product *p = s->products; p < s->products + s->count; p++)
    for (int i = 0; i < p->term_count; i++) f.weight += weight_of(p->terms[i]);
  if (f.weight > LIMIT_FORMULA_TERMS) return faulty(FORMULA_TOO_INTRICATE);
  product *products = POOL_ARRAY(memory, product, (size_t)s->count);
  memcpy(products, s->products, (size_t)s->count * sizeof *products);
  f.products = products;
  f.product_count = s->count;
  return f;
}

formula formula_of_term(pool *memory, term value) {
  struct single_term {
    term value;
    const term *pointer;
    product alone;
  } *parts = POOL_NEW(memory, struct single_term);
  *parts = (struct single_term){value, &parts->value, {1, &parts->pointer, 1}};
  if (weight_of(&value) > LIMIT_FORMULA_TERMS) return faulty(FORMULA_TOO_INTRICATE);
  return (formula){.products = &parts->alone, .product_count = 1, .weight = weight_of(&value)};
}

formula formula_constant(int64_t value) {
  return (formula){.constant = value};
}

formula formula_field(pool *memory, const char *name) {
  return formula_sized_field(memory, name, NULL);
}

formula formula_sized_field(pool *memory, const char *name, const formula *size) {
  return formula_of_term(memory, (term){TERM_FIELD, name, .size = size});
}

formula formula_argument(pool *memory, const char *name) {
  return formula_of_term(memory, (term){TERM_ARGUMENT, .name = name});
}

formula formula_open(pool *memory, const open_constant *open) {
  return formula_of_term(memory, (term){TERM_OPEN, open->key, .open = open});
}

formula formula_plus(formula f, int64_t number) {
  if (f.fault) return f;
  f.constant = shape_signed_add(f.constant, number);
  return shape_is_fault(f.constant) ? faulty(FORMULA_OVERFLOWS) : f;
}

formula formula_add(pool *memory, formula a, formula b) {
  if (a.fault || b.fault) return a.fault ? a : b;
  if (formula_is_constant(a)) return formula_plus(b, a.constant);
  if (formula_is_constant(b)) return formula_plus(a, b.constant);
  sum s = {.constant = shape_signed_add(a.constant, b.constant)};
  add_products(&s, a, 1);
  add_products(&s, b, 1);
  return finish_sum(memory, &s);
}

formula formula_subtract(pool *memory, formula a, formula b) {
  return formula_add(memory, a, formula_times(memory, b, -1));
}

// Merges the two sorted lists of terms.
static product multiply_products(pool *memory, const product *a, const product *b) {
  int count = a->term_count + b->term_count, from_a = 0, from_b = 0;
  const term **terms = POOL_ARRAY(memory, const term *, (size_t)count);
  for (int i = 0; i < count; i++) {
    bool takes_a =
        from_b == b->term_count ||
        (from_a < a->term_count && compare_terms(a->terms[from_a], b->terms[from_b]) <= 0);
    terms[i] = takes_a ? a->terms[from_a++] : b->terms[from_b++];
  }
  return (product){shape_signed_multiply(a->factor, b->factor), terms, count};
}

formula formula_multiply(pool *memory, formula a, formula b) {
  if (a.fault || b.fault) return a.fault ? a : b;
  if (formula_is(a, 1)) return b;
  if (formula_is(b, 1)) return a;
  sum s = {.constant = shape_signed_multiply(a.constant, b.constant)};
  add_products(&s, a, b.constant);
  add_products(&s, b, a.constant);
  for (int i = 0; i < a.product_count; i++)
    for (int j = 0; j < b.product_count && !s.fault; j++)
      add_product(&s, multiply_products(memory, &a.products[i], &b.products[j]));
  return finish_sum(memory, &s);
}

formula formula_times(pool *memory, formula f, int64_t number) {
  return formula_multiply(memory, f, formula_constant(number));
}

static formula apply_to_numbers(term_kind operation, int64_t a, int64_t b) {
  switch (operation) {
  case TERM_QUOTIENT: return of_result(shape_signed_divide(a, b));
  case TERM_FLOOR_DIV: return of_result(shape_signed_floor_div(a, b));
  case TERM_CEIL_DIV: return of_result(shape_signed_ceil_div(a, b));
  case TERM_REMAINDER: return of_result(shape_signed_remainder(a, b));
  case TERM_MIN: return of_result(shape_signed_min(a, b));
  default: return of_result(shape_signed_max(a, b));
  }
}

static bool divides_every_product(formula f, int64_t divisor) {
  for (int i = 0; i < f.product_count; i++)
    if (f.products[i].factor % divisor != 0) return false;
  return true;
}

// (4 * w + 1) / 2 is 2 * w + 1 / 2, however it is rounded.
static formula divide_products(pool *memory, term_kind operation, formula f, int64_t divisor) {
  sum s = {0};
  for (int i = 0; i < f.product_count; i++) {
    product divided = f.products[i];
    divided.factor /= divisor;
    add_product(&s, divided);
  }
  formula rest = apply_to_numbers(operation, f.constant, divisor);
  return formula_add(memory, finish_sum(memory, &s), rest);
}

formula formula_apply(pool *memory, term_kind operation, formula a, formula b) {
  if (a.fault || b.fault) return a.fault ? a : b;
  if (formula_is_constant(a) && formula_is_constant(b))
    return apply_to_numbers(operation, a.constant, b.constant);
  bool divides = operation != TERM_MIN && operation != TERM_MAX;
  if (divides && formula_is(b, 0)) return faulty(FORMULA_INEXACT);
  if (divides && operation != TERM_REMAINDER && formula_is_constant(b) &&
      divides_every_product(a, b.constant))
    return divide_products(memory, operation, a, b.constant);
  if (shape_is_fault(a.constant) || shape_is_fault(b.constant)) return faulty(FORMULA_OVERFLOWS);
  return formula_of_term(memory, (term){operation, .left = a, .right = b});
}

formula formula_ceil_div(pool *memory, formula f, int64_t divisor) {
  return formula_apply(memory, TERM_CEIL_DIV, f, formula_constant(divisor));
}

bool formula_is_constant(formula f) {
  return f.product_count == 0 && !f.fault;
}

bool formula_is(formula f, int64_t value) {
  return formula_is_constant(f) && f.constant == value;
}

bool formula_equal(formula a, formula b) {
  return !a.fault && !b.fault && compare_formulas(&a, &b) == 0;
}

const term *formula_only_term(formula f) {
  bool is_one_product = f.constant == 0 && f.product_count == 1;
  if (!is_one_product || f.products->factor != 1 || f.products->term_count != 1) return NULL;
  return f.products->terms[0];
}

// A `name` of NULL matches any.
static bool has_term(formula f, term_kind kind, const char *name) {
  for (int i = 0; i < f.product_count; i++) {
    for (int j = 0; j < f.products[i].term_count; j++) {
      const term *t = f.products[i].terms[j];
      if (t->kind == kind && (!name || strcmp(t->name, name) == 0)) return true;
      if (has_term(t->left, kind, name) || has_term(t->right, kind, name)) return true;
    }
  }
  return false;
}

bool formula_uses(formula f, term_kind kind) {
  return has_term(f, kind, NULL);
}

bool formula_uses_open(formula f, const open_constant *open) {
  return has_term(f, TERM_OPEN, open->key);
}

int64_t formula_largest_factor(formula f) {
  if (f.fault || shape_is_fault(f.constant)) return -1;
  int64_t largest = shape_magnitude(f.constant);
  for (int i = 0; i < f.product_count; i++)
    largest = shape_signed_max(largest, shape_magnitude(f.products[i].factor));
  return largest;
}

bool formula_is_wide(formula f) {
  return formula_largest_factor(f) > INT32_MAX;
}

uint64_t formula_factor_bits(formula f) {
  uint64_t bits = (uint64_t)f.constant;
  for (int i = 0; i < f.product_count; i++) bits |= (uint64_t)f.products[i].factor;
  return bits;
}
