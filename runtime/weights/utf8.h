// Decodes UTF-8, to check the names in a file and to show them safely.
#ifndef SHAPE_WEIGHTS_UTF8_H
#define SHAPE_WEIGHTS_UTF8_H

#include <stdbool.h>
#include <stdint.h>

enum { UNICODE_INVALID = -1, UNICODE_REPLACEMENT = 0xfffd };

// The character at `*cursor`, which lies before `end` and moves past it. A byte that begins no
// valid character is UNICODE_INVALID.
static inline int32_t unicode_next(const char **cursor, const char *end) {
  static const int32_t least_with_more[] = {0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)(*cursor)++;
  if (bytes[0] < 0x80) return bytes[0];
  int more = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
  if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || end - *cursor < more) return UNICODE_INVALID;
  int32_t character = bytes[0] & (0x3f >> more);
  for (int i = 1; i <= more; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return UNICODE_INVALID;
    character = character << 6 | (bytes[i] & 0x3f);
  }
  bool is_surrogate = character >= 0xd800 && character <= 0xdfff;
  if (character < least_with_more[more] || character > 0x10ffff || is_surrogate)
    return UNICODE_INVALID;
  *cursor += more;
  return character;
}

// False for what is invalid, controls a terminal, or reorders the text around it.
static inline bool unicode_is_printable(int32_t character) {
  bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
  bool reorders =
      (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
  return !control && !reorders;
}

#endif
