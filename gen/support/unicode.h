// UTF-8, for the places where users' text is shown or written out.
#ifndef SHAPEC_SUPPORT_UNICODE_H
#define SHAPEC_SUPPORT_UNICODE_H

#include "support/text.h"

#include <stdbool.h>

enum { UNICODE_INVALID = -1, UNICODE_REPLACEMENT = 0xfffd };

// The character at `*cursor`, which lies before `end` and moves past it. A byte that begins no
// valid character is UNICODE_INVALID.
int32_t unicode_next(const char **cursor, const char *end);

void unicode_add(text *out, int32_t character);

// False for what is invalid, controls a terminal, or reorders the text around it.
bool unicode_is_printable(int32_t character);

// `string` with a replacement character for everything that is not printable.
void unicode_add_printable(text *out, const char *string);

#endif
