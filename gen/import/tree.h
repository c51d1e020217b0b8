// Weights as a tree of the parts of their keys: `layers.0.wq` is three levels down.
#ifndef SHAPEC_IMPORT_TREE_H
#define SHAPEC_IMPORT_TREE_H

#include "weights/reader.h"

typedef struct key_node {
  const char *part;   // NULL at the root
  const weight *item; // the one whose key ends here, if any

  // In the file's order. If any is numbered, those come first instead, in the order of the numbers.
  LIST(struct key_node *) children;
  bool has_numbered_child;

  size_t pattern; // the same for two nodes if all that lies at and below them has one form
} key_node;

// `remarks` has comments by key. Weights whose comments differ have different patterns.
const key_node *tree_build(weight_file *file, const map *remarks);

// Whether a part is a number as an array's index is written.
bool tree_is_number(const char *part);

// Whether it is `scale` or `zero_point`.
bool tree_is_quantisation(const char *part);

#endif
