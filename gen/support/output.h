// An output that is replaced whole or left as it was. One is open at a time.
#ifndef SHAPEC_SUPPORT_OUTPUT_H
#define SHAPEC_SUPPORT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

typedef struct output {
  FILE *stream;     // write here; errors are found by output_commit
  const char *name; // for messages
  char *target;     // NULL when writing straight to a device, a pipe or standard output
} output;

// `path` is NULL for standard output. Functions that return false have printed why.
bool output_open(output *out, const char *path);
bool output_commit(output *out);
void output_discard(output *out);

// All three steps at once.
bool output_write(const char *path, const char *bytes, size_t length);

#endif
