#include "sema/checker.h"

const type *check_arena(checker *c, identity id, const ast_declaration *written) {
  (void)written;
  checker_error(c, id.where, "arenas are not supported yet");
  return NULL;
}
