// A file is written beside its target and renamed over it. The temporary file's name is the
// program's one global, because a signal handler must find it.
#include "support/output.h"

#include "support/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *volatile unfinished;

static void remove_unfinished(void) {
  if (unfinished) unlink(unfinished);
}

static void stop_on_signal(int number) {
  remove_unfinished();
  signal(number, SIG_DFL);
  raise(number);
}

static void guard_against_stops(void) {
  static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < COUNT_OF(stops); i++)
    if (signal(stops[i], stop_on_signal) == SIG_IGN) signal(stops[i], SIG_IGN);
  // A closed pipe or a file size limit then fails the write, and that is reported.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  atexit(remove_unfinished);
}

static void release(output *out) {
  char *temporary = unfinished;
  unfinished = NULL;
  free(temporary);
  free(out->target);
  out->target = NULL;
  out->stream = NULL;
}

static bool fail(output *out) {
  fprintf(stderr, "shapec: error: cannot write %s: %s\n", out->name, strerror(errno ? errno : EIO));
  output_discard(out);
  return false;
}

static mode_t default_mode(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

static FILE *open_temporary(const char *target, mode_t mode) {
  const char *slash = strrchr(target, '/');
  text name = {0};
  text_add_bytes(&name, target, slash ? (size_t)(slash + 1 - target) : 0);
  text_add(&name, ".shapec-XXXXXX");
  int descriptor = mkstemp(name.bytes);
  if (descriptor < 0) {
    text_free(&name);
    return NULL;
  }
  unfinished = name.bytes;
  fchmod(descriptor, mode); // some file systems have no modes, and the bytes matter more
  return fdopen(descriptor, "wb");
}

bool output_open(output *out, const char *path) {
  guard_against_stops();
  *out = (output){.name = path ? path : "standard output"};
  struct stat old;
  bool exists = path && stat(path, &old) == 0;
  if (!path) {
    int copy = dup(STDOUT_FILENO); // so that it is closed like any other stream
    if (copy >= 0) out->stream = fdopen(copy, "wb");
  } else if (exists && !S_ISREG(old.st_mode)) {
    out->stream = fopen(path, "wb");
  } else {
    out->target = exists ? realpath(path, NULL) : strdup(path); // a link stays a link
    if (out->target)
      out->stream = open_temporary(out->target, exists ? old.st_mode & 0777 : default_mode());
  }
  if (!out->stream) return fail(out);
  errno = 0;
  return true;
}

bool output_commit(output *out) {
  if (ferror(out->stream) || fflush(out->stream) != 0) return fail(out);
  FILE *stream = out->stream;
  out->stream = NULL;
  if (fclose(stream) != 0) return fail(out);
  if (out->target && rename(unfinished, out->target) != 0) return fail(out);
  release(out);
  return true;
}

void output_discard(output *out) {
  if (out->stream) fclose(out->stream);
  remove_unfinished();
  release(out);
}

bool output_write(const char *path, const char *bytes, size_t length) {
  output out;
  if (!output_open(&out, path)) return false;
  if (length) fwrite(bytes, 1, length, out.stream);
  return output_commit(&out);
}
