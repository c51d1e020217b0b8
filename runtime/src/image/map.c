// Maps a file read-only. The system aligns a mapping only to a page, so for a larger alignment
// a range with room to spare is reserved, and the file is mapped at the aligned address inside it.
#include "../posix.h"

#include "format.h"

#if __STDC_HOSTED__
#include <errno.h>

#if SHAPE_POSIX
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#elif defined(_WIN32)
#include <windows.h>
#endif

SHAPE_INLINE void *round_up(void *address, uint32_t align) {
  return (char *)address + ((0 - (uintptr_t)address) & (align - 1));
}

// Each system has a map_path, which takes a zeroed `file` and leaves it so for an empty one.
#if SHAPE_POSIX
static void unmap(const shape_file *file) {
  munmap(file->detail.start, file->detail.bytes);
}

static shape_status map_descriptor(shape_file *file, int descriptor, uint32_t align) {
  struct stat about;
  if (fstat(descriptor, &about) != 0) return SHAPE_IO_ERROR;
  if (!S_ISREG(about.st_mode)) {
    errno = S_ISDIR(about.st_mode) ? EISDIR : ENODEV;
    return SHAPE_IO_ERROR;
  }
  if ((uint64_t)about.st_size > PTRDIFF_MAX) return SHAPE_OVERFLOW;
  if (about.st_size == 0) return SHAPE_OK;

  size_t bytes = (size_t)about.st_size, spare = (long)align > sysconf(_SC_PAGESIZE) ? align : 0;
  void *start =
      mmap(NULL, bytes + spare, spare ? PROT_NONE : PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) return SHAPE_IO_ERROR;
  shape_file made = {start, bytes, {start, bytes + spare}};
  if (spare)
    made.data =
        mmap(round_up(start, align), bytes, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0);
  if (made.data == MAP_FAILED) {
    unmap(&made);
    return SHAPE_IO_ERROR;
  }
  *file = made;
  return SHAPE_OK;
}

static shape_status map_path(shape_file *file, const char *path, uint32_t align) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return SHAPE_IO_ERROR;
  shape_status status = map_descriptor(file, descriptor, align);
  int cause = errno;
  close(descriptor);
  errno = cause;
  return status;
}

#elif defined(_WIN32)
enum { VIEW_ALIGN = 1 << 16, VIEW_TRIES = 16 };

static void unmap(const shape_file *file) {
  UnmapViewOfFile(file->detail.start);
}

static shape_status fail_with_errno(void) {
  DWORD cause = GetLastError();
  errno = cause == ERROR_FILE_NOT_FOUND || cause == ERROR_PATH_NOT_FOUND     ? ENOENT
          : cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION ? EACCES
          : cause == ERROR_NOT_ENOUGH_MEMORY                                 ? ENOMEM
                                                                             : EIO;
  return SHAPE_IO_ERROR;
}

// A view cannot replace a reservation, and another thread may take the range once it is released.
static void *map_view(HANDLE mapping, size_t bytes, uint32_t align) {
  if (align <= VIEW_ALIGN) return MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
  void *view = NULL;
  for (int tries = 0; !view && tries < VIEW_TRIES; tries++) {
    void *range = VirtualAlloc(NULL, bytes + align, MEM_RESERVE, PAGE_NOACCESS);
    if (!range) return NULL;
    VirtualFree(range, 0, MEM_RELEASE);
    view = MapViewOfFileEx(mapping, FILE_MAP_READ, 0, 0, 0, round_up(range, align));
  }
  return view;
}

static shape_status map_handle(shape_file *file, HANDLE handle, uint32_t align) {
  LARGE_INTEGER size;
  if (!GetFileSizeEx(handle, &size)) return fail_with_errno();
  if ((uint64_t)size.QuadPart > PTRDIFF_MAX) return SHAPE_OVERFLOW;
  if (size.QuadPart == 0) return SHAPE_OK;
  HANDLE mapping = CreateFileMappingA(handle, NULL, PAGE_READONLY, 0, 0, NULL);
  if (!mapping) return fail_with_errno();
  size_t bytes = (size_t)size.QuadPart;
  void *view = map_view(mapping, bytes, align);
  shape_status status = view ? SHAPE_OK : fail_with_errno();
  CloseHandle(mapping);
  if (view) *file = (shape_file){view, bytes, {view, bytes}};
  return status;
}

static shape_status map_path(shape_file *file, const char *path, uint32_t align) {
  HANDLE handle = CreateFileA(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
  if (handle == INVALID_HANDLE_VALUE) return fail_with_errno();
  shape_status status = map_handle(file, handle, align);
  CloseHandle(handle);
  return status;
}

#else
static void unmap(const shape_file *file) {
  (void)file;
}

static shape_status map_path(shape_file *file, const char *path, uint32_t align) {
  (void)file, (void)path, (void)align;
  return SHAPE_UNSUPPORTED;
}
#endif

shape_status shape_file_open(shape_file *file, const char *path) {
  if (!file || !path) return SHAPE_BAD_ARGUMENT;
  shape_file mapped = {0};
  shape_status status = map_path(&mapped, path, 1);
  if (!status) *file = mapped;
  return status;
}

void shape_file_close(shape_file *file) {
  if (!file || !file->detail.start) return;
  unmap(file);
  *file = (shape_file){0};
}

shape_status shape_image_map(const void **model, const shape_image_type *type, shape_file *file,
                             const char *path) {
  if (!file || !path) return SHAPE_BAD_ARGUMENT;
  shape_file mapped = {0};
  shape_status status = map_path(&mapped, path, type->align);
  if (!status) status = shape_image_open(model, type, mapped.data, mapped.bytes);
  if (status)
    shape_file_close(&mapped);
  else
    *file = mapped;
  return status;
}

#endif
