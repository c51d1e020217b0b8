#ifndef LLAMA_TRANSFORMER_H
#define LLAMA_TRANSFORMER_H

#include "llama.shape.h"

// Reads `token` and scores every token that could follow it. Call it for positions 0, 1, 2 and so
// on, below LLAMA_CONTEXT, with the same cache. The result lies in `arena` until the next call.
const llama_logits *transformer_forward(const llama_checkpoint *weights, llama_cache *cache,
                                        llama_activations *arena, int token, int position);

int transformer_likeliest(const llama_logits *logits);

#endif
