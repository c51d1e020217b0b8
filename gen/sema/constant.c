// There are three kinds of constant:
//
//   const SIDE = 224;          a number, which -D replaces
//   const DIM = ?;             open: a field of the sizes that the program gives at run time
//   const HEAD = DIM / HEADS;  derived from open ones
//
// -D does not replace the last two but fixes them. They stay open as far as types and signatures
// go, and the generated code refuses sizes that would give them another value.
#include "sema/constant.h"

#include "sema/c_names.h"
#include "sema/expression.h"
#include "sema/reserved.h"

#include <ctype.h>
#include <shape/detail/signed.h>
#include <string.h>

// The last -D of that name, or NULL.
static const definition *find_definition(checker *c, const char *name) {
  const definition *found = NULL;
  for (size_t i = 0; i < c->options->definitions.count; i++) {
    definition *given = &c->options->definitions.items[i];
    if (strcmp(given->name, name) != 0) continue;
    given->used = true;
    found = given;
  }
  return found;
}

static bool report_two_files(checker *c, location where, const open_sizes *first) {
  checker_error(c, where, "the open constants that a file sees must be declared in one file");
  diagnostics_note(c->report, first->id.where, "others are declared here");
  return false;
}

void constants_import(checker *c, const program *imported, location where) {
  program *file = c->current->result;
  if (!imported->sizes || imported->sizes == file->sizes) return;
  if (file->sizes)
    report_two_files(c, where, file->sizes);
  else
    file->sizes = imported->sizes;
}

// The current file's own sizes, which its first open constant makes.
static open_sizes *own_sizes(checker *c, const declaration *d) {
  program *file = c->current->result;
  if (file->sizes && file->sizes->file != file) {
    report_two_files(c, d->id.where, file->sizes);
    return NULL;
  }
  if (file->sizes) return file->sizes;
  file->sizes = POOL_NEW(c->memory, open_sizes);
  file->sizes->id = c_names_identity(c, d->id.name, "sizes", d->id.where, NULL);
  file->sizes->file = file;
  return c_names_claim(c, &file->sizes->id, OWNER_SIZES) ? file->sizes : NULL;
}

static const char *field_name(checker *c, const char *name) {
  char *lower = pool_copy(c->memory, name, strlen(name));
  for (char *p = lower; *p; p++) *p = (char)tolower((unsigned char)*p);
  return reserved_as_member(lower) ? pool_format(c->memory, "%s_", lower) : lower;
}

static bool add_field(checker *c, declaration *d, open_constant *open) {
  open_sizes *sizes = own_sizes(c, d);
  if (!sizes) return false;
  if (sizes->fields.count == LIMIT_OPEN_CONSTANTS)
    return checker_error(c, d->id.where, "a file has at most %d open constants",
                         LIMIT_OPEN_CONSTANTS);
  open->field = field_name(c, open->name);
  for (size_t i = 0; i < sizes->fields.count; i++) {
    const declaration *other = sizes->fields.items[i];
    if (strcmp(other->open->field, open->field) != 0) continue;
    checker_error(c, d->id.where, "'%s' would be the C field '%s', as '%s' is", open->name,
                  open->field, other->id.name);
    diagnostics_note(c->report, other->id.where, "'%s' is declared here", other->id.name);
    return false;
  }
  LIST_PUSH(c->memory, sizes->fields, d);
  return true;
}

static bool derive(checker *c, declaration *d, open_constant *open) {
  formula fixed = formula_fixed(c->memory, open->definition);
  if (!formula_is_constant(fixed)) {
    open_sizes *sizes = c->current->result->sizes;
    if (open->is_fixed && sizes->file == d->file) LIST_PUSH(c->memory, sizes->constraints, open);
    return true;
  }
  if (open->is_fixed && open->value != fixed.constant)
    return checker_error(c, d->id.where,
                         "-D fixes '%s' at %lld, but the constants that it follows from give %lld",
                         open->name, (long long)open->value, (long long)fixed.constant);
  open->is_fixed = true;
  open->value = fixed.constant;
  return true;
}

// `value` is NULL for `?`.
static bool check_open(checker *c, declaration *d, const formula *value, const definition *given) {
  open_constant *open = POOL_NEW(c->memory, open_constant);
  *open = (open_constant){d->id.name, d->id.macro, .is_fixed = given != NULL};
  if (given) open->value = given->value;
  if (value) open->definition = *value;
  if (shape_is_fault(open->value))
    return checker_error(c, d->id.where, "-D gives '%s' a value that is out of range", open->name);
  d->open = open;
  if (value ? !derive(c, d, open) : !add_field(c, d, open)) return false;
  d->value = open->value;
  return true;
}

static bool check_value(checker *c, const ast_expression *written, declaration *d) {
  const definition *given = find_definition(c, d->id.name);
  if (written->kind == AST_UNKNOWN) return check_open(c, d, NULL, given);
  // A replaced number is not worked out: under other definitions it may no longer divide exactly.
  formula value = {0};
  bool is_replaced = given && !expression_is_open(c, written);
  if (!is_replaced && !expression_formula(c, written, &value)) return false;
  if (!formula_is_constant(value)) return check_open(c, d, &value, given);
  d->value = given ? given->value : value.constant;
  return true;
}

bool check_const(checker *c, const ast_declaration *written, declaration *result) {
  result->kind = DECLARATION_CONST;
  return check_value(c, written->value, result) && c_names_claim(c, &result->id, OWNER_CONST);
}
