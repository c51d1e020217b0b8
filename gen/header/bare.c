// A large network has hundreds of types that no line of the user's program names. In a sealed arena
// they are bare: the header has just the structs that `_run` and the weights are made of.
#include "emit/emitter.h"

#include <shape/detail/algebra.h>

// Elements, or blocks of a packed type.
static int64_t stored_elements(const type *t) {
  return shape_span_bytes(t->span, t->dtype, 1) / shape_dtype_bytes(t->dtype);
}

#include "bare.inc"

bool emit_is_bare(const emitter *e, const identity *id) {
  return map_get(&e->file->bare_names, id->c_name) != NULL;
}

void emit_bare_type(emitter *e, const type *t) {
  bool is_model = t->kind == TYPE_MODEL;
  if (is_model) emit_inline_types(e, t);
  PUT("\n");
  emit_comment(e, NO_INDENT,
               pool_format(e->memory, "%s: %s, %s.", t->id.name,
                           is_model ? "model" : emit_signature(e, t), emit_bytes(e, t->bytes)),
               t->id.doc);
  if (type_is_empty(t))
    write_incomplete(e, t);
  else if (is_model)
    write_model(e, t);
  else
    write_tensor(e, t);
  if (is_model) emit_model_parts(e, t);
}

// A typed view leaves nothing: the step knows where it starts.
void emit_bare_view(emitter *e, const declaration *d) {
  if (!declaration_owns_type(d)) return;
  PUT("\n");
  emit_comment(e, NO_INDENT, pool_format(e->memory, "%s = %s", d->id.name, d->view->recipe),
               d->id.doc);
  write_incomplete(e, d->type);
}
