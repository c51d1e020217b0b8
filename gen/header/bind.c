// An open model's `_bind`. The weights library does the work, from a table of the model's members;
// small functions beside the table work out layouts from the sizes and set the handles.
//
// Each open model and pointer struct has its table, which the tables of the models that hold it
// point to. Blobs and fixed models have none, so an open model that holds one writes that table
// too. A model that also has `_init` holds a fixed model as one struct, whose table copies weights
// in.
#include "header/open_model.h"

#include <shape/detail/algebra.h>

#define STAND_IN_DTYPE "SHAPE_U8"
#define FOUND_DTYPE "dtype"

// The fields of a shape_bind_member, as C.
typedef struct {
  const char *id; // of the tables and functions that are this member's own
  const char *keys, *field, *element;
  const char *tensor, *model;
  const char *storage;
  int size_of_count;
  const char *count_of;
  int64_t count;
  const char *raw, *from;
} member_row;

typedef struct {
  emitter *e;
  const type *model; // the open one
  size_t ids;        // given out so far
  map written;       // from a type's C name to the id of its table
} tables;

static const char *truth(bool value) {
  return value ? "true" : "false";
}

static const char *sizes_name(const emitter *e) {
  return e->file->sizes->id.c_name;
}

// Octal escapes keep out all that could end the literal, or form a trigraph in it.
static void add_string(text *out, const char *string) {
  text_add(out, "\"");
  for (const unsigned char *p = (const unsigned char *)string; *p; p++) {
    bool is_plain = *p >= ' ' && *p <= '~' && !strchr("\"\\?", *p);
    text_format(out, is_plain ? "%c" : "\\%03o", *p);
  }
  text_add(out, "\"");
}

// The place among the sizes, from 1, of the open constant that `size` is by itself; or 0.
static int size_number(emitter *e, formula size) {
  const term *only = formula_only_term(formula_expanded(e->memory, size));
  for (size_t i = 0; only && only->open && i < e->file->sizes->fields.count; i++)
    if (e->file->sizes->fields.items[i]->open == only->open) return (int)i + 1;
  return 0;
}

// C has no empty lists, so each of these gives a 0 at rank 0.
static const char *finish_list(emitter *e, text *list) {
  return list->length ? text_finish(list, e->memory) : "0";
}

static const char *sizes_of_axes(emitter *e, const type *t) {
  text list = {0};
  for (int i = 0; i < t->layout.rank; i++) {
    text_separate(&list, ", ");
    text_add_number(&list, size_number(e, t->axes[i].open_extent));
  }
  return finish_list(e, &list);
}

static formula extent_in_files(const file_shape *from, int i) {
  return from->open_extent ? from->open_extent[i] : formula_constant(from->extent[i]);
}

static const char *sizes_in_files(emitter *e, const file_shape *from) {
  text list = {0};
  for (int i = 0; i < from->rank; i++) {
    text_separate(&list, ", ");
    text_add_number(&list, size_number(e, extent_in_files(from, i)));
  }
  return finish_list(e, &list);
}

static const char *extents_in_files(emitter *e, const file_shape *from) {
  text list = {0};
  for (int i = 0; i < from->rank; i++) {
    text_separate(&list, ", ");
    text_add(&list, formula_checked_text(e->memory, extent_in_files(from, i), NO_HANDLE));
  }
  return finish_list(e, &list);
}

// What `_init_const` takes after the bytes.
static const char *init_arguments(emitter *e, const type *t, const char *dtype) {
  text arguments = {0};
  if (t->is_open) text_format(&arguments, ", (const %s *)sizes", sizes_name(e));
  if (t->has_open_dtype) text_format(&arguments, ", %s", dtype);
  return text_finish(&arguments, e->memory);
}

// Where the struct says that it may not be written, as only an open blob's does.
static const char *read_only_flag(emitter *e, const type *t) {
  if (t->kind != TYPE_BLOB || !type_is_handle(t)) return "0";
  return pool_format(e->memory, "offsetof(%s, shape_private.read_only)", t->id.c_name);
}

