// The new file is written beside its target, under a name that nothing else has, and then renamed
// over it. On POSIX systems the target keeps its permissions, a link stays a link, and a pipe or a
// device is written directly.
#include "posix.h"

#include "replace.h"

#if __STDC_HOSTED__
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#if SHAPE_POSIX
#include <sys/stat.h>
#include <unistd.h>
#elif defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>
#endif

enum { NAME_BYTES = 32, NAME_TRIES = 10000 };

#ifdef _WIN32
static bool is_separator(char letter) {
  return letter == '/' || letter == '\\' || letter == ':';
}

// The "x" of fopen is missing from older C libraries here.
static FILE *create_new(const char *path) {
  int descriptor = _open(path, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
  return descriptor < 0 ? NULL : _fdopen(descriptor, "wb");
}

static bool rename_over(const char *from, const char *to) {
  if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING)) return true;
  errno = EACCES;
  return false;
}
#else
static bool is_separator(char letter) {
  return letter == '/';
}

static FILE *create_new(const char *path) {
  return fopen(path, "wbx");
}

static bool rename_over(const char *from, const char *to) {
  return rename(from, to) == 0;
}
#endif

// `name` has room for `target` and NAME_BYTES more.
static FILE *create_beside(const char *target, char *name) {
  size_t folder = strlen(target);
  while (folder > 0 && !is_separator(target[folder - 1])) folder--;
  memcpy(name, target, strlen(target) + 1);
  for (int number = 0; number < NAME_TRIES; number++) {
    snprintf(name + folder, NAME_BYTES, ".shape-%d.tmp", number);
    FILE *stream = create_new(name);
    if (stream || errno != EEXIST) return stream;
  }
  return NULL;
}

static bool write_and_close(FILE *stream, shape_writer *writer, const void *context) {
  bool written = writer(stream, context) && !ferror(stream);
  int cause = errno;
  if (written) return fclose(stream) == 0;
  fclose(stream);
  errno = cause;
  return false;
}

static void keep_permissions(FILE *stream, const char *target) {
#if SHAPE_POSIX
  struct stat old;
  // Some file systems have no permissions, and the bytes matter more.
  if (stat(target, &old) == 0) fchmod(fileno(stream), old.st_mode & 0777);
#else
  (void)stream, (void)target;
#endif
}

static shape_status replace(const char *target, shape_writer *writer, const void *context) {
  char *name = malloc(strlen(target) + NAME_BYTES);
  if (!name) return SHAPE_NO_MEMORY;
  FILE *stream = create_beside(target, name);
  bool created = stream != NULL;
  if (created) keep_permissions(stream, target);
  bool done = created && write_and_close(stream, writer, context) && rename_over(name, target);
  int cause = errno;
  if (created && !done) remove(name);
  free(name);
  errno = cause;
  return done ? SHAPE_OK : SHAPE_IO_ERROR;
}

shape_status shape_replace_file(const char *path, shape_writer *writer, const void *context) {
  if (!path) return SHAPE_BAD_ARGUMENT;
#if SHAPE_POSIX
  struct stat old;
  if (stat(path, &old) != 0) return replace(path, writer, context);
  if (!S_ISREG(old.st_mode)) {
    FILE *stream = fopen(path, "wb");
    return stream && write_and_close(stream, writer, context) ? SHAPE_OK : SHAPE_IO_ERROR;
  }
  char *target = realpath(path, NULL);
  if (!target) return SHAPE_IO_ERROR;
  shape_status status = replace(target, writer, context);
  int cause = errno;
  free(target);
  errno = cause;
  return status;
#else
  return replace(path, writer, context);
#endif
}

#endif
