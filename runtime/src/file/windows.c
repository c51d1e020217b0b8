// Files on Windows. Every call takes a wide path, since the narrow ones hold only the letters of
// one code page.
#include "parts.h"

#if SHAPE_WINDOWS
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { VIEW_ALIGN = 1 << 16, VIEW_TRIES = 16 };
#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

// Sets errno from the system's last error. Always false.
static bool fail(void) {
  switch (GetLastError()) {
  case ERROR_FILE_NOT_FOUND:
  case ERROR_PATH_NOT_FOUND:
  case ERROR_INVALID_DRIVE: errno = ENOENT; break;
  case ERROR_FILE_EXISTS:
  case ERROR_ALREADY_EXISTS: errno = EEXIST; break;
  case ERROR_ACCESS_DENIED:
  case ERROR_SHARING_VIOLATION:
  case ERROR_USER_MAPPED_FILE: errno = EACCES; break;
  case ERROR_INVALID_NAME: errno = EINVAL; break;
  case ERROR_FILENAME_EXCED_RANGE: errno = ENAMETOOLONG; break;
  case ERROR_DISK_FULL: errno = ENOSPC; break;
  case ERROR_NOT_ENOUGH_MEMORY: errno = ENOMEM; break;
  default: errno = EIO; break;
  }
  return false;
}

// Paths

// These two give a string on the heap.
static wchar_t *widen(const char *path) {
  bool is_utf8 = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0) > 0;
  size_t room = strlen(path) + 1;
  wchar_t *wide = calloc(room, sizeof *wide);
  if (wide) MultiByteToWideChar(is_utf8 ? CP_UTF8 : CP_ACP, 0, path, -1, wide, (int)room);
  return wide;
}

static char *narrow(const wchar_t *wide) {
  int room = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
  char *path = calloc((size_t)room + 1, 1);
  if (path) WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, room, NULL, NULL);
  return path;
}

// NULL after a failure.
static HANDLE open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags) {
  wchar_t *wide = widen(path);
  if (!wide) return NULL;
  HANDLE handle = CreateFileW(wide, access, SHARE_ALL, NULL, disposition, flags, NULL);
  if (handle == INVALID_HANDLE_VALUE) {
    fail();
    handle = NULL;
  }
  free(wide);
  return handle;
}

