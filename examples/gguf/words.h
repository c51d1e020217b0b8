// A byte-level vocabulary never joins pieces across the end of a word. Each model has a regular
// expression that says what a word is, and these are two of them, written out for ASCII.
#ifndef GGUF_WORDS_H
#define GGUF_WORDS_H

#include <stddef.h>

// The length of the word that begins at `text`, which lies before `end`.
typedef size_t word_rule(const char *text, const char *end);

word_rule words_of_llama_3, words_of_smollm;

#endif
