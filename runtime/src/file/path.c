// Paths as text.
#include "parts.h"

#if __STDC_HOSTED__
#include <stdlib.h>
#include <string.h>

static bool begins_with_drive(const char *path) {
  return SHAPE_WINDOWS && path[0] && path[1] == ':';
}

bool shape_path_is_separator(char letter) {
  return letter == '/' || (SHAPE_WINDOWS && letter == '\\');
}

bool shape_path_is_absolute(const char *path) {
  return shape_path_is_separator(path[0]) || begins_with_drive(path);
}

size_t shape_path_folder_length(const char *path) {
  size_t drive = begins_with_drive(path) ? 2 : 0;
  size_t length = strlen(path);
  while (length > drive && !shape_path_is_separator(path[length - 1])) length--;
  return length;
}

char *shape_path_join(const char *head, size_t length, const char *tail) {
  size_t tail_bytes = strlen(tail) + 1;
  char *joined = malloc(length + tail_bytes);
  if (!joined) return NULL;
  memcpy(joined, head, length);
  memcpy(joined + length, tail, tail_bytes);
  return joined;
}

#endif
