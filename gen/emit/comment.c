// Comments that hold users' text. Nothing in it may end the comment, open another, form a trigraph
// or splice two lines.
#include "emit/emitter.h"

#include "support/unicode.h"

#include <string.h>

static bool is_dangerous_pair(int32_t first, int32_t second) {
  return (first == '*' && second == '/') || (first == '/' && second == '*') ||
         (first == '?' && second == '?');
}

static void add_line(text *out, const char *begin, const char *end) {
  int32_t previous = '*'; // as a line may follow the comment's own star
  while (begin < end) {
    int32_t character = unicode_next(&begin, end);
    // gcc also warns of the marks for left-to-right and right-to-left.
    if (character == '\t' || character == 0x200e || character == 0x200f) character = ' ';
    if (!unicode_is_printable(character)) character = UNICODE_REPLACEMENT;
    if (is_dangerous_pair(previous, character) && out->length && out->bytes[out->length - 1] != ' ')
      text_add(out, " ");
    unicode_add(out, character);
    previous = character;
  }
}

const char *emit_comment_text(emitter *e, const char *string) {
  text out = {0};
  add_line(&out, string, string + strlen(string));
  return text_finish(&out, e->memory);
}

// A backslash at the end of a line would join it to the next, even with spaces after it.
static void end_line(text *out) {
  while (out->bytes[out->length - 1] == ' ') out->length--;
  text_add(out, out->bytes[out->length - 1] == '\\' ? " *\n" : "\n");
}

void emit_comment(emitter *e, const char *indent, const char *summary, const char *doc) {
  if (!summary && !doc) return;
  const char *lines =
      pool_format(e->memory, "%s%s%s", summary ? summary : "", summary ? "\n" : "", doc ? doc : "");
  text_format(e->out, "%s/* ", indent);
  for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
    add_line(e->out, lines, end);
    if (!end[1]) break;
    end_line(e->out);
    text_format(e->out, "%s * ", indent);
  }
  text_add(e->out, " */\n");
}
