// Slips of one token: a program that is right but for a token that is missing, added or wrong is
// the commonest bad input, and libFuzzer is slow to make many. This makes them at every place in
// the files that it is given, and hands each to the fuzz target, which aborts on anything but a
// clean error or a program that can be written out.
#include "../../support/random.h"
#include "lexer.h"
#include "source.h"
#include "support/text.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const spellings[] = {
    "(",     ")",     "[",     "]",     "{",      "}",     ";",    ":",       ",",
    ".",     "..",    "=",     "->",    "?",      "-",     "*",    "0",       "1",
    "0.5",   "\"k\"", "x",     "f32",   "q4_0",   "step",  "view", "convert", "kernel",
    "model", "arena", "const", "/// d", "tensor", "prefix"};

// The source with the bytes from `begin` to `end` replaced.
static void try_edit(const source *file, uint32_t begin, uint32_t end, const char *replacement) {
  text edited = {0};
  text_add_bytes(&edited, file->bytes, begin);
  text_format(&edited, " %s ", replacement);
  text_add_bytes(&edited, file->bytes + end, file->length - end);
  LLVMFuzzerTestOneInput((const uint8_t *)edited.bytes, edited.length);
  text_free(&edited);
}

static const char *any_spelling(uint64_t *state) {
  return spellings[random_next(state) % COUNT_OF(spellings)];
}

// Makes each kind of slip at about `places` of the file's tokens, or at all. Gives how many it
// made.
static long slip(pool *memory, const source *file, size_t places, uint64_t *state) {
  size_t budget = SIZE_MAX;
  const token *first = lexer_scan(memory, file, &budget);
  size_t token_count = SIZE_MAX - budget;
  long slips = 0;
  for (const token *t = first; t->kind != TOKEN_END; t = t->next) {
    if (random_next(state) % token_count >= places) continue;
    uint32_t begin = t->where.begin, end = t->where.end;
    try_edit(file, begin, end, "");
    try_edit(file, begin, end, any_spelling(state));
    try_edit(file, begin, begin, any_spelling(state));
    try_edit(file, begin, begin, spellings[random_next(state) % 6]); // a bracket
    slips += 4;
  }
  return slips;
}

int main(int argc, char **argv) {
  if (argc < 3) {
    puts("usage: token_slips PLACES FILE...");
    return 2;
  }
  uint64_t state = random_seed(1);
  size_t places = strtoul(argv[1], NULL, 10);
  long slips = 0;
  for (int i = 2; i < argc; i++) {
    pool memory = {0};
    const char *problem = NULL;
    const source *file = source_read(&memory, argv[i], &problem);
    printf("%s: %s\n", argv[i], file ? "trying" : problem);
    fflush(stdout);
    if (file) slips += slip(&memory, file, places, &state);
    pool_free(&memory);
    if (!file) return 1;
  }
  printf("%ld slips\n", slips);
  return 0;
}
