// Writes the declarations of kernels that fit a network's operators: all of them for a first kernel
// file, or in an error the one that is missing.
#ifndef SHAPEC_IMPORT_KERNELS_LISTING_H
#define SHAPEC_IMPORT_KERNELS_LISTING_H

#include "import/kernels/fit.h"
#include "support/diagnostics.h"

// Matches every operator with a kernel. The result has an item for each. It is NULL if any has no
// kernel; then `report` has been told which, why, and what to declare.
const kernel_fit *kernels_match(network *net, const program *file, diagnostics *report);

#endif
