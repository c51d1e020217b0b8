// The dependencies of an output, escaped as gcc -M does, which Make, Ninja and CMake all read.
#include "emit/emit.h"

#include <string.h>

// False for a path that the format cannot hold.
static bool add_path(text *out, const char *path) {
  size_t backslashes = 0;
  for (const char *p = path; *p; p++) {
    if (*p == '\n' || *p == '\r') return false;
    if (*p == ' ' || *p == '\t')
      for (size_t i = 0; i < backslashes; i++) text_add(out, "\\");
    if (strchr(" \t#:", *p)) text_add(out, "\\");
    if (*p == '$') text_add(out, "$");
    text_add_bytes(out, p, 1);
    backslashes = *p == '\\' ? backslashes + 1 : 0;
  }
  return backslashes == 0;
}

bool emit_depfile(text *out, const char *target, path_list inputs, const char **problem) {
  bool ok = add_path(out, target);
  text_add(out, ":");
  for (size_t i = 0; i < inputs.count; i++) {
    text_add(out, i ? " \\\n  " : " ");
    ok &= add_path(out, inputs.items[i]);
  }
  text_add(out, "\n");
  // An empty rule for each later input lets Make go on once the file is deleted.
  for (size_t i = 1; i < inputs.count; i++) {
    add_path(out, inputs.items[i]);
    text_add(out, ": \n"); // CMake 3.21 and 3.22 refuse a rule that ends at its colon
  }
  if (!ok) *problem = "a depfile cannot hold a path with a line break or a backslash at its end";
  return ok;
}
