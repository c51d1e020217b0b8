// A Llama model: its weights, which stay in the file, and the memory that it works in.
#ifndef GGUF_MODEL_H
#define GGUF_MODEL_H

#include "checkpoint.h"
#include "gguf.shape.h"

// Starts as {0}.
typedef struct model {
  gguf_sizes sizes;
  gguf_weights weights;
  gguf_stretch stretch;
  bool is_stretched;
  float epsilon;          // of the norms
  double rotary_base;     // the last point of a head turns about this much slower than the first
  double rotary_slowdown; // of every point
  int64_t longest_text;   // in tokens

  gguf_cache cache;
  gguf_activations activations;
  void *cache_memory, *activations_memory;
} model;

// Takes the sizes and the weights from the file, which must stay open.
bool model_load(model *m, checkpoint *file);

// Makes room for a text of that many tokens.
bool model_prepare(model *m, checkpoint *file, int64_t tokens);

void model_free(model *m);

#endif
