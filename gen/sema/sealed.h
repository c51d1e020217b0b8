// Finds the types that nothing but the steps of a sealed arena use. A header has only their
// structs, with no macros or functions, so they are called *bare*.
#ifndef SHAPEC_SEMA_SEALED_H
#define SHAPEC_SEMA_SEALED_H

#include "sema/checker.h"

// Adds the bare types and views of the current file, which has no errors, to `c->bare_names`.
void sealed_find_bare(checker *c);

#endif
