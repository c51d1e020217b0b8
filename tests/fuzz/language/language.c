// Any text is checked, and what is accepted is written in every form. test_accepted.py compiles the
// headers of a corpus.
#include "emit/emit.h"
#include "plan/program.h"
#include "source.h"
#include "support/printer.h"

#include <stdlib.h>
#include <string.h>

// An import would read files that are no part of the input.
static bool mentions_import(const uint8_t *data, size_t size) {
  for (size_t i = 0; i + 6 <= size; i++)
    if (memcmp(data + i, "import", 6) == 0) return true;
  return false;
}

static void emit_all(const program *file) {
  emit_function *const forms[] = {emit_header, emit_table, emit_json, emit_svg};
  int64_t leaves = 0;
  for (size_t i = 0; i < file->declarations.count; i++)
    if (file->declarations.items[i]->type) leaves += file->declarations.items[i]->type->leaf_count;
  // Listing a million leaves is within the limits, but would starve the search.
  for (size_t i = 0; i < (leaves < 2000 ? COUNT_OF(forms) : 2); i++) {
    text out = {0};
    const char *problem = NULL;
    if (!forms[i](&out, file, &problem) && !problem) abort();
    text_free(&out);
  }
}

static void format_and_drop(void *context, const diagnostic *record) {
  (void)context;
  text out = {0};
  printer_format(&out, record, false);
  text_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (mentions_import(data, size)) return 0;
  pool memory = {0};
  const char *problem;
  const source *input =
      source_from_bytes(&memory, "fuzz.shape", (const char *)data, size, &problem);
  program_options options = {0};
  diagnostics report = {.receive = format_and_drop};
  const program *file = input ? program_compile(&memory, input, &options, &report) : NULL;
  if (input && !file && report.errors == 0) abort();
  if (file) emit_all(file);
  pool_free(&memory);
  return 0;
}
