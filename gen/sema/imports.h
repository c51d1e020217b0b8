// Finds imported files, so that each is checked once however many paths lead to it.
#ifndef SHAPEC_SEMA_IMPORTS_H
#define SHAPEC_SEMA_IMPORTS_H

#include "sema/checker.h"

// Starts the unit of a file that is about to be checked, as an import of the current one.
unit *imports_add_unit(checker *c, const source *file, location imported_at);

// What an `import` leads to. After an error both are NULL.
typedef struct import_target {
  const unit *checked;     // a file that was met before,
  const source *unchecked; // or else a new one
} import_target;

import_target imports_find(checker *c, const token *path);

// Lets the current file see `imported`, which is NULL if it could not be had.
void imports_link(checker *c, const token *path, const unit *imported);

#endif
