// The import for kernels. A model's graph becomes a network of operators (see network/network.h),
// each operator is matched with one of the user's kernels, and the result is written as an arena
// whose steps call them. Texts lie in the memory of the model's file.
#ifndef SHAPEC_IMPORT_KERNELS_H
#define SHAPEC_IMPORT_KERNELS_H

#include "graph/infer.h"
#include "network/network.h"
#include "sema/program.h"

// A first kernel file. NULL, with the error in the model's file, past a limit of the language.
// `output_path`, which may be NULL, tells the prefix that generated names will have.
const char *import_list_kernels(network *net, const char *output_path);

typedef LIST(graph_define) graph_defines;

typedef struct kernel_import {
  const program *kernels;
  const char *kernels_path; // as the written file is to import it
  const char *output_path;  // may be NULL
  graph_defines defines;    // that the graph has been given
} kernel_import;

// The file that runs the network with those kernels. NULL after errors, which have gone to
// `report`, or else are in the model's file.
const char *import_for_kernels(network *net, const kernel_import *request, diagnostics *report);

// For `pack`: lets the file offer each constant field of its operators under the key STEP.FIELD, as
// far as the model has such keys. If import_for_kernels wrote the model, the file offers nothing
// else, and must have the graph that the model came from. False after errors, as above.
bool import_offer_fields(weight_file *file, const program *shapes, const type *model,
                         diagnostics *report);

#endif
