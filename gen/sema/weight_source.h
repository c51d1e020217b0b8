// The attributes of a model's member that say what to look for in weight files.
#ifndef SHAPEC_SEMA_WEIGHT_SOURCE_H
#define SHAPEC_SEMA_WEIGHT_SOURCE_H

#include "sema/checker.h"

// Each reads one attribute into a member that has its type.
bool weight_source_keys(checker *c, member *m, const ast_call *key);
bool weight_source_shape(checker *c, member *m, const ast_call *from);
bool weight_source_format(checker *c, member *m, const ast_call *raw);

#endif
