// Reads the forms that attributes and view steps share, such as `order(h, w)` and `align(64)`.
#ifndef SHAPEC_SEMA_CALLS_H
#define SHAPEC_SEMA_CALLS_H

#include "sema/checker.h"

// Sorts attributes by name: `found[i]` gets the call named `names[i]`, or NULL. Others are errors,
// which speak of `owner`: "a tensor".
bool calls_sort(checker *c, ast_calls calls, const char *owner, const char *const *names,
                size_t count, const ast_call **found);
// `usage` shows a right call in the error: "align(64)".
bool call_misused(checker *c, location where, const char *usage);
const ast_expression *call_only_argument(checker *c, const ast_call *call, const char *usage);
// True also if `call` is NULL.
bool call_has_no_arguments(checker *c, const ast_call *call);
const token *argument_name(checker *c, const ast_argument *argument, const char *usage);
bool call_alignment(checker *c, const ast_call *call, int64_t *align);
// `seen` has a bit for each axis that the call named.
bool call_names_every_axis(checker *c, const ast_call *call, const axis *axes, int rank,
                           unsigned seen);
// Every axis once, by name: `order[i]` gets the one named at place i.
bool call_axis_order(checker *c, const ast_call *call, const axis *axes, int rank, int *order);
// The axis that labels an argument; -1 after an error. `seen`, unless NULL, forbids repeats.
int argument_axis(checker *c, const ast_argument *argument, const axis *axes, int rank,
                  const char *usage, unsigned *seen);

#endif
