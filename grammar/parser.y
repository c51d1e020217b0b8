// The grammar of one declaration. parse.c feeds it, and explains and recovers from errors.

%include {
#include "build.h"

#define YYNOERRORRECOVERY
}

%name Grammar
%token_prefix TOKEN_
%token_type { const token * }
%extra_argument { builder *b }
// Room for the most operators and brackets that the language allows, all of them open at once.
%stack_size 8192
%stack_overflow { b->failed = b->too_deep = true; }
%syntax_error { b->failed = true; (void)yymajor; (void)yyminor; }

// No word is reserved. parse.c relies on the declarations' keywords being numbered in a run.
%fallback NAME PREFIX IMPORT CONST TENSOR BLOB VIEW CONVERT MODEL KERNEL ARENA STEP.

%left PLUS MINUS.
%left STAR SLASH PERCENT.
%right NEGATE.

start ::= declaration.

declaration ::= PREFIX(K) NAME(N) SEMICOLON.
  { build_declaration(b, (ast_declaration){AST_PREFIX, K, .name = N}); }
declaration ::= IMPORT(K) STRING(S) SEMICOLON.
  { build_declaration(b, (ast_declaration){AST_IMPORT, K, .name = S}); }
declaration ::= CONST(K) NAME(N) EQUALS extent(E) SEMICOLON.
  { build_declaration(b, (ast_declaration){AST_CONST, K, N, .value = E}); }
declaration ::= TENSOR(K) NAME(N) COLON type(T) SEMICOLON.
  { build_declaration(b, (ast_declaration){AST_TENSOR, K, N, .type = T}); }
declaration ::= BLOB(K) NAME(N) COLON type(T) SEMICOLON.
  { build_declaration(b, (ast_declaration){AST_BLOB, K, N, .type = T}); }
declaration ::= VIEW(K) NAME(N) view_type(P) EQUALS chain(C) SEMICOLON.
  { build_declaration(b, (ast_declaration){AST_VIEW, K, N, .type = build_type(b, C), .to = P}); }
declaration ::= CONVERT(K) NAME(N) calls(C) COLON path(F) ARROW path(T) SEMICOLON.
  { build_declaration(b, (ast_declaration){AST_CONVERT, K, N, .from = F, .to = T, .calls = C}); }
declaration ::= MODEL(K) NAME(N) calls(C) OPEN_CURLY body(B) CLOSE_CURLY.
  { build_declaration(b, (ast_declaration){AST_MODEL, K, N, .calls = C, .body = B}); }
declaration ::= KERNEL(K) NAME(N) calls(C) OPEN_CURLY body(B) CLOSE_CURLY.
  { build_declaration(b, (ast_declaration){AST_KERNEL, K, N, .calls = C, .body = B}); }
declaration ::= ARENA(K) NAME(N) calls(C) OPEN_CURLY body(B) CLOSE_CURLY.
  { build_declaration(b, (ast_declaration){AST_ARENA, K, N, .calls = C, .body = B}); }

// Models, kernels and arenas

// STEP can begin a step here, so it does not fall back by itself.
member_name(A) ::= NAME(A).
member_name(A) ::= STEP(A).

%type body { ast_body * }
body(A) ::= . { A = POOL_NEW(b->memory, ast_body); }
body(A) ::= body(B) member_name(N) count(C) COLON type(T) SEMICOLON.
  { A = build_add_member(b, B, (ast_member){N, C, T}); }
body(A) ::= body(B) STEP(K) NAME(N) calls(C) COLON names(R) ARROW names(W) SEMICOLON.
  { A = build_add_step(b, B, (ast_step){K, N, C, R, W, 0}); }

%type count { const ast_expression * }
count(A) ::= . { A = NULL; }
count(A) ::= OPEN_SQUARE expression(E) CLOSE_SQUARE. { A = E; }

%type names { ast_names }
%type name_list { ast_names }
names(A) ::= . { A = (ast_names){0}; }
names(A) ::= name_list(A).
names(A) ::= name_list(A) COMMA.
name_list(A) ::= NAME(N). { A = build_add_name(b, (ast_names){0}, N); }
name_list(A) ::= name_list(L) COMMA NAME(N). { A = build_add_name(b, L, N); }

// Types and views

%type type { const ast_type * }
type(A) ::= NAME(D) OPEN_SQUARE axes(X) CLOSE_SQUARE calls(C).
  { A = build_type(b, (ast_type){D, X, .calls = C}); }
