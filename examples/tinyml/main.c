// tinyml IN.bin OUT.bin: runs the network on each input in a file, and writes each output. State
// carries over from one input to the next. Sizes, weights and steps all come from the model file.
#include "network.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#if defined(NET_ACTIVATIONS_OFFSET_INPUT_1) || defined(NET_ACTIVATIONS_OFFSET_OUTPUT_1)
#error "this program feeds one input and reads one output, and the model has more"
#endif

enum {
  INPUT_BYTES = sizeof *net_activations_member_input_0(&arena),
  OUTPUT_BYTES = sizeof *net_activations_member_output_0(&arena)
};

static int fail(const char *path, const char *cause) {
  fprintf(stderr, "tinyml: %s: %s\n", path, cause);
  return 1;
}

static int run_all(FILE *in, const char *in_path, FILE *out, const char *out_path) {
  reset_network();
  for (;;) {
    size_t bytes = fread(net_activations_member_input_0(&arena), 1, INPUT_BYTES, in);
    if (ferror(in)) return fail(in_path, strerror(errno));
    if (bytes < INPUT_BYTES) return bytes == 0 ? 0 : fail(in_path, "it ends within an input");
    if (run_network() != 0) return fail(in_path, "a kernel failed");
    if (fwrite(net_activations_member_output_0(&arena), 1, OUTPUT_BYTES, out) < OUTPUT_BYTES)
      return fail(out_path, strerror(errno));
  }
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: tinyml IN.bin OUT.bin\nAn input has %d bytes, and an output %d.\n",
            INPUT_BYTES, OUTPUT_BYTES);
    return 2;
  }
  FILE *in = fopen(argv[1], "rb");
  if (!in) return fail(argv[1], strerror(errno));
  FILE *out = fopen(argv[2], "wb");
  int status = out ? run_all(in, argv[1], out, argv[2]) : fail(argv[2], strerror(errno));
  if (out && fclose(out) != 0 && status == 0) status = fail(argv[2], strerror(errno));
  fclose(in);
  return status;
}
