// The outputs of a checked program. Each adds to `out`, or returns false and sets `*problem`.
#ifndef SHAPEC_EMIT_EMIT_H
#define SHAPEC_EMIT_EMIT_H

#include "sema/program.h"
#include "support/text.h"

typedef bool emit_function(text *out, const program *file, const char **problem);

emit_function emit_header;
emit_function emit_table; // `describe`, for people
emit_function emit_json;
emit_function emit_svg;

typedef struct path_list {
  const char **items;
  size_t count;
} path_list;

// A rule in Make's syntax: `target` depends on the inputs, of which all but the first may vanish.
bool emit_depfile(text *out, const char *target, path_list inputs, const char **problem);

#endif
