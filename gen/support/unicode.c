#include "support/unicode.h"

#include <string.h>

void unicode_add(text *out, int32_t character) {
  static const int32_t lead[] = {0, 0xc0, 0xe0, 0xf0};
  int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  char bytes[4];
  for (int i = more; i > 0; i--, character >>= 6) bytes[i] = (char)(0x80 | (character & 0x3f));
  bytes[0] = (char)(lead[more] | character);
  text_add_bytes(out, bytes, (size_t)more + 1);
}

void unicode_add_printable(text *out, const char *string) {
  for (const char *end = string + strlen(string); string < end;) {
    int32_t character = unicode_next(&string, end);
    unicode_add(out, unicode_is_printable(character) ? character : UNICODE_REPLACEMENT);
  }
}
