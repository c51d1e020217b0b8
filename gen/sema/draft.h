// A view while its steps are applied: the axes so far, and where its first element lies.
//
// Every extent, stride and offset is a formula over the source's fields, the arguments of `_of` and
// the open constants. A number is just the simplest formula, so a step has one form for all of
// them. What a step needs of its formulas is a *requirement*. One between numbers is settled here,
// and any other becomes a check in the generated `_of` and `_fits`.
#ifndef SHAPEC_SEMA_DRAFT_H
#define SHAPEC_SEMA_DRAFT_H

#include "sema/checker.h"
#include "support/text.h"

typedef struct draft {
  checker *c;
  view *result;
  int rank;
  axis axes[SHAPE_MAX_RANK];       // `extent` and `stride` are as if there were no -D
  unsigned blocks[SHAPE_MAX_RANK]; // by axis: a bit for each of the source's blocks that is on it
  formula offset;                  // of the first element, when each run-time index is 0
  uint64_t index_bits;             // the OR of all that run-time indices add multiples of
  int64_t slack;                   // elements of the source that surely follow the view's highest
  text recipe;
} draft;

draft draft_start(checker *c, const type *source);

// How many elements of padding surely follow the highest element of `source`.
int64_t view_tail_of(const type *source);

// With 1 for each run-time extent and 0 for each run-time stride.
shape_layout draft_layout(const draft *d);
// The product of the sizes of the blocks on axis `i`: 1 if it has none.
int64_t draft_group(const draft *d, int i);
bool draft_is_empty(const draft *d); // at every size
// The alignment in bytes that every possible start has.
int64_t draft_alignment(const draft *d);
// Whether every number in it is within the limits of a layout.
bool draft_check_size(const draft *d, location where);

// Replaces `removed` axes from `first` on by `added` axes without blocks, for the caller to fill.
// False after an error.
bool draft_splice(draft *d, int first, int removed, int added, location where);

// Keeps only the indices from `first` to `last` of axis `i`, and makes `first` the start. The
// caller then sets the extent, or drops the axis.
void draft_keep(draft *d, int i, formula first, formula last);
// Moves the start to an index of axis `i`.
void draft_move(draft *d, int i, formula index);

// New arguments of `_of`. An index moves the start along axis `i`, and has `choices` values.
formula draft_add_index(draft *d, int i, formula choices);
formula draft_add_length(draft *d, const char *name);

// Requirements on axis `i`. Each is false, with nothing reported, if it fails at build time.
bool draft_require_below(draft *d, int i, formula value, formula limit);   // and not negative
bool draft_require_at_most(draft *d, int i, formula value, formula limit); // and not negative
bool draft_require_equal(draft *d, int i, formula value, formula limit);
bool draft_require_size(draft *d, int i, formula value); // not negative, and addressable

// Whether the two are equal at every size. If only the open constants prove that, it is also
// required at run time, where the sizes might not be those that the source was made with.
bool draft_agree(draft *d, int i, formula a, formula b);

// For an error message: in open constants where it can be, and in numbers where -D has fixed them.
const char *draft_show(const draft *d, formula f);

#endif
