#ifndef GGUF_TRANSFORMER_H
#define GGUF_TRANSFORMER_H

#include "model.h"

// Reads a token into the cache. Call it for positions 0, 1, 2 and so on, below the model's context.
void transformer_read(model *m, int32_t token, ptrdiff_t position);

// The token that is likeliest to follow the one that was read last.
int32_t transformer_likeliest(model *m);

#endif
