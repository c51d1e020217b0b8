// Kernels and the steps that call them, in the checked program.
//
//   kernel relu { input : run;  output : run over(input); }
//   arena a { ...  step s relu() : x -> y; }
//
// A kernel has *fields*. A step gives each field an *argument*: a number, or else an *operand*,
// which is a member of the arena or a weight.
#ifndef SHAPEC_SEMA_KERNEL_H
#define SHAPEC_SEMA_KERNEL_H

#include "sema/program.h"

typedef enum field_role {
  FIELD_NUMBER,
  FIELD_INPUT,  // read-only
  FIELD_OUTPUT, // called `output` or `output_N`
  FIELD_SCRATCH,
  FIELD_STATE
} field_role;

typedef struct kernel_field {
  const member *declared; // its `type` is NULL for a number
  field_role role;
  shape_dtype dtype; // of the number, or of the elements
  bool repeats;
  LIST(size_t) over; // the fields at whose first byte this one may start
  bool may_share;    // it has `over`, or is named by one, so it is not `restrict`
  // By axis: an extent that follows from the fields above, or NULL. The type has a `?` there.
  const struct ast_expression *derived[SHAPE_MAX_RANK];
} kernel_field;

typedef struct kernel {
  const char *operator_name; // from `for(...)`, or else its own name
  LIST(kernel_field) fields;
  const type *holder; // has the fields as its members, in the same order
} kernel;

// A member of a model, at any depth.
typedef struct weight_reference {
  const char *path;             // weights.conv_0.filter
  LIST(const member *) members; // from the outermost to the one that is meant
  const type *type;
  int64_t align; // that its address is sure to have
} weight_reference;

typedef enum argument_kind {
  ARGUMENT_NUMBER,
  ARGUMENT_MEMBER,
  ARGUMENT_WEIGHT,
  ARGUMENT_NONE // none(): a null pointer, or a handle with no elements
} argument_kind;

typedef struct step_argument {
  argument_kind kind;
  const char *name;     // of the field or the parameter
  const type *taken_as; // NULL for a number, and for a plain pointer to elements
  shape_dtype dtype;
  bool is_written;
  location where;

  int64_t integer; // a number, by its `dtype`
  double real;

  size_t member; // among the arena's
  const weight_reference *weight;
  LIST(const declaration *) views; // that lead from the operand to `taken_as`, the last first
  int64_t start;                   // in bytes from the operand's: where those views begin
  formula *handle_values;          // by field of `taken_as`; numbers, unless the arena is open
} step_argument;

typedef struct step_call {
  const declaration *callee; // a kernel or a conversion
  // One for each field of a kernel. A conversion has `dst`, `src` and then its other parameters.
  LIST(step_argument) arguments;
} step_call;

#endif
