// Closeness is the number of letters added, dropped, changed or swapped, ignoring case. Up to a
// third of the word may differ.
#include "support/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_WORD = 400, MOST_EDITS = 12 };

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Anything above `limit` stands for "too far". Only cells within `limit` of the diagonal can be
// closer than that, so only they are filled, with a wall of "too far" on either side.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length,
                            size_t limit) {
  size_t rows[3][LONGEST_WORD + 2];
  for (size_t j = 0; j <= smaller(b_length, limit + 1); j++) rows[0][j] = j;
  for (size_t i = 1; i <= a_length; i++) {
    size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
    size_t first = i > limit ? i - limit : 1, last = smaller(b_length, i + limit);
    size_t least = row[first - 1] = first == 1 ? i : limit + 1;
    for (size_t j = first; j <= last; j++) {
      row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                       above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        row[j] = smaller(row[j], two_above[j - 2] + 1);
      least = smaller(least, row[j]);
    }
    if (least > limit) return least;
    row[last + 1] = limit + 1;
  }
  return rows[a_length % 3][b_length];
}

void spelling_consider(spelling *search, const char *candidate) {
  size_t length = strlen(search->word), other = strlen(candidate);
  if (length > LONGEST_WORD || other > LONGEST_WORD) return;
  if (search->best && search->distance == 0) return;
  size_t limit = search->best ? search->distance - 1 : smaller((length + 1) / 3, MOST_EDITS);
  if (length > other + limit || other > length + limit) return;
  size_t same = 0; // names that a program wrote often differ only at their ends
  while (search->word[same] && same_letter(search->word[same], candidate[same])) same++;
  size_t distance =
      edit_distance(search->word + same, length - same, candidate + same, other - same, limit);
  if (distance > limit) return;
  search->best = candidate;
  search->distance = distance;
}
