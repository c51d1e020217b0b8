// To work out an extent for a step, its expression is copied with a number in the place of each
// name that begins with the kernel's. The copy is then a constant like any other.
#include "sema/derived.h"

#include "sema/expression.h"
#include "sema/scope.h"

#include <shape/detail/traits.h>
#include <string.h>

static const ast_expression *number_at(pool *memory, location where, int64_t value) {
  token *literal = POOL_NEW(memory, token);
  literal->number = value;
  ast_expression *number = POOL_NEW(memory, ast_expression);
  *number = (ast_expression){AST_NUMBER, where, .token = literal};
  return number;
}

// A copy of a function's call, whose arguments can then be replaced.
static ast_call *copy_call(pool *memory, const ast_call *call) {
  ast_call *copy = POOL_NEW(memory, ast_call);
  *copy = *call;
  copy->arguments.items = POOL_ARRAY(memory, ast_argument, call->arguments.count);
  for (size_t i = 0; i < call->arguments.count; i++)
    copy->arguments.items[i] = call->arguments.items[i];
  return copy;
}

static bool check_path(checker *c, const ast_expression *e, bool *is_derived) {
  int64_t ignored;
  if (!scope_names_sibling(c, e->path)) return expression_value(c, e, &ignored);
  const member *named = scope_member_above(c, e->path.items[1]);
  if (!named) return false;
  if (!named->type && e->path.count == 2) {
    size_t index = (size_t)(named - c->unfinished->members.items);
    *is_derived = true;
    return !shape_dtype_is_float(c->declaring->kernel->fields.items[index].dtype) ||
           checker_error(c, e->where, "'%s' is not an integer", named->name);
  }
  if (e->path.count == 2)
    return checker_error(c, e->where, "'%s' is not a number; name one of its axes", named->name);
  if (named->type && type_is_handle(named->type) && e->path.count == 3) {
    const type *t = named->type;
    int found = scope_axis(c, t->axes, t->layout.rank, e->path.items[2]);
    if (found >= 0) *is_derived |= !formula_is_constant(t->axes[found].extent);
    return found >= 0;
  }
  return expression_value(c, e, &ignored);
}

static bool check_names(checker *c, const ast_expression *e, int depth, bool *is_derived);

// The function itself is checked by calling it on ones.
static bool check_function(checker *c, const ast_expression *e, int depth, bool *is_derived) {
  ast_call *on_ones = copy_call(c->memory, e->call);
  for (size_t i = 0; i < on_ones->arguments.count; i++) {
    const ast_expression **value = &on_ones->arguments.items[i].value;
    if (!check_names(c, *value, depth, is_derived)) return false;
    *value = number_at(c->memory, (*value)->where, 1);
  }
  int64_t ignored;
  return expression_value(c, &(ast_expression){AST_FUNCTION, e->where, .call = on_ones}, &ignored);
}

static bool check_names(checker *c, const ast_expression *e, int depth, bool *is_derived) {
  int64_t ignored;
  if (depth > LIMIT_EXPRESSION_DEPTH)
    return checker_error(c, e->where, "an expression is at most %d operators deep",
                         LIMIT_EXPRESSION_DEPTH);
  switch (e->kind) {
  case AST_PATH: return check_path(c, e, is_derived);
  case AST_FUNCTION: return check_function(c, e, depth + 1, is_derived);
  case AST_NEGATE: return check_names(c, e->left, depth + 1, is_derived);
  case AST_BINARY:
    return check_names(c, e->left, depth + 1, is_derived) &&
           check_names(c, e->right, depth + 1, is_derived);
  default: return expression_value(c, e, &ignored);
  }
}

bool derived_check(checker *c, const ast_expression *extent, bool *is_derived) {
  return extent->kind == AST_UNKNOWN || check_names(c, extent, 0, is_derived);
}

typedef struct substitution {
  pool *memory;
  const declaration *callee;
  const step_argument *arguments;
} substitution;

// `path` has passed check_path.
static int64_t value_of_path(const substitution *s, ast_names path) {
  const type *holder = s->callee->kernel->holder;
  const member *named = map_get(&holder->member_names, path.items[1]->text);
  const step_argument *argument = &s->arguments[named - holder->members.items];
  if (!named->type) return argument->integer;
  const type *t = named->type;
  for (size_t i = 2; i + 1 < path.count; i++)
    t = ((const member *)map_get(&t->member_names, path.items[i]->text))->type;
  int found = axes_find(t->axes, t->layout.rank, path.items[path.count - 1]->text);
  for (size_t i = 0; i < t->fields.count; i++)
    if (t->fields.items[i].axis == found && !t->fields.items[i].is_stride)
      return argument->handle_values[i];
  return t->layout.extent[found];
}

static const ast_expression *substitute(const substitution *s, const ast_expression *e) {
  if (e->kind == AST_PATH && strcmp(e->path.items[0]->text, s->callee->id.name) == 0)
    return number_at(s->memory, e->where, value_of_path(s, e->path));
  if (e->kind == AST_PATH || e->kind == AST_NUMBER) return e;
  ast_expression *copy = POOL_NEW(s->memory, ast_expression);
  *copy = *e;
  if (e->left) copy->left = substitute(s, e->left);
  if (e->right) copy->right = substitute(s, e->right);
  if (e->kind == AST_FUNCTION) {
    ast_call *call = copy_call(s->memory, e->call);
    for (size_t i = 0; i < call->arguments.count; i++)
      call->arguments.items[i].value = substitute(s, call->arguments.items[i].value);
    copy->call = call;
  }
  return copy;
}

bool derived_value(checker *c, const declaration *callee, const step_argument *arguments,
                   const ast_expression *extent, int64_t *value) {
  // The other names mean what they meant in the kernel's file, and the copy is not kept.
  pool copy_memory = {0};
  const ast_expression *constant =
      substitute(&(substitution){&copy_memory, callee, arguments}, extent);
  checker in_kernel = *c;
  in_kernel.current = c->units.items[callee->file->number];
  in_kernel.unfinished = NULL;
  bool ok = expression_at_least(&in_kernel, constant, 0, "an extent", value);
  pool_free(&copy_memory);
  return ok;
}
