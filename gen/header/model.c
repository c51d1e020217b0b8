// The struct of a model or a blob.
#include "header/open_model.h"

// The bytes before a stored member that its alignment alone would not skip.
static int64_t gap_before(const type *t, size_t i) {
  const member *m = t->stored.items[i], *previous = i ? t->stored.items[i - 1] : NULL;
  int64_t gap = m->offset - (previous ? previous->offset + previous->bytes : 0);
  return gap >= m->align ? gap : 0;
}

#include "model.inc"

void emit_model_struct(emitter *e, const type *t) {
  write_fields(e, t);
}

void emit_model(emitter *e, const type *t) {
  if (type_is_handle(t)) {
    emit_open_model(e, t);
    return;
  }
  emit_inline_types(e, t);
  const char *contents =
      t->kind == TYPE_BLOB
          ? pool_format(e->memory, "blob of %s", emit_signature(e, t->members.items[0].type))
          : "model";
  PUT("\n");
  emit_comment(e, NO_INDENT,
               pool_format(e->memory, "%s: %s, %s.", t->id.name, contents, emit_bytes(e, t->bytes)),
               t->id.doc);
  write_struct(e, t);
  if (t->kind == TYPE_BLOB)
    emit_blob_functions(e, t);
  else
    emit_image_functions(e, t);
}
