// tokens MODEL PROMPT...: prints each prompt's tokens on a line, with examples/gguf's tokenizer.
#include "tokenizer.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  checkpoint file;
  vocabulary words = {0};
  bool ok = checkpoint_open(&file, argv[1]) && vocabulary_load(&words, &file, INT32_MAX);
  for (int i = 2; ok && i < argc; i++) {
    token_list prompt;
    ok = tokenizer_encode(&prompt, &words, &file, argv[i]);
    for (size_t j = 0; ok && j < prompt.count; j++) printf("%ld ", (long)prompt.tokens[j]);
    putchar('\n');
    free(prompt.tokens);
  }
  vocabulary_free(&words);
  checkpoint_close(&file);
  return !ok;
}