// Opens a folder too, and asks for no access to the contents.
static HANDLE open_to_examine(const char *path) {
  return open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

char *shape_path_resolve(const char *path) {
  HANDLE handle = open_to_examine(path);
  if (!handle) return NULL;
  DWORD room = GetFinalPathNameByHandleW(handle, NULL, 0, 0) + 1;
  wchar_t *wide = calloc(room, sizeof *wide);
  char *resolved = NULL;
  if (wide && (GetFinalPathNameByHandleW(handle, wide, room, 0) || fail())) resolved = narrow(wide);
  free(wide);
  CloseHandle(handle);
  return resolved;
}

bool shape_path_examine(const char *path, shape_path_facts *facts) {
  HANDLE handle = open_to_examine(path);
  if (!handle) return false;
  BY_HANDLE_FILE_INFORMATION about;
  *facts = (shape_path_facts){.kind = SHAPE_PATH_OTHER};
  if (GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &about)) {
    bool is_folder = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    facts->kind = is_folder ? SHAPE_PATH_FOLDER : SHAPE_PATH_FILE;
    facts->bytes = (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow;
    facts->volume = about.dwVolumeSerialNumber;
    facts->number = (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow;
    FILETIME written = about.ftLastWriteTime;
    facts->written = (uint64_t)written.dwHighDateTime << 32 | written.dwLowDateTime;
  }
  CloseHandle(handle);
  return true;
}

bool shape_path_remove(const char *path) {
  wchar_t *wide = widen(path);
  bool removed = wide && (DeleteFileW(wide) || fail());
  free(wide);
  return removed;
}

// Streams

// These two take over what they are given, which may be the sign of a failure.
static FILE *stream_of_descriptor(int descriptor, const char *mode) {
  if (descriptor < 0) return NULL;
  _setmode(descriptor, _O_BINARY);
  FILE *stream = _fdopen(descriptor, mode);
  if (!stream) _close(descriptor);
  return stream;
}

static FILE *stream_of_handle(HANDLE handle, const char *mode) {
  if (!handle) return NULL;
  int descriptor = _open_osfhandle((intptr_t)handle, 0);
  if (descriptor < 0) CloseHandle(handle);
  return stream_of_descriptor(descriptor, mode);
}

static HANDLE handle_of(FILE *stream) {
  return (HANDLE)_get_osfhandle(_fileno(stream));
}

// Windows calls it a denial of access when a folder is opened as a file.
static HANDLE open_to_read(const char *path) {
  HANDLE handle = open_handle(path, GENERIC_READ, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
  if (handle) return handle;
  int cause = errno;
  shape_path_facts facts;
  bool is_folder = shape_path_examine(path, &facts) && facts.kind == SHAPE_PATH_FOLDER;
  errno = is_folder ? EISDIR : cause;
  return NULL;
}

FILE *shape_stream_open(const char *path) {
  return stream_of_handle(open_to_read(path), "rb");
}

FILE *shape_stream_temporary(void) {
  wchar_t system_folder[MAX_PATH + 1], name[MAX_PATH + 1];
  const wchar_t *folder = _wgetenv(L"TMPDIR");
  if (!folder || !*folder)
    folder = GetTempPathW(MAX_PATH + 1, system_folder) ? system_folder : L".";
  if (!GetTempFileNameW(folder, L"shp", 0, name)) {
    fail();
    return NULL;
  }
  HANDLE handle = CreateFileW(name, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
  if (handle != INVALID_HANDLE_VALUE) return stream_of_handle(handle, "w+b");
  fail();
  DeleteFileW(name);
  return NULL;
}

// Mapping

void shape_system_unmap(const shape_file *file) {
  UnmapViewOfFile(file->detail.start);
}

// A view cannot replace a reservation, and another thread may take the range once it is released.
static void *map_view(HANDLE mapping, size_t bytes, uint32_t align) {
  if (align <= VIEW_ALIGN) return MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
  void *view = NULL;
  for (int tries = 0; !view && tries < VIEW_TRIES; tries++) {
    void *range = VirtualAlloc(NULL, bytes + align, MEM_RESERVE, PAGE_NOACCESS);
    if (!range) return NULL;
    VirtualFree(range, 0, MEM_RELEASE);
    view = MapViewOfFileEx(mapping, FILE_MAP_READ, 0, 0, 0, shape_address_round_up(range, align));
  }
  return view;
}

static bool map_bytes(shape_file *file, HANDLE handle, size_t bytes, uint32_t align) {
  HANDLE mapping = CreateFileMappingW(handle, NULL, PAGE_READONLY, 0, 0, NULL);
  if (!mapping) return fail();
  void *view = map_view(mapping, bytes, align);
  if (view)
    *file = (shape_file){view, bytes, {view, bytes}};
  else
    fail();
  CloseHandle(mapping);
  return view != NULL;
}

static shape_status map_handle(shape_file *file, HANDLE handle, uint32_t align) {
  LARGE_INTEGER size;
  if (GetFileType(handle) != FILE_TYPE_DISK || !GetFileSizeEx(handle, &size)) {
    errno = ENODEV;
    return SHAPE_IO_ERROR;
  }
  if ((uint64_t)size.QuadPart > PTRDIFF_MAX) return SHAPE_OVERFLOW;
  if (size.QuadPart > 0)
    return map_bytes(file, handle, (size_t)size.QuadPart, align) ? SHAPE_OK : SHAPE_IO_ERROR;
  *file = (shape_file){0};
  return SHAPE_OK;
}

shape_status shape_path_map(shape_file *file, const char *path, uint32_t align) {
  HANDLE handle = open_to_read(path);
  if (!handle) return SHAPE_IO_ERROR;
  shape_status status = map_handle(file, handle, align);
  CloseHandle(handle);
  return status;
}

shape_status shape_stream_map(shape_file *file, FILE *stream) {
  if (fflush(stream) != 0) return SHAPE_IO_ERROR;
  return map_handle(file, handle_of(stream), 1);
}

// Writing

// Opening a pipe only to examine it would use up its one connection, so it is known by its name.
static bool names_pipe(const char *path) {
  return _strnicmp(path, "\\\\.\\pipe\\", 9) == 0 || _strnicmp(path, "//./pipe/", 9) == 0;
}

bool shape_system_find_target(shape_output *out) {
  if (!out->name) {
    fflush(stdout);
    out->stream = stream_of_descriptor(_dup(_fileno(stdout)), "wb");
    return out->stream != NULL;
  }
  shape_path_facts facts = {.kind = SHAPE_PATH_OTHER};
  if (!names_pipe(out->name) && !shape_path_examine(out->name, &facts)) {
    out->target = shape_path_join("", 0, out->name);
    return out->target != NULL;
  }
  switch (facts.kind) {
  case SHAPE_PATH_FILE: out->target = shape_path_resolve(out->name); break;
  case SHAPE_PATH_FOLDER: errno = EISDIR; break;
  case SHAPE_PATH_OTHER:
    out->stream = stream_of_handle(open_handle(out->name, GENERIC_WRITE, OPEN_EXISTING, 0), "wb");
    break;
  }
  return out->target || out->stream;
}

FILE *shape_system_create(const char *path, const char *target) {
  (void)target; // the new file takes its permissions from the folder
  HANDLE handle = open_handle(path, GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL);
  return stream_of_handle(handle, "wb");
}

bool shape_system_sync(FILE *stream) {
  return FlushFileBuffers(handle_of(stream)) || fail();
}

bool shape_system_rename(const char *from, const char *to) {
  wchar_t *wide_from = widen(from), *wide_to = widen(to);
  bool renamed = wide_from && wide_to &&
                 (MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING) || fail());
  free(wide_from);
  free(wide_to);
  return renamed;
}

#endif