type(A) ::= QUESTION(D) OPEN_SQUARE axes(X) CLOSE_SQUARE calls(C).
  { A = build_type(b, (ast_type){D, X, .calls = C}); }
type(A) ::= path(P) calls(C). { A = build_type(b, (ast_type){.path = P, .calls = C}); }

%type axes { ast_arguments }
%type axis_list { ast_arguments }
%type axis { ast_argument }
axes(A) ::= . { A = (ast_arguments){0}; }
axes(A) ::= axis_list(A).
axes(A) ::= axis_list(A) COMMA.
axis_list(A) ::= axis(X). { A = build_add_argument(b, (ast_arguments){0}, X); }
axis_list(A) ::= axis_list(L) COMMA axis(X). { A = build_add_argument(b, L, X); }
axis(A) ::= NAME(N) COLON extent(E). { A = (ast_argument){N, E}; }

%type extent { const ast_expression * }
extent(A) ::= expression(A).
extent(A) ::= QUESTION(Q). { A = build_leaf(b, AST_UNKNOWN, Q); }

%type view_type { ast_names }
view_type(A) ::= . { A = (ast_names){0}; }
view_type(A) ::= COLON path(P). { A = P; }

// Two rules, because `path { "." call }` needs a second token of lookahead.
%type chain { ast_type }
%type stepped { ast_type }
chain(A) ::= path(P). { A = (ast_type){.path = P}; }
chain(A) ::= stepped(A).
stepped(A) ::= path(P) DOT call(C).
  { A = (ast_type){.path = P, .calls = build_add_call(b, (ast_calls){0}, C)}; }
stepped(A) ::= stepped(A) DOT call(C). { A.calls = build_add_call(b, A.calls, C); }

%type path { ast_names }
path(A) ::= NAME(N). { A = build_add_name(b, (ast_names){0}, N); }
path(A) ::= path(P) DOT NAME(N). { A = build_add_name(b, P, N); }

// Calls: attributes, view steps and functions

%type calls { ast_calls }
calls(A) ::= . { A = (ast_calls){0}; }
calls(A) ::= calls(L) call(C). { A = build_add_call(b, L, C); }

%type call { const ast_call * }
call(A) ::= NAME(N) OPEN_ROUND arguments(L) CLOSE_ROUND(R). { A = build_call(b, N, L, R); }

%type arguments { ast_arguments }
%type argument_list { ast_arguments }
%type argument { ast_argument }
arguments(A) ::= . { A = (ast_arguments){0}; }
arguments(A) ::= argument_list(A).
arguments(A) ::= argument_list(A) COMMA.
argument_list(A) ::= argument(X). { A = build_add_argument(b, (ast_arguments){0}, X); }
argument_list(A) ::= argument_list(L) COMMA argument(X). { A = build_add_argument(b, L, X); }
argument(A) ::= value(V). { A = (ast_argument){NULL, V}; }
argument(A) ::= NAME(N) COLON value(V). { A = (ast_argument){N, V}; }

%type value { const ast_expression * }
value(A) ::= extent(A).
value(A) ::= STRING(S). { A = build_leaf(b, AST_STRING, S); }
value(A) ::= REAL(R). { A = build_real(b, NULL, R); }
value(A) ::= MINUS(M) REAL(R). { A = build_real(b, M, R); }
value(A) ::= expression(L) RANGE(O) range_end(R). { A = build_range(b, L, O, R); }
value(A) ::= RANGE(O) range_end(R). { A = build_range(b, NULL, O, R); }

%type range_end { const ast_expression * }
range_end(A) ::= . { A = NULL; }
range_end(A) ::= expression(A).

// Expressions

%type expression { const ast_expression * }
expression(A) ::= NUMBER(N). { A = build_leaf(b, AST_NUMBER, N); }
expression(A) ::= path(P). { A = build_path(b, P); }
expression(A) ::= call(C). { A = build_function(b, C); }
expression(A) ::= OPEN_ROUND(L) expression(E) CLOSE_ROUND(R). { A = build_group(b, L, E, R); }
expression(A) ::= MINUS(O) expression(E). [NEGATE] { A = build_negation(b, O, E); }
expression(A) ::= expression(L) PLUS|MINUS(O) expression(R).
  { A = build_binary(b, L, O, R); }
expression(A) ::= expression(L) STAR|SLASH|PERCENT(O) expression(R).
  { A = build_binary(b, L, O, R); }
