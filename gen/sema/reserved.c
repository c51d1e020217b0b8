// The lists are in reserved/; the build sorts them into C strings.
#include "sema/reserved.h"

#include "support/pool.h"

#include <stdlib.h>
#include <string.h>

static const char *const macros[] = {
#include "macros.inc"
};

static const char *const identifiers[] = {
#include "identifiers.inc"
};

static int compare_words(const void *word, const void *entry) {
  return strcmp(word, *(const char *const *)entry);
}

static bool starts_with(const char *name, const char *start) {
  return strncmp(name, start, strlen(start)) == 0;
}

bool reserved_as_member(const char *name) {
  bool is_the_compilers = name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
  return is_the_compilers || starts_with(name, "SHAPE_") || starts_with(name, "shape_padding") ||
         bsearch(name, macros, COUNT_OF(macros), sizeof *macros, compare_words);
}

bool reserved_at_file_scope(const char *name) {
  return reserved_as_member(name) ||
         bsearch(name, identifiers, COUNT_OF(identifiers), sizeof *identifiers, compare_words);
}
