// The dependencies of an output, in the syntax that Make, Ninja and CMake all read.
#include "emit/emit.h"

#include "file/file.h"

#include <string.h>

// False for a path that the format cannot hold.
static bool add_path(text *out, depfile_reader reader, const char *path) {
  size_t backslashes = 0;
  for (const char *p = path; *p; p++) {
    if (*p == '\n' || *p == '\r') return false;
    if (*p == ' ' || *p == '\t')
      for (size_t i = 0; i < backslashes; i++) text_add(out, "\\");
    bool ends_drive = p == path + 1 && shape_path_is_absolute(path) && *path != '/';
    bool escapes_colon = *p == ':' && reader == DEPFILE_FOR_MAKE && !ends_drive;
    if (strchr(" \t#", *p) || escapes_colon) text_add(out, "\\");
    if (*p == '$') text_add(out, "$");
    text_add_bytes(out, p, 1);
    backslashes = *p == '\\' ? backslashes + 1 : 0;
  }
  return backslashes == 0;
}

bool emit_depfile(text *out, depfile_reader reader, const char *target, path_list inputs,
                  const char **problem) {
  bool ok = add_path(out, reader, target);
  text_add(out, ":");
  for (size_t i = 0; i < inputs.count; i++) {
    text_add(out, i ? " \\\n  " : " ");
    ok &= add_path(out, reader, inputs.items[i]);
  }
  text_add(out, "\n");
  // An empty rule for each later input lets Make go on once the file is deleted.
  for (size_t i = 1; i < inputs.count; i++) {
    add_path(out, reader, inputs.items[i]);
    text_add(out, ": \n"); // CMake 3.21 and 3.22 refuse a rule that ends at its colon
  }
  if (!ok) *problem = "a depfile cannot hold a path with a line break or a backslash at its end";
  return ok;
}
