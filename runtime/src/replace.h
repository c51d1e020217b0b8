// Writing a file whole or not at all.
#ifndef SHAPE_REPLACE_H
#define SHAPE_REPLACE_H

#include <shape/status.h>

#if __STDC_HOSTED__
#include <stdio.h>

// Writes the contents. Returns false, with errno set, if it could not.
typedef bool shape_writer(FILE *stream, const void *context);

// A file that is at `path` keeps its bytes unless this succeeds; programs that have it open or
// mapped keep them in any case. After SHAPE_IO_ERROR, errno says why.
shape_status shape_replace_file(const char *path, shape_writer *writer, const void *context);
#endif

#endif
