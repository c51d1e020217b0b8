// bind MODEL PATH DIM HIDDEN LAYERS HEADS: binds one of net.shape's models, and prints the outcome
// as lines for test_bind.py: the status, the error, the sizes, and then the model's first bytes.
#include "net.shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNTOUCHED = 0x5a };

typedef union {
  net_weights weights;
  net_raw raw;
  net_typed typed;
  net_row row;
  net_transposed transposed;
  net_aligned aligned;
  net_optional optional;
  net_quotient quotient;
} any_model;

static shape_status bind(any_model *m, const char *name, net_sizes *sizes, shape_weights *files) {
  if (strcmp(name, "raw") == 0) return net_raw_bind(&m->raw, sizes, files);
  if (strcmp(name, "typed") == 0) return net_typed_bind(&m->typed, sizes, files);
  if (strcmp(name, "row") == 0) return net_row_bind(&m->row, sizes, files);
  if (strcmp(name, "transposed") == 0) return net_transposed_bind(&m->transposed, sizes, files);
  if (strcmp(name, "aligned") == 0) return net_aligned_bind(&m->aligned, sizes, files);
  if (strcmp(name, "optional") == 0) return net_optional_bind(&m->optional, sizes, files);
  if (strcmp(name, "quotient") == 0) return net_quotient_bind(&m->quotient, sizes, files);
  return net_weights_bind(&m->weights, sizes, files);
}

static bool is_in_place(const shape_weights *files, const void *data) {
  shape_weights_entry entry;
  for (size_t i = 0; shape_weights_at(files, i, &entry) == SHAPE_OK; i++)
    if (entry.data == data) return true;
  return false;
}

static void show(const shape_weights *files, const void *data, shape_dtype dtype) {
  printf("%s %d %s %d\n", shape_dtype_name(dtype), *(const unsigned char *)data,
         is_in_place(files, data) ? "in-place" : "copied", (int)((uintptr_t)data % 4096));
}

static void show_model(const any_model *m, const char *name, const net_sizes *sizes,
                       const shape_weights *files) {
  if (strcmp(name, "raw") == 0) show(files, m->raw.w.data, SHAPE_U8);
  if (strcmp(name, "typed") == 0) show(files, m->typed.w.data, SHAPE_Q4_0);
  if (strcmp(name, "aligned") == 0) show(files, m->aligned.w.data, SHAPE_F32);
  if (strcmp(name, "weights") != 0) return;
  for (int64_t i = 0; i < sizes->layers; i++) {
    show(files, m->weights.blk[i].norm.data, SHAPE_F32);
    show(files, m->weights.blk[i].up.data, m->weights.blk[i].up.dtype);
  }
  show(files, m->weights.head.data, SHAPE_F32);
}

static bool is_untouched(const any_model *m) {
  for (size_t i = 0; i < sizeof *m; i++)
    if (((const unsigned char *)m)[i] != UNTOUCHED) return false;
  return true;
}

int main(int argc, char **argv) {
  if (argc != 7) return 2;
  net_sizes sizes = {strtoll(argv[3], NULL, 10), strtoll(argv[4], NULL, 10),
                     strtoll(argv[5], NULL, 10), strtoll(argv[6], NULL, 10)};
  any_model m;
  memset(&m, UNTOUCHED, sizeof m);
  shape_weights *files;
  shape_weights_open(&files, argv[2]);
  shape_status status = bind(&m, argv[1], &sizes, files);
  printf("%s\n%s\n", shape_status_text(status), shape_weights_error(files));
  printf("%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n", sizes.dim, sizes.hidden, sizes.layers,
         sizes.heads);
  if (status == SHAPE_OK) show_model(&m, argv[1], &sizes, files);
  shape_weights_close(files);
  return status != SHAPE_OK && !is_untouched(&m);
}
