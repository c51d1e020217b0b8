// Columns count characters from 1. The caret is placed by the width that they take on a terminal,
// and a long line is shown only around it.
#include "support/printer.h"

#include "support/process.h"
#include "support/unicode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CONTEXT_BYTES = 100, TAB_WIDTH = 4 };

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define GREEN "\033[1;32m"
#define MAGENTA "\033[1;35m"
#define CYAN "\033[1;36m"
#define PLAIN "\033[0m"

static const struct {
  const char *label, *label_style, *message_style;
} levels[] = {
    [SEVERITY_ERROR] = {"error: ", RED, PLAIN BOLD},
    [SEVERITY_WARNING] = {"warning: ", MAGENTA, PLAIN BOLD},
    [SEVERITY_NOTE] = {"note: ", CYAN, PLAIN},
    [SEVERITY_REMARK] = {"", "", PLAIN},
};

typedef struct {
  size_t line, column;
  const char *begin, *end; // of the line, without its ending
} position;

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

static void add_style(text *out, bool in_colour, const char *style) {
  if (in_colour) text_add(out, style);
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

static void add_excerpt(text *out, bool in_colour, location where, position at) {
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
  add_style(out, in_colour, GREEN);
  text_add(out, "^");
  for (int i = 1; i < marked; i++) text_add(out, "~");
  add_style(out, in_colour, PLAIN);
  text_add(out, "\n");
}

void printer_format(text *out, const diagnostic *record, bool in_colour) {
  location where = record->where;
  position at = where.file ? locate(where) : (position){0};
  if (record->path || record->level != SEVERITY_REMARK) {
    add_style(out, in_colour, BOLD);
    unicode_add_printable(out, record->path ? record->path : "shapec");
    if (where.file) text_format(out, ":%zu:%zu", at.line, at.column);
    text_add(out, ": ");
  }
  add_style(out, in_colour, levels[record->level].label_style);
  text_add(out, levels[record->level].label);
  add_style(out, in_colour, levels[record->level].message_style);
  unicode_add_printable(out, record->message);
  add_style(out, in_colour, PLAIN);
  text_add(out, "\n");
  if (where.file) add_excerpt(out, in_colour, where, at);
}

static bool wants_colour(void) {
  const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
  if (no_colour && *no_colour) return false;
  if (terminal && strcmp(terminal, "dumb") == 0) return false;
  return process_has_terminal();
}

static void print(void *context, const diagnostic *record) {
  (void)context;
  text out = {0};
  printer_format(&out, record, wants_colour());
  process_write_error(out.bytes);
  text_free(&out);
}

diagnostics diagnostics_for_terminal(void) {
  return (diagnostics){.receive = print};
}

void printer_show_progress(const char *activity, int percent, int64_t total_bytes) {
  if (!process_has_terminal()) return;
  text line = {0};
  text_format(&line, "\r%s: %d%% of %lld MiB", activity, percent, (long long)(total_bytes >> 20));
  process_write_error(line.bytes);
  text_free(&line);
}

void printer_hide_progress(void) {
  if (process_has_terminal()) process_write_error("\r\033[K");
}

void printer_last_words(const char *path, const char *message) {
  process_write_error(path ? path : "shapec");
  process_write_error(": error: ");
  process_write_error(message);
  process_write_error("\n");
}
