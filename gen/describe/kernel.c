// A kernel's fields for `describe`.
#include "describe/describe.h"
#include "emit/steps.h"

#include <string.h>

void describe_kernel(emitter *e, const declaration *d) {
  const kernel *k = d->kernel;
  text_format(e->out, "kernel %s", d->id.name);
  if (strcmp(k->operator_name, d->id.name) != 0) text_format(e->out, " for(%s)", k->operator_name);
  PUT("\n");
  table rows = {.align = "lll"};
  TABLE_ROW(e, &rows, "field", "type", "use");
  for (const kernel_field *f = k->fields.items; f < k->fields.items + k->fields.count; f++) {
    const type *t = f->declared->type;
    TABLE_ROW(e, &rows, f->declared->name, t ? emit_signature(e, t) : shape_dtype_name(f->dtype),
              emit_field_role(e, k, f));
  }
  table_write(e, &rows);
}
