// Text to tokens and back, with a vocabulary in llama2.c's format.
#ifndef LLAMA_TOKENIZER_H
#define LLAMA_TOKENIZER_H

#include "llama.shape.h"

// TOKEN_START begins a text, and the model ends one by beginning the next. The 256 tokens from
// TOKEN_BYTES on stand for single bytes.
enum { TOKEN_START = 1, TOKEN_BYTES = 3, TOKEN_WORDS = TOKEN_BYTES + 256 };

typedef struct piece {
  const char *text; // without a final NUL
  size_t length;
  float score; // the higher, the sooner two pieces are joined into this one
  int token;
} piece;

typedef struct tokenizer {
  piece by_token[LLAMA_VOCABULARY];
  piece by_text[LLAMA_VOCABULARY];
} tokenizer;

// Says why on standard error if it fails.
bool tokenizer_load(tokenizer *words, const char *path);

// Returns the number of tokens, TOKEN_START included, or 0 if there is no room for them.
int tokenizer_encode(const tokenizer *words, const char *text, int tokens[LLAMA_CONTEXT]);

void tokenizer_print(const tokenizer *words, int token, bool is_first);

#endif
