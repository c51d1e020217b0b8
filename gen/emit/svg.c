#include "emit/emit.h"

bool emit_svg(text *out, const program *file, const char **problem) {
  (void)out, (void)file;
  *problem = "--svg is not supported yet";
  return false;
}
