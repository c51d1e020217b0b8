// What tensors, models, blobs and arenas have alike.
#include "emit/emitter.h"

#include <shape/detail/algebra.h>

#include "type.inc"

void emit_size_macros(emitter *e, const type *t) {
  write_size_macros(e, t);
}

// Offsets count values, and so those of a packed type are larger than its bytes.
void emit_addressable(emitter *e, const type *t) {
  write_addressable(e, t, type_has_axes(t) && t->span > t->bytes ? t->span : t->bytes);
}

void emit_size_assertion(emitter *e, const type *t) {
  write_size_assertion(e, t);
}

// A blocked view's span ends at its last element, but a conversion also zeroes the padding after
// it.
void emit_wrap(emitter *e, const type *t) {
  int64_t reach = shape_span_bytes(shape_layout_padded_span(&t->layout), t->dtype, 1);
  write_wrap(e, t,
             t->kind == TYPE_VIEW && reach > t->bytes
                 ? pool_format(e->memory, "%lld", (long long)reach)
                 : pool_format(e->memory, "%s_BYTES", t->id.macro));
}

void emit_inline_types(emitter *e, const type *owner) {
  for (size_t i = 0; i < owner->members.count && !emit_is_full(e); i++) {
    pool scratch = {0};
    const member *m = &owner->members.items[i];
    emitter inner = {.out = e->out, .memory = &scratch, .file = e->file};
    if (m->is_inline && emit_is_bare(e, &m->type->id))
      emit_bare_type(&inner, m->type);
    else if (m->is_inline)
      emit_tensor(&inner, m->type, NULL);
    emit_settle(e);
    pool_free(&scratch);
  }
}
