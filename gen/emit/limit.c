// The limit on the size of a header or a description.
#include "emit/emitter.h"

#include "support/language_limits.h"

bool emit_is_full(const emitter *e) {
  return e->out->length > LIMIT_OUTPUT_BYTES;
}

bool emit_finish(const emitter *e, const char **problem) {
  SHAPE_STATIC_ASSERT(LIMIT_OUTPUT_BYTES == 512 << 20, "the message states the limit");
  if (emit_is_full(e)) *problem = "the output would pass the limit of 512 MiB";
  return !emit_is_full(e);
}
