// pack and unpack: they find the model and open the files, and gen/pack does the rest.
#include "cli/commands.h"

#include "cli/weight_files.h"
#include "import/kernels.h"
#include "pack/pack.h"
#include "support/language_limits.h"
#include "support/spelling.h"

#include <string.h>

enum { OPERAND_MODEL = 1, OPERAND_FILES };

static bool is_model(const declaration *d) {
  return d->kind == DECLARATION_TYPE && d->type->kind == TYPE_MODEL;
}

// The model that C calls `name`, the only one there is, or one with a like name; or else NULL.
static const char *suggest_model(const program *file, const char *name) {
  spelling search = {.word = name};
  const char *last = NULL;
  size_t count = 0;
  for (size_t i = 0; i < file->visible.count; i++)
    for (size_t j = 0; j < file->visible.items[i]->declarations.count; j++) {
      const declaration *d = file->visible.items[i]->declarations.items[j];
      if (!is_model(d)) continue;
      if (strcmp(d->type->id.c_name, name) == 0) return d->id.name;
      spelling_consider(&search, last = d->id.name);
      count++;
    }
  return count == 1 ? last : search.best;
}

static const type *find_model(const program *file, const char *name) {
  diagnostics report = diagnostics_for_terminal();
  const declaration *d = program_find(file, name);
  if (!d) {
    const char *near = suggest_model(file, name);
    diagnostics_error(&report, (location){0}, "%s has no model '%s'%s%s%s", file->path, name,
                      near ? "; did you mean '" : "", near ? near : "", near ? "'?" : "");
  } else if (!is_model(d)) {
    diagnostics_error(&report, d->id.where, "'%s' is not a model", name);
  } else if (type_is_handle(d->type)) {
    diagnostics_error(&report, d->id.where,
                      "'%s' is open, and so has no image; bind it to the weight files at run time",
                      name);
  } else if (d->type->leaf_count > LIMIT_LEAVES) {
    diagnostics_error(&report, d->id.where, "'%s' has more than the limit of %d tensors", name,
                      LIMIT_LEAVES);
  } else {
    return d->type;
  }
  return NULL;
}

static bool record_inputs(const options *given, pool *memory, const program *file,
                          const weight_set *weights) {
  path_list inputs = command_sources(file, memory);
  return weight_files_list(weights, given, memory, &inputs) && command_write_depfile(given, inputs);
}

static bool offer_fields(const weight_set *weights, const program *file, const type *model) {
  diagnostics report = diagnostics_for_terminal();
  bool ok = true;
  for (size_t i = 0; ok && i < weights->files.count; i++)
    ok = import_offer_fields(weights->files.items[i], file, model, &report);
  return weight_files_report(weights) && ok;
}

// C source has no header anyway, so --raw does not change it.
static pack_target choose_target(const options *given) {
  pack_target target = {given->raw ? PACK_RAW : PACK_IMAGE, given->output, given->section};
  if (options_ask_for_source(given)) target.form = PACK_SOURCE;
  return target;
}

bool command_pack(options *given, pool *memory) {
  const program *file = command_load(given, memory);
  const type *model = file ? find_model(file, given->operands.items[OPERAND_MODEL]) : NULL;
  if (!model) return false;
  weight_set weights;
  matches found = {0};
  const pack_target target = choose_target(given);
  bool ok = weight_files_open(&weights, given, OPERAND_FILES, SOME_PARTS) &&
            offer_fields(&weights, file, model) && match_model(&found, memory, model, &weights) &&
            record_inputs(given, memory, file, &weights) && pack_write(model, &found, &target);
  weight_set_close(&weights);
  return ok;
}

bool command_unpack(options *given, pool *memory) {
  const program *file = command_load(given, memory);
  const type *model = file ? find_model(file, given->operands.items[OPERAND_MODEL]) : NULL;
  const char *image = given->operands.items[OPERAND_FILES];
  return model && weight_files_guard(given, image) && unpack_write(model, image, given->output);
}
