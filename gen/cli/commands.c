// The commands that read only .shape files.
#include "cli/commands.h"

#include "plan/program.h"
#include "source.h"
#include "support/output.h"
#include "support/spelling.h"

static bool fail(const char *path, const char *problem) {
  diagnostics report = diagnostics_for_terminal();
  diagnostics_error(&report, (location){0}, "%s: %s", path, problem);
  return false;
}

static const program *load_file(options *given, pool *memory, const char *path) {
  const char *problem;
  const source *file = source_read(memory, path, &problem);
  if (!file) fail(path, problem);
  diagnostics report = diagnostics_for_terminal();
  return file ? program_compile(memory, file, &given->program, &report) : NULL;
}

// A -D that replaces nothing is most likely misspelt, and the build would go on with wrong sizes.
static bool check_definitions(const options *given, const program *file) {
  diagnostics report = diagnostics_for_terminal();
  for (size_t i = 0; i < given->program.definitions.count && !given->for_cmake; i++) {
    const definition *unused = &given->program.definitions.items[i];
    if (unused->used) continue;
    spelling search = {.word = unused->name};
    for (size_t j = 0; file && j < file->declarations.count; j++)
      if (file->declarations.items[j]->kind == DECLARATION_CONST)
        spelling_consider(&search, file->declarations.items[j]->id.name);
    diagnostics_error(&report, (location){0}, "-D %s: there is no such constant%s%s%s",
                      unused->name, search.best ? "; did you mean '" : "",
                      search.best ? search.best : "", search.best ? "'?" : "");
  }
  return report.errors == 0;
}

bool command_spares(const options *given, const char *input) {
  return !(output_would_replace(given->output, input) ||
           output_would_replace(given->depfile, input)) ||
         fail(input, "this input would be overwritten by the output");
}

const program *command_load_file(options *given, pool *memory, const char *path) {
  const program *file = load_file(given, memory, path);
  for (size_t i = 0; file && i < file->visible.count; i++)
    if (!command_spares(given, file->visible.items[i]->path)) return NULL;
  return file;
}

const program *command_load(options *given, pool *memory) {
  const program *file = command_load_file(given, memory, given->operands.items[0]);
  return file && check_definitions(given, file) ? file : NULL;
}

path_list command_sources(const program *file, pool *memory) {
  path_list paths = {0};
  for (size_t i = 0; i < file->visible.count; i++)
    LIST_PUSH(memory, paths, file->visible.items[i]->path);
  return paths;
}

bool command_write_depfile(const options *given, path_list inputs) {
  if (!given->depfile) return true;
  text out = {0};
  const char *problem;
  depfile_reader reader = given->for_cmake ? DEPFILE_FOR_CMAKE : DEPFILE_FOR_MAKE;
  bool ok = emit_depfile(&out, reader, given->output, inputs, &problem)
                ? output_write(given->depfile, out.bytes, out.length)
                : fail(given->depfile, problem);
  text_free(&out);
  return ok;
}

bool command_emit(options *given, pool *memory) {
  const program *file = command_load(given, memory);
  if (!file) return false;
  emit_function *emit = given->action == COMMAND_HEADER ? emit_header
                        : given->json                   ? emit_json
                        : given->svg                    ? emit_svg
                                                        : emit_table;
  text out = {0};
  const char *problem;
  // The depfile goes first: a new header without it would look up to date for ever.
  bool ok = (emit(&out, file, &problem) || fail(file->path, problem)) &&
            command_write_depfile(given, command_sources(file, memory)) &&
            output_write(given->output, out.bytes, out.length);
  text_free(&out);
  return ok;
}

bool command_check(options *given) {
  bool ok = true;
  for (size_t i = 0; i < given->operands.count; i++) {
    pool memory = {0};
    const program *file = load_file(given, &memory, given->operands.items[i]);
    ok &= file != NULL;
    if (ok && i + 1 == given->operands.count) ok = check_definitions(given, file);
    pool_free(&memory);
  }
  return ok;
}
