// starve PATH: uses a checkpoint again and again, and lets another allocation fail each time. The
// linker sends the library's calls of the allocator here. A use must either say that memory ran out
// or end as it does with memory, and must give back all that it took. Prints how many failed.
#include "net.shape.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long allocations, first_failure, last_failure, held;

void *__real_calloc(size_t count, size_t size);
void __real_free(void *memory);

void *__wrap_calloc(size_t count, size_t size) {
  allocations++;
  if (allocations >= first_failure && allocations <= last_failure) {
    errno = ENOMEM;
    return NULL;
  }
  held++;
  return __real_calloc(count, size);
}

void *__wrap_malloc(size_t size) {
  return __wrap_calloc(1, size);
}

void __wrap_free(void *memory) {
  held -= memory != NULL;
  __real_free(memory);
}

static uint64_t hashed(uint64_t hash, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) hash = hash * 31 + ((const unsigned char *)bytes)[i];
  return hash;
}

// Sums up all that the caller was given, or else the error.
static shape_status use(const char *path, uint64_t *outcome) {
  shape_weights *files;
  shape_status status = shape_weights_open(&files, path);
  shape_weights_entry entry;
  shape_tensor tensor;
  *outcome = shape_weights_metadata_count(files);
  for (size_t i = 0; !status && shape_weights_at(files, i, &entry) == SHAPE_OK; i++) {
    status = shape_weights_find(files, entry.key, &tensor);
    *outcome = hashed(*outcome, entry.key, strlen(entry.key));
    if (!status) *outcome = hashed(*outcome, tensor.data, entry.bytes);
  }
  net_sizes sizes = {.heads = 2};
  net_weights weights;
  if (!status) status = net_weights_bind(&weights, &sizes, files);
  const char *error = shape_weights_error(files);
  if (status == SHAPE_NO_MEMORY && !strstr(error, "memory")) status = SHAPE_BAD_ARGUMENT;
  *outcome = hashed(*outcome, error, strlen(error));
  shape_weights_close(files);
  return status;
}

static long count_mappings(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  long count = 0;
  for (char line[4096]; maps && fgets(line, sizeof line, maps);)
    count += !!strstr(line, "/shapec-");
  if (maps) fclose(maps);
  return count;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  json_set_alloc_funcs(__wrap_malloc, __wrap_free);
  const long mappings = count_mappings();
  uint64_t usual, outcome;
  const shape_status usual_status = use(argv[1], &usual);
  const long needed = allocations;
  long starved = 0;
  for (long round = 0; round < 2 * needed; round++) {
    allocations = 0;
    first_failure = round / 2 + 1;
    last_failure = round % 2 ? INT32_MAX : first_failure;
    const shape_status status = use(argv[1], &outcome);
    starved += status == SHAPE_NO_MEMORY;
    if (held == 0 && (status == SHAPE_NO_MEMORY || (status == usual_status && outcome == usual)))
      continue;
    printf("allocations %ld to %ld failed: %s, with %ld still held\n", first_failure, last_failure,
           shape_status_text(status), held);
    return 1;
  }
  printf("%ld\n%s\n", starved, shape_status_text(usual_status));
  return count_mappings() != mappings;
}
