// Words a syntax error by asking the grammar which tokens it would have taken.
#include "parse.h"

#include "parser.h"
#include "support/language_limits.h"
#include "support/spelling.h"
#include "support/text.h"

static const char *const keywords[] = {"prefix", "import",  "const", "tensor", "blob",
                                       "view",   "convert", "model", "kernel", "arena"};

typedef enum {
  ALWAYS,
  UNLESS_OPERAND, // "an expression" covers it
  UNLESS_ENDING   // it would only prolong what could end here
} mention;

static const struct {
  int kind;
  mention when;
  const char *words;
} expectations[] = {
    {TOKEN_NUMBER, ALWAYS, "an expression"},
    {TOKEN_NAME, UNLESS_OPERAND, "a name"},
    {TOKEN_STRING, UNLESS_OPERAND, "a string"},
    {TOKEN_COLON, UNLESS_ENDING, "':'"},
    {TOKEN_EQUALS, ALWAYS, "'='"},
    {TOKEN_COMMA, ALWAYS, "','"},
    {TOKEN_ARROW, ALWAYS, "'->'"},
    {TOKEN_SEMICOLON, ALWAYS, "';'"},
    {TOKEN_OPEN_ROUND, UNLESS_ENDING, "'('"},
    {TOKEN_OPEN_SQUARE, ALWAYS, "'['"},
    {TOKEN_OPEN_CURLY, ALWAYS, "'{'"},
    {TOKEN_CLOSE_ROUND, ALWAYS, "')'"},
    {TOKEN_CLOSE_SQUARE, ALWAYS, "']'"},
    {TOKEN_CLOSE_CURLY, ALWAYS, "'}'"},
};

// The token before `t`, which is the first of the current clause or lies within it. NULL if `t` is
// the first of its declaration.
static const token *token_before(const parser *p, const token *t) {
  const token *before = NULL;
  for (const token *next = t == p->clause ? p->start : p->clause; next != t; next = next->next)
    before = next;
  return before;
}

static location just_after(const token *t) {
  return (location){t->where.file, t->where.end, t->where.end};
}

static const char *describe_found(const parser *p, const token *bad) {
  if (bad->kind == TOKEN_END) return "the end of the file";
  if (bad->kind == TOKEN_STRING) return "a string";
  return pool_format(p->memory, "'%.*s'", (int)(bad->where.end - bad->where.begin),
                     bad->where.file->bytes + bad->where.begin);
}

static const char *describe_expected(const parser *p, const token *bad, const token *before) {
  bool operand = parser_would_accept(p, bad, TOKEN_NUMBER);
  bool ending = operand || parser_would_accept(p, bad, TOKEN_PLUS);
  const char *words[COUNT_OF(expectations)];
  size_t count = 0;
  for (size_t i = 0; i < COUNT_OF(expectations); i++) {
    int kind = expectations[i].kind;
    mention when = expectations[i].when;
    if ((when == UNLESS_OPERAND && operand) || (when == UNLESS_ENDING && ending)) continue;
    if (!parser_would_accept(p, bad, kind)) continue;
    words[count++] = expectations[i].words;
    if (kind != TOKEN_NAME) continue;
    if (bad == p->clause) words[count - 1] = "a member";
    if (before->kind == TOKEN_CLOSE_SQUARE || before->kind == TOKEN_CLOSE_ROUND)
      words[count - 1] = "an attribute";
    if (before->kind == TOKEN_OPEN_SQUARE) words[count - 1] = "an axis name";
    if (before->kind == TOKEN_COLON && p->clause->kind != TOKEN_STEP) words[count - 1] = "a type";
  }
  text list = {0};
  for (size_t i = 0; i < count; i++) {
    text_separate(&list, i + 1 < count ? ", " : " or ");
    text_add(&list, words[i]);
  }
  return text_finish(&list, p->memory);
}

