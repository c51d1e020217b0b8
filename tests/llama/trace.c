// trace CHECKPOINT TOKENIZER PROMPT: fills the context with the example's code, and prints a line
// for each position: the token read, then the logits.
#include "files.h"
#include "tokenizer.h"
#include "transformer.h"

#include <stdio.h>

int main(int argc, char **argv) {
  static tokenizer words;
  static llama_cache cache;
  static llama_activations arena;
  static int tokens[LLAMA_CONTEXT + 1];
  const llama_checkpoint *weights = argc == 4 ? files_map_checkpoint(argv[1]) : NULL;
  if (!weights || !tokenizer_load(&words, argv[2])) return 1;

  const int given = tokenizer_encode(&words, argv[3], tokens);
  for (int p = 0; p < LLAMA_CONTEXT; p++) {
    const llama_logits *logits = transformer_forward(weights, &cache, &arena, tokens[p], p);
    if (p + 1 >= given) tokens[p + 1] = transformer_likeliest(logits);
    printf("%d", tokens[p]);
    for (int token = 0; token < LLAMA_VOCABULARY; token++)
      printf(" %.7g", (double)llama_logits_get(logits, token));
    putchar('\n');
  }
  return 0;
}
