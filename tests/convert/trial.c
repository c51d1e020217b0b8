// A buffer ends with its tensor, so AddressSanitizer sees any access past it. Half of them also
// start with it, and the others a few elements earlier, to try every alignment.
#include "trial.h"

#include "support/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIRT = 0x3b }; // in no type a NaN, which would compare equal to any other

static size_t tensor_bytes(const shape_tensor *tensor) {
  return reference_span(&tensor->layout) * (size_t)shape_dtype_bytes(tensor->dtype);
}

static size_t bytes_below(const shape_tensor *tensor) {
  return reference_below(&tensor->layout) * (size_t)shape_dtype_bytes(tensor->dtype);
}

static char *lowest(const shape_tensor *tensor) {
  return (char *)tensor->data - bytes_below(tensor);
}

static char *allocate(shape_tensor *tensor, uint64_t *seed) {
  size_t lead =
      random_next(seed) % 2 * (random_next(seed) % 16) * (size_t)shape_dtype_bytes(tensor->dtype);
  size_t bytes = lead + tensor_bytes(tensor);
  char *memory = malloc(bytes ? bytes : 1);
  if (!memory) abort();
  memset(memory, DIRT, bytes);
  tensor->data = memory + lead + bytes_below(tensor);
  return memory;
}

void trial_start(trial *t, uint64_t *seed) {
  shape_tensor expected = t->dst;
  t->dst_memory = allocate(&t->dst, seed);
  t->src_memory = allocate(&t->src, seed);
  t->expected = malloc(tensor_bytes(&expected) + 1);
  if (!t->expected) abort();
  expected.data = t->expected + bytes_below(&expected);
  memset(t->expected, DIRT, tensor_bytes(&expected));
  reference_fill(lowest(&t->src), t->src.dtype, reference_span(&t->src.layout), seed);
  reference_convert(&expected, &t->src, &t->options);
}

static void print_tensor(const char *side, const shape_tensor *tensor) {
  const shape_layout *layout = &tensor->layout;
  printf("  %s: %s, extent/stride", side, shape_dtype_name(tensor->dtype));
  for (int i = 0; i < layout->rank; i++)
    printf(" %lld/%lld", (long long)layout->extent[i], (long long)layout->stride[i]);
  for (int i = 0; i < layout->block_count; i++)
    printf(" block(%d: %lld)", layout->block[i].axis, (long long)layout->block[i].size);
  printf("\n");
}

bool trial_passes(const trial *t, const char *label) {
  bool casts = t->dst.dtype != t->src.dtype || t->options.scale;
  char *written = lowest(&t->dst);
  ptrdiff_t wrong =
      reference_compare(written, t->expected, t->dst.dtype, reference_span(&t->dst.layout), casts);
  bool lead_is_clean = true;
  for (const char *byte = t->dst_memory; byte != written; byte++)
    if (*byte != DIRT) lead_is_clean = false;
  memset(written, DIRT, tensor_bytes(&t->dst));
  if (wrong < 0 && lead_is_clean) return true;
  if (wrong < 0)
    printf("%s: wrote before the destination\n", label);
  else
    printf("%s: wrong at offset %td\n", label, wrong);
  print_tensor("to", &t->dst);
  print_tensor("from", &t->src);
  return false;
}

void trial_free(trial *t) {
  free(t->dst_memory);
  free(t->src_memory);
  free(t->expected);
}
