// The user's own words that stand in a header's code without a prefix, as fields and parameters.
// The program may have a macro of such a name, as <termios.h> has `B0` and <term.h> has `columns`.
#ifndef SHAPEC_HEADER_USER_NAMES_H
#define SHAPEC_HEADER_USER_NAMES_H

#include "sema/program.h"

typedef struct word_list {
  const char **items;
  size_t count;
} word_list;

// Each once, in the order of the file.
word_list user_names_in_code(pool *memory, const program *file);

#endif
