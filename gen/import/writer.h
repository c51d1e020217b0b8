// What the parts of import share: the text so far, the names taken, and how declarations look.
#ifndef SHAPEC_IMPORT_WRITER_H
#define SHAPEC_IMPORT_WRITER_H

#include "import/names.h"
#include "support/text.h"

typedef struct import_writer {
  weight_file *file;
  map remarks; // by the key of a weight: what the graph says of its elements
  pool *memory;
  name_table names;
  text out;
  size_t declaration_count; // members and steps count too
} import_writer;

// One line of the form `head : body; // comment`, under `/// doc`. Those two may be NULL.
typedef struct import_line {
  const char *head, *body, *comment, *doc;
} import_line;

typedef LIST(import_line) import_lines;

// As in "f32[out: 8, in: ?]".
const char *writer_type(pool *memory, const tensor_form *form, const char *const *axes);
// What a reader must be told of a form, or NULL. `remark` may be NULL.
const char *writer_comment(pool *memory, const tensor_form *form, const char *remark);

// `path` is where the text will be written, or NULL. It starts with a `prefix` if it needs one.
import_writer writer_start(weight_file *file, const char *path);
// The whole text, under a comment. NULL, with the file's error set, if the compiler would refuse it
// for its size.
const char *writer_finish(import_writer *writer, const char *opening);
// The file's name without its folder, in quotes.
const char *writer_file_name(weight_file *file);

// The width of a column once it also has `head`.
size_t writer_widen(size_t width, const char *head);
// Writes the line's comment and its end, and counts its declaration.
void writer_end_line(import_writer *writer, const import_line *line);
// Writes the lines with their colons in a column.
void writer_add_lines(import_writer *writer, const char *indent, import_lines lines);

// `model weights`, after the models that it is made of.
void import_weights(import_writer *writer);
// A tensor for each input and output, and `arena activations` if every shape is known.
void import_graph(import_writer *writer);

#endif
