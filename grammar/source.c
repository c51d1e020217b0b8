#include "source.h"

#include "file/file.h"
#include "support/language_limits.h"
#include "support/text.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool starts_with(const char *bytes, size_t length, const char *mark) {
  return length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

const source *source_from_bytes(pool *memory, const char *path, const char *bytes, size_t length,
                                const char **problem) {
  if (length > LIMIT_SOURCE_BYTES) {
    *problem =
        pool_format(memory, "it is larger than the limit of %d MiB", LIMIT_SOURCE_BYTES >> 20);
    return NULL;
  }
  if (starts_with(bytes, length, "\xff\xfe") || starts_with(bytes, length, "\xfe\xff")) {
    *problem = "it is UTF-16; save it as UTF-8";
    return NULL;
  }
  if (starts_with(bytes, length, "\xef\xbb\xbf")) {
    bytes += 3;
    length -= 3;
  }
  source *file = POOL_NEW(memory, source);
  *file = (source){path, pool_copy(memory, bytes, length), length};
  return file;
}

const source *source_read(pool *memory, const char *path, const char **problem) {
  FILE *stream = shape_stream_open(path);
  if (!stream) {
    *problem = strerror(errno);
    return NULL;
  }
  text content = {0};
  char chunk[16384];
  size_t length;
  do {
    length = fread(chunk, 1, sizeof chunk, stream);
    text_add_bytes(&content, chunk, length);
  } while (length == sizeof chunk && content.length <= LIMIT_SOURCE_BYTES);

  const source *file = NULL;
  if (ferror(stream))
    *problem = strerror(errno);
  else
    file = source_from_bytes(memory, path, content.bytes, content.length, problem);
  fclose(stream);
  text_free(&content);
  return file;
}
