// A long line is broken after a comma, a plus, an `&&` or an `||`, outside nested brackets if it
// can be, and goes on under the bracket that is open there. Comments and directives are left alone.
#include "header/reflow.h"

#include <stdbool.h>
#include <string.h>

enum { WIDTH = 100, DEEPEST_INDENT = 72, PLAIN_INDENT = 9, MOST_BRACKETS = 32 };

typedef struct {
  int depth;
  int columns[MOST_BRACKETS]; // after each open bracket
} brackets;

static const char *next_mark(const char *code) {
  return code + strcspn(code, "\"(){},+&|\n");
}

// Whether a line may be broken after the mark at `p`, which is not its first character.
static bool allows_break(const char *p) {
  if (p[1] != ' ') return false;
  if (*p == '&' || *p == '|') return p[-1] == *p;
  return (*p == ',' || *p == '+') && p[-1] != '+';
}

// The best place to break the text at `line`, which starts at column `indent`; NULL if there is
// none. `*open` becomes the brackets that are open there.
static const char *find_break(const char *line, const char *end, int indent, brackets *open) {
  const char *best = NULL;
  brackets now = *open;
  bool quoted = false;
  for (const char *p = next_mark(line); p + 1 < end && !(best && indent + (p - line) >= WIDTH);
       p = next_mark(p + 1)) {
    if (*p == '"') quoted = !quoted;
    if (quoted) continue;
    if ((*p == '(' || *p == '{') && now.depth < MOST_BRACKETS)
      now.columns[now.depth++] = indent + (int)(p + 1 - line);
    if ((*p == ')' || *p == '}') && now.depth > 0) now.depth--;
    if (p > line && allows_break(p) && (!best || now.depth <= open->depth)) {
      best = p + 1;
      *open = now;
    }
  }
  return best;
}

static bool is_code(const char *line) {
  line += strspn(line, " ");
  return *line != '#' && *line != '*' && *line != '/';
}

// Adds the line up to its last break, and returns the rest.
static const char *add_breaks(text *out, const char *line, const char *end) {
  brackets open = {0};
  int indent = 0;
  const char *next;
  while (indent + (end - line) > WIDTH && (next = find_break(line, end, indent, &open))) {
    text_add_bytes(out, line, (size_t)(next - line));
    indent = open.depth ? open.columns[open.depth - 1] : PLAIN_INDENT;
    if (indent > DEEPEST_INDENT) indent = 4;
    text_format(out, "\n%*s", indent, "");
    line = next + 1;
  }
  return line;
}

void reflow_add(text *out, const char *code) {
  const char *pending = code; // short lines are copied many at a time
  for (const char *end; (end = strchr(code, '\n')); code = end + 1) {
    if (end - code <= WIDTH || !is_code(code)) continue;
    text_add_bytes(out, pending, (size_t)(code - pending));
    pending = add_breaks(out, code, end);
  }
  text_add_bytes(out, pending, (size_t)(code - pending));
}
