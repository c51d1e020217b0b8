// Messages are written into buffers of a fixed size, so that a failure can be told when no memory
// is left. The long parts of one, which are paths and names, are shortened to keep room for the
// cause.
#ifndef SHAPE_WEIGHTS_MESSAGE_H
#define SHAPE_WEIGHTS_MESSAGE_H

#include "stored.h"

#include <stdarg.h>
#include <stdio.h>

#if defined(__MINGW_PRINTF_FORMAT)
#define MESSAGE_FORMAT(index, first) __attribute__((format(__MINGW_PRINTF_FORMAT, index, first)))
#elif SHAPE_GNU
#define MESSAGE_FORMAT(index, first) __attribute__((format(printf, index, first)))
#else
#define MESSAGE_FORMAT(index, first)
#endif

// Starts as {0}. What does not fit is dropped.
typedef struct message {
  size_t length;
  char text[4096];
} message;

// A part of a message. It is returned by value, so its text lasts to the end of the statement.
typedef struct phrase {
  char text[768];
} phrase;

SHAPE_BEGIN_PRIVATE

void shape_message_add(message *out, const char *format, ...) MESSAGE_FORMAT(2, 3);
void shape_message_vadd(message *out, const char *format, va_list arguments) MESSAGE_FORMAT(2, 0);

phrase shape_phrase_name(const char *name); // in double quotes, with JSON's escapes
phrase shape_phrase_path(const char *path);
phrase shape_phrase_extents(const int64_t *extents, int rank); // as in [32, 64]

SHAPE_END_PRIVATE

#define QUOTED(name) shape_phrase_name(name).text
#define PATH(path) shape_phrase_path(path).text
#define EXTENTS(extents, rank) shape_phrase_extents(extents, rank).text

#endif
