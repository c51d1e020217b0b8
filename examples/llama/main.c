// Continues a text with a Llama 2 model, always taking the likeliest token.
#include "files.h"
#include "tokenizer.h"
#include "transformer.h"

#include <stdio.h>
#include <stdlib.h>

static void generate(const llama_checkpoint *weights, llama_cache *cache, const tokenizer *words,
                     const int *prompt, int prompt_length, long steps) {
  static llama_activations arena;
  int token = prompt[0];
  for (int position = 0; position < steps && position < LLAMA_CONTEXT; position++) {
    const llama_logits *logits = transformer_forward(weights, cache, &arena, token, position);
    token = position + 1 < prompt_length ? prompt[position + 1] : transformer_likeliest(logits);
    if (token == TOKEN_START) break;
    tokenizer_print(words, token, position == 0);
    fflush(stdout);
  }
  putchar('\n');
}

// 0 unless `text` is a number.
static long parse_steps(const char *text) {
  char *end;
  const long steps = strtol(text, &end, 10);
  return *end ? 0 : steps;
}

int main(int argc, char **argv) {
  const long steps = argc > 3 ? parse_steps(argv[3]) : LLAMA_CONTEXT;
  if (argc < 3 || argc > 5 || steps <= 0) {
    fputs("usage: llama CHECKPOINT TOKENIZER [TOKENS [PROMPT]]\n", stderr);
    return 2;
  }

  static tokenizer words;
  const llama_checkpoint *weights = files_map_checkpoint(argv[1]);
  if (!weights || !tokenizer_load(&words, argv[2])) return 1;

  static int prompt[LLAMA_CONTEXT];
  const int prompt_length = tokenizer_encode(&words, argc > 4 ? argv[4] : "", prompt);
  if (prompt_length == 0) {
    fprintf(stderr, "llama: the prompt does not fit in the context of %d tokens\n", LLAMA_CONTEXT);
    return 1;
  }

  // Llama 2 7B's is 2 GiB, more than static storage can hold.
  llama_cache *cache = malloc(sizeof *cache);
  if (!cache) {
    fprintf(stderr, "llama: no memory for a cache of %zu bytes\n", sizeof *cache);
    return 1;
  }
  generate(weights, cache, &words, prompt, prompt_length, steps);
  free(cache);
  if (fflush(stdout) == 0 && !ferror(stdout)) return 0;
  fputs("llama: cannot write the text\n", stderr);
  return 1;
}
