#include "support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reserve(text *out, size_t more) {
  if (more < out->capacity - out->length) return;
  size_t capacity = (out->length + more) * 2 + 128;
  char *bytes = realloc(out->bytes, capacity);
  if (!bytes) out_of_memory();
  out->bytes = bytes;
  out->capacity = capacity;
}

void text_add_bytes(text *out, const char *bytes, size_t length) {
  reserve(out, length);
  if (length) memcpy(out->bytes + out->length, bytes, length);
  out->length += length;
  out->bytes[out->length] = '\0';
}

void text_add_number(text *out, int64_t number) {
  char digits[20], *const end = digits + sizeof digits, *first = end;
  uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
  do {
    *--first = (char)('0' + rest % 10);
    rest /= 10;
  } while (rest);
  if (number < 0) *--first = '-';
  text_add_bytes(out, first, (size_t)(end - first));
}

void text_vformat(text *out, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  reserve(out, 64);
  size_t room = out->capacity - out->length;
  int length = vsnprintf(out->bytes + out->length, room, format, arguments);
  if (length < 0) out_of_memory();
  if ((size_t)length >= room) {
    reserve(out, (size_t)length);
    vsnprintf(out->bytes + out->length, (size_t)length + 1, format, again);
  }
  va_end(again);
  out->length += (size_t)length;
}

void text_format(text *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_vformat(out, format, arguments);
  va_end(arguments);
}

void text_separate(text *out, const char *separator) {
  if (out->length) text_add(out, separator);
}

char *text_finish(text *out, pool *memory) {
  char *string = pool_copy(memory, out->bytes, out->length);
  text_free(out);
  return string;
}

void text_free(text *out) {
  free(out->bytes);
  *out = (text){0};
}

bool text_starts_with_caseless(const char *string, const char *start) {
  for (; *start; string++, start++)
    if (tolower((unsigned char)*string) != tolower((unsigned char)*start)) return false;
  return true;
}

bool text_equals_caseless(const char *a, const char *b) {
  return strlen(a) == strlen(b) && text_starts_with_caseless(a, b);
}
