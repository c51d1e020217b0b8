// The C names that declarations generate. Each is claimed before any is written, so that a
// collision is an error at the .shape line. The lists of suffixes follow gen/templates, and a test
// compares the two.
#include "sema/c_names.h"

#include "sema/claims.h"
#include "sema/reserved.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

#define SUFFIXES(...) ((const char *const[]){__VA_ARGS__, NULL})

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
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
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

static bool claim_functions(checker *c, const type *t, const char *const *suffixes) {
  return claims_add(c, &t->id, t->id.c_name, suffixes);
}

static bool claim_macros(checker *c, const type *t, const char *const *suffixes) {
  return claims_add(c, &t->id, t->id.macro, suffixes);
}

// A macro is claimed even where a `?` or a block leaves it out, so that a change of layout cannot
// bring on a collision.
static bool claim_tensor(checker *c, const type *t) {
  const char *macros[3 + 2 * SHAPE_MAX_RANK + 1] = {"_RANK", "_COUNT", "_SPAN"};
  for (int i = 0; i < t->layout.rank; i++) {
    const char *name = c_names_upper(c, t->axes[i].name);
    macros[3 + 2 * i] = pool_format(c->memory, "_DIM_%s", name);
    macros[4 + 2 * i] = pool_format(c->memory, "_STRIDE_%s", name);
  }
  if (!claim_macros(c, t, macros) ||
      !claim_functions(c, t,
                       SUFFIXES("_offset", "_at", "_at_const", "_get", "_set", "_data",
                                "_data_const", "_generic", "_generic_const", "_match",
                                "_match_const")))
    return false;
  return !type_is_handle(t) || claim_functions(c, t, SUFFIXES("_bytes", "_init", "_init_const"));
}

static bool claim_blob(checker *c, const type *t) {
  return claim_functions(c, t, SUFFIXES("_copy", "_zero_diff", "_update", "_generic")) &&
         (!type_has_axes(t->members.items[0].type) ||
          claim_functions(c, t,
                          SUFFIXES("_data_at", "_data_at_const", "_diff_at", "_diff_at_const")));
}

bool c_names_claim_type(checker *c, const type *t) {
  if (!claim_functions(c, t, SUFFIXES("")) || !claim_macros(c, t, SUFFIXES("_BYTES", "_ALIGN")) ||
      (!type_is_handle(t) && !claim_functions(c, t, SUFFIXES("_wrap", "_wrap_const"))))
    return false;
  switch (t->kind) {
  case TYPE_MODEL:
    return claim_functions(c, t, SUFFIXES("_from_image", "_map", "_save", "_packed"));
  case TYPE_BLOB: return claim_blob(c, t);
  case TYPE_ARENA: return claim_functions(c, t, SUFFIXES("_enter", "_leave"));
  default: return claim_tensor(c, t);
  }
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
  const identity *owner = claims_owner(c, name);
  bool is_macro = owner && strncmp(name, owner->macro, strlen(owner->macro)) == 0;
  is_macro |= owner && strcmp(name, pool_format(c->memory, "%s_packed", owner->c_name)) == 0;
  if (!is_macro && !(owner && strcmp(name, owner->c_name) == 0)) return;
  checker_error(c, where, "the C field '%s' has a name that '%s' generates", name, owner->name);
  diagnostics_note(c->report, owner->where, "'%s' is declared here", owner->name);
}

void c_names_check_fields(checker *c) {
  for (size_t i = 0; i < c->all_declarations.count; i++) {
    if (!declaration_owns_type(c->all_declarations.items[i])) continue;
    const type *t = c->all_declarations.items[i]->type;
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
