// The C names that declarations generate. Each is claimed before any is written, so that a
// collision is an error at the .shape line.
#include "sema/c_names.h"

#include "file/file.h"
#include "sema/claims.h"
#include "sema/kernel.h"
#include "sema/reserved.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static char *map_letters(checker *c, const char *name, int (*change)(int)) {
  char *changed = pool_copy(c->memory, name, strlen(name));
  for (char *p = changed; *p; p++) *p = (char)change((unsigned char)*p);
  return changed;
}

const char *c_names_upper(checker *c, const char *name) {
  return map_letters(c, name, toupper);
}

identity c_names_identity(checker *c, const char *name, const char *stem, location where,
                          const char *doc) {
  const char *c_name = pool_format(c->memory, "%s_%s", c->current->result->prefix, stem);
  return (identity){name, c_name, c_names_upper(c, c_name), doc, where};
}

// Each run of other characters between letters and digits becomes an underscore.
const char *c_names_default_prefix(checker *c, const char *path) {
  const char *name = path + shape_path_folder_length(path);
  const char *dot = strrchr(name, '.'), *end = dot ? dot : name + strlen(name);
  text prefix = {0};
  bool gap = false;
  for (const char *p = name; p < end; p++) {
    if (!isalnum((unsigned char)*p) && (*p != '_' || !prefix.length)) {
      gap = true;
      continue;
    }
    if (prefix.length ? gap : isdigit((unsigned char)*p)) text_add(&prefix, "_");
    text_add_bytes(&prefix, p, 1);
    gap = false;
  }
  return text_finish(&prefix, c->memory);
}

// The suffixes that one owner adds to one stem.
typedef LIST(const char *) suffix_list;

static void want_name(checker *c, const identity *id, const generated_name *row, const char *suffix,
                      suffix_list *required) {
  bool is_macro = row->traits & NAME_IS_MACRO;
  if (row->traits & NAME_IS_OPTIONAL)
    claims_add_optional(c, is_macro ? id->macro : id->c_name, suffix, is_macro);
  else
    LIST_PUSH(c->memory, *required, suffix);
}

static bool claim_rows(checker *c, const identity *id, unsigned owners, const axis *axes,
                       int rank) {
  suffix_list functions = {0}, macros = {0};
  for (const generated_name *row = GENERATED_NAMES; row < GENERATED_NAMES + GENERATED_NAME_COUNT;
       row++) {
    if (!(row->owners & owners)) continue;
    bool is_macro = row->traits & NAME_IS_MACRO;
    suffix_list *required = is_macro ? &macros : &functions;
    if (!(row->traits & NAME_IS_PER_AXIS)) {
      want_name(c, id, row, row->suffix, required);
      continue;
    }
    for (int i = 0; i < rank; i++) {
      const char *name = is_macro ? c_names_upper(c, axes[i].name) : axes[i].name;
      want_name(c, id, row, pool_join(c->memory, row->suffix, name), required);
    }
  }
  return claims_add(c, id, id->c_name, functions.items, functions.count) &&
         claims_add(c, id, id->macro, macros.items, macros.count);
}

bool c_names_claim(checker *c, const identity *id, unsigned owners) {
  return claim_rows(c, id, owners, NULL, 0);
}

static unsigned owners_of_blob(const type *t) {
  unsigned owners = OWNER_BLOB;
  if (type_has_axes(t->members.items[0].type)) owners |= OWNER_TENSOR_BLOB;
  if (type_is_handle(t)) owners |= OWNER_OPEN_BLOB;
  return owners;
}

static unsigned owners_of(const type *t) {
  switch (t->kind) {
  case TYPE_MODEL: return type_is_handle(t) ? OWNER_OPEN_MODEL : OWNER_MODEL;
  case TYPE_ARENA: return type_is_handle(t) ? OWNER_ARENA | OWNER_OPEN_ARENA : OWNER_ARENA;
  case TYPE_BLOB: return owners_of_blob(t);
  default: return type_is_handle(t) ? OWNER_HANDLE : OWNER_FIXED;
  }
}

