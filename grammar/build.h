// What the grammar's actions call to build the tree.
#ifndef SHAPEC_GRAMMAR_BUILD_H
#define SHAPEC_GRAMMAR_BUILD_H

#include "ast.h"

typedef struct builder {
  pool *memory;
  const ast_declaration *result;
  bool failed;
  bool too_deep;
} builder;

// lemon's parser for one declaration.
void *GrammarAlloc(void *(*allocate)(size_t));
void GrammarInit(void *engine);
void Grammar(void *engine, int kind, const token *next, builder *b);
void GrammarFinalize(void *engine);
void GrammarFree(void *engine, void (*release)(void *));

// Each copies its node into the pool.
void build_declaration(builder *b, ast_declaration declaration);
const ast_type *build_type(builder *b, ast_type type);
const ast_call *build_call(builder *b, const token *name, ast_arguments arguments,
                           const token *close);
const ast_expression *build_leaf(builder *b, ast_expression_kind kind, const token *literal);
const ast_expression *build_path(builder *b, ast_names path);
const ast_expression *build_function(builder *b, const ast_call *call);
const ast_expression *build_negation(builder *b, const token *minus, const ast_expression *operand);
const ast_expression *build_binary(builder *b, const ast_expression *left, const token *sign,
                                   const ast_expression *right);
// `minus` may be NULL.
const ast_expression *build_real(builder *b, const token *minus, const token *digits);
// Either end may be NULL.
const ast_expression *build_range(builder *b, const ast_expression *first, const token *dots,
                                  const ast_expression *last);
const ast_expression *build_group(builder *b, const token *open, const ast_expression *inner,
                                  const token *close);

// Each gives its list with one more item.
ast_names build_add_name(builder *b, ast_names list, const token *name);
ast_arguments build_add_argument(builder *b, ast_arguments list, ast_argument argument);
ast_calls build_add_call(builder *b, ast_calls list, const ast_call *call);
ast_body *build_add_member(builder *b, ast_body *body, ast_member member);
ast_body *build_add_step(builder *b, ast_body *body, ast_step step);

#endif
