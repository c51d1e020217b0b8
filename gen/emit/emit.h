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

// Make needs a colon in a path escaped, and CMake 3.25 takes that escape for a folder.
typedef enum { DEPFILE_FOR_MAKE, DEPFILE_FOR_CMAKE } depfile_reader;

// A rule in Make's syntax: `target` depends on the inputs, of which all but the first may vanish.
bool emit_depfile(text *out, depfile_reader reader, const char *target, path_list inputs,
                  const char **problem);

#endif
