// The tool's outputs: those of the layer for files, with their errors reported, and with nothing
// left behind if the program is stopped or an input changes under it. One is open at a time.
#ifndef SHAPEC_SUPPORT_OUTPUT_H
#define SHAPEC_SUPPORT_OUTPUT_H

#include "file/file.h"

typedef shape_output output;

// `path` is NULL for standard output. Functions that return false have reported why.
bool output_open(output *out, const char *path);
bool output_commit(output *out);
void output_discard(output *out);

// All three steps at once.
bool output_write(const char *path, const char *bytes, size_t length);

// The size of the file system that the output goes to, or 0 if it is unknown or there is none.
uint64_t output_disk_bytes(const output *out);

// Call this for each file as it is mapped, with the size of the mapping. If the file is cut short
// or written to later, the fault on reading it, or else the commit of an output, becomes an error
// that names it.
void output_watch_input(const char *path, uint64_t bytes);

// Whether writing to `path` would replace the file that `other` names, or will name once it exists.
bool output_would_replace(const char *path, const char *other);

#endif
