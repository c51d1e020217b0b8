// UTF-8, for the places where users' text is shown or written out.
#ifndef SHAPEC_SUPPORT_UNICODE_H
#define SHAPEC_SUPPORT_UNICODE_H

#include "runtime/weights/utf8.h"
#include "support/text.h"

void unicode_add(text *out, int32_t character);

// `string` with a replacement character for everything that is not printable.
void unicode_add_printable(text *out, const char *string);

#endif
