// Stands in for libFuzzer: runs a target once on each file named.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool replay(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file) return false;
  long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  uint8_t *data =
      size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc(size ? (size_t)size : 1) : NULL;
  bool ok = data && fread(data, 1, (size_t)size, file) == (size_t)size;
  fclose(file);
  if (ok) LLVMFuzzerTestOneInput(data, (size_t)size);
  free(data);
  return ok;
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    if (replay(argv[i])) continue;
    perror(argv[i]);
    return 1;
  }
  printf("replayed %d inputs\n", argc - 1);
  return argc > 1 ? 0 : 1;
}
