// One step of an arena while it is checked, and the arguments that all callees read alike.
#ifndef SHAPEC_SEMA_STEP_H
#define SHAPEC_SEMA_STEP_H

#include "sema/checker.h"
#include "sema/kernel.h"

// A member, where a step names it.
typedef struct member_use {
  size_t member;
  location where;
} member_use;

typedef struct member_uses {
  member_use *items;
  size_t count;
} member_uses;

typedef struct step_draft {
  checker *c;
  type *owner; // the arena
  int number;
  const identity *id;
  member_uses reads, scratch, writes;
  const ast_call *written_call; // NULL if the step calls nothing
  step_call *call;
} step_draft;

// Sorts the call's arguments by label: `found[i]` gets the value for `names[i]`, or NULL.
bool step_sort_arguments(const step_draft *step, const char *const *names, size_t count,
                         const ast_expression **found);

// Each fills in an argument that already has its name, type and element type.
bool step_read_number(checker *c, const ast_expression *value, step_argument *argument);
bool step_read_weight(const step_draft *step, const ast_expression *value, step_argument *argument);
bool step_take_member(const step_draft *step, member_use use, step_argument *argument);

bool expression_is_none(const ast_expression *value); // none()

// A path into a model, which becomes the arena's weights if it has none yet.
const weight_reference *arena_find_weight(checker *c, type *owner, const ast_expression *value);

// The type and the name of an argument's member or weight.
const type *step_operand_type(const step_draft *step, const step_argument *argument);
const char *step_operand_name(const step_draft *step, const step_argument *argument);

// Whether the argument's operand can stand for `wanted`: NULL if so, or else a phrase. `values`
// gets one for each field of `wanted`. If `takes_run`, one of rank 1 also takes any dense operand.
const char *step_operand_problem(const step_draft *step, const step_argument *argument,
                                 const type *wanted, bool takes_run, formula *values);

// Reports that the operand does not suit. `problem` is a phrase, and `wanted` the place to show.
bool step_refuse_operand(const step_draft *step, const step_argument *argument, const char *problem,
                         location wanted);

// Sees that the operand is aligned for `wanted`, and has room for it. A member is moved to suit.
bool step_align_operand(const step_draft *step, const step_argument *argument, const type *wanted);

#endif
