// Chooses and claims the C names that declarations generate.
#ifndef SHAPEC_SEMA_C_NAMES_H
#define SHAPEC_SEMA_C_NAMES_H

#include "sema/checker.h"
#include "sema/generated_names.h"

identity c_names_identity(checker *c, const char *name, const char *stem, location where,
                          const char *doc);
const char *c_names_upper(checker *c, const char *name);

// Claims the names that the table lists for `owners`, a set of OWNER_ bits. `id` must outlive the
// check.
bool c_names_claim(checker *c, const identity *id, unsigned owners);
bool c_names_claim_type(checker *c, const type *t);
bool c_names_choose_fields(checker *c, type *model);
// Once every name is claimed: no field may be called like one of them.
void c_names_check_fields(checker *c);
const char *c_names_default_prefix(checker *c, const char *path);
// A safe parameter for `name` that is none of `taken`.
const char *c_names_parameter(checker *c, const char *name, const char *const *taken, size_t count);

#endif
