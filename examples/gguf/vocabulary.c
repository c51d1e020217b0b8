#include "vocabulary.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_text(const void *left, const void *right) {
  const piece *a = left, *b = right;
  if (a->length != b->length) return a->length < b->length ? -1 : 1;
  return memcmp(a->text, b->text, a->length);
}

static int compare_pieces(const void *left, const void *right) {
  const piece *a = left, *b = right;
  const int by_text = compare_text(a, b);
  return by_text ? by_text : a->number - b->number;
}

// Of pieces with the same text, llama.cpp takes the last.
const piece *dictionary_find(const dictionary *pieces, const char *text, size_t length) {
  const piece key = {.text = text, .length = length}, *end = pieces->by_text + pieces->count;
  const piece *found = bsearch(&key, pieces->by_text, pieces->count, sizeof key, compare_text);
  while (found && found + 1 < end && compare_text(found + 1, &key) == 0) found++;
  return found;
}

static bool is_byte_name(const piece *word) {
  return word->length == strlen("<0x0A>") && memcmp(word->text, "<0x", 3) == 0 &&
         isxdigit((unsigned char)word->text[3]) && isxdigit((unsigned char)word->text[4]) &&
         word->text[5] == '>';
}

// `scores` and `types` are empty where the file has none.
static bool read_dictionary(dictionary *pieces, checkpoint *file, const char *key,
                            shape_metadata scores, shape_metadata types) {
  shape_metadata texts = checkpoint_array(file, key), value;
  if (texts.length > INT32_MAX) return checkpoint_fail(file, "%s is too long", key);
  pieces->by_number = checkpoint_allocate(file, texts.length, sizeof(piece));
  pieces->by_text = checkpoint_allocate(file, texts.length, sizeof(piece));
  if (file->has_failed) return false;
  for (; shape_metadata_next(&texts, &value); pieces->count++) {
    if (value.kind != SHAPE_METADATA_STRING) return checkpoint_fail(file, "%s is not text", key);
    piece word = {value.text, value.length, (int32_t)pieces->count, TOKEN_NORMAL, 0};
    if (is_byte_name(&word)) word.type = TOKEN_BYTE;
    if (shape_metadata_next(&scores, &value)) word.score = value.real;
    if (shape_metadata_next(&types, &value)) word.type = value.integer;
    pieces->by_number[pieces->count] = pieces->by_text[pieces->count] = word;
  }
  qsort(pieces->by_text, pieces->count, sizeof(piece), compare_pieces);
  return true;
}

bool vocabulary_load(vocabulary *words, checkpoint *file, int64_t size) {
  const shape_metadata kind = checkpoint_string(file, "tokenizer.ggml.model");
  if (string_is(kind, "llama")) words->kind = VOCABULARY_SENTENCE_PIECE;
  if (string_is(kind, "gpt2")) words->kind = VOCABULARY_BYTE_LEVEL;
  const bool is_sentence_piece = words->kind == VOCABULARY_SENTENCE_PIECE;
  words->adds_space =
      is_sentence_piece && checkpoint_bool_or(file, "tokenizer.ggml.add_space_prefix", true);
  words->start = checkpoint_integer_or(file, "tokenizer.ggml.bos_token_id", 1);
  words->ends[0] =
      checkpoint_integer_or(file, "tokenizer.ggml.eos_token_id", is_sentence_piece ? 2 : -1);
  words->ends[1] = checkpoint_integer_or(file, "tokenizer.ggml.eot_token_id", -1);
  words->ends[2] = checkpoint_integer_or(file, "tokenizer.ggml.eom_token_id", -1);

  const shape_metadata none = {.kind = SHAPE_METADATA_ARRAY};
  const shape_metadata scores = checkpoint_array(file, "tokenizer.ggml.scores");
  const shape_metadata types = checkpoint_array(file, "tokenizer.ggml.token_type");
  if (!read_dictionary(&words->tokens, file, "tokenizer.ggml.tokens", scores, types) ||
      !read_dictionary(&words->merges, file, "tokenizer.ggml.merges", none, none))
    return false;
  const bool has_start = words->start >= 0 && words->start < size;
  if (size > INT32_MAX || (int64_t)words->tokens.count > size || !has_start)
    return checkpoint_fail(file, "its vocabulary does not fit its embedding of %lld tokens",
                           (long long)size);
  return true;
}

void vocabulary_free(vocabulary *words) {
  free(words->tokens.by_number);
  free(words->tokens.by_text);
  free(words->merges.by_number);
  free(words->merges.by_text);
}

bool vocabulary_is_end(const vocabulary *words, int32_t token) {
  return token == words->ends[0] || token == words->ends[1] || token == words->ends[2];
}

// A byte that is printable in Latin-1 stands for itself. The others are numbered from U+0100 on.
unsigned byte_level_character(unsigned byte) {
  enum { SOFT_HYPHEN = 0xAD, LOW_COUNT = ' ' + 1, MIDDLE_COUNT = 0xA0 - 0x7F + 1 };
  if (byte <= ' ') return 0x100 + byte;
  if (byte >= 0x7F && byte <= 0xA0) return 0x100 + LOW_COUNT + (byte - 0x7F);
  return byte == SOFT_HYPHEN ? 0x100 + LOW_COUNT + MIDDLE_COUNT : byte;
}

// Control characters could upset a terminal.
static void print_byte(unsigned byte) {
  if (!iscntrl((int)byte) || isspace((int)byte)) putchar((int)byte);
}

// Each of its characters takes one byte or two in UTF-8.
static void print_byte_level(const piece *word) {
  const unsigned char *next = (const unsigned char *)word->text, *end = next + word->length;
  while (next < end) {
    unsigned character = *next++;
    if (character >= 0xC0 && next < end) character = (character & 0x1F) << 6 | (*next++ & 0x3F);
    for (unsigned byte = 0; byte < 256; byte++)
      if (byte_level_character(byte) == character) print_byte(byte);
  }
}

static void print_with_spaces(const piece *word, bool drops_first_space) {
  const size_t space_length = strlen(SENTENCE_PIECE_SPACE);
  for (size_t i = 0; i < word->length;) {
    const bool is_space = word->length - i >= space_length &&
                          memcmp(word->text + i, SENTENCE_PIECE_SPACE, space_length) == 0;
    const unsigned byte = is_space ? ' ' : (unsigned char)word->text[i];
    if (i > 0 || byte != ' ' || !drops_first_space) print_byte(byte);
    i += is_space ? space_length : 1;
  }
}

void vocabulary_print(const vocabulary *words, int32_t token, bool *is_first) {
  if ((size_t)token >= words->tokens.count || token == words->start) return;
  const piece *word = &words->tokens.by_number[token];
  if (word->type == TOKEN_CONTROL || word->type == TOKEN_UNUSED) return;
  if (word->type == TOKEN_BYTE && is_byte_name(word))
    print_byte((unsigned)strtoul(word->text + 1, NULL, 16));
  else if (word->type == TOKEN_NORMAL && words->kind == VOCABULARY_BYTE_LEVEL)
    print_byte_level(word);
  else
    print_with_spaces(word, *is_first && words->adds_space);
  *is_first = false;
}
