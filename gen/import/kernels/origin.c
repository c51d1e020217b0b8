// The checksum is that of a description in words. Tensors are numbered as they first appear in it,
// so it tells which operands are the same tensor, and nothing of how the file numbers them.
#include "import/kernels/origin.h"

#include "support/text.h"

#include <shape/detail/image.h>

typedef struct description {
  text words;
  size_t *tensor_numbers, *constant_numbers; // by index; 0 until it has appeared
  size_t count;
} description;

static void describe_numbers(description *d, const int64_t *numbers, int count) {
  for (int i = 0; i < count; i++) text_format(&d->words, " %lld", (long long)numbers[i]);
}

// A reshape counts as its source, with other extents. One that changes none leaves no trace.
static void describe_tensor(description *d, const net_tensor *tensor) {
  text_format(&d->words, " %s", shape_dtype_name(tensor->form.dtype));
  describe_numbers(d, tensor->form.extent, tensor->form.rank);
  if (tensor->origin == NET_RESHAPED) tensor = tensor->source;
  if (tensor->origin == NET_TRANSPOSED) {
    text_add(&d->words, " transposed");
    for (int axis = 0; axis < tensor->form.rank; axis++)
      text_format(&d->words, " %d", tensor->source_axis[axis]);
    describe_tensor(d, tensor->source);
    return;
  }
  size_t *number = tensor->origin == NET_CONSTANT ? &d->constant_numbers[tensor->constant->index]
                                                  : &d->tensor_numbers[tensor->index];
  if (!*number) *number = ++d->count;
  text_format(&d->words, " %s%zu", tensor->origin == NET_CONSTANT ? "constant" : "#", *number);
  if (tensor->origin == NET_STATE && tensor->source) text_add(&d->words, " with a start");
}

static void describe_move(description *d, const net_move *move) {
  int rank = move->result->form.rank;
  describe_tensor(d, move->result);
  if (move->has_fill) text_format(&d->words, " fill %.17g", move->fill);
  for (size_t i = 0; i < move->pieces.count; i++) {
    const net_piece *piece = &move->pieces.items[i];
    describe_tensor(d, piece->source);
    describe_numbers(d, piece->count, rank);
    describe_numbers(d, piece->start, rank);
    describe_numbers(d, piece->step, rank);
    describe_numbers(d, piece->target, rank);
  }
}

static void describe_call(description *d, const kernel_fit *fit) {
  text_format(&d->words, " %s", fit->callee->id.name);
  for (size_t i = 0; i < fit->fields.count; i++) {
    const field_fit *f = &fit->fields.items[i];
    text_format(&d->words, " %s", f->wanted->declared->name);
    if (f->takes == TAKES_NUMBER) text_format(&d->words, " %s", f->number);
    if (f->takes == TAKES_TENSOR) describe_tensor(d, f->given->tensor);
  }
}

int64_t origin_checksum(network *net, const kernel_fit *fits) {
  description d = {.tensor_numbers = POOL_ARRAY(net->memory, size_t, net->tensors.count),
                   .constant_numbers = POOL_ARRAY(net->memory, size_t, net->graph->values.count)};
  text_add(&d.words, "inputs");
  for (size_t i = 0; i < net->inputs.count; i++) describe_tensor(&d, net->inputs.items[i].tensor);
  for (size_t i = 0; i < net->operators.count; i++) {
    const net_operator *op = net->operators.items[i];
    text_format(&d.words, "\n%s", op->name);
    if (op->move)
      describe_move(&d, op->move);
    else
      describe_call(&d, &fits[i]);
  }
  text_add(&d.words, "\noutputs");
  for (size_t i = 0; i < net->outputs.count; i++) describe_tensor(&d, net->outputs.items[i].tensor);

  shape_checksum sum;
  shape_checksum_start(&sum);
  shape_checksum_add(&sum, d.words.bytes, d.words.length);
  text_free(&d.words);
  return (int64_t)(shape_checksum_value(&sum) >> 1);
}
