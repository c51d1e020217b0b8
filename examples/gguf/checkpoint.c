#include "checkpoint.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool checkpoint_open(checkpoint *file, const char *path) {
  *file = (checkpoint){.path = path};
  return checkpoint_check(file, shape_weights_open(&file->files, path));
}

void checkpoint_close(checkpoint *file) {
  shape_weights_close(file->files);
}

bool checkpoint_fail(checkpoint *file, const char *format, ...) {
  if (file->has_failed) return false;
  file->has_failed = true;
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "gguf: %s: ", file->path);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  return false;
}

bool checkpoint_check(checkpoint *file, shape_status status) {
  if (status == SHAPE_OK) return true;
  if (!file->has_failed) fprintf(stderr, "gguf: %s\n", shape_weights_error(file->files));
  file->has_failed = true;
  return false;
}

void *checkpoint_allocate(checkpoint *file, size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) checkpoint_fail(file, "out of memory");
  return memory;
}

static shape_metadata required(checkpoint *file, const char *key, shape_metadata_kind kind) {
  shape_metadata value = {0};
  checkpoint_check(file, shape_weights_metadata(file->files, key, kind, &value));
  return value;
}

// `otherwise` also says what kind of value the key must have.
static shape_metadata optional(checkpoint *file, const char *key, shape_metadata otherwise) {
  shape_metadata value = otherwise;
  const shape_status status = shape_weights_metadata(file->files, key, otherwise.kind, &value);
  if (status != SHAPE_NOT_FOUND) checkpoint_check(file, status);
  return value;
}

int64_t checkpoint_integer(checkpoint *file, const char *key) {
  return required(file, key, SHAPE_METADATA_INTEGER).integer;
}

double checkpoint_real(checkpoint *file, const char *key) {
  return required(file, key, SHAPE_METADATA_REAL).real;
}

int64_t checkpoint_integer_or(checkpoint *file, const char *key, int64_t otherwise) {
  const shape_metadata value = {.kind = SHAPE_METADATA_INTEGER, .integer = otherwise};
  return optional(file, key, value).integer;
}

double checkpoint_real_or(checkpoint *file, const char *key, double otherwise) {
  return optional(file, key, (shape_metadata){.kind = SHAPE_METADATA_REAL, .real = otherwise}).real;
}

bool checkpoint_bool_or(checkpoint *file, const char *key, bool otherwise) {
  const shape_metadata value = {.kind = SHAPE_METADATA_BOOL, .integer = otherwise};
  return optional(file, key, value).integer != 0;
}

shape_metadata checkpoint_string(checkpoint *file, const char *key) {
  return optional(file, key, (shape_metadata){.kind = SHAPE_METADATA_STRING, .text = ""});
}

shape_metadata checkpoint_array(checkpoint *file, const char *key) {
  return optional(file, key, (shape_metadata){.kind = SHAPE_METADATA_ARRAY});
}

bool string_is(shape_metadata string, const char *text) {
  return string.length == strlen(text) && memcmp(string.text, text, string.length) == 0;
}
