// The one layer for files, under the runtime, the weight readers and the tool. Nothing above it
// calls the operating system. It is written once for each system, in posix.c, windows.c and
// standard.c; output.c and path.c hold what they have in common.
//
// Paths are UTF-8. On Windows, one that is not valid UTF-8 is read in the process's code page. When
// a function fails, errno says why.
#ifndef SHAPE_FILE_FILE_H
#define SHAPE_FILE_FILE_H

#include <shape/image.h>

#if __STDC_HOSTED__
#include <stdio.h>

SHAPE_BEGIN_PRIVATE

// Paths

bool shape_path_is_separator(char letter);
bool shape_path_is_absolute(const char *path); // on Windows, also one with only a drive or a root

// The length of the folder that begins `path`, with its last separator: 2 for "a/b", 0 for "b".
size_t shape_path_folder_length(const char *path);

// The absolute path of a file or folder that exists, with every link followed. The caller frees it.
char *shape_path_resolve(const char *path);

typedef enum shape_path_kind {
  SHAPE_PATH_FILE,
  SHAPE_PATH_FOLDER,
  SHAPE_PATH_OTHER // a pipe or a device
} shape_path_kind;

typedef struct shape_path_facts {
  shape_path_kind kind;
  uint64_t bytes;
  uint64_t volume, number; // together they tell files apart, whatever their paths
  uint64_t written;        // the time of the last write, in the system's own units
} shape_path_facts;

// Follows links. False if there is nothing at `path`.
bool shape_path_examine(const char *path, shape_path_facts *facts);

bool shape_path_remove(const char *path);

// Reading

FILE *shape_stream_open(const char *path);

// Map a whole regular file read-only, at a multiple of `align` (a power of two) and of the page
// size. An empty one gives NULL and 0 bytes. No descriptor stays open, and shape_file_close ends
// the mapping. They leave `file` alone if they fail; errno is EISDIR for a folder, and ENODEV for
// a pipe or a device.
shape_status shape_path_map(shape_file *file, const char *path, uint32_t align);
shape_status shape_stream_map(shape_file *file, FILE *stream); // it may be closed afterwards

// A file in TMPDIR, or where else the system keeps such files. It vanishes once it is neither open
// nor mapped.
FILE *shape_stream_temporary(void);

// Writing

// A file is written beside its target and takes the target's place only when it is whole and on
// the disk, with the target's permissions and, where that is allowed, its owner. Programs that have
// the old file open or mapped keep its bytes. A link is followed, and stays a link. A pipe, a
// device or an open descriptor such as /dev/stdout is written where it stands.
typedef struct shape_output {
  FILE *stream;     // write here; shape_output_commit finds any error
  const char *name; // as it was given
  char *target;     // the file that will be replaced; NULL when writing in place
  char *temporary;  // the file that is being written; NULL when writing in place
} shape_output;

// `path` is NULL for standard output. After a failure there is nothing to discard.
bool shape_output_open(shape_output *out, const char *path);
bool shape_output_commit(shape_output *out);
void shape_output_discard(shape_output *out); // keeps errno

// The file that an output to `path`, where there is nothing yet, would create. The caller frees it.
char *shape_output_target(const char *path);

// Writes the contents. Returns false, with errno set, if it could not.
typedef bool shape_writer(FILE *stream, const void *context);

// Opens, writes and commits.
shape_status shape_output_write(const char *path, shape_writer *writer, const void *context);

SHAPE_END_PRIVATE

#endif
#endif
