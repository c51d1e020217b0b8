// The values of numbers and strings. Each function gives what is wrong with the text from `begin`
// to `end`, or NULL.
#ifndef SHAPEC_GRAMMAR_LITERAL_H
#define SHAPEC_GRAMMAR_LITERAL_H

#include "support/pool.h"

#include <stdint.h>

const char *literal_number(const char *begin, const char *end, int64_t *value);

// The text lies between the quotes, and every backslash in it is followed by a character.
const char *literal_string(pool *memory, const char *begin, const char *end, const char **value);

#endif
