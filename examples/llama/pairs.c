#include "pairs.h"

// Returns the end of the parts.
static part *cut_into_characters(part *parts, const char *text, size_t length) {
  part *end = parts;
  for (size_t i = 0; i < length; i++) {
    const bool continues_character = i > 0 && ((unsigned char)text[i] & 0xC0) == 0x80;
    if (!continues_character) *end++ = (part){.text = text + i};
    end[-1].length++;
  }
  return end;
}

static part *best_join(part *parts, const part *end) {
  part *best = NULL;
  for (part *p = parts; p < end; p++)
    if (p->can_join && (!best || p->score > best->score)) best = p;
  return best;
}

size_t pairs_join(part *parts, const char *text, size_t length, pair_judge *judge,
                  const void *context) {
  part *end = cut_into_characters(parts, text, length);
  for (part *p = parts; p + 1 < end; p++) p->can_join = judge(context, p, &p->score);
  for (part *best; (best = best_join(parts, end));) {
    best->length += best[1].length;
    end--;
    for (part *p = best + 1; p < end; p++) *p = p[1];
    best->can_join = best + 1 < end && judge(context, best, &best->score);
    if (best > parts) best[-1].can_join = judge(context, best - 1, &best[-1].score);
  }
  return (size_t)(end - parts);
}
