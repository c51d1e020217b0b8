// A checkpoint is never parsed: once its sizes are found to be ours, the mapping is the struct.
#include "files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef llama_checkpoint_sizes_tensor sizes;

static const sizes OUR_SIZES = {{LLAMA_DIM, LLAMA_HIDDEN, LLAMA_LAYERS, LLAMA_HEADS, LLAMA_KV_HEADS,
                                 LLAMA_SHARED_CLASSIFIER ? LLAMA_VOCABULARY : -LLAMA_VOCABULARY,
                                 LLAMA_CONTEXT}};
static const char *const SIZE_NAMES[] = {"DIM",      "HIDDEN",     "LAYERS", "HEADS",
                                         "KV_HEADS", "VOCABULARY", "CONTEXT"};
enum {
  SIZE_COUNT = LLAMA_CHECKPOINT_SIZES_TENSOR_COUNT,
  VOCABULARY_FIELD = 5,
  LARGEST_SIZE = 1 << 24
};

const void *files_map(const char *path, size_t *bytes) {
  shape_file file = {0};
  const shape_status status = shape_file_open(&file, path);
  const char *problem = status == SHAPE_IO_ERROR ? strerror(errno)
                        : status != SHAPE_OK     ? shape_status_text(status)
                                                 : "is empty";
  if (!file.data) fprintf(stderr, "llama: %s: %s\n", path, problem);
  *bytes = file.bytes;
  return file.data;
}

// As the option that builds the program for them.
static void print_sizes(const char *whose, const sizes *list) {
  fprintf(stderr, "  %s -DLLAMA_SIZES=\"", whose);
  for (int field = 0; field < SIZE_COUNT; field++) {
    const long long size = llama_checkpoint_sizes_tensor_get(list, field);
    fprintf(stderr, "%s=%lld;", SIZE_NAMES[field], field == VOCABULARY_FIELD ? llabs(size) : size);
  }
  fprintf(stderr, "SHARED_CLASSIFIER=%d\"\n",
          llama_checkpoint_sizes_tensor_get(list, VOCABULARY_FIELD) > 0);
}

// The format has no magic number, so another kind of file is known only by impossible sizes.
static bool are_possible(const sizes *list) {
  for (int field = 0; field < SIZE_COUNT; field++) {
    const int32_t size = llama_checkpoint_sizes_tensor_get(list, field);
    if (size < -LARGEST_SIZE || size > LARGEST_SIZE || (size <= 0 && field != VOCABULARY_FIELD))
      return false;
  }
  return true;
}

const llama_checkpoint *files_map_checkpoint(const char *path) {
  size_t bytes = 0;
  const void *memory = files_map(path, &bytes);
  if (!memory) return NULL;

  const sizes *its_sizes = llama_checkpoint_sizes_tensor_wrap_const(memory, bytes);
  if (its_sizes && !are_possible(its_sizes)) {
    fprintf(stderr, "llama: %s: is not a llama2.c checkpoint in the original format\n", path);
    return NULL;
  }
  if (its_sizes && memcmp(its_sizes, &OUR_SIZES, sizeof OUR_SIZES) != 0) {
    fprintf(stderr, "llama: %s: is not a checkpoint of the sizes that this program was built for\n",
            path);
    print_sizes("the program:", &OUR_SIZES);
    print_sizes("the file:   ", its_sizes);
    return NULL;
  }
  if (bytes != sizeof(llama_checkpoint)) {
    fprintf(stderr, "llama: %s: has %zu bytes, but the checkpoint should have %zu\n", path, bytes,
            sizeof(llama_checkpoint));
    return NULL;
  }
  return llama_checkpoint_wrap_const(memory, bytes);
}
