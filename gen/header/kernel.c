// A kernel's part of the header.
#include "emit/steps.h"

// What stands before the field's name.
static const char *field_type(emitter *e, const kernel_field *f) {
  const type *t = f->declared->type;
  if (!t) return pool_format(e->memory, "%s ", emit_value(f->dtype));
  if (type_is_handle(t)) return pool_format(e->memory, "%s ", t->id.c_name);
  return pool_format(e->memory, "%s%s *%s", f->role == FIELD_INPUT ? "const " : "", t->id.c_name,
                     f->may_share ? "" : "SHAPE_RESTRICT ");
}

static const char *field_remark(emitter *e, const kernel *k, const kernel_field *f) {
  if (f->role == FIELD_NUMBER) return "";
  return pool_format(e->memory, " /* %s */", emit_field_role(e, k, f));
}

#include "kernel.inc"

void emit_kernel(emitter *e, const declaration *d) {
  emit_inline_types(e, d->kernel->holder);
  PUT("\n");
  emit_comment(e, NO_INDENT, pool_format(e->memory, "%s: kernel.", d->id.name), d->id.doc);
  write_kernel(e, d);
}
