// Breaks long lines of generated C where a person would.
#ifndef SHAPEC_HEADER_REFLOW_H
#define SHAPEC_HEADER_REFLOW_H

#include "support/text.h"

// Adds `code`, whose lines all end in '\n', to `out`.
void reflow_add(text *out, const char *code);

#endif
