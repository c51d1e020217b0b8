// Whether a tensor can stand for a field of a kernel. The checker and `import` ask the same
// questions here. A function that finds a problem returns it as a phrase, and otherwise NULL.
#ifndef SHAPEC_SEMA_OPERAND_H
#define SHAPEC_SEMA_OPERAND_H

#include "sema/kernel.h"

// A tensor without `?`.
typedef struct operand {
  shape_dtype dtype;
  shape_layout layout;
  const char *axis_names[SHAPE_MAX_RANK];
  int64_t bytes; // that it owns, padding included
} operand;

operand operand_of_type(const type *t);

// Axes are matched by name, and then extents and strides must be those of `wanted`. `values`, which
// may be NULL, gets a value for each of its `?`.
const char *operand_problem(pool *memory, const type *wanted, const operand *given,
                            int64_t *values);

// The same, but a `wanted` of rank 1 also takes any dense operand, as one *run* of elements.
const char *kernel_field_problem(pool *memory, const type *wanted, const operand *given,
                                 int64_t *values);

// Whether element i of one run belongs with element i of the other. If `may_repeat`, `other` may be
// shorter, and starts again when it ends.
const char *runs_problem(pool *memory, const operand *whole, const operand *other, bool may_repeat);

// Whether both fields take runs, and leave the same axis open, so that their runs must be alike. A
// `bias[out: ?]` thus need not be as long as an `input[i: ?]`.
bool fields_go_together(const kernel_field *a, const kernel_field *b);

// Whether a type of integers, or `bool`, has that value.
bool integer_fits(int64_t value, shape_dtype dtype);

bool operands_have_same_axes(const operand *a, const operand *b); // names and extents, in any order

int64_t operand_count(const operand *given);
bool operand_is_dense(const operand *given); // its elements fill its span

#endif
