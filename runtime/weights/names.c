#include "names.h"

#include "utf8.h"

// Quotes as much as a message has room for.
static void blame(message *problem, span name, const char *cause) {
  char start[sizeof(phrase)] = "";
  memcpy(start, name.bytes, name.size < sizeof start ? name.size : sizeof start - 1);
  shape_message_add(problem, "the name %s %s", QUOTED(start), cause);
}

bool shape_name_check(span name, size_t *total, message *problem) {
  problem->length = 0;
  if (name.size > FORMAT_MAX_NAME_BYTES) {
    shape_message_add(problem, "a name has %zu bytes; the limit is %d", name.size,
                      FORMAT_MAX_NAME_BYTES);
    return false;
  }
  *total += name.size;
  if (*total > FORMAT_MAX_TOTAL_NAME_BYTES) {
    shape_message_add(problem, "its names pass the limit of %d MiB",
                      FORMAT_MAX_TOTAL_NAME_BYTES >> 20);
    return false;
  }
  if (!name.size) return true;
  const char *next = (const char *)name.bytes, *end = next + name.size;
  while (next < end) {
    int32_t character = unicode_next(&next, end);
    if (character > 0) continue;
    blame(problem, name, character == 0 ? "goes on after a NUL" : "is not UTF-8");
    return false;
  }
  return true;
}
