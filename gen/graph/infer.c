#include "graph/infer.h"

#include "graph/onnx/infer.h"
#include "graph/onnx/type.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>

#define MOST_SYMBOLS_LISTED 8

// -D takes a name, so "batch size" is written batch_size.
static const char *as_name(pool *memory, const char *symbol) {
  char *name = pool_format(memory, "%s%s", isdigit((unsigned char)*symbol) ? "_" : "", symbol);
  for (char *at = name; *at; at++)
    if (!isalnum((unsigned char)*at)) *at = '_';
  return name;
}

static bool is_open_axis(const graph_value *value, int axis) {
  return value->onnx && !value->problem && axis < value->onnx->type.rank &&
         value->onnx->type.extent[axis] == EXTENT_UNKNOWN;
}

// Spells each symbol as -D does. An input's open extent that has none gets INPUT_dim_AXIS.
static void name_symbols(model_graph *graph) {
  pool *memory = &graph->file->memory;
  for (size_t i = 0; i < graph->values.count; i++) {
    const graph_value *value = graph->values.items[i];
    for (int axis = 0; axis < SHAPE_MAX_RANK; axis++) {
      if (!is_open_axis(value, axis)) continue;
      const char **symbol = &value->onnx->symbol[axis];
      bool is_input = value->onnx->is_edge && !value->writer;
      if (!*symbol && is_input) *symbol = pool_format(memory, "%s_dim_%d", value->name, axis);
      if (*symbol) *symbol = as_name(memory, *symbol);
    }
  }
}

static const char *symbol_of(const graph_value *value, int axis) {
  return value->onnx ? value->onnx->symbol[axis] : NULL;
}

// The inputs' symbols, each once and between `before` and `after`. Those that have been given
// values are left out unless `all`.
static const char *list_symbols(model_graph *graph, bool all, const char *before, const char *after,
                                const char *separator) {
  pool *memory = &graph->file->memory;
  map listed = {0};
  size_t count = 0;
  text list = {0};
  for (size_t i = 0; i < graph->inputs.count; i++) {
    const graph_value *input = graph->inputs.items[i];
    for (int axis = 0; axis < SHAPE_MAX_RANK; axis++) {
      const char *symbol = symbol_of(input, axis);
      if (!symbol || (!all && !is_open_axis(input, axis))) continue;
      if (map_add(&listed, memory, symbol, graph) || count++ >= MOST_SYMBOLS_LISTED) continue;
      text_separate(&list, separator);
      text_format(&list, "%s%s%s", before, symbol, after);
    }
  }
  if (count > MOST_SYMBOLS_LISTED) text_add(&list, " and more");
  return text_finish(&list, memory);
}

// Returns whether any value has the symbol.
static bool apply_define(model_graph *graph, const char *name, int64_t extent) {
  bool is_found = false;
  for (size_t i = 0; i < graph->values.count; i++) {
    graph_value *value = graph->values.items[i];
    for (int axis = 0; axis < SHAPE_MAX_RANK; axis++) {
      const char *symbol = symbol_of(value, axis);
      if (!symbol || strcmp(symbol, name) != 0) continue;
      onnx_type type = value->onnx->type;
      type.extent[axis] = extent;
      onnx_set_type(graph, value, &type);
      is_found = true;
    }
  }
  return is_found;
}

static bool apply_defines(model_graph *graph, const graph_define *defines, size_t count) {
  weight_file *file = graph->file;
  for (size_t i = 0; i < count; i++) {
    const char *name = as_name(&file->memory, defines[i].name);
    if (defines[i].value < 0)
      return format_fail(file, "-D %s=%" PRId64 ": an extent cannot be negative", name,
                         defines[i].value);
    if (apply_define(graph, name, defines[i].value)) continue;
    const char *symbols = list_symbols(graph, true, "", "", ", ");
    return format_fail(file, "-D %s: the model has no such symbolic extent; its inputs have %s",
                       name, *symbols ? symbols : "none");
  }
  return true;
}

static void explain_open_inputs(model_graph *graph) {
  const char *flags = list_symbols(graph, false, "-D ", "=N", " ");
  const char *why =
      pool_format(&graph->file->memory, "has an extent that is not fixed; import with %s", flags);
  for (size_t i = 0; i < graph->inputs.count; i++) {
    graph_value *input = graph->inputs.items[i];
    if (input->onnx && !input->problem && !value_is_fixed(input)) input->why_open = why;
  }
}

const char *graph_find_symbol(model_graph *graph, const char *name) {
  name_symbols(graph);
  name = as_name(&graph->file->memory, name);
  for (size_t i = 0; i < graph->values.count; i++) {
    for (int axis = 0; axis < SHAPE_MAX_RANK; axis++) {
      const char *symbol = symbol_of(graph->values.items[i], axis);
      if (symbol && strcmp(symbol, name) == 0) return name;
    }
  }
  return NULL;
}

bool graph_infer(model_graph *graph, const graph_define *defines, size_t count) {
  name_symbols(graph);
  if (!apply_defines(graph, defines, count)) return false;
  explain_open_inputs(graph);
  if (strcmp(graph->file->format, "ONNX") == 0) onnx_infer(graph);
  // Whoever gives sizes wants them in the outputs too, whatever the file calls those extents.
  for (size_t i = 0; count && i < graph->outputs.count; i++)
    graph->outputs.items[i]->open_form = NULL;
  return !graph->file->error;
}
