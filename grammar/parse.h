// What parse.c, which drives the grammar, shares with explain.c, which words its errors.
#ifndef SHAPEC_GRAMMAR_PARSE_H
#define SHAPEC_GRAMMAR_PARSE_H

#include "build.h"

typedef struct parser {
  pool *memory;
  void *engine;
  const token *start;  // of this declaration
  const token *body;   // its `{`, once that is read
  const token *clause; // `start`, or the first token of the member or step being read
} parser;

// Whether a token of this kind could stand in the place of `at`, which is in the current clause.
// This restarts the engine.
bool parser_would_accept(const parser *p, const token *at, int kind);

// Whether this looks like the start of a declaration: a keyword and its name.
bool parser_starts_declaration(const token *at);

// Whether a body that is open cannot go on here: the file ends, or a declaration starts and no
// later `}` is left over to close the body.
bool parser_lacks_body_end(const token *at);

// The error for `bad`, which the grammar refused. If all that is wrong is a missing `;` or `}`,
// `*resume` gets the token that it belongs before.
ast_error explain_error(const parser *p, const token *bad, const token **resume);

// The error for `bad`, at which brackets or signs are nested past the limit.
ast_error explain_depth(const parser *p, const token *bad);

#endif
