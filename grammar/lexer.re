// The lexer. It reports nothing itself: bad text becomes an invalid token that carries the
// message, so errors come out in the order of the file.
#include "lexer.h"

#include "literal.h"
#include "parser.h"
#include "support/language_limits.h"
#include "support/unicode.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  pool *memory;
  const source *file;
  const char *start, *cursor, *limit;
  text doc;          // gathered for the next token
  token *subject;    // what a `///` at the end of this line would document; NULL at its start
  bool clause_ended; // the next token begins a declaration, a member or a step
} lexer;

static token *make(lexer *l, int kind, const char *spelling) {
  token *made = POOL_NEW(l->memory, token);
  made->kind = kind;
  made->text = spelling;
  made->where = (location){l->file, (uint32_t)(l->start - l->file->bytes),
                           (uint32_t)(l->cursor - l->file->bytes)};
  if (l->doc.length) made->doc = text_finish(&l->doc, l->memory);
  made->starts_line = !l->subject;
  if (made->starts_line || (l->clause_ended && kind != TOKEN_CLOSE_CURLY)) l->subject = made;
  l->clause_ended = kind == TOKEN_SEMICOLON || kind == TOKEN_OPEN_CURLY || kind == TOKEN_CLOSE_CURLY;
  return made;
}

static token *invalid(lexer *l, const char *problem) {
  return make(l, TOKEN_INVALID, problem);
}

static token *word(lexer *l, int kind) {
  if (l->cursor - l->start > LIMIT_NAME_BYTES)
    return invalid(l, pool_format(l->memory, "a name has at most %d characters", LIMIT_NAME_BYTES));
  return make(l, kind, pool_copy(l->memory, l->start, (size_t)(l->cursor - l->start)));
}

static token *number(lexer *l) {
  token *made = make(l, TOKEN_NUMBER, NULL);
  made->text = literal_number(l->start, l->cursor, &made->number);
  if (made->text) made->kind = TOKEN_INVALID;
  return made;
}

static token *real(lexer *l) {
  token *made = word(l, TOKEN_REAL);
  if (made->kind == TOKEN_INVALID) {
    made->text = pool_format(l->memory, "a number has at most %d characters", LIMIT_NAME_BYTES);
    return made;
  }
  made->real = strtod(made->text, NULL);
  if (made->real > DBL_MAX) {
    made->kind = TOKEN_INVALID;
    made->text = "this number is too large for f64";
  }
  return made;
}

// A comment that spans lines ends the line on which it began.
static void pass_block_comment(lexer *l) {
  size_t length = (size_t)(l->cursor - l->start);
  if (memchr(l->start, '\n', length) || memchr(l->start, '\r', length)) l->subject = NULL;
}

static token *string(lexer *l) {
  const char *value = NULL;
  const char *problem = literal_string(l->memory, l->start + 1, l->cursor - 1, &value);
  return problem ? invalid(l, problem) : make(l, TOKEN_STRING, value);
}

static token *stray(lexer *l) {
  l->cursor = l->start;
  int32_t c = unicode_next(&l->cursor, l->limit);
  const char *what =
      c == UNICODE_INVALID  ? pool_format(l->memory, "byte 0x%02X: the file must be UTF-8", *l->start & 0xff)
      : c == '#'            ? "'#': a comment begins with '//'"
      : c > ' ' && c < 0x7f ? pool_format(l->memory, "character '%c'", (char)c)
      : c >= 0x80 ? pool_format(l->memory, "character U+%04X: outside comments and strings, only ASCII", (unsigned)c)
                  : pool_format(l->memory, "character U+%04X", (unsigned)c);
  return invalid(l, pool_format(l->memory, "unexpected %s", what));
}

static void add_doc(lexer *l) {
  const char *begin = l->start + 3, *end = l->cursor;
  if (begin < end && *begin == '/') return; // a rule of slashes
  if (begin < end && (*begin == ' ' || *begin == '\t')) begin++;
  while (begin < end && (end[-1] == ' ' || end[-1] == '\t')) end--;
  if (l->subject && l->subject->doc) text_add(&l->doc, l->subject->doc);
  text_add_bytes(&l->doc, begin, (size_t)(end - begin));
  text_add(&l->doc, "\n");
  if (l->subject) l->subject->doc = text_finish(&l->doc, l->memory);
}

