#include "import/writer.h"

#include <string.h>

// A longer head stands out of line, so that it does not push all the others across the page.
#define WIDEST_ALIGNED_HEAD 40

const char *writer_type(pool *memory, const tensor_form *form, const char *const *axes) {
  text out = {0};
  text_format(&out, "%s[", shape_dtype_name(form->dtype));
  for (int axis = 0; axis < form->rank; axis++) {
    text_format(&out, "%s%s: ", axis ? ", " : "", axes[axis]);
    if (form->extent[axis] == EXTENT_UNKNOWN)
      text_add(&out, "?");
    else
      text_add_number(&out, form->extent[axis]);
  }
  text_add(&out, "]");
  return text_finish(&out, memory);
}

const char *writer_comment(pool *memory, const tensor_form *form) {
  return form->raw ? pool_format(memory, "raw bytes of %s", form->raw) : NULL;
}

size_t writer_widen(size_t width, const char *head) {
  size_t length = strlen(head);
  return length > width && length <= WIDEST_ALIGNED_HEAD ? length : width;
}

void writer_end_line(import_writer *writer, const import_line *line) {
  if (line->comment) text_format(&writer->out, " // %s", line->comment);
  text_add(&writer->out, "\n");
  writer->declaration_count++;
}

void writer_add_lines(import_writer *writer, const char *indent, import_lines lines) {
  size_t width = 0;
  for (size_t i = 0; i < lines.count; i++) width = writer_widen(width, lines.items[i].head);
  for (size_t i = 0; i < lines.count; i++) {
    const import_line *line = &lines.items[i];
    if (line->doc) text_format(&writer->out, "%s/// %s\n", indent, line->doc);
    text_format(&writer->out, "%s%-*s : %s;", indent, (int)width, line->head, line->body);
    writer_end_line(writer, line);
  }
}
