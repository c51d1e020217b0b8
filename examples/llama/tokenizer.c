// Byte-pair encoding, with a score for each piece. What is no piece in the end is spelt in bytes.
#include "tokenizer.h"

#include "files.h"
#include "pairs.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LLAMA_VOCABULARY >= TOKEN_WORDS, "the vocabulary has no room for the bytes");

static int compare_text(const void *left, const void *right) {
  const piece *a = left, *b = right;
  if (a->length != b->length) return a->length < b->length ? -1 : 1;
  return memcmp(a->text, b->text, a->length);
}

// After 4 bytes that give the longest length, each piece is a score, a length and the text.
static bool read_pieces(piece *pieces, const char *file, size_t bytes) {
  size_t used = 4;
  for (int token = 0; token < LLAMA_VOCABULARY; token++) {
    struct {
      float score;
      uint32_t length;
    } entry;
    if (bytes < used + sizeof entry) return false;
    memcpy(&entry, file + used, sizeof entry);
    used += sizeof entry;
    if (entry.length == 0 || entry.length > bytes - used) return false;
    pieces[token] = (piece){file + used, entry.length, entry.score, token};
    used += entry.length;
  }
  return used == bytes;
}

bool tokenizer_load(tokenizer *words, const char *path) {
  size_t bytes = 0;
  const char *file = files_map(path, &bytes);
  if (!file) return false;
  if (!read_pieces(words->by_token, file, bytes)) {
    fprintf(stderr, "llama: %s: is not a vocabulary of %d tokens\n", path, LLAMA_VOCABULARY);
    return false;
  }
  memcpy(words->by_text, words->by_token, sizeof words->by_text);
  qsort(words->by_text, LLAMA_VOCABULARY, sizeof(piece), compare_text);
  return true;
}

// Typing the name of a special token, such as <0x41>, does not give that token.
static const piece *find(const tokenizer *words, const char *text, size_t length) {
  const piece key = {.text = text, .length = length};
  const piece *found = bsearch(&key, words->by_text, LLAMA_VOCABULARY, sizeof key, compare_text);
  return found && found->token >= TOKEN_WORDS ? found : NULL;
}

static bool judge_pair(const void *words, const part *left, double *score) {
  const piece *joined = find(words, left->text, left[0].length + left[1].length);
  if (joined) *score = joined->score;
  return joined != NULL;
}

static int name_parts(const tokenizer *words, const part *parts, const part *end, int *tokens) {
  int count = 0;
  tokens[count++] = TOKEN_START;
  for (const part *p = parts; p < end; p++) {
    const piece *known = find(words, p->text, p->length);
    for (size_t i = 0; i < (known ? 1 : p->length); i++) {
      if (count == LLAMA_CONTEXT) return 0;
      tokens[count++] = known ? known->token : TOKEN_BYTES + (unsigned char)p->text[i];
    }
  }
  return count;
}

int tokenizer_encode(const tokenizer *words, const char *text, int tokens[LLAMA_CONTEXT]) {
  const size_t length = strlen(text), longest = words->by_text[LLAMA_VOCABULARY - 1].length;
  if (length / longest >= LLAMA_CONTEXT) return 0;
  char *spaced = malloc(length + 2);
  part *parts = calloc(length + 1, sizeof *parts);
  int count = 0;
  if (spaced && parts) {
    // The model was trained with a space before the first word, as before every other.
    snprintf(spaced, length + 2, "%s%s", length ? " " : "", text);
    const size_t part_count = pairs_join(parts, spaced, strlen(spaced), judge_pair, words);
    count = name_parts(words, parts, parts + part_count, tokens);
  }
  free(spaced);
  free(parts);
  return count;
}

// Control characters could upset a terminal.
static void print_byte(unsigned char byte) {
  if (!iscntrl(byte) || isspace(byte)) putchar(byte);
}

void tokenizer_print(const tokenizer *words, int token, bool is_first) {
  if (token >= TOKEN_BYTES && token < TOKEN_WORDS) {
    print_byte((unsigned char)(token - TOKEN_BYTES));
    return;
  }
  const piece *word = &words->by_token[token];
  for (size_t i = is_first && word->text[0] == ' '; i < word->length; i++)
    print_byte((unsigned char)word->text[i]);
}
