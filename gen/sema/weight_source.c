#include "sema/weight_source.h"

#include "sema/calls.h"
#include "sema/expression.h"

static const char *string_of(checker *c, const ast_argument *argument, const char *usage) {
  if (!argument->label && argument->value->kind == AST_STRING) return argument->value->token->text;
  call_misused(c, ast_argument_location(argument), usage);
  return NULL;
}

bool weight_source_keys(checker *c, member *m, const ast_call *key) {
  static const char usage[] = "key(\"name.in.the.file\")";
  if (key->arguments.count == 0) return call_misused(c, key->where, usage);
  for (size_t i = 0; i < key->arguments.count; i++) {
    const char *text = string_of(c, &key->arguments.items[i], usage);
    if (!text) return false;
    if (i == 0)
      m->key = text;
    else
      LIST_PUSH(c->memory, m->other_keys, text);
  }
  return true;
}

// Where a count depends on an open constant, it is `_bind` that compares the two.
static bool check_count(checker *c, const member *m, const ast_call *from, formula in_files) {
  formula own = formula_constant(1);
  for (int i = 0; i < m->type->layout.rank; i++)
    own = formula_multiply(c->memory, own, m->type->axes[i].extent);
  if (!type_is_handle(m->type)) own = formula_constant(m->type->count);
  in_files = formula_fixed(c->memory, in_files);
  if (in_files.fault) return checker_error(c, from->where, "this shape is too large");
  if (!formula_is_constant(in_files) || !formula_is_constant(own) || formula_equal(in_files, own))
    return true;
  return checker_error(c, from->where, "this shape has %lld elements, but '%s' has %lld",
                       (long long)in_files.constant, m->name, (long long)own.constant);
}

bool weight_source_shape(checker *c, member *m, const ast_call *from) {
  if (!type_has_axes(m->type))
    return checker_error(c, from->name->where, "'from' is for a tensor, which '%s' is not",
                         m->name);
  if (from->arguments.count > SHAPE_MAX_RANK)
    return checker_error(c, from->where, "the rank is at most %d, not %zu", SHAPE_MAX_RANK,
                         from->arguments.count);
  file_shape *shape = POOL_NEW(c->memory, file_shape);
  shape->rank = (int)from->arguments.count;
  formula *extents = POOL_ARRAY(c->memory, formula, from->arguments.count);
  formula count = formula_constant(1);
  for (int i = 0; i < shape->rank; i++) {
    const ast_argument *argument = &from->arguments.items[i];
    if (argument->label) return call_misused(c, argument->label->where, "from(4, 12)");
    if (!expression_size(c, argument->value, 0, "an extent", &extents[i])) return false;
    if (!formula_is_constant(extents[i])) shape->open_extent = extents;
    shape->extent[i] = extents[i].constant;
    // A zero also clears an earlier overflow, as in shape_count.
    count = formula_is(extents[i], 0) ? extents[i] : formula_multiply(c->memory, count, extents[i]);
  }
  m->from = shape;
  return check_count(c, m, from, count);
}

bool weight_source_format(checker *c, member *m, const ast_call *raw) {
  static const char usage[] = "raw(\"Q4_0\")";
  if (raw->arguments.count != 1) return call_misused(c, raw->where, usage);
  m->raw = string_of(c, &raw->arguments.items[0], usage);
  if (!m->raw) return false;
  if (!*m->raw) return call_misused(c, raw->where, usage);
  return (type_has_axes(m->type) && m->type->dtype == SHAPE_U8 && !m->type->has_open_dtype) ||
         checker_error(c, raw->name->where, "'raw' is for a tensor of u8, which '%s' is not",
                       m->name);
}
