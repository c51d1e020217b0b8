// The questions of operand.h, for a tensor or a field that depends on an open constant. An answer
// must hold at every size, so these compare formulas, and refuse what they cannot prove. They take
// a fixed tensor too. A function that finds a problem returns it as a phrase, and otherwise NULL.
#ifndef SHAPEC_SEMA_OPEN_OPERAND_H
#define SHAPEC_SEMA_OPEN_OPERAND_H

#include "sema/program.h"

// `values` gets a formula in open constants for each field of `wanted`. If `takes_run`, a `wanted`
// of rank 1 also takes any dense tensor.
const char *open_operand_problem(pool *memory, const type *wanted, const type *given,
                                 bool takes_run, formula *values);

// Whether element i of one run belongs with element i of the other, which may be shorter if
// `may_repeat`.
const char *open_runs_problem(pool *memory, const type *whole, const type *other, bool may_repeat);

bool open_operands_have_same_axes(pool *memory, const type *a, const type *b);
formula open_operand_count(pool *memory, const type *t);
bool open_operand_is_dense(pool *memory, const type *t);

#endif
