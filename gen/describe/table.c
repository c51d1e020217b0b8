// Aligned columns for people. Cells are ASCII, but for the last of a row.
#include "describe/describe.h"

#include "support/unicode.h"

#include <string.h>

void table_add_row(emitter *e, table *rows, const char *const *cells) {
  for (size_t i = 0; rows->align[i]; i++) LIST_PUSH(e->memory, rows->cells, cells[i]);
}

void table_write(emitter *e, const table *rows) {
  size_t columns = strlen(rows->align);
  int widths[TABLE_MOST_COLUMNS] = {0};
  for (size_t i = 0; i < rows->cells.count; i++) {
    int width = (int)strlen(rows->cells.items[i]);
    if (width > widths[i % columns]) widths[i % columns] = width;
  }
  for (size_t i = 0; i < rows->cells.count && !emit_is_full(e); i++) {
    size_t column = i % columns;
    const char *cell = rows->cells.items[i];
    int padding = widths[column] - (int)strlen(cell);
    bool is_right = rows->align[column] == 'r', is_last = column + 1 == columns;
    text_format(e->out, "  %*s", is_right ? padding : 0, "");
    unicode_add_printable(e->out, cell);
    text_format(e->out, "%*s", is_right || is_last ? 0 : padding, "");
    while (is_last && e->out->bytes[e->out->length - 1] == ' ') e->out->length--;
    if (is_last) PUT("\n");
  }
}

const char *table_number(emitter *e, int64_t number) {
  const char *digits = pool_format(e->memory, "%lld", (long long)number);
  text out = {0};
  for (size_t left = strlen(digits); left; left--, digits++) {
    text_add_bytes(&out, digits, 1);
    if (left % 3 == 1 && left > 1 && *digits != '-') text_add(&out, ",");
  }
  return text_finish(&out, e->memory);
}
