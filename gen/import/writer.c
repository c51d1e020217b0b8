#include "import/writer.h"

#include "file/file.h"
#include "support/language_limits.h"
#include "weights/format.h"

#include <ctype.h>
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

const char *writer_comment(pool *memory, const tensor_form *form, const char *remark) {
  if (!form->raw) return remark;
  if (!remark) return pool_format(memory, "raw bytes of %s", form->raw);
  return pool_format(memory, "raw bytes of %s; %s", form->raw, remark);
}

static const char *base_name(const char *path) {
  return path + shape_path_folder_length(path);
}

const char *writer_file_name(weight_file *file) {
  return weight_quote(&file->memory, base_name(file->path));
}

static bool starts_with_word(const char *name, const char *word) {
  size_t length = strlen(word);
  return text_starts_with_caseless(name, word) && (!name[length] || name[length] == '_');
}

// The compiler takes the prefix from the file's stem, so one is written only if that will not do:
// the runtime's names begin with `shape`, and the fields for a `?` with `dim`.
static const char *choose_prefix(import_writer *writer, const char *path) {
  const char *name = base_name(path), *dot = strrchr(name, '.');
  while (*name && name != dot && !isalnum((unsigned char)*name)) name++;
  const char *stem = pool_copy(writer->memory, name, dot ? (size_t)(dot - name) : strlen(name));
  const char *prefix = names_identifier(writer->memory, stem);
  if (*stem && !starts_with_word(prefix, "shape") && !starts_with_word(prefix, "dim"))
    return prefix;
  text_add(&writer->out, "\nprefix net;\n");
  return "net";
}

import_writer writer_start(weight_file *file, const char *path) {
  import_writer writer = {.file = file, .memory = &file->memory, .names.memory = &file->memory};
  writer.names.prefix = choose_prefix(&writer, path ? path : file->path);
  return writer;
}

const char *writer_finish(import_writer *writer, const char *opening) {
  weight_file *file = writer->file;
  const char *body = text_finish(&writer->out, writer->memory);
  size_t bytes = strlen(opening) + strlen(body);
  if (writer->declaration_count > LIMIT_DECLARATIONS)
    format_fail(file, "it needs %zu declarations; a .shape file's limit is %d",
                writer->declaration_count, LIMIT_DECLARATIONS);
  if (bytes > LIMIT_SOURCE_BYTES)
    format_fail(file, "it needs %zu bytes of source; a .shape file's limit is %d", bytes,
                LIMIT_SOURCE_BYTES);
  return file->error ? NULL : pool_format(writer->memory, "%s%s", opening, body);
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
