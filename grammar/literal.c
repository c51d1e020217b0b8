#include "literal.h"

#include "support/language_limits.h"
#include "support/unicode.h"

#include <string.h>

// 16 for what is no digit.
static int digit_value(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  return c >= 'A' && c <= 'F' ? c - 'A' + 10 : 16;
}

const char *literal_number(const char *begin, const char *end, int64_t *value) {
  static const char malformed[] = "malformed number; write it like 1024, 0x400 or 1_024";
  bool hex = end - begin > 2 && begin[0] == '0' && (begin[1] == 'x' || begin[1] == 'X');
  int base = hex ? 16 : 10;
  if (hex) begin += 2;
  if (begin == end) return malformed;
  int64_t total = 0;
  for (const char *p = begin; p < end; p++) {
    if (*p == '_' && p > begin && p + 1 < end && p[1] != '_') continue;
    int digit = digit_value(*p);
    if (digit >= base) return malformed;
    if (total > (INT64_MAX - digit) / base) return "this number does not fit in 64 bits";
    total = total * base + digit;
  }
  if (!hex && *begin == '0' && end - begin > 1)
    return "a number cannot begin with 0; there is no octal";
  *value = total;
  return NULL;
}

// One `\uXXXX`.
static int32_t read_unit(const char **cursor, const char *end) {
  const char *p = *cursor;
  if (end - p < 6 || p[0] != '\\' || p[1] != 'u') return UNICODE_INVALID;
  int32_t unit = 0;
  for (int i = 2; i < 6; i++) {
    if (digit_value(p[i]) == 16) return UNICODE_INVALID;
    unit = unit << 4 | digit_value(p[i]);
  }
  *cursor += 6;
  return unit;
}

static int32_t read_escape(const char **cursor, const char *end) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = memchr(letters, (*cursor)[1], sizeof letters - 1);
  if (letter) {
    *cursor += 2;
    return meanings[letter - letters];
  }
  int32_t high = read_unit(cursor, end);
  if (high < 0xd800 || high > 0xdfff) return high;
  int32_t low = read_unit(cursor, end);
  if (high > 0xdbff || low < 0xdc00 || low > 0xdfff) return UNICODE_INVALID;
  return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

const char *literal_string(pool *memory, const char *begin, const char *end, const char **value) {
  text decoded = {0};
  const char *problem = NULL;
  while (begin < end && !problem) {
    bool escaped = *begin == '\\';
    int32_t character = escaped ? read_escape(&begin, end) : unicode_next(&begin, end);
    if (character == UNICODE_INVALID)
      problem = escaped ? "this string has an escape that JSON lacks" : "this string is not UTF-8";
    else if (character == 0)
      problem = "a string cannot hold U+0000";
    else if (character < ' ' && !escaped)
      problem = "a control character in a string must be escaped";
    else
      unicode_add(&decoded, character);
    if (decoded.length > LIMIT_STRING_BYTES)
      problem = pool_format(memory, "a string has at most %d bytes", LIMIT_STRING_BYTES);
  }
  *value = text_finish(&decoded, memory);
  return problem;
}
