// Works out expressions: as numbers, or as formulas if they name open constants.
#ifndef SHAPEC_SEMA_EXPRESSION_H
#define SHAPEC_SEMA_EXPRESSION_H

#include "sema/checker.h"

// For what must be known at build time. An open constant is an error, even if -D has fixed it.
bool expression_value(checker *c, const ast_expression *e, int64_t *number);
// `what` begins the error for a value below `least`: "an extent".
bool expression_at_least(checker *c, const ast_expression *e, int64_t least, const char *what,
                         int64_t *number);

// The result has no fault, with or without what -D has fixed.
bool expression_formula(checker *c, const ast_expression *e, formula *result);
// The same for a size, which must be `least` or more if that can be told at build time.
bool expression_size(checker *c, const ast_expression *e, int64_t least, const char *what,
                     formula *result);

// Whether the expression names an open constant. It reports nothing.
bool expression_is_open(checker *c, const ast_expression *e);

// Reports the fault of a formula, if it has one.
bool formula_check(checker *c, formula f, location where);

#endif
