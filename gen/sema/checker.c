#include "sema/checker.h"

bool checker_error(checker *c, location where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diagnostics_verror(c->report, where, format, arguments);
  va_end(arguments);
  return false;
}

bool tensor_too_large(checker *c, const type *t) {
  return checker_error(c, t->id.where, "'%s' is too large: a layout has fewer than 2^61 bytes",
                       t->id.name);
}

const char *checker_hint(checker *c, const spelling *search) {
  return search->best ? pool_format(c->memory, "; did you mean '%s'?", search->best) : "";
}

bool checker_count(checker *c, location where) {
  if (c->declaration_count++ == LIMIT_DECLARATIONS)
    checker_error(c, where, "a file and its imports have at most %d declarations and members",
                  LIMIT_DECLARATIONS);
  return c->declaration_count <= LIMIT_DECLARATIONS;
}
