// Breaks long lines of C where a person would. The best place is after a comma or an operator,
// outside nested brackets if it can be, and the line goes on under the bracket that is open there:
//
//   void f(first,
//          second)
//
// Where long names leave no such place, it breaks after an opening bracket or at any space, and
// goes on with a hanging indent. Strings, directives and lines that are comments are left alone.
#include "header/reflow.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { WIDTH = 100, DEEPEST_INDENT = 72, HANGING_INDENT = 4, PLAIN_INDENT = 9, MOST_BRACKETS = 32 };

typedef struct {
  int depth;
  int columns[MOST_BRACKETS]; // after each open bracket
} brackets;

// From the worst to the best.
typedef enum { BREAK_NONE, BREAK_SPACE, BREAK_BRACKET, BREAK_LIST } break_kind;

typedef struct {
  break_kind kind;
  const char *at; // the first character that does not stay on the line
  brackets open;
} line_break;

// The kind of break that could follow the character at `p`, which is not the first of its line.
static break_kind break_after(const char *p) {
  bool is_plus = p[0] == '+' && p[-1] != '+';
  bool is_logical = (p[0] == '&' || p[0] == '|') && p[-1] == p[0];
  if (p[1] == ' ' && (p[0] == ',' || is_plus || is_logical)) return BREAK_LIST;
  bool follows_name = isalnum((unsigned char)p[-1]) || p[-1] == '_';
  if (p[0] == '(' && follows_name && p[1] != ')') return BREAK_BRACKET;
  bool ends_cast = p[0] == ')' && p[-1] == '*';
  bool ends_pointer_type = p[0] == '*' && p[-1] == ' ' && isalpha((unsigned char)p[1]);
  bool ends_word = p[0] != ' ' && p[1] == ' ' && p[2] != '*' && p[2] != '{' && p[2] != '=';
  return ends_cast || ends_pointer_type || ends_word ? BREAK_SPACE : BREAK_NONE;
}

// No break follows such a character, and most are such.
static bool is_inside_word(const char *p) {
  return (*p == '_' || (*p >= 'a' && *p <= 'z')) && p[1] != ' ';
}

static bool is_better(break_kind kind, int depth, const line_break *best) {
  if (kind != best->kind) return kind > best->kind;
  return kind != BREAK_NONE && depth <= best->open.depth;
}

static const char *skip_string(const char *quote, const char *end) {
  const char *p = quote + 1;
  while (p < end && *p != '"') p += *p == '\\' ? 2 : 1;
  return p;
}

// The best place to break the text at `line`, which starts at column `indent` inside the brackets
// `open`. If none is within the width, it is the first one past it.
static line_break find_break(const char *line, const char *end, int indent, brackets open) {
  line_break best = {BREAK_NONE, end, open};
  for (const char *p = line; p + 2 < end; p++) {
    while (p + 3 < end && is_inside_word(p)) p++;
    if (*p == '"') p = skip_string(p, end);
    int column = indent + (int)(p + 1 - line);
    if (p + 2 >= end || (best.kind != BREAK_NONE && column > WIDTH)) break;
    if ((*p == '(' || *p == '{') && open.depth < MOST_BRACKETS) open.columns[open.depth++] = column;
    if ((*p == ')' || *p == '}') && open.depth > 0) open.depth--;
    break_kind kind = p > line ? break_after(p) : BREAK_NONE;
    if (is_better(kind, open.depth, &best)) best = (line_break){kind, p + 1, open};
  }
  return best;
}

// Where the text at `rest` goes on. `hanging` is the indent to fall back on.
static int indent_after(const line_break *made, const char *rest, int hanging) {
  if (made->kind != BREAK_LIST) return hanging;
  int aligned = made->open.depth ? made->open.columns[made->open.depth - 1] : PLAIN_INDENT;
  bool item_fits = aligned + (int)strcspn(rest, ",+\n") < WIDTH;
  return aligned <= DEEPEST_INDENT && item_fits ? aligned : hanging;
}

static bool is_code(const char *line) {
  line += strspn(line, " ");
  return *line != '#' && *line != '*' && *line != '/';
}

// Adds the line up to its last break, and returns the rest.
static const char *add_breaks(text *out, const char *line, const char *end) {
  const int hanging = (int)strspn(line, " ") + HANGING_INDENT;
  brackets open = {0};
  for (int indent = 0; indent + (end - line) > WIDTH;) {
    line_break next = find_break(line, end, indent, open);
    if (next.kind == BREAK_NONE) break;
    text_add_bytes(out, line, (size_t)(next.at - line));
    line = next.at + strspn(next.at, " ");
    indent = indent_after(&next, line, hanging);
    text_format(out, "\n%*s", indent, "");
    open = next.open;
    if (open.depth) open.columns[open.depth - 1] = indent;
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