bool c_names_claim_type(checker *c, const type *t) {
  return claim_rows(c, &t->id, owners_of(t), t->axes, t->layout.rank);
}

// Compilers and libraries spell their own macros __LIKE_THIS__ or _LIKE_THIS_, so one underscore
// could make another macro of such a name.
static const char *field_suffix(checker *c, const char *name) {
  bool is_upper = strcmp(name, c_names_upper(c, name)) == 0;
  return name[0] == '_' && (is_upper || name[strlen(name) - 1] == '_') ? "___" : "_";
}

bool c_names_choose_fields(checker *c, type *model) {
  for (size_t i = 0; i < model->members.count; i++) {
    member *m = &model->members.items[i];
    m->c_name = m->name;
    if (!reserved_as_member(m->name)) continue;
    m->c_name = pool_format(c->memory, "%s%s", m->name, field_suffix(c, m->name));
    const member *other = map_get(&model->member_names, m->c_name);
    if (!other || reserved_as_member(other->name)) continue;
    checker_error(c, m->where, "'%s' would be the C field '%s', as '%s' is", m->name, m->c_name,
                  other->name);
    diagnostics_note(c->report, other->where, "'%s' is declared here", other->name);
    return false;
  }
  return true;
}

// A macro would replace the field's name, and in C++ a field may not hide a type that its struct
// uses.
static void check_field(checker *c, const char *name, location where) {
  claims_withhold_macro(c, name);
  const identity *owner = claims_owner(c, name);
  bool is_macro = owner && strncmp(name, owner->macro, strlen(owner->macro)) == 0;
  is_macro |= owner && strcmp(name, pool_format(c->memory, "%s_packed", owner->c_name)) == 0;
  if (!is_macro && !(owner && strcmp(name, owner->c_name) == 0)) return;
  checker_error(c, where, "the C field '%s' has a name that '%s' generates", name, owner->name);
  diagnostics_note(c->report, owner->where, "'%s' is declared here", owner->name);
}

void c_names_check_fields(checker *c) {
  for (size_t i = 0; i < c->all_declarations.count; i++) {
    const declaration *d = c->all_declarations.items[i];
    if (d->open && d->open->field) check_field(c, d->open->field, d->id.where);
    for (size_t j = 0; d->kernel && j < d->kernel->fields.count; j++)
      check_field(c, d->kernel->fields.items[j].declared->c_name,
                  d->kernel->fields.items[j].declared->where);
    if (!declaration_owns_type(d)) continue;
    const type *t = d->type;
    for (size_t j = 0; j < t->stored.count; j++)
      check_field(c, t->stored.items[j]->c_name, t->stored.items[j]->where);
    for (size_t j = 0; j < t->fields.count; j++)
      check_field(c, t->fields.items[j].name, t->axes[t->fields.items[j].axis].where);
  }
}

// Whether a declaration of any file, even a later one, could generate this name.
static bool has_known_prefix(const checker *c, const char *name) {
  for (size_t i = 0; strchr(name, '_') && i < c->units.count; i++) {
    const char *prefix = c->units.items[i]->result->prefix;
    if (strncmp(name, prefix, strlen(prefix)) == 0 && name[strlen(prefix)] == '_') return true;
  }
  return strncmp(name, "shape_", 6) == 0;
}

static bool is_among(const char *name, const char *const *words, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (strcmp(name, words[i]) == 0) return true;
  return false;
}

// Lower case keeps clear of most macros, users' own among them.
const char *c_names_parameter(checker *c, const char *name, const char *const *taken,
                              size_t count) {
  static const char *const locals[] = {"t", "blob", "value", "source", "view"};
  const char *stem = map_letters(c, name, tolower);
  if (stem[0] == '_' || has_known_prefix(c, stem)) stem = "index";
  const char *parameter = stem;
  for (int number = 0; reserved_at_file_scope(parameter) || is_among(parameter, taken, count) ||
                       is_among(parameter, locals, COUNT_OF(locals));
       number++)
    parameter = pool_format(c->memory, "%s%d", stem, number);
  return parameter;
}