static token *next_token(lexer *l) {
  const char *marker = NULL;
  for (;;) {
    l->start = l->cursor;
    /*!re2c
      re2c:api:style = free-form;
      re2c:define:YYCTYPE = "unsigned char";
      re2c:define:YYCURSOR = "l->cursor";
      re2c:define:YYLIMIT = "l->limit";
      re2c:define:YYMARKER = "marker";
      re2c:yyfill:enable = 0;
      re2c:yych:conversion = 1;
      re2c:eof = 0;

      alnum   = [a-zA-Z0-9_];
      power   = [eE] [+-]? [0-9]+;
      real    = [0-9]+ ("." [0-9]+ power? | power);
      in_line = [^\r\n];
      opened  = "/*" ([^*] | "*"+ [^*/])* "*"*;
      quoted  = ["] ([^"\\\r\n] | "\\" [^\r\n])*;

      $                 { return make(l, TOKEN_END, NULL); }
      [ \t\f\v]+        { continue; }
      [\r\n]            { l->subject = NULL; continue; }
      "///" in_line*    { add_doc(l); continue; }
      "//" in_line*     { continue; }
      opened "*/"       { pass_block_comment(l); continue; }
      opened            { return invalid(l, "this comment has no closing '*/'"); }

      "prefix"          { return word(l, TOKEN_PREFIX); }
      "import"          { return word(l, TOKEN_IMPORT); }
      "const"           { return word(l, TOKEN_CONST); }
      "tensor"          { return word(l, TOKEN_TENSOR); }
      "blob"            { return word(l, TOKEN_BLOB); }
      "view"            { return word(l, TOKEN_VIEW); }
      "convert"         { return word(l, TOKEN_CONVERT); }
      "model"           { return word(l, TOKEN_MODEL); }
      "kernel"          { return word(l, TOKEN_KERNEL); }
      "arena"           { return word(l, TOKEN_ARENA); }
      "step"            { return word(l, TOKEN_STEP); }
      [a-zA-Z_] alnum*  { return word(l, TOKEN_NAME); }

      real          { return real(l); }
      [0-9] alnum*  { return number(l); }
      real alnum+   { return invalid(l, "malformed number; write it like 0.5 or 1e-5"); }
      quoted ["]    { return string(l); }
      quoted        { return invalid(l, "this string has no closing quote"); }

      ";"  { return make(l, TOKEN_SEMICOLON, NULL); }
      ":"  { return make(l, TOKEN_COLON, NULL); }
      ","  { return make(l, TOKEN_COMMA, NULL); }
      "."  { return make(l, TOKEN_DOT, NULL); }
      ".." { return make(l, TOKEN_RANGE, NULL); }
      "="  { return make(l, TOKEN_EQUALS, NULL); }
      "->" { return make(l, TOKEN_ARROW, NULL); }
      "?"  { return make(l, TOKEN_QUESTION, "?"); }
      "("  { return make(l, TOKEN_OPEN_ROUND, NULL); }
      ")"  { return make(l, TOKEN_CLOSE_ROUND, NULL); }
      "["  { return make(l, TOKEN_OPEN_SQUARE, NULL); }
      "]"  { return make(l, TOKEN_CLOSE_SQUARE, NULL); }
      "{"  { return make(l, TOKEN_OPEN_CURLY, NULL); }
      "}"  { return make(l, TOKEN_CLOSE_CURLY, NULL); }
      "+"  { return make(l, TOKEN_PLUS, NULL); }
      "-"  { return make(l, TOKEN_MINUS, NULL); }
      "*"  { return make(l, TOKEN_STAR, NULL); }
      "/"  { return make(l, TOKEN_SLASH, NULL); }
      "%"  { return make(l, TOKEN_PERCENT, NULL); }
      *    { return stray(l); }
    */
  }
}

// Makes the whole file one error, at the text just read.
static token *refuse_file(lexer *l, const char *problem) {
  token *only = invalid(l, problem);
  only->next = make(l, TOKEN_END, NULL);
  return only;
}

const token *lexer_scan(pool *memory, const source *file, size_t *budget) {
  lexer l = {memory, file, file->bytes, file->bytes, file->bytes + file->length, {0}, NULL, false};
  const char *zero = memchr(file->bytes, 0, file->length);
  if (zero) {
    l.start = l.cursor = zero;
    return refuse_file(&l, "unexpected character U+0000: this is not UTF-8 text; "
                           "for a weight file, use 'shapec import'");
  }
  token *first = next_token(&l);
  for (token *last = first; last->kind != TOKEN_END; --*budget) {
    if (*budget == 0)
      return refuse_file(&l, pool_format(memory, "a file and its imports have at most %d tokens", LIMIT_TOKENS));
    token *following = next_token(&l);
    last->next = following;
    last = following;
  }
  return first;
}
