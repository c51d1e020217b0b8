// Records who generates each C name. Two required claims on one name are an error. An optional
// claim is granted only if nothing else has the name, which is known once every file is checked.
#ifndef SHAPEC_SEMA_CLAIMS_H
#define SHAPEC_SEMA_CLAIMS_H

#include "sema/checker.h"

// Claims `stem` followed by each suffix. Each suffix is from generated_names.h. The array is kept.
bool claims_add(checker *c, const identity *owner, const char *stem, const char *const *suffixes,
                size_t count);

// Who has a required claim on the name, or NULL.
const identity *claims_owner(checker *c, const char *name);

// Both strings are kept.
void claims_add_optional(checker *c, const char *stem, const char *suffix, bool is_macro);

// Refuses any optional macro of this name, which a field of a struct has.
void claims_withhold_macro(checker *c, const char *name);

// Decides the optional claims, and records in `root` what its header must know of them.
void claims_settle(checker *c, program *root, const source *file);

#endif
