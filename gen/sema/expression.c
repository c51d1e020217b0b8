// An expression is worked out twice over, from its leaves up. Its formula keeps every open constant
// by name, so that types and signatures are the same whatever -D says. Its number, which it has if
// it names no open constant or -D has fixed them all, is where arithmetic errors show.
#include "sema/expression.h"

#include "sema/scope.h"

#include <string.h>

typedef struct {
  formula open;
  bool is_known;
  int64_t number; // if it is known
} value;

typedef enum {
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  REMAINDER,
  MIN,
  MAX,
  FLOOR_DIV,
  CEIL_DIV
} operation;

static const struct {
  const char *name;
  operation does;
} functions[] = {{"min", MIN}, {"max", MAX}, {"floor_div", FLOOR_DIV}, {"ceil_div", CEIL_DIV}};

static bool evaluate(checker *c, const ast_expression *e, int depth, value *result);

bool formula_check(checker *c, formula f, location where) {
  switch (f.fault) {
  case FORMULA_OVERFLOWS: return checker_error(c, where, "the result does not fit in 64 bits");
  case FORMULA_INEXACT:
    return checker_error(c, where,
                         "this division leaves a remainder at every size; use floor_div or "
                         "ceil_div to round");
  case FORMULA_TOO_INTRICATE:
    return checker_error(c, where,
                         "multiplied out, a size has at most %d products and %d terms in all",
                         LIMIT_FORMULA_PRODUCTS, LIMIT_FORMULA_TERMS);
  case FORMULA_SOUND: break;
  }
  return true;
}

static value value_of(checker *c, formula open) {
  formula fixed = formula_fixed(c->memory, open);
  return (value){open, formula_is_constant(fixed), fixed.constant};
}

// Numbers. The language has all of int64_t, which is two values more than <shape/detail/signed.h>.

static bool product_overflows(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return false;
  if (a > 0) return b > 0 ? a > INT64_MAX / b : b < INT64_MIN / a;
  return b > 0 ? a < INT64_MIN / b : a < INT64_MAX / b;
}

static bool divides(operation does) {
  return does == DIVIDE || does == REMAINDER || does == FLOOR_DIV || does == CEIL_DIV;
}

static bool overflows(operation does, int64_t a, int64_t b) {
  switch (does) {
  case ADD: return b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b;
  case SUBTRACT: return b < 0 ? a > INT64_MAX + b : a < INT64_MIN + b;
  case MULTIPLY: return product_overflows(a, b);
  default: return divides(does) && does != REMAINDER && a == INT64_MIN && b == -1;
  }
}

// The operation is known to have a result.
static int64_t apply_to_numbers(operation does, int64_t a, int64_t b) {
  bool is_negative = (a < 0) != (b < 0);
  switch (does) {
  case ADD: return a + b;
  case SUBTRACT: return a - b;
  case MULTIPLY: return a * b;
  case REMAINDER: return b == -1 ? 0 : a % b;
  case MIN: return a < b ? a : b;
  case MAX: return a > b ? a : b;
  case FLOOR_DIV: return a / b - (a % b != 0 && is_negative);
  case CEIL_DIV: return a / b + (a % b != 0 && !is_negative);
  case DIVIDE: break;
  }
  return a / b;
}

static formula apply_to_formulas(pool *memory, operation does, formula a, formula b) {
  static const term_kind terms[] = {
      [DIVIDE] = TERM_QUOTIENT, [REMAINDER] = TERM_REMAINDER, [MIN] = TERM_MIN,
      [MAX] = TERM_MAX,         [FLOOR_DIV] = TERM_FLOOR_DIV, [CEIL_DIV] = TERM_CEIL_DIV};
  if (does == ADD) return formula_add(memory, a, b);
  if (does == SUBTRACT) return formula_subtract(memory, a, b);
  if (does == MULTIPLY) return formula_multiply(memory, a, b);
  return formula_apply(memory, terms[does], a, b);
}

