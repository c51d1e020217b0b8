// The syntax tree. It keeps the tokens it was made from, for their text and place.
#ifndef SHAPEC_GRAMMAR_AST_H
#define SHAPEC_GRAMMAR_AST_H

#include "lexer.h"

typedef struct ast_names {
  const token **items;
  size_t count;
} ast_names;

typedef enum {
  AST_NUMBER,
  AST_PATH,
  AST_FUNCTION,
  AST_NEGATE,
  AST_BINARY,
  // The rest are whole arguments, never operands.
  AST_RANGE,
  AST_REAL,
  AST_UNKNOWN,
  AST_STRING
} ast_expression_kind;

typedef struct ast_expression {
  ast_expression_kind kind;
  location where;
  const token *token; // the literal or the operator
  ast_names path;
  const struct ast_call *call;
  // A negation has only `left`. A range has NULL for an end that is left open.
  const struct ast_expression *left, *right;
  double real; // the value of a real, with its sign
} ast_expression;

// An argument, or an axis with its extent.
typedef struct ast_argument {
  const token *label; // may be NULL
  const ast_expression *value;
} ast_argument;

typedef struct ast_arguments {
  ast_argument *items;
  size_t count;
} ast_arguments;

typedef struct ast_call {
  const token *name;
  ast_arguments arguments;
  location where;
} ast_call;

typedef struct ast_calls {
  const ast_call **items;
  size_t count;
} ast_calls;

// A type with its attributes, or the source of a view with its steps.
typedef struct ast_type {
  const token *dtype; // NULL if the type is named by `path`; its text is "?" for an open one
  ast_arguments axes;
  ast_names path;
  ast_calls calls;
} ast_type;

typedef struct ast_member {
  const token *name;
  const ast_expression *count; // NULL unless it is an array
  const ast_type *type;
} ast_member;

typedef struct ast_step {
  const token *keyword, *name;
  ast_calls calls;
  ast_names reads, writes;
  size_t members_before; // how many members are declared above it
} ast_step;

typedef struct ast_body {
  LIST(ast_member) members;
  LIST(ast_step) steps;
} ast_body;

typedef enum {
  AST_PREFIX,
  AST_IMPORT,
  AST_CONST,
  AST_TENSOR,
  AST_BLOB,
  AST_VIEW,
  AST_CONVERT,
  AST_MODEL,
  AST_KERNEL,
  AST_ARENA,
  AST_BROKEN
} ast_declaration_kind;

typedef struct ast_error {
  location where;
  const char *message;
  const token *unclosed; // the bracket that was left open, if that is the cause
} ast_error;

typedef struct ast_declaration {
  ast_declaration_kind kind;
  const token *keyword;
  const token *name;           // an import's path; NULL if a broken declaration has none
  const ast_expression *value; // const; AST_UNKNOWN for an open one
  const ast_type *type;        // tensor, blob, view
  ast_names from, to;          // convert; `to` is also the type that a view is given
  ast_calls calls;             // convert, model, kernel, arena
  const ast_body *body;        // model, kernel, arena
  LIST(ast_error) errors;      // broken
} ast_declaration;

typedef struct ast_file {
  LIST(const ast_declaration *) declarations;
} ast_file;

// Always gives a tree: syntax errors are kept in it, as broken declarations. See lexer_scan for
// `token_budget`.
ast_file ast_parse(pool *memory, const source *file, size_t *token_budget);

location ast_names_location(ast_names names);
location ast_argument_location(const ast_argument *argument);

#endif
