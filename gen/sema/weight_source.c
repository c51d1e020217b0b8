#include "sema/weight_source.h"

#include "sema/calls.h"
#include "sema/expression.h"

#include <shape/detail/algebra.h>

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

static bool is_fixed_tensor(checker *c, const member *m, const ast_call *call) {
  return (type_has_axes(m->type) && !type_is_handle(m->type)) ||
         checker_error(c, call->name->where,
                       "'%s' is for a tensor of a fixed size, which '%s' is not", call->name->text,
                       m->name);
}

bool weight_source_shape(checker *c, member *m, const ast_call *from) {
  if (!is_fixed_tensor(c, m, from)) return false;
  if (from->arguments.count > SHAPE_MAX_RANK)
    return checker_error(c, from->where, "the rank is at most %d, not %zu", SHAPE_MAX_RANK,
                         from->arguments.count);
  file_shape *shape = POOL_NEW(c->memory, file_shape);
  shape->rank = (int)from->arguments.count;
  for (int i = 0; i < shape->rank; i++) {
    const ast_argument *argument = &from->arguments.items[i];
    if (argument->label) return call_misused(c, argument->label->where, "from(4, 12)");
    if (!expression_at_least(c, argument->value, 0, "an extent", &shape->extent[i])) return false;
  }
  int64_t count;
  if (shape_count(shape->extent, shape->rank, &count) != SHAPE_OK)
    return checker_error(c, from->where, "this shape is too large");
  if (count != m->type->count)
    return checker_error(c, from->where, "this shape has %lld elements, but '%s' has %lld",
                         (long long)count, m->name, (long long)m->type->count);
  m->from = shape;
  return true;
}

bool weight_source_format(checker *c, member *m, const ast_call *raw) {
  static const char usage[] = "raw(\"Q4_0\")";
  if (raw->arguments.count != 1) return call_misused(c, raw->where, usage);
  m->raw = string_of(c, &raw->arguments.items[0], usage);
  if (!m->raw) return false;
  if (!*m->raw) return call_misused(c, raw->where, usage);
  return (type_has_axes(m->type) && m->type->dtype == SHAPE_U8) ||
         checker_error(c, raw->name->where, "'raw' is for a tensor of u8, which '%s' is not",
                       m->name);
}