static bool apply_to_known(checker *c, location where, operation does, int64_t *a, int64_t b) {
  if (overflows(does, *a, b)) return checker_error(c, where, "the result does not fit in 64 bits");
  if (does == DIVIDE && *a % b != 0)
    return checker_error(
        c, where, "%lld / %lld leaves a remainder of %lld; use floor_div or ceil_div to round",
        (long long)*a, (long long)b, (long long)(*a % b));
  *a = apply_to_numbers(does, *a, b);
  return true;
}

// `*a` is the left operand, and becomes the result.
static bool apply(checker *c, location where, operation does, value *a, value b) {
  if (divides(does) && b.is_known && b.number == 0)
    return checker_error(c, where, "division by zero");
  a->is_known = a->is_known && b.is_known;
  if (a->is_known && !apply_to_known(c, where, does, &a->number, b.number)) return false;
  if (formula_is_constant(a->open) && formula_is_constant(b.open) && a->is_known)
    a->open = formula_constant(a->number);
  else
    a->open = apply_to_formulas(c->memory, does, a->open, b.open);
  return formula_check(c, a->open, where);
}

static bool evaluate_extent(checker *c, ast_names path, value *result) {
  const token *name = path.items[--path.count];
  const type *t = scope_tensor(c, path);
  int found = t ? scope_axis(c, t->axes, t->layout.rank, name) : -1;
  if (found < 0) return false;
  *result = value_of(c, formula_in_sizes(c->memory, t->axes[found].open_extent));
  if (!formula_uses(result->open, TERM_FIELD)) return true;
  checker_error(c, name->where, "the extent of '%s' is known only at run time", name->text);
  diagnostics_note(c->report, t->axes[found].where, "the axis is declared here");
  return false;
}

static bool evaluate_path(checker *c, ast_names path, value *result) {
  if (c->paths && strcmp(path.items[0]->text, c->paths->first_name) == 0) {
    *result = value_of(c, c->paths->find(c->paths, path));
    return true;
  }
  if (path.count > 1) return evaluate_extent(c, path, result);
  const declaration *found = scope_find(c, path.items[0]);
  if (!found) return false;
  if (found->kind != DECLARATION_CONST) {
    checker_error(c, path.items[0]->where, "'%s' is not a constant", found->id.name);
    diagnostics_note(c->report, found->id.where, "it is declared here");
    return false;
  }
  formula open =
      found->open ? formula_open(c->memory, found->open) : formula_constant(found->value);
  *result = value_of(c, open);
  return formula_check(c, open, path.items[0]->where);
}

static bool find_function(checker *c, const token *name, operation *does) {
  spelling search = {.word = name->text};
  for (size_t i = 0; i < COUNT_OF(functions); i++) {
    *does = functions[i].does;
    if (strcmp(functions[i].name, name->text) == 0) return true;
    spelling_consider(&search, functions[i].name);
  }
  const char *known = "; there are min, max, floor_div and ceil_div";
  return checker_error(c, name->where, "unknown function '%s'%s", name->text,
                       search.best ? checker_hint(c, &search) : known);
}

static bool evaluate_function(checker *c, const ast_call *call, int depth, value *result) {
  const char *name = call->name->text;
  size_t count = call->arguments.count;
  operation does;
  if (!find_function(c, call->name, &does)) return false;
  if (count < 2 || (count > 2 && divides(does)))
    return checker_error(c, call->where, "'%s' takes two%s arguments", name,
                         divides(does) ? "" : " or more");
  for (size_t i = 0; i < count; i++) {
    const ast_argument *argument = &call->arguments.items[i];
    value next;
    if (argument->label)
      return checker_error(c, argument->label->where, "the arguments of '%s' have no labels", name);
    if (!evaluate(c, argument->value, depth, i ? &next : result)) return false;
    if (i && !apply(c, call->where, does, result, next)) return false;
  }
  return true;
}

