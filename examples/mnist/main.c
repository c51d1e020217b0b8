// mnist PICTURE.npy...: prints each picture's digit and the ten logits.
#include "network.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

// An .npy file has ten bytes that end with the length of a text, that text, and the elements.
static bool read_picture(FILE *file, mnist_picture *picture) {
  unsigned char start[10];
  char text[256] = "";
  if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, "\x93NUMPY\1", 7) != 0 ||
      start[9] != 0 || fread(text, start[8], 1, file) != 1)
    return false;
  const uint16_t one = 1;
  const char *native_float = *(const unsigned char *)&one ? "'<f4'" : "'>f4'";
  return strstr(text, native_float) && strstr(text, "'fortran_order': False") &&
         fread(picture, sizeof *picture, 1, file) == 1 && getc(file) == EOF;
}

// NULL, or what went wrong.
static const char *load_picture(const char *path, mnist_picture *picture) {
  FILE *file = fopen(path, "rb");
  if (!file) return strerror(errno);
  bool ok = read_picture(file, picture);
  fclose(file);
  return ok ? NULL : "not an .npy file of 28 x 28 float32 in C order";
}

static void print_result(const char *path, const mnist_logits *logits) {
  int best = 0;
  for (int digit = 1; digit < MNIST_LOGITS_DIM_DIGIT; digit++)
    if (mnist_logits_get(logits, digit) > mnist_logits_get(logits, best)) best = digit;
  printf("%s: %d\n ", path, best);
  for (int digit = 0; digit < MNIST_LOGITS_DIM_DIGIT; digit++)
    printf(" %g", (double)mnist_logits_get(logits, digit));
  printf("\n");
}

int main(int argc, char **argv) {
  static mnist_activations arena;
  if (argc < 2) {
    fputs("usage: mnist PICTURE.npy...\n", stderr);
    return 2;
  }
  for (int i = 1; i < argc; i++) {
    const char *problem = load_picture(argv[i], mnist_activations_member_input(&arena));
    if (problem) {
      fprintf(stderr, "mnist: %s: %s\n", argv[i], problem);
      return 1;
    }
    network_run(&arena, mnist_weights_packed);
    print_result(argv[i], mnist_activations_member_output(&arena));
  }
  return 0;
}
