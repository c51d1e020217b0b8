#include "support/unicode.h"

#include <string.h>

int32_t unicode_next(const char **cursor, const char *end) {
  static const int32_t least[] = {0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)(*cursor)++;
  if (bytes[0] < 0x80) return bytes[0];
  int more = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
  if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || end - *cursor < more) return UNICODE_INVALID;
  int32_t character = bytes[0] & (0x3f >> more);
  for (int i = 1; i <= more; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return UNICODE_INVALID;
    character = character << 6 | (bytes[i] & 0x3f);
  }
  if (character < least[more] || character > 0x10ffff || (character & ~0x7ff) == 0xd800)
    return UNICODE_INVALID;
  *cursor += more;
  return character;
}

void unicode_add(text *out, int32_t character) {
  static const int32_t lead[] = {0, 0xc0, 0xe0, 0xf0};
  int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  char bytes[4];
  for (int i = more; i > 0; i--, character >>= 6) bytes[i] = (char)(0x80 | (character & 0x3f));
  bytes[0] = (char)(lead[more] | character);
  text_add_bytes(out, bytes, (size_t)more + 1);
}

bool unicode_is_printable(int32_t character) {
  bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
  bool reorders =
      (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
  return !control && !reorders;
}

void unicode_add_printable(text *out, const char *string) {
  for (const char *end = string + strlen(string); string < end;) {
    int32_t character = unicode_next(&string, end);
    unicode_add(out, unicode_is_printable(character) ? character : UNICODE_REPLACEMENT);
  }
}
