// Writing files on POSIX systems.
//
// Links are followed one at a time, because two kinds need care. One may lead to a file that does
// not exist yet, which is then the target. And one may stand for an open descriptor, as /dev/stdout
// does: the file behind that belongs to whoever opened it, perhaps to append to it.
#include "parts.h"

#if SHAPE_POSIX
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, LINK_BYTES = 4096 };

// Takes over `descriptor`, which may be -1 after a failure.
static FILE *stream_of(int descriptor) {
  if (descriptor < 0) return NULL;
  FILE *stream = fdopen(descriptor, "wb");
  int cause = errno;
  if (!stream) close(descriptor);
  errno = cause;
  return stream;
}

// A copy shares the descriptor's position, and can be closed like any other stream.
static FILE *share_descriptor(int descriptor) {
  if (descriptor == STDOUT_FILENO) fflush(stdout);
  return stream_of(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
}

static bool is_same_node(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// The descriptor of this process that `path` names, such as 1 for /dev/fd/1, or else -1.
static int own_descriptor(const char *path) {
  static const char *const listings[] = {"/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"};
  size_t folder_length = shape_path_folder_length(path);
  const char *name = path + folder_length;
  size_t digits = strspn(name, "0123456789");
  if (digits == 0 || digits > 9 || name[digits]) return -1;

  char *folder_path = shape_path_join(path, folder_length, ".");
  struct stat folder, listing;
  bool has_folder = folder_path && stat(folder_path, &folder) == 0;
  free(folder_path);
  for (size_t i = 0; has_folder && i < sizeof listings / sizeof *listings; i++)
    if (stat(listings[i], &listing) == 0 && is_same_node(&folder, &listing))
      return (int)strtol(name, NULL, 10);
  return -1;
}

// Whether a link is one of those by which Linux shows what another process has open.
static bool is_foreign_descriptor(const struct stat *link) {
  struct stat proc;
  return lstat("/proc/self", &proc) == 0 && proc.st_dev == link->st_dev;
}

// Puts where the link `*path` leads in its place.
static bool follow_link(char **path) {
  char content[LINK_BYTES + 1];
  ssize_t length = readlink(*path, content, LINK_BYTES);
  if (length == LINK_BYTES) errno = ENAMETOOLONG;
  if (length < 0 || length == LINK_BYTES) return false;
  content[length] = '\0';
  size_t folder_length = shape_path_is_absolute(content) ? 0 : shape_path_folder_length(*path);
  char *next = shape_path_join(*path, folder_length, content);
  if (!next) return false;
  free(*path);
  *path = next;
  return true;
}

static bool write_in_place(shape_output *out, FILE *stream) {
  int cause = errno;
  free(out->target);
  out->target = NULL;
  out->stream = stream;
  errno = cause;
  return stream != NULL;
}

bool shape_system_find_target(shape_output *out) {
  if (!out->name) return write_in_place(out, share_descriptor(STDOUT_FILENO));
  out->target = strdup(out->name);
  if (!out->target) return false;
  for (int links = 0; links <= MOST_LINKS; links++) {
    int descriptor = own_descriptor(out->target);
    if (descriptor >= 0) return write_in_place(out, share_descriptor(descriptor));

    struct stat old;
    if (lstat(out->target, &old) != 0) return errno == ENOENT;
    if (S_ISREG(old.st_mode)) return true;
    if (!S_ISLNK(old.st_mode))
      return write_in_place(out, stream_of(open(out->target, O_WRONLY | O_CLOEXEC)));
    if (is_foreign_descriptor(&old))
      return write_in_place(out, stream_of(open(out->target, O_WRONLY | O_APPEND | O_CLOEXEC)));
    if (!follow_link(&out->target)) return false;
  }
  errno = ELOOP;
  return false;
}

// Only root may give a file away, and some file systems have neither owners nor permissions. The
// bytes matter more, so the callers go on after a failure.
static bool copy_owner(int descriptor, const struct stat *old) {
  return fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
         fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
}

FILE *shape_system_create(const char *path, const char *target) {
  struct stat old;
  bool replaces = stat(target, &old) == 0;
  mode_t mode = replaces ? 0600 : 0666;
  int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) return NULL;
  if (replaces) {
    copy_owner(descriptor, &old);
    fchmod(descriptor, old.st_mode & 0777);
  }
  FILE *stream = stream_of(descriptor);
  if (!stream) unlink(path);
  return stream;
}

bool shape_system_sync(FILE *stream) {
  // These two errors mean that the file system has nothing to wait for.
  return fsync(fileno(stream)) == 0 || errno == EINVAL || errno == ENOTSUP;
}

bool shape_system_rename(const char *from, const char *to) {
  return rename(from, to) == 0;
}

bool shape_path_remove(const char *path) {
  return unlink(path) == 0;
}

#endif
