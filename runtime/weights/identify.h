// Tells a file's format from its content, and from its extension where that leaves a doubt.
#ifndef SHAPE_WEIGHTS_IDENTIFY_H
#define SHAPE_WEIGHTS_IDENTIFY_H

#include "stored.h"

#define LFS_POINTER_MARK "version https://git-lfs"
#define LFS_POINTER_CAUSE "this is a Git LFS pointer, not the file itself; run `git lfs pull`"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef enum {
  FILE_UNKNOWN,
  FILE_INDEX, // of shards, in JSON
  FILE_NPY,
  FILE_GGUF,
  FILE_TFLITE,
  FILE_SAFETENSORS,
  FILE_ONNX
} file_format;

// Whether this library reads it. Only the command reads the others.
static inline bool format_is_checkpoint(file_format format) {
  return format == FILE_INDEX || format == FILE_GGUF || format == FILE_SAFETENSORS;
}

SHAPE_BEGIN_PRIVATE

file_format shape_identify(const char *path, span bytes);
const char *shape_format_name(file_format format);

// If the file is one that is often mistaken for weights, what it is and what to do; otherwise NULL.
// Ask only after reading it as `format` has failed, since safetensors begins with a length, which
// may look like the short mark of any of them.
const char *shape_identify_impostor(file_format format, span bytes);

SHAPE_END_PRIVATE

#endif
