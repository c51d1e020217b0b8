// A model has no image functions yet.
#include "emit/emitter.h"

void emit_image_functions(emitter *e, const type *model) {
  (void)e, (void)model;
}
