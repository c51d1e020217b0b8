// Text to tokens, as llama.cpp does it.
#ifndef GGUF_TOKENIZER_H
#define GGUF_TOKENIZER_H

#include "vocabulary.h"

typedef struct token_list {
  int32_t *tokens; // for the caller to free, even after a failure
  size_t count;
} token_list;

// Gives at least one token. Fails for a text that it would not encode as llama.cpp does.
bool tokenizer_encode(token_list *result, const vocabulary *words, checkpoint *file,
                      const char *text);

#endif
