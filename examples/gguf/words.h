// A byte-level vocabulary never joins pieces across the end of a word. Each family of models has a
// regular expression that says what a word is. These are the common ones, written out for ASCII.
#ifndef GGUF_WORDS_H
#define GGUF_WORDS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct word_rule {
  const char *name; // as in tokenizer.ggml.pre

  // The length of the word that begins at `text`, which lies before `end`.
  size_t (*measure)(const char *text, const char *end);

  bool has_whole_words; // it has tokens that its merges do not lead to
  bool usually_starts;  // a text begins with the start token, unless the file says otherwise
} word_rule;

// NULL if there is none of that name.
const word_rule *word_rule_named(const char *name, size_t length);

#endif
