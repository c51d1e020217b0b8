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

// A formula while it is written out.
typedef struct {
  pool *memory;
  const char *handle; // NULL for people
  text out;
} writer;

// Checked C, in which a + b + c is add(add(a, b), c): all the calls of a chain open at its start.

static void write_checked(writer *w, formula f);

static void write_number(writer *w, int64_t number) {
  if (number == INT64_MIN)
    text_add(&w->out, "INT64_MIN");
  else
    text_add_number(&w->out, number);
}

static void open_calls(writer *w, const char *function, int count) {
  for (int i = 0; i < count; i++) text_format(&w->out, "shape_signed_%s(", function);
}

static void close_with_number(writer *w, int64_t number) {
  text_add(&w->out, ", ");
  write_number(w, number);
  text_add(&w->out, ")");
}

static void write_checked_open(writer *w, const open_constant *open) {
  bool is_number = open->is_fixed &&
                   (open->field || formula_is_constant(formula_fixed(w->memory, open->definition)));
  if (is_number) {
    write_number(w, open->value);
  } else if (open->field) {
    text_format(&w->out, "sizes->%s", open->field);
  } else {
    // -D may have fixed this constant but not what it follows from, which must then give that
    // value.
    if (open->is_fixed) open_calls(w, "expect", 1);
    write_checked(w, open->definition);
    if (open->is_fixed) close_with_number(w, open->value);
  }
}

static void write_checked_term(writer *w, const term *t) {
  if (t->kind == TERM_OPEN) {
    write_checked_open(w, t->open);
  } else if (t->name) {
    if (t->kind == TERM_FIELD) text_add(&w->out, w->handle);
    text_add(&w->out, t->name);
  } else {
    open_calls(w, operations[t->kind].function, 1);
    write_checked(w, t->left);
    text_add(&w->out, ", ");
    write_checked(w, t->right);
    text_add(&w->out, ")");
  }
}

static void write_checked_product(writer *w, const product *p) {
  open_calls(w, "multiply", p->term_count - 1 + (p->factor != 1));
  write_checked_term(w, p->terms[0]);
  for (int i = 1; i < p->term_count; i++) {
    text_add(&w->out, ", ");
    write_checked_term(w, p->terms[i]);
    text_add(&w->out, ")");
  }
  if (p->factor != 1) close_with_number(w, p->factor);
}

static void write_checked(writer *w, formula f) {
  if (f.product_count == 0) {
    write_number(w, f.constant);
    return;
  }
  open_calls(w, "add", f.product_count - 1 + (f.constant != 0));
  write_checked_product(w, &f.products[0]);
  for (int i = 1; i < f.product_count; i++) {
    text_add(&w->out, ", ");
    write_checked_product(w, &f.products[i]);
    text_add(&w->out, ")");
  }
  if (f.constant != 0) close_with_number(w, f.constant);
}

const char *formula_checked_text(pool *memory, formula f, const char *handle) {
  writer w = {memory, handle, {0}};
  write_checked(&w, f);
  return text_finish(&w.out, memory);
}

// Plain C, and the language. The two differ only in their terms.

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
  write_checked_term(w, t);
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
