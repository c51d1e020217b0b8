// Checks constants, and gathers the open ones into the sizes of their file.
#ifndef SHAPEC_SEMA_CONSTANT_H
#define SHAPEC_SEMA_CONSTANT_H

#include "sema/checker.h"

bool check_const(checker *c, const ast_declaration *written, declaration *result);

// Lets the current file see the open constants of one that it imports at `where`.
void constants_import(checker *c, const program *imported, location where);

#endif
