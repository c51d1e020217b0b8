// An extent is worked out for a step like any expression, but with that step's value for each path
// that begins with the kernel's name.
#include "sema/derived.h"

#include "sema/expression.h"
#include "sema/scope.h"

#include <shape/detail/traits.h>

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
  formula ignored;
  if (!scope_names_sibling(c, e->path)) return expression_formula(c, e, &ignored);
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
    if (found >= 0) *is_derived |= !formula_is_constant(t->axes[found].open_extent);
    return found >= 0;
  }
  return expression_formula(c, e, &ignored);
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

typedef struct step_paths {
  path_values base;
  const declaration *callee;
  const step_argument *arguments;
} step_paths;

// `path` has passed check_path.
static formula value_of_path(const path_values *base, ast_names path) {
  const step_paths *s = (const step_paths *)base;
  const type *holder = s->callee->kernel->holder;
  const member *named = map_get(&holder->member_names, path.items[1]->text);
  const step_argument *argument = &s->arguments[named - holder->members.items];
  if (!named->type) return formula_constant(argument->integer);
  const type *t = named->type;
  for (size_t i = 2; i + 1 < path.count; i++)
    t = ((const member *)map_get(&t->member_names, path.items[i]->text))->type;
  int found = axes_find(t->axes, t->layout.rank, path.items[path.count - 1]->text);
  for (size_t i = 0; i < t->fields.count; i++)
    if (t->fields.items[i].axis == found && !t->fields.items[i].is_stride)
      return argument->handle_values[i];
  return t->axes[found].open_extent;
}

bool derived_value(checker *c, const declaration *callee, const step_argument *arguments,
                   const ast_expression *extent, formula *value) {
  // The other names mean what they meant in the kernel's file.
  const step_paths paths = {{callee->id.name, value_of_path}, callee, arguments};
  checker in_kernel = *c;
  in_kernel.current = c->units.items[callee->file->number];
  in_kernel.unfinished = NULL;
  in_kernel.paths = &paths.base;
  return expression_size(&in_kernel, extent, 0, "an extent", value);
}
