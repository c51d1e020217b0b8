// import: it opens the files of a model as one, and gen/import does the rest.
#include "cli/commands.h"

#include "cli/weight_files.h"
#include "import/import.h"
#include "import/kernels.h"
#include "lexer.h"
#include "network/translate.h"
#include "support/language_limits.h"
#include "support/output.h"
#include "weights/format.h"

#include <stdlib.h>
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
    diagnostics_about(&report, SEVERITY_NOTE, model->path, "left out %s",
                      model->omissions.items[i]);
  for (size_t i = 0; i < model->extras.count; i++)
    diagnostics_about(&report, SEVERITY_NOTE, model->path, "left out %s", model->extras.items[i]);
}

// The way from the output's folder to a file. Both paths are absolute, with no links in them.
static const char *relative_path(pool *memory, const char *folder, const char *file) {
  size_t shared = 0;
  for (size_t i = 0; folder[i] && folder[i] == file[i]; i++)
    if (shape_path_is_separator(folder[i])) shared = i + 1;
  text path = {0};
  for (const char *at = folder + shared; shared && *at; at++)
    if (shape_path_is_separator(*at)) text_add(&path, "../");
  for (const char *at = file + shared; *at; at++)
    text_add_bytes(&path, shape_path_is_separator(*at) ? "/" : at, 1);
  return text_finish(&path, memory);
}

// The folder that a path is in, absolute and ending in a separator. NULL if there is none.
static const char *resolve_folder(pool *memory, const char *path) {
  int length = (int)shape_path_folder_length(path);
  char *resolved = shape_path_resolve(pool_format(memory, "%.*s.", length, path));
  if (!resolved) return NULL;
  const char *folder = pool_format(memory, "%s", resolved);
  free(resolved);
  bool is_root = shape_path_folder_length(folder) == strlen(folder);
  return is_root
             ? folder
             : pool_format(memory, "%s%c", folder, folder[shape_path_folder_length(folder) - 1]);
}

// The written file imports the kernels by their name alone if -I will find them, and otherwise by
// the way from its own folder. Either stays right when the project is moved.
static const char *spell_kernels_path(const options *given, pool *memory) {
  const char *name = given->kernels + shape_path_folder_length(given->kernels);
  const char *folder = resolve_folder(memory, given->kernels);
  const char *own = resolve_folder(memory, given->output ? given->output : "");
  if (!folder || !own) return given->kernels;
  shape_path_facts facts;
  bool is_hidden = shape_path_examine(pool_format(memory, "%s%s", own, name), &facts);
  for (size_t i = 0; i < given->program.import_dirs.count && !is_hidden; i++) {
    const char *path = pool_format(memory, "%s/%s", given->program.import_dirs.items[i], name);
    const char *searched = resolve_folder(memory, path);
    if (searched && strcmp(searched, folder) == 0) return name;
    is_hidden = shape_path_examine(path, &facts);
  }
  return relative_path(memory, own, pool_format(memory, "%s%s", folder, name));
}

static void set_define(pool *memory, graph_defines *defines, graph_define define) {
  for (size_t i = 0; i < defines->count; i++) {
    if (strcmp(defines->items[i].name, define.name) != 0) continue;
    defines->items[i] = define;
    return;
  }
  LIST_PUSH(memory, *defines, define);
}

// Takes the -D that are for the model out of the options, and leaves those for the kernel file.
static graph_defines take_defines(options *given, weight_file *model) {
  graph_defines defines = {0};
  size_t left = 0;
  for (size_t i = 0; i < given->program.definitions.count; i++) {
    const definition one = given->program.definitions.items[i];
    const char *symbol = model->graph ? graph_find_symbol(model->graph, one.name) : NULL;
    bool is_for_model = given->for_cmake ? i < given->own_definition_count : symbol != NULL;
    if (is_for_model)
      set_define(&model->memory, &defines, (graph_define){symbol ? symbol : one.name, one.value});
    else
      given->program.definitions.items[left++] = one;
  }
  given->program.definitions.count = left;
  return defines;
}

// A -D that nothing has used goes to the model too, which then says what its symbols are.
static bool complete_graph(const options *given, weight_file *model, graph_defines defines) {
  for (size_t i = 0; i < given->program.definitions.count && !given->for_cmake; i++) {
    const definition *one = &given->program.definitions.items[i];
    if (!one->used) set_define(&model->memory, &defines, (graph_define){one->name, one->value});
  }
  if (model->graph) return graph_infer(model->graph, defines.items, defines.count);
  return !defines.count ||
         format_fail(model, "-D %s: the file has no symbolic extents", defines.items[0].name);
}

// NULL after errors, which have been reported unless they are in the model.
static const char *make_text(options *given, pool *memory, weight_file *model, path_list *inputs) {
  kernel_import request = {.output_path = given->output, .defines = take_defines(given, model)};
  if (given->kernels) {
    request.kernels = command_load_file(given, memory, given->kernels);
    if (!request.kernels) return NULL;
    request.kernels_path = spell_kernels_path(given, memory);
    *inputs = command_sources(request.kernels, memory);
  }
  if (!complete_graph(given, model, request.defines)) return NULL;
  if (given->typed) import_use_packed_types(model);
  if (!given->kernels && !given->list_kernels) return import_text(model, given->output);

  network *net = net_translate(model);
  if (!net) return NULL;
  if (given->list_kernels) return import_list_kernels(net, given->output);
  diagnostics report = diagnostics_for_terminal();
  return import_for_kernels(net, &request, &report);
}

static bool import_model(options *given, pool *memory, const weight_set *weights,
                         weight_file *model) {
  path_list inputs = {0};
  const char *result = make_text(given, memory, model, &inputs);
  diagnostics report = diagnostics_for_terminal();
  if (!result || !check_tokens(model, result)) {
    if (model->error) diagnostics_about(&report, SEVERITY_ERROR, model->path, "%s", model->error);
    return false;
  }
  if (!weight_files_list(weights, given, memory, &inputs) ||
      !command_write_depfile(given, inputs) || !output_write(given->output, result, strlen(result)))
    return false;
  // With kernels, all that the model needs is there, or else it has been refused.
  if (!given->kernels && !given->list_kernels) note_what_is_left_out(model);
  if (given->kernels && model->graph->obstacle)
    diagnostics_about(&report, SEVERITY_NOTE, model->path, "planned the arena afresh, although %s",
                      model->graph->obstacle);
  return true;
}

bool command_import(options *given, pool *memory) {
  weight_set weights;
  weight_file *model = NULL;
  if (weight_files_open(&weights, given, 0, ALL_PARTS)) model = weight_files_merge(&weights);
  bool ok = model && import_model(given, memory, &weights, model);
  weight_set_close(&weights);
  return ok;
}
