// Files where there is only the C library. Nothing can be mapped, and every path is a plain file.
#include "parts.h"

#if SHAPE_STANDARD_C
#include <errno.h>

char *shape_path_resolve(const char *path) {
  return shape_path_join("", 0, path);
}

bool shape_path_examine(const char *path, shape_path_facts *facts) {
  (void)path, (void)facts;
  errno = ENOSYS;
  return false;
}

bool shape_path_remove(const char *path) {
  return remove(path) == 0;
}

FILE *shape_stream_open(const char *path) {
  return fopen(path, "rb");
}

shape_status shape_path_map(shape_file *file, const char *path, uint32_t align) {
  (void)file, (void)path, (void)align;
  return SHAPE_UNSUPPORTED;
}

shape_status shape_stream_map(shape_file *file, FILE *stream) {
  (void)file, (void)stream;
  return SHAPE_UNSUPPORTED;
}

void shape_system_unmap(const shape_file *file) {
  (void)file;
}

FILE *shape_stream_temporary(void) {
  return tmpfile();
}

bool shape_system_find_target(shape_output *out) {
  if (!out->name) {
    errno = ENOSYS;
    return false;
  }
  out->target = shape_path_resolve(out->name);
  return out->target != NULL;
}

FILE *shape_system_create(const char *path, const char *target) {
  (void)target;
  return fopen(path, "wbx");
}

bool shape_system_sync(FILE *stream) {
  (void)stream;
  return true;
}

bool shape_system_rename(const char *from, const char *to) {
  return rename(from, to) == 0;
}

#endif
