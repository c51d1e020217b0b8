// Source files, and places in them.
#ifndef SHAPEC_GRAMMAR_SOURCE_H
#define SHAPEC_GRAMMAR_SOURCE_H

#include "support/pool.h"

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

// Both copy their input. They give NULL and set `*problem` if it is unreadable, too large or in an
// encoding that is plainly not UTF-8.
const source *source_read(pool *memory, const char *path, const char **problem);
const source *source_from_bytes(pool *memory, const char *path, const char *bytes, size_t length,
                                const char **problem);

// From the start of `first` to the end of `last`.
location location_join(location first, location last);

#endif
