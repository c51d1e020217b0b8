// Reading a variable copies it, since the value must outlast the next write. Most models are done
// with the value before they write the variable again, and then its readers can take it where it
// is.
#ifndef SHAPEC_IMPORT_KERNELS_STATE_H
#define SHAPEC_IMPORT_KERNELS_STATE_H

#include "network/network.h"

// For each operator, whether it is such a copy and can be left out.
const bool *state_find_needless_copies(network *net);

#endif
