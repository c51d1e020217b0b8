// Stands in for json.c, safetensors.c and index.c in a build without jansson.
#include "shard.h"

static bool lacks_jansson(const shard *file, const char *format) {
  return shape_shard_fail_as(file, SHAPE_UNSUPPORTED,
                             "reading %s needs jansson, and shapec was built without it; install "
                             "libjansson-dev and build shapec again",
                             format);
}

bool shape_read_safetensors(shard *file) {
  return lacks_jansson(file, "safetensors");
}

bool shape_read_index(shard *file) {
  return lacks_jansson(file, "an index of shards");
}
