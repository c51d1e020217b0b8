// Puts the file together: a comment on where it came from and what was left out, the graph, and
// the weights. What the compiler would refuse for its size is refused here instead.
#include "import/import.h"

#include "graph/graph.h"
#include "import/writer.h"
#include "support/language_limits.h"
#include "weights/format.h"

#include <shape/detail/algebra.h>

#include <string.h>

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

static const char *write_opening(weight_file *file) {
  text out = {0};
  text_format(&out, "// Imported from %s (%s).\n", writer_file_name(file), file->format);
  if (file->omissions.count || file->extras.count) text_add(&out, "//\n// Left out:\n");
  for (size_t i = 0; i < file->omissions.count; i++)
    text_format(&out, "// - %s\n", file->omissions.items[i]);
  for (size_t i = 0; i < file->extras.count; i++)
    text_format(&out, "// - %s\n", file->extras.items[i]);
  return text_finish(&out, &file->memory);
}

static void gather_remarks(import_writer *writer, const model_graph *graph) {
  for (size_t i = 0; i < graph->values.count; i++) {
    const graph_value *value = graph->values.items[i];
    if (!value->remark || !value->stored) continue;
    if (weight_file_find(writer->file, value->stored->key) != value->stored) continue;
    map_add(&writer->remarks, writer->memory, value->stored->key, (void *)(uintptr_t)value->remark);
  }
}

const char *import_text(weight_file *file, const char *output_path) {
  if (!check_weights(file)) return NULL;
  import_writer writer = writer_start(file, output_path);
  name_request declaration = {NAME_DECLARATION, "", NULL};
  names_take(&writer.names, &declaration, "weights");
  if (file->graph) {
    if (file->graph->steps.count) names_take(&writer.names, &declaration, "activations");
    gather_remarks(&writer, file->graph);
    import_graph(&writer);
  }
  import_weights(&writer);
  return writer_finish(&writer, write_opening(file));
}

static void use_packed_type(tensor_form *form) {
  if (form->typed) *form = *form->typed;
}

void import_use_packed_types(weight_file *file) {
  for (size_t i = 0; i < file->weights.count; i++) use_packed_type(&file->weights.items[i]->form);
  for (size_t i = 0; file->graph && i < file->graph->values.count; i++) {
    graph_value *value = file->graph->values.items[i];
    use_packed_type(&value->form);
    if (value->open_form) use_packed_type(value->open_form);
  }
}
