// Checks arenas.
#ifndef SHAPEC_SEMA_ARENA_H
#define SHAPEC_SEMA_ARENA_H

#include "sema/checker.h"

const type *check_arena(checker *c, identity id, const ast_declaration *written);

#endif
