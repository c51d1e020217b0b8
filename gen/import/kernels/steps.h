// Turns operators into the steps of the draft, with the conversions that they need.
#ifndef SHAPEC_IMPORT_KERNELS_STEPS_H
#define SHAPEC_IMPORT_KERNELS_STEPS_H

#include "import/kernels/fit.h"
#include "import/kernels/storage.h"

// Records the placements that a kernel's fields ask for.
void steps_wish(storage *s, const kernel_fit *fit);

void steps_add_call(storage *s, const net_operator *op, const kernel_fit *fit);
void steps_add_move(storage *s, const net_operator *op);

// What a conversion reads for a tensor of any origin. A constant becomes the weight STEP.FIELD.
// `model` has the axis names that it then takes.
copy_source steps_source(storage *s, const net_tensor *tensor, const placement *model,
                         const char *kind, const char *step, const char *field_name);

// The field under which `pack` finds the constant source of a move's piece.
const char *steps_piece_name(pool *memory, size_t piece);

#endif
