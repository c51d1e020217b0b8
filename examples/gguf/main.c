// Continues a text with the Llama model in a GGUF file, always taking the likeliest token.
#include "tokenizer.h"
#include "transformer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TOKENS = 256 };

typedef struct request {
  bool wants_ids;
  const char *path, *prompt;
  int64_t new_tokens;
} request;

static bool parse_request(request *asked, int argc, char **argv) {
  *asked = (request){.prompt = "", .new_tokens = DEFAULT_TOKENS};
  asked->wants_ids = argc > 1 && strcmp(argv[1], "--ids") == 0;
  char **operands = argv + 1 + asked->wants_ids;
  const int count = argc - 1 - asked->wants_ids;
  if (count < 1 || count > 3) return false;
  asked->path = operands[0];
  if (count == 3) asked->prompt = operands[2];
  if (count == 1) return true;
  char *end;
  asked->new_tokens = strtoll(operands[1], &end, 10);
  return end > operands[1] && !*end && asked->new_tokens >= 0;
}

// Stops early at the end of the text or of the context.
static void generate(model *m, const vocabulary *words, token_list prompt, const request *asked) {
  bool is_first = true;
  ptrdiff_t position = 0;
  int32_t token = 0;
  for (size_t i = 0; i < prompt.count; i++) {
    if (i > 0) transformer_read(m, token, position++);
    token = prompt.tokens[i];
    if (!asked->wants_ids) vocabulary_print(words, token, &is_first);
  }
  for (int64_t made = 0; made < asked->new_tokens && position < m->sizes.context; made++) {
    transformer_read(m, token, position++);
    token = transformer_likeliest(m);
    if (vocabulary_is_end(words, token)) break;
    if (asked->wants_ids)
      printf("%s%ld", made ? " " : "", (long)token);
    else
      vocabulary_print(words, token, &is_first);
    if (fflush(stdout) != 0) break;
  }
  putchar('\n');
}

// The cache holds only what this text needs, which is often far less than the model allows.
static bool make_room(model *m, checkpoint *file, int64_t prompt_tokens, int64_t new_tokens) {
  const int64_t left = m->longest_text - prompt_tokens;
  const int64_t tokens = new_tokens < left ? prompt_tokens + new_tokens : m->longest_text;
  if (!model_prepare(m, file, tokens)) return false;
  return prompt_tokens <= m->sizes.context ||
         checkpoint_fail(file, "the prompt's %lld tokens do not fit in its context of %lld",
                         (long long)prompt_tokens, (long long)m->sizes.context);
}

static bool can_print(const vocabulary *words, checkpoint *file) {
  return (words->kind != VOCABULARY_OTHER && words->tokens.count > 0) ||
         checkpoint_fail(file, "it has no vocabulary that this program can print; try --ids");
}

static bool run(const request *asked) {
  checkpoint file;
  model m = {0};
  vocabulary words = {0};
  token_list prompt = {0};
  const bool is_ready = checkpoint_open(&file, asked->path) && model_load(&m, &file) &&
                        vocabulary_load(&words, &file, m.sizes.vocabulary) &&
                        (asked->wants_ids || can_print(&words, &file)) &&
                        tokenizer_encode(&prompt, &words, &file, asked->prompt) &&
                        make_room(&m, &file, (int64_t)prompt.count, asked->new_tokens);
  if (is_ready) generate(&m, &words, prompt, asked);
  free(prompt.tokens);
  vocabulary_free(&words);
  model_free(&m);
  checkpoint_close(&file);
  return is_ready;
}

int main(int argc, char **argv) {
  request asked;
  if (!parse_request(&asked, argc, argv)) {
    fputs("usage: gguf [--ids] MODEL.gguf [TOKENS [PROMPT]]\n", stderr);
    return 2;
  }
  if (!run(&asked)) return 1;
  if (fflush(stdout) == 0 && !ferror(stdout)) return 0;
  fputs("gguf: cannot write the text\n", stderr);
  return 1;
}
