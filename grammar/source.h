// Reads source files.
#ifndef SHAPEC_GRAMMAR_SOURCE_H
#define SHAPEC_GRAMMAR_SOURCE_H

#include "support/location.h"
#include "support/pool.h"

// Both copy their input. They give NULL and set `*problem` if it is unreadable, too large or in an
// encoding that is plainly not UTF-8.
const source *source_read(pool *memory, const char *path, const char **problem);
const source *source_from_bytes(pool *memory, const char *path, const char *bytes, size_t length,
                                const char **problem);

#endif
