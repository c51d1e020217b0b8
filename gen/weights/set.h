// The files of one model: those that are given, the shards that an index among them names, and the
// other parts of a split GGUF. Each is listed once, however often and by whatever path it is named.
#ifndef SHAPEC_WEIGHTS_SET_H
#define SHAPEC_WEIGHTS_SET_H

#include "weights/reader.h"

// Whether a split GGUF must be whole. With SOME_PARTS, those that are there are opened.
typedef enum { ALL_PARTS, SOME_PARTS } split_parts;

typedef struct weight_set {
  LIST(weight_file *) files; // an index is one that has no weights

  // Private.
  struct shape_weights *catalog;
  weight_file merged;
  map identities;
  pool memory;
} weight_set;

// False if any file has an `error`. Close the set either way.
bool weight_set_open(weight_set *set, const char *const *paths, size_t count, split_parts parts);
void weight_set_close(weight_set *set);

// One file that lists the weights of them all, and has the path of the first. NULL, with an `error`
// in one of the files, if two have the same key or if one of several has a graph.
weight_file *weight_set_merge(weight_set *set);

#endif
