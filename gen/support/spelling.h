// Finds the candidate that a misspelt word most likely meant.
#ifndef SHAPEC_SUPPORT_SPELLING_H
#define SHAPEC_SUPPORT_SPELLING_H

#include <stddef.h>

typedef struct spelling {
  const char *word;
  const char *best; // NULL until a candidate is close enough
  size_t distance;
} spelling;

// Start from {.word = word}. Of equally close candidates the first stays.
void spelling_consider(spelling *search, const char *candidate);

#endif
