#include "build.h"

location ast_names_location(ast_names names) {
  return location_join(names.items[0]->where, names.items[names.count - 1]->where);
}

location ast_argument_location(const ast_argument *argument) {
  location value = argument->value->where;
  return argument->label ? location_join(argument->label->where, value) : value;
}

void build_declaration(builder *b, ast_declaration declaration) {
  ast_declaration *node = POOL_NEW(b->memory, ast_declaration);
  *node = declaration;
  b->result = node;
}

const ast_type *build_type(builder *b, ast_type type) {
  ast_type *node = POOL_NEW(b->memory, ast_type);
  *node = type;
  return node;
}

const ast_call *build_call(builder *b, const token *name, ast_arguments arguments,
                           const token *close) {
  ast_call *node = POOL_NEW(b->memory, ast_call);
  *node = (ast_call){name, arguments, location_join(name->where, close->where)};
  return node;
}

static ast_expression *expression(builder *b, ast_expression value) {
  ast_expression *node = POOL_NEW(b->memory, ast_expression);
  *node = value;
  return node;
}

const ast_expression *build_leaf(builder *b, ast_expression_kind kind, const token *literal) {
  return expression(b, (ast_expression){kind, literal->where, .token = literal});
}

const ast_expression *build_path(builder *b, ast_names path) {
  return expression(b, (ast_expression){AST_PATH, ast_names_location(path), .path = path});
}

const ast_expression *build_function(builder *b, const ast_call *call) {
  return expression(b, (ast_expression){AST_FUNCTION, call->where, .call = call});
}

const ast_expression *build_negation(builder *b, const token *minus,
                                     const ast_expression *operand) {
  location where = location_join(minus->where, operand->where);
  return expression(b, (ast_expression){AST_NEGATE, where, .token = minus, .left = operand});
}

const ast_expression *build_binary(builder *b, const ast_expression *left, const token *sign,
                                   const ast_expression *right) {
  location where = location_join(left->where, right->where);
  return expression(
      b, (ast_expression){AST_BINARY, where, .token = sign, .left = left, .right = right});
}

const ast_expression *build_real(builder *b, const token *minus, const token *digits) {
  ast_expression real = {AST_REAL, digits->where, .token = digits, .real = digits->real};
  if (minus) {
    real.where = location_join(minus->where, digits->where);
    real.real = -real.real;
  }
  return expression(b, real);
}

const ast_expression *build_range(builder *b, const ast_expression *first, const token *dots,
                                  const ast_expression *last) {
  location where = dots->where;
  if (first) where = location_join(first->where, where);
  if (last) where = location_join(where, last->where);
  return expression(
      b, (ast_expression){AST_RANGE, where, .token = dots, .left = first, .right = last});
}

const ast_expression *build_group(builder *b, const token *open, const ast_expression *inner,
                                  const token *close) {
  ast_expression *node = expression(b, *inner);
  node->where = location_join(open->where, close->where);
  return node;
}

ast_names build_add_name(builder *b, ast_names list, const token *name) {
  LIST_PUSH(b->memory, list, name);
  return list;
}

ast_arguments build_add_argument(builder *b, ast_arguments list, ast_argument argument) {
  LIST_PUSH(b->memory, list, argument);
  return list;
}

ast_calls build_add_call(builder *b, ast_calls list, const ast_call *call) {
  LIST_PUSH(b->memory, list, call);
  return list;
}

ast_body *build_add_member(builder *b, ast_body *body, ast_member member) {
  LIST_PUSH(b->memory, body->members, member);
  return body;
}

ast_body *build_add_step(builder *b, ast_body *body, ast_step step) {
  step.members_before = body->members.count;
  LIST_PUSH(b->memory, body->steps, step);
  return body;
}
