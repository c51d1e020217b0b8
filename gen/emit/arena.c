// The checker refuses arenas, so none of these is reached.
#include "emit/describe.h"

void emit_arena_includes(emitter *e, const program *file) {
  (void)e, (void)file;
}

void emit_arena(emitter *e, const type *t) {
  (void)e, (void)t;
}

void describe_arena(emitter *e, const type *t) {
  (void)e, (void)t;
}

#ifdef SHAPEC_HAVE_JANSSON
json_t *json_for_arena(const type *t) {
  return json_pack("{ss}", "name", t->id.name);
}
#endif