static ast_error explain_start(const parser *p) {
  spelling search = {.word = p->start->kind == TOKEN_NAME ? p->start->text : ""};
  for (size_t i = 0; i < COUNT_OF(keywords); i++) spelling_consider(&search, keywords[i]);
  const char *hint = search.best ? pool_format(p->memory, "; did you mean '%s'?", search.best) : "";
  const char *message = pool_format(p->memory, "expected a declaration, found %s%s",
                                    describe_found(p, p->start), hint);
  return (ast_error){p->start->where, message, NULL};
}

// The innermost bracket that is open at `bad`, if `bad` is on a later line or ends the clause.
static const token *find_unclosed(const parser *p, const token *bad) {
  if (!bad->starts_line && bad->kind != TOKEN_SEMICOLON && bad->kind != TOKEN_END) return NULL;
  LIST(const token *) open = {0};
  for (const token *t = p->clause; t != bad; t = t->next) {
    if (t->kind == TOKEN_OPEN_ROUND || t->kind == TOKEN_OPEN_SQUARE) LIST_PUSH(p->memory, open, t);
    if (open.count && (t->kind == TOKEN_CLOSE_ROUND || t->kind == TOKEN_CLOSE_SQUARE)) open.count--;
  }
  return open.count ? open.items[open.count - 1] : NULL;
}

// Whether the clause before `next` looks complete but for its `;`, or the body but for its `}`.
static bool explain_missing_end(const parser *p, const token *next, ast_error *error) {
  if (next == p->clause) {
    if (!p->body || !parser_lacks_body_end(next)) return false;
    *error = (ast_error){just_after(token_before(p, next)), "expected '}'", p->body};
    return true;
  }
  bool ends_body = next->kind == TOKEN_END || parser_starts_declaration(next);
  bool begins_more = next->starts_line && next->kind >= TOKEN_NAME && next->kind <= TOKEN_STEP;
  if (!ends_body && !begins_more && next->kind != TOKEN_CLOSE_CURLY) return false;
  if (!parser_would_accept(p, next, TOKEN_SEMICOLON)) return false;
  *error = (ast_error){just_after(token_before(p, next)), "expected ';'", NULL};
  return true;
}

static bool is_operator(const token *t) {
  return t->kind >= TOKEN_PLUS && t->kind <= TOKEN_PERCENT;
}

// What the user probably meant, for slips that the expected tokens do not explain.
static const char *advise(const parser *p, const token *bad, const token *before) {
  if (p->body && before == p->clause && parser_starts_declaration(before))
    return "; a body holds members, written 'NAME : TYPE;', and no declarations";
  if (bad->kind == TOKEN_REAL || (before->kind == TOKEN_REAL && is_operator(bad)))
    return "; a real number is a whole argument, and takes no part in arithmetic";
  bool follows_two_tokens = bad != p->clause && before != p->clause;
  if (bad->kind == TOKEN_OPEN_ROUND && follows_two_tokens &&
      token_before(p, before)->kind == TOKEN_DOT)
    return "; only a view takes steps, as in 'view NAME = SOURCE.at(c: 0);'";
  return "";
}

ast_error explain_error(const parser *p, const token *bad, const token **resume) {
  if (bad->kind == TOKEN_INVALID) return (ast_error){bad->where, bad->text, NULL};
  const token *before = token_before(p, bad);
  if (!before) return explain_start(p);

  // The first word of the next clause reads as an attribute, so the error shows one token late.
  ast_error error;
  if (bad != p->clause && explain_missing_end(p, before, &error))
    *resume = before;
  else if (explain_missing_end(p, bad, &error))
    *resume = bad;
  else
    error = (ast_error){bad->kind == TOKEN_END ? just_after(before) : bad->where,
                        pool_format(p->memory, "expected %s, found %s%s",
                                    describe_expected(p, bad, before), describe_found(p, bad),
                                    advise(p, bad, before)),
                        find_unclosed(p, bad)};
  return error;
}

ast_error explain_depth(const parser *p, const token *bad) {
  const char *message = pool_format(
      p->memory, "this is nested too deeply: the limits are %d brackets and %d operators",
      LIMIT_BRACKET_DEPTH, LIMIT_EXPRESSION_DEPTH);
  return (ast_error){bad->where, message, NULL};
}
