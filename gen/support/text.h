// A string that grows. Starts as {0}.
#ifndef SHAPEC_SUPPORT_TEXT_H
#define SHAPEC_SUPPORT_TEXT_H

#include "support/pool.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct text {
  char *bytes; // ends in NUL once anything is added
  size_t length;
  size_t capacity;
} text;

void text_add_bytes(text *out, const char *bytes, size_t length);
void text_add_number(text *out, int64_t number);
void text_format(text *out, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(text *out, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// Inline, so that the length of a literal is a constant.
static inline void text_add(text *out, const char *string) {
  text_add_bytes(out, string, strlen(string));
}

// These two take no notice of the case of ASCII letters.
bool text_equals_caseless(const char *a, const char *b);
bool text_starts_with_caseless(const char *string, const char *start);

// Adds `separator` unless the text is still empty.
void text_separate(text *out, const char *separator);

// Moves the string into the pool and frees the text.
char *text_finish(text *out, pool *memory);
void text_free(text *out);

#endif
