// Formulas as text: for people, as plain C, and as C that checks its arithmetic.
#include "sema/formula.h"

#include "support/text.h"

#include <shape/detail/signed.h>

static const struct {
  const char *sign;     // in the language, if it has one
  const char *function; // in the language, and in C after shape_signed_
} operations[] = {[TERM_QUOTIENT] = {"/", "divide"},    [TERM_FLOOR_DIV] = {NULL, "floor_div"},
                  [TERM_CEIL_DIV] = {NULL, "ceil_div"}, [TERM_REMAINDER] = {"%", "remainder"},
                  [TERM_MIN] = {NULL, "min"},           [TERM_MAX] = {NULL, "max"}};

static const char *number_text(pool *memory, int64_t number) {
  if (number == INT64_MIN) return "INT64_MIN";
  return pool_format(memory, "%lld", (long long)number);
}

// Checked C.

static const char *checked_call(pool *memory, const char *function, const char *a, const char *b) {
  return pool_format(memory, "shape_signed_%s(%s, %s)", function, a, b);
}

static const char *checked_open(pool *memory, const open_constant *open) {
  const char *value = number_text(memory, open->value);
  if (open->field) return open->is_fixed ? value : pool_format(memory, "sizes->%s", open->field);
  if (formula_is_constant(formula_fixed(memory, open->definition))) return value;
  const char *definition = formula_checked_text(memory, open->definition, "");
  // -D has fixed this constant but not what it follows from, which must then give that value.
  return open->is_fixed ? checked_call(memory, "expect", definition, value) : definition;
}

static const char *checked_term(pool *memory, const term *t, const char *handle) {
  if (t->kind == TERM_FIELD) return pool_format(memory, "%s%s", handle, t->name);
  if (t->kind == TERM_ARGUMENT) return t->name;
  if (t->kind == TERM_OPEN) return checked_open(memory, t->open);
  return checked_call(memory, operations[t->kind].function,
                      formula_checked_text(memory, t->left, handle),
                      formula_checked_text(memory, t->right, handle));
}

static const char *checked_product(pool *memory, const product *p, const char *handle) {
  const char *so_far = checked_term(memory, p->terms[0], handle);
  for (int i = 1; i < p->term_count; i++)
    so_far = checked_call(memory, "multiply", so_far, checked_term(memory, p->terms[i], handle));
  if (p->factor == 1) return so_far;
  return checked_call(memory, "multiply", so_far, number_text(memory, p->factor));
}

const char *formula_checked_text(pool *memory, formula f, const char *handle) {
  if (f.product_count == 0) return number_text(memory, f.constant);
  const char *so_far = checked_product(memory, &f.products[0], handle);
  for (int i = 1; i < f.product_count; i++)
    so_far = checked_call(memory, "add", so_far, checked_product(memory, &f.products[i], handle));
  if (f.constant == 0) return so_far;
  return checked_call(memory, "add", so_far, number_text(memory, f.constant));
}

// Plain C, and the language. The two differ only in their terms.

typedef struct {
  pool *memory;
  const char *handle; // NULL for people
  text out;
} writer;

static void write_formula(writer *w, formula f);

static void write_enclosed(writer *w, formula f, bool needs_brackets) {
  if (needs_brackets) text_add(&w->out, "(");
  write_formula(w, f);
  if (needs_brackets) text_add(&w->out, ")");
}

static bool is_sum(formula f) {
  return f.product_count + (f.constant != 0) > 1;
}

static bool is_single_word(formula f) {
  const term *only = formula_only_term(f);
  return formula_is_constant(f) || (only && !operations[only->kind].sign);
}

static void write_call(writer *w, const char *function, const term *t) {
  text_format(&w->out, "%s(", function);
  write_formula(w, t->left);
  text_add(&w->out, ", ");
  write_formula(w, t->right);
  text_add(&w->out, ")");
}

static void write_shown_term(writer *w, const term *t, bool stands_alone) {
  if (t->name) {
    text_add(&w->out, t->open ? t->open->name : t->name);
  } else if (operations[t->kind].sign) {
    if (!stands_alone) text_add(&w->out, "(");
    write_enclosed(w, t->left, is_sum(t->left));
    text_format(&w->out, " %s ", operations[t->kind].sign);
    write_enclosed(w, t->right, !is_single_word(t->right));
    if (!stands_alone) text_add(&w->out, ")");
  } else {
    write_call(w, operations[t->kind].function, t);
  }
}

// Layouts and view steps round up an extent or a stride, which is never negative.
static bool rounds_up_a_size(const term *t) {
  return t->kind == TERM_CEIL_DIV && formula_is_constant(t->right) && t->right.constant > 0 &&
         !formula_uses(t->left, TERM_OPEN);
}

static void write_c_term(writer *w, const term *t) {
  if (rounds_up_a_size(t)) {
    write_call(w, "shape_ceil_div", t);
    return;
  }
  if (t->kind != TERM_FIELD && t->kind != TERM_ARGUMENT) text_add(&w->out, "(ptrdiff_t)");
  text_add(&w->out, checked_term(w->memory, t, w->handle));
}

static void write_sign(writer *w, int64_t number, bool is_first) {
  if (number < 0) text_add(&w->out, is_first ? "-" : " - ");
  if (number >= 0 && !is_first) text_add(&w->out, " + ");
}

static void write_formula(writer *w, formula f) {
  if (f.product_count == 0) {
    text_add_number(&w->out, f.constant);
    return;
  }
  bool constant_leads = f.constant > 0 && f.products->factor < 0; // 640 - h, and not -h + 640
  if (constant_leads) text_add_number(&w->out, f.constant);
  for (const product *p = f.products; p < f.products + f.product_count; p++) {
    write_sign(w, p->factor, p == f.products && !constant_leads);
    for (int i = 0; i < p->term_count; i++) {
      if (i) text_add(&w->out, " * ");
      if (w->handle)
        write_c_term(w, p->terms[i]);
      else
        write_shown_term(w, p->terms[i], p->term_count == 1 && p->factor == 1);
    }
    if (shape_magnitude(p->factor) != 1)
      text_format(&w->out, " * %lld", (long long)shape_magnitude(p->factor));
  }
  if (f.constant == 0 || constant_leads) return;
  write_sign(w, f.constant, false);
  text_add_number(&w->out, shape_magnitude(f.constant));
}

const char *formula_whole_text(pool *memory, formula f, const char *handle) {
  writer w = {memory, handle, {0}};
  write_formula(&w, f);
  return text_finish(&w.out, memory);
}

const char *formula_text(pool *memory, formula f, const char *handle) {
  const char *whole = formula_whole_text(memory, f, handle);
  return is_sum(f) ? pool_format(memory, "(%s)", whole) : whole;
}

const char *formula_show(pool *memory, formula f) {
  return f.fault ? "too large" : formula_whole_text(memory, f, NULL);
}