static operation operation_of(const token *sign) {
  switch (sign->where.file->bytes[sign->where.begin]) {
  case '+': return ADD;
  case '-': return SUBTRACT;
  case '*': return MULTIPLY;
  case '%': return REMAINDER;
  default: return DIVIDE;
  }
}

static bool evaluate(checker *c, const ast_expression *e, int depth, value *result) {
  value right;
  *result = (value){.is_known = true};
  bool is_operator = e->kind == AST_NEGATE || e->kind == AST_BINARY || e->kind == AST_FUNCTION;
  if (is_operator && ++depth > LIMIT_EXPRESSION_DEPTH)
    return checker_error(c, e->where, "an expression is at most %d operators deep",
                         LIMIT_EXPRESSION_DEPTH);
  switch (e->kind) {
  case AST_NUMBER: *result = value_of(c, formula_constant(e->token->number)); return true;
  case AST_PATH: return evaluate_path(c, e->path, result);
  case AST_FUNCTION: return evaluate_function(c, e->call, depth, result);
  case AST_NEGATE:
    return evaluate(c, e->left, depth, &right) &&
           apply(c, e->token->where, SUBTRACT, result, right);
  case AST_BINARY:
    return evaluate(c, e->left, depth, result) && evaluate(c, e->right, depth, &right) &&
           apply(c, e->token->where, operation_of(e->token), result, right);
  case AST_RANGE: return checker_error(c, e->where, "expected a number, found a range");
  case AST_STRING: return checker_error(c, e->where, "expected a number, found a string");
  case AST_REAL: return checker_error(c, e->where, "expected an integer, found a real number");
  case AST_UNKNOWN: break;
  }
  return checker_error(c, e->where,
                       "this must be a constant; '?' stands only for an extent, a stride, an open "
                       "constant or an argument of '.at', '.window' or '.split'");
}

bool expression_formula(checker *c, const ast_expression *e, formula *result) {
  value found;
  if (!evaluate(c, e, 0, &found)) return false;
  *result = found.open;
  return formula_check(c, formula_fixed(c->memory, found.open), e->where);
}

static bool check_least(checker *c, location where, formula f, int64_t least, const char *what) {
  if (!formula_is_constant(f) || f.constant >= least) return true;
  return checker_error(c, where, "%s must be %lld or more, not %lld", what, (long long)least,
                       (long long)f.constant);
}

bool expression_size(checker *c, const ast_expression *e, int64_t least, const char *what,
                     formula *result) {
  return expression_formula(c, e, result) &&
         check_least(c, e->where, formula_fixed(c->memory, *result), least, what);
}

bool expression_value(checker *c, const ast_expression *e, int64_t *number) {
  formula f = {0};
  bool ok = expression_formula(c, e, &f);
  *number = f.constant;
  if (!ok || formula_is_constant(f)) return ok;
  return checker_error(c, e->where, "this must be known at build time, but %s is open",
                       formula_show(c->memory, f));
}

bool expression_at_least(checker *c, const ast_expression *e, int64_t least, const char *what,
                         int64_t *number) {
  return expression_value(c, e, number) &&
         check_least(c, e->where, formula_constant(*number), least, what);
}

static bool names_open_constant(checker *c, const ast_expression *e, int depth) {
  value found;
  if (!e || depth > LIMIT_EXPRESSION_DEPTH) return false;
  if (e->kind == AST_PATH)
    return evaluate_path(c, e->path, &found) && !formula_is_constant(found.open);
  for (size_t i = 0; e->kind == AST_FUNCTION && i < e->call->arguments.count; i++)
    if (names_open_constant(c, e->call->arguments.items[i].value, depth + 1)) return true;
  return names_open_constant(c, e->left, depth + 1) || names_open_constant(c, e->right, depth + 1);
}

bool expression_is_open(checker *c, const ast_expression *e) {
  if (!c->current->result->sizes) return false;
  diagnostics *report = c->report, silence = {0};
  c->report = &silence;
  bool is_open = names_open_constant(c, e, 0);
  c->report = report;
  return is_open;
}
