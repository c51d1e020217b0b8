// Source files, and places in them.
#ifndef SHAPEC_SUPPORT_LOCATION_H
#define SHAPEC_SUPPORT_LOCATION_H

#include <stddef.h>
#include <stdint.h>

typedef struct source {
  const char *path;
  const char *bytes; // without a byte order mark; a NUL follows the last
  size_t length;
} source;

// The bytes from `begin` up to `end`.
typedef struct location {
  const source *file;
  uint32_t begin, end;
} location;

// From the start of `first` to the end of `last`.
static inline location location_join(location first, location last) {
  first.end = last.end;
  return first;
}

#endif
