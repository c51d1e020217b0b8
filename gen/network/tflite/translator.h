// What the parts of the translation from TFLite share.
#ifndef SHAPEC_NETWORK_TFLITE_TRANSLATOR_H
#define SHAPEC_NETWORK_TFLITE_TRANSLATOR_H

#include "network/operators.h"

typedef struct tflite_translator {
  network *net;
  const graph_node *node;
  map variables; // by container and shared name
} tflite_translator;

// Adds the node's operators and defines its outputs. It returns false, having done nothing, if the
// node is not in the form that it knows, as when an axis is computed while the model runs. The node
// then becomes a generic operator. A failure is recorded in the network, and is not false.
typedef bool tflite_rule(tflite_translator *t);

// NULL if that file has no rule for the operator.
tflite_rule *tflite_find_arithmetic(const char *kind);
tflite_rule *tflite_find_move(const char *kind);
tflite_rule *tflite_find_stateful(const char *kind);

typedef struct tflite_rule_row {
  const char *kinds;
  tflite_rule *rule;
} tflite_rule_row;

tflite_rule *tflite_search(const tflite_rule_row *rows, size_t count, const char *kind);

// The node's operands. A variable tensor is read as it is now.
const net_tensor *tflite_input(const tflite_translator *t, size_t place);
const net_tensor *tflite_optional_input(const tflite_translator *t, size_t place);
net_form tflite_result_form(const tflite_translator *t);
// Defines the first output. Always true.
bool tflite_finish(const tflite_translator *t, const net_tensor *result);

// A short list of integers that is known at build time.
#define TFLITE_LONGEST_LIST 256

typedef struct tflite_list {
  int count;
  const int64_t *items; // all fit 32 bits
} tflite_list;

// False if the input is not such a list.
bool tflite_read_list(const tflite_translator *t, size_t place, tflite_list *list);

// An axis counted from 0, where the file may count from the end. It fails, and gives 0, if there is
// no such axis.
int tflite_axis(const tflite_translator *t, int64_t axis, int rank);

// The fused activation. It fails for one that is not a clamp.
net_clamp tflite_clamp(const tflite_translator *t);

#endif
