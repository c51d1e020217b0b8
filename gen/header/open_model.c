// An open model or blob: its struct of handles, and `_bytes` and `_init`, which place its members
// at run time with the helpers of <shape/detail/open.h>.
#include "header/open_model.h"

typedef struct {
  const char *offset; // NULL unless the member is pinned
  const char *pinned; // the argument that says so
  bool loops;         // each element is pointed by itself
  const char *field, *index;
} member_words;

holding open_holding(const member *m) {
  if (type_is_handle(m->type)) return HELD_AS_HANDLE;
  return type_has_axes(m->type) ? HELD_BY_POINTER : HELD_AS_WHOLE;
}

// A model that only `_bind` can make is never writable.
static const char *qualifier_of(const type *owner) {
  return type_can_be_placed(owner) ? "" : "const ";
}

const char *open_element_type(emitter *e, const type *owner, const member *m) {
  const char *name = m->type->id.c_name;
  if (open_holding(m) != HELD_BY_POINTER) return name;
  return pool_format(e->memory, "%s%s *", qualifier_of(owner), name);
}

static const char *declarator(emitter *e, const type *owner, const member *m) {
  const char *element = open_element_type(e, owner, m);
  if (open_holding(m) == HELD_AS_WHOLE)
    return pool_format(e->memory, "%s%s *%s", qualifier_of(owner), element, m->c_name);
  const char *space = open_holding(m) == HELD_BY_POINTER ? "" : " ";
  if (m->open_count) return pool_format(e->memory, "%s%s*%s", element, space, m->c_name);
  return pool_format(e->memory, "%s%s%s%s", element, space, m->c_name, emit_brackets(e, m));
}

static const char *size_text(emitter *e, formula size) {
  return formula_checked_text(e->memory, size, "");
}

static member_words words_for_member(emitter *e, const member *m, size_t number) {
  member_words w = {.loops = m->is_array && open_holding(m) != HELD_AS_WHOLE};
  if (m->offset >= 0) w.offset = pool_format(e->memory, "%lld", (long long)m->offset);
  if (m->open_offset) w.offset = size_text(e, *m->open_offset);
  w.pinned = w.offset ? pool_format(e->memory, "&offset%zu", number) : "NULL";
  w.field = pool_format(e->memory, "model->%s%s", m->c_name, w.loops ? "[i]" : "");
  w.index = w.loops ? "i" : "0";
  return w;
}

#include "open_model.inc"

void emit_open_includes(emitter *e, const program *file) {
  bool has_models = false, has_blobs = false, binds_sizes = false;
  for (size_t i = 0; i < file->declarations.count; i++) {
    const declaration *d = file->declarations.items[i];
    if (d->kind != DECLARATION_TYPE || !type_is_handle(d->type)) continue;
    has_models |= d->type->kind == TYPE_MODEL;
    has_blobs |= d->type->kind == TYPE_BLOB;
    binds_sizes |= d->type->kind == TYPE_MODEL && d->type->is_open;
  }
  if (has_models || has_blobs) write_includes(e, has_models);
  if (binds_sizes) emit_bind_sizes(e);
}

void emit_open_model(emitter *e, const type *t) {
  emit_inline_types(e, t);
  for (size_t i = 0; i < t->new_pointer_structs.count && !emit_is_full(e); i++)
    write_pointer_struct(e, t->new_pointer_structs.items[i]);
  const char *summary = pool_format(e->memory, "%s: open model.", t->id.name);
  if (t->kind == TYPE_BLOB)
    summary = pool_format(e->memory, "%s: open blob of %s.", t->id.name,
                          emit_signature(e, t->members.items[0].type));
  PUT("\n");
  emit_comment(e, NO_INDENT, summary, t->id.doc);
  write_struct(e, t);
  if (type_can_be_placed(t)) write_place(e, t, t->id.c_name, emit_sizes_parameter(e));
  if (t->kind == TYPE_BLOB)
    emit_open_blob_functions(e, t);
  else
    emit_bind(e, t);
}
