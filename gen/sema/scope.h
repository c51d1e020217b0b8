// Looks up the names of declarations, members and axes.
#ifndef SHAPEC_SEMA_SCOPE_H
#define SHAPEC_SEMA_SCOPE_H

#include "sema/checker.h"

bool scope_add(checker *c, declaration *added);
const declaration *scope_find(checker *c, const token *name);
// These two report nothing.
bool scope_declares(const checker *c, const char *name);
const declaration *scope_owner(const checker *c, const type *t); // NULL for a member's inline type
// The type that a path names: a declaration, then members.
const type *scope_type(checker *c, ast_names path);
const type *scope_tensor(checker *c, ast_names path); // or a view
const member *scope_member(checker *c, const type *owner, const token *name);
// Whether the path begins with the declaration whose members are being checked: `i420.u`.
bool scope_names_sibling(const checker *c, ast_names path);
// A member of that declaration, above the one that is being checked.
const member *scope_member_above(checker *c, const token *name);
int scope_axis(checker *c, const axis *axes, int rank, const token *name); // -1 after an error

#endif
