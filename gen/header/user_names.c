#include "header/user_names.h"

#include "sema/kernel.h"
#include "sema/reserved.h"

#include <ctype.h>
#include <string.h>

typedef struct collector {
  pool *memory;
  const program *file;
  word_list names;
  map seen;
} collector;

// The header itself needs the library's macros, and `defined` can never be one.
static void add_name(collector *k, const char *name) {
  if (reserved_at_file_scope(name) || strcmp(name, "defined") == 0) return;
  if (!map_add(&k->seen, k->memory, name, k)) LIST_PUSH(k->memory, k->names, name);
}

// Parameters are in lower case. With a macro such as `h`, no header would compile.
static void add_parameter(collector *k, const char *name) {
  if (strlen(name) > 1) add_name(k, name);
}

static bool is_bare(const collector *k, const identity *id) {
  return map_get(&k->file->bare_names, id->c_name) != NULL;
}

// An imported network has hundreds of names like `conv_2d_7`, which is not how macros are spelt.
static bool is_numbered_layer(const collector *k, const member *m) {
  const char *number = strrchr(m->c_name, '_');
  return m->type && is_bare(k, &m->type->id) && islower((unsigned char)m->c_name[0]) && number &&
         isdigit((unsigned char)number[1]);
}

static void add_type(collector *k, const type *t) {
  for (int i = 0; i < t->layout.rank && !is_bare(k, &t->id); i++)
    add_parameter(k, t->axes[i].parameter);
  for (size_t i = 0; i < t->members.count; i++) {
    const member *m = &t->members.items[i];
    bool is_field = t->kind == TYPE_MODEL || t->kind == TYPE_KERNEL;
    if (is_field && !is_numbered_layer(k, m)) add_name(k, m->c_name);
    if (m->is_inline) add_type(k, m->type);
  }
  for (size_t i = 0; i < t->new_pointer_structs.count; i++) {
    const type *pointers = t->new_pointer_structs.items[i];
    for (size_t j = 0; j < pointers->stored.count; j++)
      add_name(k, pointers->stored.items[j]->c_name);
  }
}

static void add_path(collector *k, const weight_reference *weight) {
  for (size_t i = 0; weight && i < weight->members.count; i++)
    if (!is_numbered_layer(k, weight->members.items[i]))
      add_name(k, weight->members.items[i]->c_name);
}

// `_run` and `_reset` name the fields of the weights, which another file may declare.
static void add_weights(collector *k, const type *t) {
  for (size_t i = 0; i < t->members.count; i++) add_path(k, t->members.items[i].initial);
  for (size_t i = 0; t->arena->can_run && i < t->arena->steps.count; i++)
    for (size_t j = 0; j < t->arena->calls[i]->arguments.count; j++)
      add_path(k, t->arena->calls[i]->arguments.items[j].weight);
}

word_list user_names_in_code(pool *memory, const program *file) {
  collector k = {.memory = memory, .file = file};
  for (size_t i = 0; file->sizes && i < file->sizes->fields.count; i++)
    add_name(&k, file->sizes->fields.items[i]->open->field);
  for (size_t i = 0; i < file->declarations.count; i++) {
    const declaration *d = file->declarations.items[i];
    if (declaration_owns_type(d)) add_type(&k, d->type);
    if (d->kernel) add_type(&k, d->kernel->holder);
    if (d->type && d->type->arena) add_weights(&k, d->type);
    for (size_t j = 0; d->view && j < d->view->arguments.count; j++)
      add_parameter(&k, d->view->arguments.items[j].parameter);
  }
  return k.names;
}
