// Whether a kernel fits an operator, and what each of its fields then takes.
#ifndef SHAPEC_IMPORT_KERNELS_FIT_H
#define SHAPEC_IMPORT_KERNELS_FIT_H

#include "import/kernels/placement.h"
#include "sema/kernel.h"

typedef enum taking {
  TAKES_SCRATCH, // the arena provides it
  TAKES_NOTHING, // an operand that is absent
  TAKES_NUMBER,
  TAKES_TENSOR
} taking;

typedef struct field_fit {
  const kernel_field *wanted;
  const net_field *given; // NULL for scratch space, and possibly for nothing
  taking takes;
  const char *number; // as a step writes it

  // The placement that the field asks for. A run's is chosen only once its neighbours have theirs,
  // so here it is row-major. A constant of one element may have been spread to more.
  placement *place;
} field_fit;

typedef struct kernel_fit {
  const declaration *callee; // NULL for an operator that only moves elements
  LIST(field_fit) fields;    // in the kernel's order
} kernel_fit;

// The kernels that a file sees, in the order that they are declared.
typedef LIST(const declaration *) kernel_list;

kernel_list kernels_visible(pool *memory, const program *file);

// NULL if it fits. Otherwise why not, as a phrase that follows the kernel's name.
const char *kernel_try(const net_operator *op, const declaration *callee, kernel_fit *fit);

// Takes the first of the operator's kernels that fits. False if none does.
bool kernel_choose(const net_operator *op, kernel_list kernels, kernel_fit *fit);

#endif