#include "bind.inc"

// The number comes first, so that no other model's name can give the same id.
static char *new_id(tables *all) {
  return pool_format(all->e->memory, "%zu_%s", all->ids++, all->model->id.c_name);
}

static void write_tables(tables *all, const type *t, const char *id);

// The id of the table for a member's type, which is written now unless it has been.
static const char *table_of(tables *all, const type *owner, const member *m) {
  emitter *e = all->e;
  if (m->type->kind == TYPE_MODEL && type_is_handle(m->type)) return m->type->id.c_name;
  // A fixed tensor is pointed to in an open model, but copied into a fixed one.
  bool is_copied = type_has_axes(m->type) && !type_is_handle(owner);
  const char *key = pool_format(e->memory, "%s%s", is_copied ? "=" : "", m->type->id.c_name);
  const char *id = map_get(&all->written, key);
  if (id) return id;
  char *made = new_id(all);
  map_add(&all->written, e->memory, key, made);
  if (type_has_axes(m->type))
    write_tensor(e, owner, m, made);
  else
    write_tables(all, m->type, made);
  return made;
}

static const char *storage_of(const type *owner, const member *m) {
  bool is_whole = type_is_handle(owner) && open_holding(m) == HELD_AS_WHOLE;
  if (!m->is_array) return is_whole ? "BOXED" : "SINGLE";
  return is_whole || m->open_count ? "POINTER" : "ARRAY";
}

static const char *list_keys(emitter *e, const member *m) {
  text keys = {0};
  add_string(&keys, m->key);
  for (size_t i = 0; i < m->other_keys.count; i++) {
    text_add(&keys, ", ");
    add_string(&keys, m->other_keys.items[i]);
  }
  return text_finish(&keys, e->memory);
}

// Writes what the row refers to.
static member_row make_row(tables *all, const type *owner, const member *m) {
  emitter *e = all->e;
  member_row row = {.id = new_id(all),
                    .keys = list_keys(e, m),
                    .field = m->c_name,
                    .element = m->type->id.c_name,
                    .tensor = "NULL",
                    .model = "NULL",
                    .storage = storage_of(owner, m),
                    .count_of = "NULL",
                    .count = m->count,
                    .raw = "NULL",
                    .from = "NULL"};
  if (type_is_handle(owner)) row.element = open_element_type(e, owner, m);
  if (type_has_axes(m->type))
    row.tensor = pool_format(e->memory, "&shape_private_tensor_%s", table_of(all, owner, m));
  else
    row.model = pool_format(e->memory, "&shape_private_model_%s", table_of(all, owner, m));
  if (m->open_count) row.size_of_count = size_number(e, *m->open_count);
  if (m->open_count && !row.size_of_count) {
    write_count(e, *m->open_count, row.id);
    row.count_of = pool_format(e->memory, "shape_private_count_%s", row.id);
  }
  if (m->raw) {
    text raw = {0};
    add_string(&raw, m->raw);
    row.raw = text_finish(&raw, e->memory);
  }
  if (m->from) {
    write_from(e, m->from, row.id);
    row.from = pool_format(e->memory, "&shape_private_from_%s", row.id);
  }
  return row;
}

static void write_tables(tables *all, const type *t, const char *id) {
  member_row *rows = POOL_ARRAY(all->e->memory, member_row, t->stored.count);
  for (size_t i = 0; i < t->stored.count; i++) rows[i] = make_row(all, t, t->stored.items[i]);
  write_model(all->e, t, id, rows);
}

void emit_bind_sizes(emitter *e) {
  write_sizes_table(e, e->file->sizes, sizes_name(e));
}

void emit_bind_tables(emitter *e, const type *model) {
  tables all = {.e = e, .model = model};
  write_tables(&all, model, model->id.c_name);
}

void emit_bind(emitter *e, const type *model) {
  emit_bind_tables(e, model);
  write_bind(e, model, model->id.c_name);
}
