// Records who generates each C name.
#ifndef SHAPEC_SEMA_CLAIMS_H
#define SHAPEC_SEMA_CLAIMS_H

#include "sema/checker.h"

// Claims `stem` + each of the suffixes, which are empty or begin with '_', and end with NULL.
bool claims_add(checker *c, const identity *owner, const char *stem, const char *const *suffixes);
const identity *claims_owner(checker *c, const char *name); // or NULL

#endif
