// A view while its steps are applied.
#ifndef SHAPEC_SEMA_VIEW_STEPS_H
#define SHAPEC_SEMA_VIEW_STEPS_H

#include "sema/checker.h"
#include "support/text.h"

typedef struct draft {
  view *result;
  shape_layout layout;       // with 1 for each run-time extent and 0 for each run-time stride
  axis axes[SHAPE_MAX_RANK]; // their formulas are over the source's fields
  int64_t start;             // the constant part of the first element's offset
  int64_t start_bits;        // the OR of all that the start may be a sum of multiples of
  int64_t slack;             // elements of the source that surely follow the view's last
  text recipe;
} draft;

// How many elements of padding surely follow the last element of `source`.
int64_t view_tail_of(const type *source);

bool view_apply_step(checker *c, draft *d, const ast_call *step);

// Gives the view the existing type `target`, if the two agree.
bool view_take_type(checker *c, const draft *d, const type *target, location where, int64_t align);

#endif
