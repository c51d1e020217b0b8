// Byte-pair encoding. A text is cut into characters, and then the neighbours that make the best
// piece are joined, again and again. What is still not a piece is spelt in bytes.
#include "tokenizer.h"

#include "files.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LLAMA_VOCABULARY >= TOKEN_WORDS, "the vocabulary has no room for the bytes");

// A stretch of the text being encoded.
typedef struct part {
  const char *text;
  size_t length;
  const piece *with_next; // what it would make with the next part, if anything
} part;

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

static size_t cut_into_characters(part *parts, const char *text) {
  size_t count = 0;
  for (; *text; text++) {
    const bool continues_character = count > 0 && ((unsigned char)*text & 0xC0) == 0x80;
    if (!continues_character) parts[count++] = (part){.text = text};
    parts[count - 1].length++;
  }
  return count;
}

static void look_ahead(const tokenizer *words, part *p, const part *end) {
  p->with_next = p + 1 < end ? find(words, p->text, p->length + p[1].length) : NULL;
}

// Returns the new end.
static part *join_pairs(const tokenizer *words, part *parts, part *end) {
  for (part *p = parts; p < end; p++) look_ahead(words, p, end);
  for (;;) {
    part *best = NULL;
    for (part *p = parts; p < end; p++)
      if (p->with_next && (!best || p->with_next->score > best->with_next->score)) best = p;
    if (!best) return end;
    best->length = best->with_next->length;
    end--;
    for (part *p = best + 1; p < end; p++) *p = p[1];
    look_ahead(words, best, end);
    if (best > parts) look_ahead(words, best - 1, end);
  }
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
    part *end = join_pairs(words, parts, parts + cut_into_characters(parts, spaced));
    count = name_parts(words, parts, end, tokens);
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
