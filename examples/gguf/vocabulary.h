// A model's tokens, and their texts. Llama models have vocabularies of two kinds, which spell a
// text differently:
//
//   SentencePiece   writes a space as U+2581, and has a token such as <0x0A> for each byte
//   byte-level      writes every byte as a printable character, a space as U+0120
#ifndef GGUF_VOCABULARY_H
#define GGUF_VOCABULARY_H

#include "checkpoint.h"

#define SENTENCE_PIECE_SPACE "\xe2\x96\x81"

// A token's type, by GGUF's numbers.
enum {
  TOKEN_NORMAL = 1,
  TOKEN_UNKNOWN,
  TOKEN_CONTROL,
  TOKEN_USER_DEFINED,
  TOKEN_UNUSED,
  TOKEN_BYTE
};

typedef struct piece {
  const char *text; // in the file, with no NUL after it
  size_t length;
  int32_t number; // its place in the file's list
  int64_t type;
  double score; // the higher, the sooner SentencePiece joins two pieces into this one
} piece;

typedef struct dictionary {
  piece *by_number, *by_text; // shorter texts come first
  size_t count;
} dictionary;

typedef enum { VOCABULARY_OTHER, VOCABULARY_SENTENCE_PIECE, VOCABULARY_BYTE_LEVEL } vocabulary_kind;

// Starts as {0}.
typedef struct vocabulary {
  vocabulary_kind kind;
  dictionary tokens;
  dictionary merges; // of a byte-level vocabulary: "left right", in the order they are joined
  int64_t start;     // the token that begins a text
  int64_t ends[3];   // those that end one; -1 for none
  bool adds_space;   // before the first word, as before every other
} vocabulary;

// `size` is the count of tokens that the model has.
bool vocabulary_load(vocabulary *words, checkpoint *file, int64_t size);
void vocabulary_free(vocabulary *words);

bool vocabulary_is_end(const vocabulary *words, int32_t token);

// `is_first` says that nothing has been printed yet, and is kept true to that.
void vocabulary_print(const vocabulary *words, int32_t token, bool *is_first);

// NULL if absent.
const piece *dictionary_find(const dictionary *pieces, const char *text, size_t length);

// The character that a byte-level vocabulary writes for a byte.
unsigned byte_level_character(unsigned byte);

#endif
