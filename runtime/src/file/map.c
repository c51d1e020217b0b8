// The public face of mapped files.
#include "parts.h"

#if __STDC_HOSTED__

shape_status shape_file_open(shape_file *file, const char *path) {
  if (!file || !path) return SHAPE_BAD_ARGUMENT;
  return shape_path_map(file, path, 1);
}

void shape_file_close(shape_file *file) {
  if (!file || !file->detail.start) return;
  shape_system_unmap(file);
  *file = (shape_file){0};
}

#endif
