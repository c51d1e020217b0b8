// Reading files on POSIX systems.
#include "parts.h"

#if SHAPE_POSIX
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

char *shape_path_resolve(const char *path) {
  return realpath(path, NULL);
}

static uint64_t time_of_last_write(const struct stat *about) {
#ifdef __APPLE__
  long nanoseconds = about->st_mtimensec;
#else
  long nanoseconds = about->st_mtim.tv_nsec;
#endif
  return (uint64_t)about->st_mtime * 1000000000 + (uint64_t)nanoseconds;
}

bool shape_path_examine(const char *path, shape_path_facts *facts) {
  struct stat about;
  if (stat(path, &about) != 0) return false;
  facts->kind = SHAPE_PATH_OTHER;
  if (S_ISREG(about.st_mode)) facts->kind = SHAPE_PATH_FILE;
  if (S_ISDIR(about.st_mode)) facts->kind = SHAPE_PATH_FOLDER;
  facts->bytes = (uint64_t)about.st_size;
  facts->volume = (uint64_t)about.st_dev;
  facts->number = (uint64_t)about.st_ino;
  facts->written = time_of_last_write(&about);
  return true;
}

FILE *shape_stream_open(const char *path) {
  return fopen(path, "rb");
}

void shape_system_unmap(const shape_file *file) {
  munmap(file->detail.start, file->detail.bytes);
}

// The system aligns a mapping only to a page. For a larger alignment, a range with room to spare is
// reserved, and the file is mapped at the aligned address inside it.
static shape_status map_bytes(shape_file *file, int descriptor, size_t bytes, uint32_t align) {
  size_t spare = (long)align > sysconf(_SC_PAGESIZE) ? align : 0;
  int access = spare ? PROT_NONE : PROT_READ;
  void *start = mmap(NULL, bytes + spare, access, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) return SHAPE_IO_ERROR;
  shape_file made = {start, bytes, {start, bytes + spare}};
  if (spare) {
    void *aligned = shape_address_round_up(start, align);
    made.data = mmap(aligned, bytes, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0);
  }
  if (made.data == MAP_FAILED) {
    shape_system_unmap(&made);
    return SHAPE_IO_ERROR;
  }
  *file = made;
  return SHAPE_OK;
}

static shape_status map_descriptor(shape_file *file, int descriptor, uint32_t align) {
  struct stat about;
  if (fstat(descriptor, &about) != 0) return SHAPE_IO_ERROR;
  if (!S_ISREG(about.st_mode)) {
    errno = S_ISDIR(about.st_mode) ? EISDIR : ENODEV;
    return SHAPE_IO_ERROR;
  }
  if ((uint64_t)about.st_size > PTRDIFF_MAX) return SHAPE_OVERFLOW;
  if (about.st_size > 0) return map_bytes(file, descriptor, (size_t)about.st_size, align);
  *file = (shape_file){0};
  return SHAPE_OK;
}

shape_status shape_path_map(shape_file *file, const char *path, uint32_t align) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return SHAPE_IO_ERROR;
  shape_status status = map_descriptor(file, descriptor, align);
  int cause = errno;
  close(descriptor);
  errno = cause;
  return status;
}

shape_status shape_stream_map(shape_file *file, FILE *stream) {
  if (fflush(stream) != 0) return SHAPE_IO_ERROR;
  return map_descriptor(file, fileno(stream), 1);
}

FILE *shape_stream_temporary(void) {
  const char *folder = getenv("TMPDIR");
  if (!folder || !*folder) folder = "/tmp";
  char *path = shape_path_join(folder, strlen(folder), "/shape-XXXXXX");
  if (!path) return NULL;
  int descriptor = mkstemp(path);
  FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
  int cause = errno;
  if (descriptor >= 0) unlink(path);
  if (descriptor >= 0 && !stream) close(descriptor);
  free(path);
  errno = cause;
  return stream;
}

#endif
