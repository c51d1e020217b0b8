// The open file, and its metadata as plain C values. The first failure is told on standard error,
// with the file's name, and is remembered, so a caller can read many keys and then test once.
#ifndef GGUF_CHECKPOINT_H
#define GGUF_CHECKPOINT_H

#include <shape/weights.h>

typedef struct checkpoint {
  const char *path;
  shape_weights *files;
  bool has_failed;
} checkpoint;

// Close it even after a failure.
bool checkpoint_open(checkpoint *file, const char *path);
void checkpoint_close(checkpoint *file);

// Always false.
bool checkpoint_fail(checkpoint *file, const char *format, ...);

// Fails with the weights library's own message, unless `status` is SHAPE_OK.
bool checkpoint_check(checkpoint *file, shape_status status);

// Zeroed memory for the caller to free, or a failure and NULL.
void *checkpoint_allocate(checkpoint *file, size_t count, size_t size);

// These fail if the key is absent.
int64_t checkpoint_integer(checkpoint *file, const char *key);
double checkpoint_real(checkpoint *file, const char *key);

// These give `otherwise`, or an empty value, if the key is absent.
int64_t checkpoint_integer_or(checkpoint *file, const char *key, int64_t otherwise);
double checkpoint_real_or(checkpoint *file, const char *key, double otherwise);
bool checkpoint_bool_or(checkpoint *file, const char *key, bool otherwise);
shape_metadata checkpoint_string(checkpoint *file, const char *key);
shape_metadata checkpoint_array(checkpoint *file, const char *key);

bool string_is(shape_metadata string, const char *text);

#endif
