// open PATH: opens a Llama GGUF and binds the model of examples/gguf, once. Prints the seconds that
// took, those of them that the processor spent on it, all the bytes that were allocated, and the
// bytes of the file that are then mapped in.
#include "gguf.shape.h"
#include "support/timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t allocated;

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);

void *__wrap_malloc(size_t size) {
  allocated += size;
  return __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
  allocated += count * size;
  return __real_calloc(count, size);
}

static double processor_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static long resident_bytes(const char *path) {
  FILE *mappings = fopen("/proc/self/smaps", "r");
  if (!mappings) return -1;
  long bytes = -1;
  bool is_found = false;
  for (char line[4096]; bytes < 0 && fgets(line, sizeof line, mappings);) {
    is_found |= strstr(line, path) != NULL;
    if (is_found && strncmp(line, "Rss:", 4) == 0) bytes = 1024 * strtol(line + 4, NULL, 10);
  }
  fclose(mappings);
  return bytes;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  shape_weights *files;
  gguf_sizes sizes = {.heads = 32, .kv_heads = 8, .head_dim = 128, .rotary_dim = 128};
  gguf_weights weights;
  const double start = timing_seconds(), processor_start = processor_seconds();
  const bool has_failed =
      shape_weights_open(&files, argv[1]) || gguf_weights_bind(&weights, &sizes, files);
  const double spent = processor_seconds() - processor_start, seconds = timing_seconds() - start;
  if (has_failed) fprintf(stderr, "%s\n", shape_weights_error(files));
  printf("%.9f %.9f %zu %ld\n", seconds, spent, allocated, resident_bytes(argv[1]));
  shape_weights_close(files);
  return has_failed;
}
