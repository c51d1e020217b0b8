// import: it opens the files of a model as one, and gen/import does the rest.
#include "cli/commands.h"

#include "cli/weight_files.h"
#include "import/import.h"

bool command_import(options *given) {
  weight_set weights;
  weight_file *model = NULL;
  if (weight_files_open(&weights, given, 0, ALL_PARTS)) model = weight_files_merge(&weights);
  bool ok = model && import_command(model, given->output);
  weight_set_close(&weights);
  return ok;
}
