// Names: of declarations, which a file shares with all that it imports, of members and of axes.
#include "sema/scope.h"

#include "support/text.h"

#include <shape/detail/traits.h>
#include <string.h>

static bool is_visible(const checker *c, const declaration *d) {
  return c->current->sees[d->file->number];
}

static const declaration *next_visible(const checker *c, const declaration *d) {
  while (d && !is_visible(c, d)) d = d->namesake;
  return d;
}

bool scope_add(checker *c, declaration *added) {
  declaration *last = map_add(&c->declarations, c->memory, added->id.name, added);
  const declaration *clash = next_visible(c, last);
  if (clash && added->kind != DECLARATION_BROKEN) {
    checker_error(c, added->id.where, "'%s' is already declared", added->id.name);
    diagnostics_note(c->report, clash->id.where, "the first '%s' is here", added->id.name);
  }
  if (clash) return false;
  while (last && last->namesake) last = last->namesake;
  if (last) last->namesake = added;
  LIST_PUSH(c->memory, c->all_declarations, added);
  return true;
}

static bool is_element_type(const char *name) {
  for (int i = 0; i < SHAPE_DTYPE_COUNT; i++)
    if (strcmp(shape_dtype_name((shape_dtype)i), name) == 0) return true;
  return false;
}

static void report_unknown(checker *c, const token *name) {
  if (c->current->lacks_import || diagnostics_are_full(c->report)) return;
  if (is_element_type(name->text)) {
    checker_error(c, name->where, "'%s' is an element type; a tensor of one element is %s[]",
                  name->text, name->text);
    return;
  }
  spelling search = {.word = name->text};
  for (size_t i = 0; i < c->all_declarations.count; i++) {
    const declaration *d = c->all_declarations.items[i];
    if (is_visible(c, d) && d != c->declaring) spelling_consider(&search, d->id.name);
  }
  checker_error(c, name->where, "'%s' is not declared above%s", name->text,
                checker_hint(c, &search));
}

const declaration *scope_find(checker *c, const token *name) {
  const declaration *found = next_visible(c, map_get(&c->declarations, name->text));
  const declaration *other = found ? next_visible(c, found->namesake) : NULL;
  if (!found) {
    report_unknown(c, name);
  } else if (other) {
    checker_error(c, name->where, "two files declare '%s'", name->text);
    diagnostics_note(c->report, found->id.where, "one is here");
    diagnostics_note(c->report, other->id.where, "the other is here");
  } else if (found == c->declaring) {
    checker_error(c, name->where, "'%s' is used in its own declaration", name->text);
  } else if (found->kind != DECLARATION_BROKEN) {
    return found;
  }
  return NULL;
}

bool scope_declares(const checker *c, const char *name) {
  return next_visible(c, map_get(&c->declarations, name)) != NULL;
}

const declaration *scope_owner(const checker *c, const type *t) {
  const declaration *d = map_get(&c->declarations, t->id.name);
  while (d && d->type != t) d = d->namesake;
  return d;
}

const member *scope_member(checker *c, const type *owner, const token *name) {
  const member *found = map_get(&owner->member_names, name->text);
  if (found || diagnostics_are_full(c->report)) return found;
  spelling search = {.word = name->text};
  for (size_t i = 0; i < owner->members.count; i++)
    spelling_consider(&search, owner->members.items[i].name);
  checker_error(c, name->where, "%s '%s' has no member '%s'%s", type_kind_name(owner),
                owner->id.name, name->text, checker_hint(c, &search));
  return NULL;
}

const member *scope_member_above(checker *c, const token *name) {
  const type *owner = c->unfinished;
  const member *found = map_get(&owner->member_names, name->text);
  const member *current = &owner->members.items[owner->members.count - 1];
  if (found && found != current) return found->is_broken ? NULL : found;
  spelling search = {.word = name->text};
  for (const member *m = owner->members.items; m < current && !diagnostics_are_full(c->report); m++)
    spelling_consider(&search, m->name);
  checker_error(c, name->where, "%s '%s' has no member '%s' above this one%s",
                type_kind_name(owner), owner->id.name, name->text, checker_hint(c, &search));
  return NULL;
}

bool scope_names_sibling(const checker *c, ast_names path) {
  return c->unfinished && path.count > 1 && strcmp(path.items[0]->text, c->declaring->id.name) == 0;
}

static const type *sibling_type(checker *c, const token *name) {
  const member *found = scope_member_above(c, name);
  if (found && !found->type)
    checker_error(c, name->where, "'%s' is a number, not a type", name->text);
  return found ? found->type : NULL;
}

static const char *kind_name(const declaration *d) {
  switch (d->kind) {
  case DECLARATION_CONST: return "constant";
  case DECLARATION_CONVERT: return "conversion";
  default: return "kernel";
  }
}

static const type *declared_type(checker *c, const token *name) {
  const declaration *found = scope_find(c, name);
  if (found && !found->type) {
    checker_error(c, name->where, "'%s' is a %s, not a type", found->id.name, kind_name(found));
    diagnostics_note(c->report, found->id.where, "it is declared here");
  }
  return found ? found->type : NULL;
}

const type *scope_type(checker *c, ast_names path) {
  bool is_sibling = scope_names_sibling(c, path);
  const type *found = is_sibling ? sibling_type(c, path.items[1]) : declared_type(c, path.items[0]);
  for (size_t i = is_sibling ? 2 : 1; found && i < path.count; i++) {
    const member *inner = scope_member(c, found, path.items[i]);
    found = inner ? inner->type : NULL;
  }
  if (!found || !map_get(&c->bare_names, found->id.c_name)) return found;
  checker_error(c, ast_names_location(path),
                "only a sealed arena uses '%s' in its own file, so it has no functions to use here",
                found->id.name);
  diagnostics_note(c->report, found->id.where, "it is declared here");
  return NULL;
}

const type *scope_tensor(checker *c, ast_names path) {
  const type *found = scope_type(c, path);
  if (!found || type_has_axes(found)) return found;
  checker_error(c, ast_names_location(path), "expected a tensor or a view, found the %s '%s'",
                type_kind_name(found), found->id.name);
  diagnostics_note(c->report, found->id.where, "it is declared here");
  return NULL;
}

int scope_axis(checker *c, const axis *axes, int rank, const token *name) {
  int found = axes_find(axes, rank, name->text);
  if (found >= 0) return found;
  spelling search = {.word = name->text};
  text list = {0};
  for (int i = 0; i < rank; i++) {
    spelling_consider(&search, axes[i].name);
    text_add(&list, i ? ", " : rank > 1 ? "; the axes are " : "; the only axis is ");
    text_add(&list, axes[i].name);
  }
  const char *known = text_finish(&list, c->memory);
  checker_error(c, name->where, "there is no axis '%s'%s", name->text,
                search.best ? checker_hint(c, &search) : known);
  return -1;
}
