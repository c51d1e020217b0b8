// Text to tokens.
#ifndef SHAPEC_GRAMMAR_LEXER_H
#define SHAPEC_GRAMMAR_LEXER_H

#include "source.h"

#include <stdbool.h>

// The other kinds are lemon's, in parser.h.
enum { TOKEN_END = 0, TOKEN_INVALID = -1 };

typedef struct token {
  const struct token *next; // NULL after TOKEN_END
  location where;
  int kind;
  bool starts_line;
  const char
      *text; // a word or a real as written; a string's value; what is wrong with an invalid token
  const char *doc; // the `///` lines above it, or at the end of its line
  int64_t number;
  double real; // finite, and never negative
} token;

// The file's tokens, ending in TOKEN_END. They are taken from `*budget`; if that runs out, an
// invalid token that says so is the only one.
const token *lexer_scan(pool *memory, const source *file, size_t *budget);

#endif
