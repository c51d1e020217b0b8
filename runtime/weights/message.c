#include "message.h"

#include "utf8.h"

#include <inttypes.h>

void shape_message_vadd(message *out, const char *format, va_list arguments) {
  size_t room = sizeof out->text - out->length;
  int wanted = vsnprintf(out->text + out->length, room, format, arguments);
  if (wanted > 0) out->length += (size_t)wanted < room ? (size_t)wanted : room - 1;
}

void shape_message_add(message *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  shape_message_vadd(out, format, arguments);
  va_end(arguments);
}

phrase shape_phrase_name(const char *name) {
  phrase out = {"\""};
  size_t length = 1;
  const size_t most = sizeof out.text - sizeof "\\u0000...\"";
  const char *end = name + strlen(name);
  while (name < end && length <= most) {
    const char *start = name;
    int32_t character = unicode_next(&name, end);
    if (character == '"' || character == '\\') out.text[length++] = '\\';
    if (unicode_is_printable(character)) {
      while (start < name) out.text[length++] = *start++;
      continue;
    }
    if (character == UNICODE_INVALID) character = UNICODE_REPLACEMENT;
    length += (size_t)snprintf(out.text + length, sizeof "\\u0000", "\\u%04x", (uint16_t)character);
  }
  snprintf(out.text + length, sizeof out.text - length, "%s\"", name < end ? "..." : "");
  return out;
}

// The end of a path says the most.
phrase shape_phrase_path(const char *path) {
  phrase out;
  size_t length = strlen(path), most = sizeof out.text - sizeof "...";
  size_t dropped = length > most ? length - most : 0;
  snprintf(out.text, sizeof out.text, "%s%s", dropped ? "..." : "", path + dropped);
  return out;
}

phrase shape_phrase_extents(const int64_t *extents, int rank) {
  SHAPE_STATIC_ASSERT(sizeof(phrase) > SHAPE_MAX_RANK * sizeof ", -9223372036854775808", "it fits");
  phrase out = {"["};
  size_t length = 1;
  for (int axis = 0; axis < rank; axis++)
    length += (size_t)snprintf(out.text + length, sizeof out.text - length, "%s%" PRId64,
                               axis ? ", " : "", extents[axis]);
  out.text[length] = ']';
  return out;
}
