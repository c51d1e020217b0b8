// Works out constant expressions.
#ifndef SHAPEC_SEMA_EXPRESSION_H
#define SHAPEC_SEMA_EXPRESSION_H

#include "sema/checker.h"

bool expression_value(checker *c, const ast_expression *e, int64_t *value);
// `what` begins the error for a value below `least`: "an extent".
bool expression_at_least(checker *c, const ast_expression *e, int64_t least, const char *what,
                         int64_t *value);

#endif
