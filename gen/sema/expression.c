// Works out constant expressions in checked 64-bit arithmetic.
#include "sema/expression.h"

#include "sema/scope.h"

#include <string.h>

typedef enum { MIN, MAX, FLOOR_DIV, CEIL_DIV } function;
static const char *const function_names[] = {"min", "max", "floor_div", "ceil_div"};

static bool evaluate(checker *c, const ast_expression *e, int depth, int64_t *value);

static bool overflows(checker *c, location where) {
  return checker_error(c, where, "the result does not fit in 64 bits");
}

static bool divides_by_zero(checker *c, location where) {
  return checker_error(c, where, "division by zero");
}

static bool evaluate_extent(checker *c, ast_names path, int64_t *value) {
  const token *name = path.items[--path.count];
  const type *t = scope_tensor(c, path);
  int found = t ? scope_axis(c, t->axes, t->layout.rank, name) : -1;
  if (found < 0) return false;
  *value = t->axes[found].extent.factor;
  if (formula_is_constant(t->axes[found].extent)) return true;
  checker_error(c, name->where, "the extent of '%s' is known only at run time", name->text);
  diagnostics_note(c->report, t->axes[found].where, "the axis is declared here");
  return false;
}

static bool evaluate_path(checker *c, ast_names path, int64_t *value) {
  if (path.count > 1) return evaluate_extent(c, path, value);
  const declaration *found = scope_find(c, path.items[0]);
  if (!found) return false;
  *value = found->value;
  if (found->kind == DECLARATION_CONST) return true;
  checker_error(c, path.items[0]->where, "'%s' is not a constant", found->id.name);
  diagnostics_note(c->report, found->id.where, "it is declared here");
  return false;
}

static bool apply_function(checker *c, location where, function f, int64_t b, int64_t *a) {
  if (f == MIN || f == MAX) {
    if (f == MIN ? b < *a : b > *a) *a = b;
    return true;
  }
  if (b == 0) return divides_by_zero(c, where);
  if (*a == INT64_MIN && b == -1) return overflows(c, where);
  bool inexact = *a % b != 0, negative = (*a < 0) != (b < 0);
  *a /= b;
  if (inexact && negative == (f == FLOOR_DIV)) *a += negative ? -1 : 1;
  return true;
}

static bool evaluate_function(checker *c, const ast_call *call, int depth, int64_t *value) {
  spelling search = {.word = call->name->text};
  size_t f = 0, count = call->arguments.count;
  for (; f < COUNT_OF(function_names) && strcmp(function_names[f], search.word) != 0; f++)
    spelling_consider(&search, function_names[f]);
  if (f == COUNT_OF(function_names))
    return checker_error(c, call->name->where, "unknown function '%s'%s", search.word,
                         search.best ? checker_hint(c, &search)
                                     : "; there are min, max, floor_div and ceil_div");
  if (count < 2 || (count > 2 && f > MAX))
    return checker_error(c, call->where, "'%s' takes two%s arguments", search.word,
                         f > MAX ? "" : " or more");
  for (size_t i = 0; i < count; i++) {
    const ast_argument *argument = &call->arguments.items[i];
    int64_t next;
    if (argument->label)
      return checker_error(c, argument->label->where, "the arguments of '%s' have no labels",
                           search.word);
    if (!evaluate(c, argument->value, depth, i ? &next : value)) return false;
    if (i && !apply_function(c, call->where, (function)f, next, value)) return false;
  }
  return true;
}

static bool product_overflows(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return false;
  if (a > 0) return b > 0 ? a > INT64_MAX / b : b < INT64_MIN / a;
  return b > 0 ? a < INT64_MIN / b : a < INT64_MAX / b;
}

static bool apply_operator(checker *c, const token *sign, int64_t a, int64_t b, int64_t *value) {
  location where = sign->where;
  switch (where.file->bytes[where.begin]) {
  case '+':
    if (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b) return overflows(c, where);
    *value = a + b;
    return true;
  case '-':
    if (b < 0 ? a > INT64_MAX + b : a < INT64_MIN + b) return overflows(c, where);
    *value = a - b;
    return true;
  case '*':
    if (product_overflows(a, b)) return overflows(c, where);
    *value = a * b;
    return true;
  case '%':
    if (b == 0) return divides_by_zero(c, where);
    *value = b == -1 ? 0 : a % b;
    return true;
  default:
    if (b == 0) return divides_by_zero(c, where);
    if (a == INT64_MIN && b == -1) return overflows(c, where);
    *value = a / b;
    return a % b == 0 ||
           checker_error(
               c, where,
               "%lld / %lld leaves a remainder of %lld; use floor_div or ceil_div to round",
               (long long)a, (long long)b, (long long)(a % b));
  }
}

static bool evaluate(checker *c, const ast_expression *e, int depth, int64_t *value) {
  int64_t left = 0, right = 0;
  *value = 0;
  bool is_operator = e->kind == AST_NEGATE || e->kind == AST_BINARY || e->kind == AST_FUNCTION;
  if (is_operator && ++depth > LIMIT_EXPRESSION_DEPTH)
    return checker_error(c, e->where, "an expression is at most %d operators deep",
                         LIMIT_EXPRESSION_DEPTH);
  switch (e->kind) {
  case AST_NUMBER: *value = e->token->number; return true;
  case AST_PATH: return evaluate_path(c, e->path, value);
  case AST_FUNCTION: return evaluate_function(c, e->call, depth, value);
  case AST_NEGATE:
    return evaluate(c, e->left, depth, &right) && apply_operator(c, e->token, 0, right, value);
  case AST_BINARY:
    return evaluate(c, e->left, depth, &left) && evaluate(c, e->right, depth, &right) &&
           apply_operator(c, e->token, left, right, value);
  case AST_RANGE: return checker_error(c, e->where, "expected a number, found a range");
  case AST_REAL: return checker_error(c, e->where, "expected an integer, found a real number");
  case AST_STRING: return checker_error(c, e->where, "expected a number, found a string");
  case AST_UNKNOWN: break;
  }
  return checker_error(c, e->where,
                       "this must be a constant; '?' stands only for an extent, a "
                       "stride or the index of '.at'");
}

bool expression_value(checker *c, const ast_expression *e, int64_t *value) {
  return evaluate(c, e, 0, value);
}

bool expression_at_least(checker *c, const ast_expression *e, int64_t least, const char *what,
                         int64_t *value) {
  if (!expression_value(c, e, value)) return false;
  return *value >= least || checker_error(c, e->where, "%s must be %lld or more, not %lld", what,
                                          (long long)least, (long long)*value);
}
