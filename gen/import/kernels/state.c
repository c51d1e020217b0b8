// Goes through the operators backwards, so that each copy is met after all its readers, and after
// the next write of its variable.
#include "import/kernels/state.h"

// By the index of a tensor. An operator is known by its place plus 1, so 0 is none.
typedef struct later_uses {
  size_t *last_read, *next_write;
} later_uses;

static void note_read(later_uses *uses, const net_tensor *tensor, size_t when) {
  while (tensor->depth > 0) tensor = tensor->source;
  if (!uses->last_read[tensor->index]) uses->last_read[tensor->index] = when;
}

static void note_uses(later_uses *uses, const net_operator *op, size_t when) {
  if (op->move) uses->next_write[op->move->result->index] = when;
  for (size_t i = 0; op->move && i < op->move->pieces.count; i++)
    note_read(uses, op->move->pieces.items[i].source, when);
  for (size_t i = 0; i < op->fields.count; i++) {
    const net_field *given = op->fields.items[i];
    if (given->access == NET_READ)
      note_read(uses, given->tensor, when);
    else
      uses->next_write[given->tensor->index] = when;
  }
}

const bool *state_find_needless_copies(network *net) {
  size_t count = net->operators.count, end = count + 1;
  later_uses uses = {POOL_ARRAY(net->memory, size_t, net->tensors.count),
                     POOL_ARRAY(net->memory, size_t, net->tensors.count)};
  // An output is the caller's to change, so it is never the variable itself.
  for (size_t i = 0; i < net->outputs.count; i++)
    note_read(&uses, net->outputs.items[i].tensor, end);
  bool *is_needless = POOL_ARRAY(net->memory, bool, count);
  for (size_t i = count; i-- > 0;) {
    const net_operator *op = net->operators.items[i];
    if (op->move && kind_is_among(op->kind, "read_variable")) {
      const net_tensor *state = op->move->pieces.items[0].source;
      size_t write = uses.next_write[state->index];
      is_needless[i] = uses.last_read[op->move->result->index] < (write ? write : end);
    }
    note_uses(&uses, op, i + 1);
  }
  return is_needless;
}
