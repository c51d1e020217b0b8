// Feeds the grammar one declaration at a time. After an error it starts again at the next member,
// step or declaration, so one run finds several.
#include "parse.h"

#include "parser.h"
#include "support/language_limits.h"

#include <stdlib.h>

// Leaves the engine ready for the current clause.
static void restart(const parser *p, builder *b) {
  GrammarFinalize(p->engine);
  GrammarInit(p->engine);
  b->failed = b->too_deep = false;
  for (const token *t = p->start; p->body && t != p->body->next; t = t->next)
    Grammar(p->engine, t->kind, t, b);
}

// The states that lemon is in when it finds an error have already reduced by default, and know
// too little of what could have come. So the clause is read again for each question.
bool parser_would_accept(const parser *p, const token *at, int kind) {
  pool scratch = {0};
  builder b = {.memory = &scratch};
  restart(p, &b);
  for (const token *t = p->clause; t != at; t = t->next) Grammar(p->engine, t->kind, t, &b);
  Grammar(p->engine, kind, at, &b);
  pool_free(&scratch);
  return !b.failed;
}

static bool is_word(const token *t) {
  return t->kind >= TOKEN_NAME && t->kind <= TOKEN_STEP;
}

bool parser_starts_declaration(const token *at) {
  return at->kind >= TOKEN_PREFIX && at->kind <= TOKEN_ARENA &&
         (is_word(at->next) || at->next->kind == TOKEN_STRING);
}

bool parser_lacks_body_end(const token *at) {
  if (at->kind != TOKEN_END && !parser_starts_declaration(at)) return false;
  int depth = 0;
  for (const token *t = at; t->kind != TOKEN_END && depth >= 0; t = t->next)
    depth += (t->kind == TOKEN_OPEN_CURLY) - (t->kind == TOKEN_CLOSE_CURLY);
  return depth >= 0;
}

// Feeds tokens from the current clause on. Gives the token that was refused, or NULL with `*end`
// after the declaration.
static const token *feed(parser *p, builder *b, const token **end) {
  int depth = 0;
  restart(p, b);
  for (const token *t = p->clause;; t = t->next) {
    depth += (t->kind == TOKEN_OPEN_ROUND) - (t->kind == TOKEN_CLOSE_ROUND);
    b->too_deep = depth > LIMIT_BRACKET_DEPTH;
    if (t->kind == TOKEN_INVALID || t->kind == TOKEN_END || b->too_deep) return t;
    Grammar(p->engine, t->kind, t, b);
    if (b->failed) return t;
    if (t->kind == TOKEN_OPEN_CURLY) p->body = t;
    if (t->kind == (p->body ? TOKEN_CLOSE_CURLY : TOKEN_SEMICOLON)) {
      Grammar(p->engine, TOKEN_END, t, b);
      *end = t->next;
      return NULL;
    }
    if (t == p->body || t->kind == TOKEN_SEMICOLON) p->clause = t->next;
  }
}

// The start of the next clause, skipping any body that the broken one opens.
static const token *skip_clause(const parser *p, const token *t) {
  for (bool in_braces = false; t->kind != TOKEN_END; t = t->next) {
    if (t != p->start && t->starts_line && parser_starts_declaration(t)) break;
    if (t->kind == TOKEN_CLOSE_CURLY) return p->body && !in_braces ? t : t->next;
    if (t->kind == TOKEN_OPEN_CURLY) in_braces = true;
    if (t->kind == TOKEN_SEMICOLON && !in_braces) return t->next;
  }
  return t;
}

// Reads the declaration at `*cursor` and moves past it.
static const ast_declaration *parse_declaration(parser *p, const token **cursor, int *errors) {
  builder b = {.memory = p->memory};
  ast_declaration broken = {AST_BROKEN, .keyword = *cursor};
  p->start = p->clause = *cursor;
  p->body = NULL;
  for (const token *bad; (bad = feed(p, &b, cursor));) {
    const token *resume = NULL;
    ast_error error = b.too_deep ? explain_depth(p, bad) : explain_error(p, bad, &resume);
    LIST_PUSH(p->memory, broken.errors, error);
    p->clause = *cursor = resume ? resume : skip_clause(p, bad);
    if (++*errors > LIMIT_ERRORS || !p->body || parser_lacks_body_end(p->clause)) break;
  }
  if (broken.errors.count) {
    if (is_word(p->start) && is_word(p->start->next)) broken.name = p->start->next;
    build_declaration(&b, broken);
  }
  return b.result;
}

ast_file ast_parse(pool *memory, const source *file, size_t *token_budget) {
  ast_file tree = {0};
  parser p = {.memory = memory, .engine = GrammarAlloc(malloc)};
  if (!p.engine) out_of_memory();
  int errors = 0;
  const token *cursor = lexer_scan(memory, file, token_budget);
  while (cursor->kind != TOKEN_END && errors <= LIMIT_ERRORS) {
    const ast_declaration *declaration = parse_declaration(&p, &cursor, &errors);
    LIST_PUSH(memory, tree.declarations, declaration);
  }
  GrammarFree(p.engine, free);
  return tree;
}
