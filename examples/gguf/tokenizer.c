// The names of special tokens, such as <s>, are taken out first. Each stretch between them is spelt
// as the vocabulary spells it, and its characters are joined into pieces: by the pieces' scores in
// SentencePiece, and word by word from a list of merges in a byte-level vocabulary.
#include "tokenizer.h"

#include "../llama/pairs.h"
#include "words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct encoder {
  const vocabulary *words;
  checkpoint *file;
  const word_rule *rule; // of a byte-level vocabulary
  token_list *result;

  // Each has room for the whole text, once it is spelt.
  char *spelt, *merge;
  part *parts;
} encoder;

static bool add_piece(encoder *e, const char *text, size_t length) {
  const piece *found = dictionary_find(&e->words->tokens, text, length);
  if (found) e->result->tokens[e->result->count++] = found->number;
  return found != NULL;
}

static void fail_on_gap(encoder *e) {
  checkpoint_fail(e->file, "its vocabulary has no tokens for a part of the prompt");
}

static bool judge_by_score(const void *context, const part *left, double *score) {
  const encoder *e = context;
  const piece *joined =
      dictionary_find(&e->words->tokens, left->text, left[0].length + left[1].length);
  if (joined) *score = joined->score;
  return joined != NULL;
}

static void add_bytes(encoder *e, const part *unknown) {
  for (size_t i = 0; i < unknown->length; i++) {
    char name[sizeof "<0x0A>"];
    snprintf(name, sizeof name, "<0x%02X>", (unsigned char)unknown->text[i]);
    if (!add_piece(e, name, strlen(name)) && !add_piece(e, unknown->text + i, 1)) fail_on_gap(e);
  }
}

static void add_sentence(encoder *e, const char *text, const char *end) {
  char *next = e->spelt;
  if (e->words->adds_space) next += sprintf(next, "%s", SENTENCE_PIECE_SPACE);
  for (; text < end; text++) {
    if (*text == ' ')
      next += sprintf(next, "%s", SENTENCE_PIECE_SPACE);
    else
      *next++ = *text;
  }
  const size_t count = pairs_join(e->parts, e->spelt, (size_t)(next - e->spelt), judge_by_score, e);
  for (const part *p = e->parts; p < e->parts + count; p++)
    if (!add_piece(e, p->text, p->length)) add_bytes(e, p);
}

static bool judge_by_merges(const void *context, const part *left, double *score) {
  const encoder *e = context;
  const part *right = left + 1;
  memcpy(e->merge, left->text, left->length);
  e->merge[left->length] = ' ';
  memcpy(e->merge + left->length + 1, right->text, right->length);
  const piece *merge =
      dictionary_find(&e->words->merges, e->merge, left->length + 1 + right->length);
  if (merge) *score = -merge->number;
  return merge != NULL;
}

static void add_word(encoder *e, const char *word, size_t word_length) {
  size_t length = 0;
  for (size_t i = 0; i < word_length; i++) {
    const unsigned character = byte_level_character((unsigned char)word[i]);
    if (character >= 0x80) e->spelt[length++] = (char)(0xC0 | character >> 6);
    e->spelt[length++] = (char)(character >= 0x80 ? 0x80 | (character & 0x3F) : character);
  }
  if (e->rule->has_whole_words && add_piece(e, e->spelt, length)) return;
  const size_t count = pairs_join(e->parts, e->spelt, length, judge_by_merges, e);
  for (const part *p = e->parts; p < e->parts + count; p++)
    if (!add_piece(e, p->text, p->length)) fail_on_gap(e);
}

static void add_words(encoder *e, const char *text, const char *end) {
  for (const char *letter = text; letter < end; letter++)
    if ((unsigned char)*letter >= 0x80)
      checkpoint_fail(e->file,
                      "with its kind of vocabulary, this program takes only ASCII prompts");
  while (text < end && !e->file->has_failed) {
    const size_t length = e->rule->measure(text, end);
    add_word(e, text, length);
    text += length;
  }
}

// Where the piece first stands in the text, or NULL.
static const char *search(const piece *wanted, const char *text, const char *end) {
  for (; wanted->length > 0 && (size_t)(end - text) >= wanted->length; text++)
    if (memcmp(text, wanted->text, wanted->length) == 0) return text;
  return NULL;
}

static bool is_special(const piece *word) {
  return word->type == TOKEN_UNKNOWN || word->type == TOKEN_CONTROL ||
         word->type == TOKEN_USER_DEFINED;
}

// The longest special tokens are taken first. Those of the dictionary from `limit` on are known not
// to be in the text.
static void add_text(encoder *e, const char *text, const char *end, size_t limit) {
  for (size_t i = limit; i-- > 0 && text < end;) {
    const piece *word = &e->words->tokens.by_text[i];
    if (!is_special(word)) continue;
    for (const char *found; (found = search(word, text, end)); text = found + word->length) {
      add_text(e, text, found, i);
      e->result->tokens[e->result->count++] = word->number;
    }
  }
  if (text == end) return;
  if (e->rule)
    add_words(e, text, end);
  else
    add_sentence(e, text, end);
}

static bool choose_rule(encoder *e) {
  if (e->words->kind == VOCABULARY_SENTENCE_PIECE) return true;
  const shape_metadata name = checkpoint_string(e->file, "tokenizer.ggml.pre");
  e->rule = word_rule_named(name.text, name.length);
  if (e->words->kind == VOCABULARY_BYTE_LEVEL && e->rule) return true;
  return checkpoint_fail(e->file, "this program cannot tokenise a prompt for its vocabulary, but "
                                  "runs it without one");
}

bool tokenizer_encode(token_list *result, const vocabulary *words, checkpoint *file,
                      const char *text) {
  // A character may become the three bytes of a space, and have another space put before it.
  const size_t length = strlen(text), room = 2 * strlen(SENTENCE_PIECE_SPACE) * (length + 1);
  encoder e = {.words = words, .file = file, .result = result};
  *result = (token_list){.tokens = checkpoint_allocate(file, room, sizeof(int32_t))};
  e.spelt = checkpoint_allocate(file, room, 1);
  e.merge = checkpoint_allocate(file, room, 1);
  e.parts = checkpoint_allocate(file, room, sizeof(part));
  if (!file->has_failed && (length == 0 || choose_rule(&e))) {
    const bool usually_starts = !e.rule || e.rule->usually_starts;
    if (length == 0 || checkpoint_bool_or(file, "tokenizer.ggml.add_bos_token", usually_starts))
      result->tokens[result->count++] = (int32_t)words->start;
    add_text(&e, text, text + length, words->tokens.count);
  }
  free(e.spelt);
  free(e.merge);
  free(e.parts);
  return !file->has_failed;
}
