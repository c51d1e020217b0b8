// The heart of byte-pair encoding. A text is cut into characters, and then the two neighbours that
// make the best piece are joined, again and again. The gguf example uses this too.
#ifndef LLAMA_PAIRS_H
#define LLAMA_PAIRS_H

#include <stdbool.h>
#include <stddef.h>

// A stretch of the text. The parts of a text lie one after another.
typedef struct part {
  const char *text;
  size_t length;
  bool can_join; // with the next part
  double score;  // of that join
} part;

// Whether `left` and the part after it may be joined. The higher the score, the sooner they are.
typedef bool pair_judge(const void *context, const part *left, double *score);

// `parts` has room for `length` of them. Returns how many are left. Of equal joins the first is
// made.
size_t pairs_join(part *parts, const char *text, size_t length, pair_judge *judge,
                  const void *context);

#endif
