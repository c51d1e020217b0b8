#include "emit/describe.h"

void emit_convert_includes(emitter *e, const program *file) {
  (void)file;
  PUT("#error \"conversions are not supported yet\"\n");
}

void emit_convert(emitter *e, const declaration *d) {
  (void)e, (void)d;
}

void describe_convert(emitter *e, const declaration *d) {
  text_format(e->out, "convert %s : %s -> %s\n", d->id.name, d->conversion->from->id.name,
              d->conversion->to->id.name);
}
