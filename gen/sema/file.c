// Checks a file's declarations in order. One that fails stays in scope as broken, so its uses are
// passed over in silence and each fault is reported once.
#include "sema/program.h"

#include "sema/arena.h"
#include "sema/c_names.h"
#include "sema/claims.h"
#include "sema/constant.h"
#include "sema/convert.h"
#include "sema/imports.h"
#include "sema/kernel_check.h"
#include "sema/model.h"
#include "sema/scope.h"
#include "sema/sealed.h"
#include "sema/tensor.h"
#include "sema/view.h"

#include <string.h>

// Settled before the declarations, so that `prefix` may stand anywhere.
static const char *choose_prefix(checker *c, const source *file, ast_file tree) {
  const token *name = NULL;
  for (size_t i = 0; i < tree.declarations.count; i++) {
    const ast_declaration *written = tree.declarations.items[i];
    if (written->kind != AST_PREFIX) continue;
    if (name) {
      checker_error(c, written->name->where, "a file has one prefix");
      diagnostics_note(c->report, name->where, "the first is here");
    } else {
      name = written->name;
    }
  }
  const char *prefix = name ? name->text : c_names_default_prefix(c, file->path);
  location where = name ? name->where : (location){file, 0, 0};
  const char *advice = name ? "" : "; begin the file with 'prefix NAME;'";
  if (!*prefix)
    checker_error(c, where, "the file's name gives no prefix%s", advice);
  else if (strncmp(c_names_upper(c, pool_format(c->memory, "%s_", prefix)), "SHAPE_", 6) == 0)
    checker_error(c, where, "the prefix '%s' is kept for the runtime's names%s", prefix, advice);
  else if (prefix[0] == '_' && (prefix[1] < '0' || prefix[1] > '9'))
    checker_error(c, where, "C reserves names that begin like the prefix '%s'", prefix);
  else
    return prefix;
  return "prefix"; // so that the bad one causes no further errors
}

static void report_syntax_errors(checker *c, const ast_declaration *broken) {
  for (size_t i = 0; i < broken->errors.count; i++) {
    const ast_error *error = &broken->errors.items[i];
    checker_error(c, error->where, "%s", error->message);
    if (error->unclosed)
      diagnostics_note(c->report, error->unclosed->where, "this bracket is still open");
  }
  if (broken->keyword->text && strcmp(broken->keyword->text, "import") == 0)
    c->current->lacks_import = true;
}

static bool check_named(checker *c, const ast_declaration *written, declaration *result) {
  result->kind = DECLARATION_TYPE;
  switch (written->kind) {
  case AST_CONST: return check_const(c, written, result);
  case AST_VIEW: return check_view(c, written, result);
  case AST_CONVERT: return check_convert(c, written, result);
  case AST_KERNEL: return check_kernel(c, written, result);
  case AST_TENSOR: result->type = check_tensor(c, result->id, written->type); break;
  case AST_BLOB: result->type = check_blob(c, result->id, written->type); break;
  case AST_MODEL: result->type = check_model(c, result->id, written); break;
  case AST_ARENA: result->type = check_arena(c, result->id, written); break;
  default: break;
  }
  return result->type != NULL;
}

static const unit *check_file(checker *c, const source *file, location imported_at);

static void check_import(checker *c, const token *path) {
  import_target target = imports_find(c, path);
  if (target.unchecked) target.checked = check_file(c, target.unchecked, path->where);
  imports_link(c, path, target.checked);
  if (target.checked) constants_import(c, target.checked->result, path->where);
}

static void check_declaration(checker *c, const ast_declaration *written) {
  if (written->kind == AST_BROKEN) report_syntax_errors(c, written);
  if (written->kind == AST_IMPORT) check_import(c, written->name);
  if (written->kind == AST_IMPORT || written->kind == AST_PREFIX || !written->name) return;

  const token *name = written->name;
  program *file = c->current->result;
  declaration *result = POOL_NEW(c->memory, declaration);
  result->file = file;
  result->id = c_names_identity(c, name->text, name->text, name->where, written->keyword->doc);
  if (written->kind == AST_BROKEN) result->kind = DECLARATION_BROKEN;
  if (!checker_count(c, name->where) || !scope_add(c, result)) return;
  c->declaring = result;
  if (!check_named(c, written, result)) result->kind = DECLARATION_BROKEN;
  c->declaring = NULL;
  c->unfinished = NULL;
  if (result->conversion) LIST_PUSH(c->memory, file->conversions, result->conversion);
  LIST_PUSH(c->memory, file->declarations, result);
}

static void check_declarations(checker *c, const source *file) {
  program *result = c->current->result;
  ast_file tree = ast_parse(c->memory, file, &c->token_budget);
  result->prefix = choose_prefix(c, file, tree);
  for (size_t i = 0; i < tree.declarations.count; i++) {
    if (diagnostics_are_full(c->report) || c->declaration_count > LIMIT_DECLARATIONS) break;
    check_declaration(c, tree.declarations.items[i]);
  }
}

static const unit *check_file(checker *c, const source *file, location imported_at) {
  unit *importer = c->current, *opened = imports_add_unit(c, file, imported_at);
  c->current = opened;
  check_declarations(c, file);
  if (c->report->errors == 0) sealed_find_bare(c);
  c->current = importer;
  opened->is_open = false;
  return opened;
}

program *program_check(pool *memory, const source *file, program_options *options,
                       diagnostics *report) {
  checker c = {memory, options, report, .token_budget = LIMIT_TOKENS};
  const unit *root = check_file(&c, file, (location){0});
  if (report->errors == 0) c_names_check_fields(&c);
  if (report->errors == 0) claims_settle(&c, root->result, file);
  root->result->bare_names = c.bare_names;
  return report->errors ? NULL : root->result;
}
