// mnist PICTURE.npy...: prints each picture's digit and the ten logits.
#include "mnist.shape.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 28, DIGITS = 10 };

static mnist_activations arena;

_Static_assert(sizeof *mnist_activations_member_input_0(&arena) == sizeof(float[SIDE][SIDE]) &&
                   sizeof *mnist_activations_member_output_0(&arena) == sizeof(float[DIGITS]),
               "the model must take one picture of 28 x 28 floats, and give ten");

// An .npy file has ten bytes that end with the length of a text, that text, and the elements.
static bool read_picture(FILE *file, float *pixels) {
  unsigned char start[10];
  char text[256] = "";
  if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, "\x93NUMPY\1", 7) != 0 ||
      start[9] != 0 || fread(text, start[8], 1, file) != 1)
    return false;
  const uint16_t one = 1;
  const char *native_float = *(const unsigned char *)&one ? "'<f4'" : "'>f4'";
  return strstr(text, native_float) && strstr(text, "'fortran_order': False") &&
         fread(pixels, sizeof(float[SIDE][SIDE]), 1, file) == 1 && getc(file) == EOF;
}

// NULL, or what went wrong.
static const char *load_picture(const char *path, float *pixels) {
  FILE *file = fopen(path, "rb");
  if (!file) return strerror(errno);
  bool ok = read_picture(file, pixels);
  fclose(file);
  return ok ? NULL : "not an .npy file of 28 x 28 float32 in C order";
}

static void print_result(const char *path, const float *logits) {
  int best = 0;
  for (int digit = 1; digit < DIGITS; digit++)
    if (logits[digit] > logits[best]) best = digit;
  printf("%s: %d\n ", path, best);
  for (int digit = 0; digit < DIGITS; digit++) printf(" %g", (double)logits[digit]);
  printf("\n");
}

// NULL, or what went wrong.
static const char *classify(const char *path) {
  const char *problem = load_picture(path, mnist_activations_member_input_0(&arena)->data);
  if (problem) return problem;
  if (mnist_activations_run(&arena, mnist_weights_packed, NULL) != 0) return "a kernel failed";
  print_result(path, mnist_activations_member_output_0(&arena)->data);
  return NULL;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    fputs("usage: mnist PICTURE.npy...\n", stderr);
    return 2;
  }
  for (int i = 1; i < argc; i++) {
    const char *problem = classify(argv[i]);
    if (problem) {
      fprintf(stderr, "mnist: %s: %s\n", argv[i], problem);
      return 1;
    }
  }
  return 0;
}
