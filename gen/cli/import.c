// import: it opens the files of a model as one, and gen/import does the rest.
#include "cli/commands.h"

#include "cli/weight_files.h"
#include "graph/infer.h"
#include "import/import.h"
#include "lexer.h"
#include "support/language_limits.h"
#include "support/output.h"
#include "weights/format.h"

#include <string.h>

// A token has at least a byte, so most files need no counting.
static bool check_tokens(weight_file *model, const char *result) {
  const source file = {.path = "", .bytes = result, .length = strlen(result)};
  if (file.length <= LIMIT_TOKENS) return true;
  pool memory = {0};
  size_t budget = LIMIT_TOKENS;
  bool is_refused = lexer_scan(&memory, &file, &budget)->kind == TOKEN_INVALID;
  pool_free(&memory);
  return !is_refused ||
         format_fail(model, "it needs more tokens than a .shape file's limit of %d", LIMIT_TOKENS);
}

static void note_what_is_left_out(const weight_file *model) {
  diagnostics report = diagnostics_for_terminal();
  for (size_t i = 0; i < model->omissions.count; i++)
    diagnostics_about(&report, SEVERITY_NOTE, model->path, "left out %s", model->omissions.items[i]);
  for (size_t i = 0; i < model->extras.count; i++)
    diagnostics_about(&report, SEVERITY_NOTE, model->path, "left out %s", model->extras.items[i]);
}

static bool import_model(const options *given, weight_file *model) {
  const char *result = NULL;
  if (!model->graph || graph_infer(model->graph, NULL, 0)) result = import_text(model, given->output);
  if (!result || !check_tokens(model, result)) {
    diagnostics report = diagnostics_for_terminal();
    diagnostics_about(&report, SEVERITY_ERROR, model->path, "%s", model->error);
    return false;
  }
  if (!output_write(given->output, result, strlen(result))) return false;
  note_what_is_left_out(model);
  return true;
}

bool command_import(options *given) {
  weight_set weights;
  weight_file *model = NULL;
  if (weight_files_open(&weights, given, 0, ALL_PARTS)) model = weight_files_merge(&weights);
  bool ok = model && import_model(given, model);
  weight_set_close(&weights);
  return ok;
}
