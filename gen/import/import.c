// Puts the file together: a comment on where it came from and what was left out, the graph, and
// the weights. What the compiler would refuse for its size is refused here instead.
#include "import/import.h"

#include "graph/graph.h"
#include "import/writer.h"
#include "lexer.h"
#include "support/diagnostics.h"
#include "support/language_limits.h"
#include "support/output.h"
#include "weights/format.h"

#include <shape/detail/algebra.h>

#include <ctype.h>
#include <string.h>

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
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

// Padding adds less than an element to a member and to each model around it.
static bool check_weights(weight_file *file) {
  int64_t total = 0;
  for (size_t i = 0; i < file->weights.count; i++) {
    const weight *item = file->weights.items[i];
    if (strlen(item->key) > LIMIT_STRING_BYTES)
      return format_fail(file, "a key has %zu bytes; a .shape file's limit is %d",
                         strlen(item->key), LIMIT_STRING_BYTES);
    total = shape_checked_add(total, item->bytes + INT64_C(16) * LIMIT_MODEL_DEPTH);
  }
  return (total >= 0 && total < SHAPE_BYTES_LIMIT) ||
         format_fail(file, "its weights have 2^61 bytes or more");
}

static void write_opening(text *out, weight_file *file) {
  text_format(out, "// Imported from %s (%s).\n",
              weight_quote(&file->memory, base_name(file->path)), file->format);
  if (file->omissions.count || file->extras.count) text_add(out, "//\n// Left out:\n");
  for (size_t i = 0; i < file->omissions.count; i++)
    text_format(out, "// - %s\n", file->omissions.items[i]);
  for (size_t i = 0; i < file->extras.count; i++)
    text_format(out, "// - %s\n", file->extras.items[i]);
}

// A token has at least a byte, so most files need no counting.
static bool has_too_many_tokens(const text *whole) {
  if (whole->length <= LIMIT_TOKENS) return false;
  pool memory = {0};
  size_t budget = LIMIT_TOKENS;
  const source file = {.path = "", .bytes = whole->bytes, .length = whole->length};
  bool is_refused = lexer_scan(&memory, &file, &budget)->kind == TOKEN_INVALID;
  pool_free(&memory);
  return is_refused;
}

static bool check_size(const import_writer *writer, const text *whole) {
  weight_file *file = writer->file;
  if (writer->declaration_count > LIMIT_DECLARATIONS)
    return format_fail(file, "it needs %zu declarations; a .shape file's limit is %d",
                       writer->declaration_count, LIMIT_DECLARATIONS);
  if (whole->length > LIMIT_SOURCE_BYTES)
    return format_fail(file, "it needs %zu bytes of source; a .shape file's limit is %d",
                       whole->length, LIMIT_SOURCE_BYTES);
  return !has_too_many_tokens(whole) ||
         format_fail(file, "it needs more tokens than a .shape file's limit of %d", LIMIT_TOKENS);
}

const char *import_text(weight_file *file, const char *output_path) {
  if (!check_weights(file)) return NULL;
  import_writer writer = {.file = file, .memory = &file->memory, .names.memory = &file->memory};
  writer.names.prefix = choose_prefix(&writer, output_path ? output_path : file->path);
  name_request declaration = {NAME_DECLARATION, "", NULL};
  names_take(&writer.names, &declaration, "weights");
  if (file->graph) {
    if (file->graph->steps.count) names_take(&writer.names, &declaration, "activations");
    import_graph(&writer);
  }
  import_weights(&writer);

  text whole = {0};
  write_opening(&whole, file);
  text_add_bytes(&whole, writer.out.bytes, writer.out.length);
  text_free(&writer.out);
  bool fits = check_size(&writer, &whole);
  const char *result = text_finish(&whole, &file->memory);
  return fits ? result : NULL;
}

bool import_command(weight_file *file, const char *output_path) {
  diagnostics report = diagnostics_for_terminal();
  const char *result = import_text(file, output_path);
  if (!result) diagnostics_about(&report, SEVERITY_ERROR, file->path, "%s", file->error);
  if (!result || !output_write(output_path, result, strlen(result))) return false;
  for (size_t i = 0; i < file->omissions.count; i++)
    diagnostics_about(&report, SEVERITY_NOTE, file->path, "left out %s", file->omissions.items[i]);
  return true;
}
