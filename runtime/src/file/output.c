// Writes a file whole or not at all: under a name that nothing else has, and then renamed.
#include "parts.h"

#if __STDC_HOSTED__
#include <errno.h>
#include <stdlib.h>

enum { NAME_TRIES = 10000 };

static bool create_temporary(shape_output *out) {
  size_t folder = shape_path_folder_length(out->target);
  for (int number = 0; number < NAME_TRIES; number++) {
    char name[32];
    snprintf(name, sizeof name, ".shape-%d.tmp", number);
    char *path = shape_path_join(out->target, folder, name);
    if (!path) return false;
    out->stream = shape_system_create(path, out->target);
    if (out->stream) {
      out->temporary = path;
      return true;
    }
    int cause = errno;
    free(path);
    errno = cause;
    if (cause != EEXIST) return false;
  }
  return false;
}

static void forget_paths(shape_output *out) {
  char *temporary = out->temporary;
  out->temporary = NULL; // first, since the tool's signal handler reads it
  free(temporary);
  free(out->target);
  out->target = NULL;
}

void shape_output_discard(shape_output *out) {
  int cause = errno;
  if (out->stream) fclose(out->stream);
  out->stream = NULL;
  if (out->temporary) shape_path_remove(out->temporary);
  forget_paths(out);
  errno = cause;
}

bool shape_output_open(shape_output *out, const char *path) {
  *out = (shape_output){.name = path};
  if (shape_system_find_target(out) && (out->stream || create_temporary(out))) {
    errno = 0;
    return true;
  }
  shape_output_discard(out);
  return false;
}

char *shape_output_target(const char *path) {
  shape_output out = {.name = path};
  char *target = NULL;
  if (shape_system_find_target(&out)) {
    target = out.target;
    out.target = NULL;
  }
  shape_output_discard(&out);
  return target;
}

static bool finish(shape_output *out) {
  FILE *stream = out->stream;
  if (ferror(stream) || fflush(stream) != 0) return false;
  if (out->temporary && !shape_system_sync(stream)) return false;
  out->stream = NULL;
  if (fclose(stream) != 0) return false;
  return !out->temporary || shape_system_rename(out->temporary, out->target);
}

bool shape_output_commit(shape_output *out) {
  if (finish(out)) {
    forget_paths(out);
    return true;
  }
  if (errno == 0) errno = EIO;
  shape_output_discard(out);
  return false;
}

shape_status shape_output_write(const char *path, shape_writer *writer, const void *context) {
  if (!path) return SHAPE_BAD_ARGUMENT;
  shape_output out;
  if (!shape_output_open(&out, path)) return errno == ENOMEM ? SHAPE_NO_MEMORY : SHAPE_IO_ERROR;
  if (writer(out.stream, context)) return shape_output_commit(&out) ? SHAPE_OK : SHAPE_IO_ERROR;
  shape_output_discard(&out);
  return SHAPE_IO_ERROR;
}

#endif
