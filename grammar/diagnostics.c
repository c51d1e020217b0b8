// Columns count characters from 1. The caret is placed by the width that they take on a terminal,
// and a long line is shown only around it.
#include "diagnostics.h"

#include "support/language_limits.h"
#include "support/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CONTEXT_BYTES = 100, TAB_WIDTH = 4 };

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define GREEN "\033[1;32m"
#define CYAN "\033[1;36m"
#define PLAIN "\033[0m"

typedef struct {
  size_t line, column;
  const char *begin, *end; // of the line, without its ending
} position;

diagnostics diagnostics_for_terminal(void) {
  const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
  bool wanted = !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
  return (diagnostics){stderr, wanted && isatty(STDERR_FILENO), 0};
}

static position locate(location where) {
  const char *bytes = where.file->bytes, *target = bytes + where.begin;
  position found = {1, 1, bytes, target};
  for (const char *p = bytes; p < target; p++) {
    if (*p != '\n' && (*p != '\r' || p[1] == '\n')) continue;
    found.line++;
    found.begin = p + 1;
  }
  for (const char *p = found.begin; p < target; found.column++) unicode_next(&p, target);
  while (found.end < bytes + where.file->length && *found.end != '\n' && *found.end != '\r')
    found.end++;
  return found;
}

// Close enough without a locale: combining marks take no room, East Asian scripts and emoji two.
static int width_of(int32_t c) {
  if (c >= 0x300 && c < 0x370) return 0;
  bool wide = (c >= 0x2e80 && c < 0xa4d0) || (c >= 0xac00 && c < 0xd7a4) ||
              (c >= 0xff01 && c < 0xff61) || c >= 0x1f300;
  return wide ? 2 : 1;
}

static void add_style(text *out, const diagnostics *report, const char *style) {
  if (report->colour) text_add(out, style);
}

// Adds the character at `*cursor` as it is shown, and gives its width.
static int add_shown(text *out, const char **cursor, const char *end) {
  int32_t character = unicode_next(cursor, end);
  if (character == '\t') {
    text_format(out, "%*s", TAB_WIDTH, "");
    return TAB_WIDTH;
  }
  if (!unicode_is_printable(character)) character = UNICODE_REPLACEMENT;
  unicode_add(out, character);
  return width_of(character);
}

static void add_excerpt(text *out, const diagnostics *report, location where, position at) {
  const char *first = where.file->bytes + where.begin, *last = where.file->bytes + where.end;
  const char *cursor = first - at.begin > CONTEXT_BYTES ? first - CONTEXT_BYTES : at.begin;
  while (cursor > at.begin && cursor < first && (*cursor & 0xc0) == 0x80) cursor++;
  int before = cursor > at.begin ? 3 : 0, marked = 0;
  text_format(out, "%5zu | %s", at.line, before ? "..." : "");
  while (cursor < first) before += add_shown(out, &cursor, at.end);
  while (cursor < at.end && cursor - first < CONTEXT_BYTES) {
    bool inside = cursor < last;
    int width = add_shown(out, &cursor, at.end);
    if (inside) marked += width;
  }
  int gutter = snprintf(NULL, 0, "%5zu", at.line);
  text_format(out, "%s\n%*s | %*s", cursor < at.end ? "..." : "", gutter, "", before, "");
  add_style(out, report, GREEN);
  text_add(out, "^");
  for (int i = 1; i < marked; i++) text_add(out, "~");
  add_style(out, report, PLAIN);
  text_add(out, "\n");
}

PRINTF_LIKE(4, 0)
static void print(const diagnostics *report, location where, bool is_error, const char *format,
                  va_list arguments) {
  if (!report->stream || diagnostics_are_full(report)) return;
  text out = {0}, message = {0};
  position at = where.file ? locate(where) : (position){0};
  add_style(&out, report, BOLD);
  unicode_add_printable(&out, where.file ? where.file->path : "shapec");
  if (where.file) text_format(&out, ":%zu:%zu", at.line, at.column);
  text_add(&out, ": ");
  add_style(&out, report, is_error ? RED : CYAN);
  text_add(&out, is_error ? "error: " : "note: ");
  add_style(&out, report, is_error ? PLAIN BOLD : PLAIN);
  text_vformat(&message, format, arguments);
  unicode_add_printable(&out, message.bytes);
  add_style(&out, report, PLAIN);
  text_add(&out, "\n");
  if (where.file) add_excerpt(&out, report, where, at);
  fputs(out.bytes, report->stream);
  text_free(&out);
  text_free(&message);
}

void diagnostics_verror(diagnostics *report, location where, const char *format,
                        va_list arguments) {
  if (report->errors++ == LIMIT_ERRORS && report->stream)
    fprintf(report->stream, "shapec: stopping after %d errors\n", LIMIT_ERRORS);
  print(report, where, true, format, arguments);
}

void diagnostics_error(diagnostics *report, location where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diagnostics_verror(report, where, format, arguments);
  va_end(arguments);
}

void diagnostics_note(diagnostics *report, location where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print(report, where, false, format, arguments);
  va_end(arguments);
}

bool diagnostics_are_full(const diagnostics *report) {
  return report->errors > LIMIT_ERRORS;
}
