// Questions about a checked program.
#include "sema/program.h"

#include <string.h>

const declaration *program_find(const program *file, const char *name) {
  for (size_t i = 0; i < file->visible.count; i++) {
    const program *other = file->visible.items[i];
    for (size_t j = 0; j < other->declarations.count; j++)
      if (strcmp(other->declarations.items[j]->id.name, name) == 0)
        return other->declarations.items[j];
  }
  return NULL;
}

bool program_grants(const program *file, const char *c_name) {
  return map_get(&file->withheld_names, c_name) == NULL;
}

bool declaration_owns_type(const declaration *d) {
  return d->type && d->type->id.c_name == d->id.c_name;
}

bool type_has_axes(const type *t) {
  return t->kind == TYPE_TENSOR || t->kind == TYPE_VIEW;
}

bool type_is_handle(const type *t) {
  return t->fields.count > 0 || t->is_open || t->has_open_dtype || t->is_pointer_struct;
}

bool type_can_be_placed(const type *t) {
  return !t->has_open_count && !t->has_open_dtype && !t->is_pointer_struct;
}

bool type_is_flipped(const type *t) {
  for (int i = 0; i < t->layout.rank; i++)
    if (t->axes[i].is_flipped) return true;
  return false;
}

bool type_is_empty(const type *t) {
  return t->bytes == 0;
}

const char *type_kind_name(const type *t) {
  static const char *const names[] = {"tensor", "view", "model", "blob", "arena", "kernel"};
  return names[t->kind];
}

bool arena_hides_member(const type *t, size_t index) {
  const member *m = &t->members.items[index];
  const arena_life *life = &t->arena->lives[index];
  if (m->is_scratch) return true;
  return t->arena->is_sealed && !life->is_input && !life->is_result && !m->is_named_scratch;
}

int axes_find(const axis *axes, int rank, const char *name) {
  for (int i = 0; i < rank; i++)
    if (strcmp(axes[i].name, name) == 0) return i;
  return -1;
}
