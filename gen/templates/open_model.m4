// The struct of an open model or blob, and the functions that place it in memory.

TEMPLATE(write_includes(emitter *e, bool has_models), <<<
@if has_models
#include <shape/detail/bind.h>
@end
#include <shape/detail/open.h>
>>>)

TEMPLATE(write_struct(emitter *e, const type *t), <<<
@if type_can_be_placed(t)
#define ${t->id.macro}_ALIGN ${t->align}

@end
typedef struct ${t->id.c_name} {
@for size_t i = 0; i < t->stored.count; i++
@do emit_comment(e, INDENT, NULL, t->stored.items[i]->doc)
  ${declarator(e, t, t->stored.items[i])};
@end
@if t->kind == TYPE_BLOB
  shape_halves shape_private;
@elif t->stored.count == 0
  char shape_private;
@end
} ${t->id.c_name};
>>>)

// Two headers that do not know of each other may both need it.
TEMPLATE(write_pointer_struct(emitter *e, const type *t), <<<

#ifndef SHAPE_PRIVATE_HAS_${t->id.c_name}
#define SHAPE_PRIVATE_HAS_${t->id.c_name}
/* ${t->id.name}, with its tensors where weight files have them. */
@do write_struct(e, t)
@do emit_bind_tables(e, t)
#endif
>>>)

TEMPLATE(write_measure(emitter *e, const member *m, const char *pinned), <<<
@do const char *name = m->type->id.c_name
@if !type_is_handle(m->type)
  placer.each = sizeof(${name});
  shape_placer_add(&placer, SHAPE_OK, ${m->count}, ${m->align}, ${pinned});
@elif type_has_axes(m->type)
  shape_placer_add(&placer, ${name}_bytes(&placer.each, sizes), ${m->count}, ${m->align}, ${pinned});
@else
  shape_placer_add_model(&placer, shape_private_place_${name}(NULL, NULL, false, sizes), ${m->count}, ${m->own_align}, ${pinned});
@end
>>>)

// The fields are set here, and not by the member's `_init`, so that a compiler or an analyser can see
// that none is left out.
TEMPLATE(write_point(emitter *e, const type *t, const char *indent, const member_words *w), <<<
@if !type_is_handle(t)
${indent}${w->field} = (${t->id.c_name} *)shape_placer_element(&placer, ${w->index});
@elif type_has_axes(t)
${indent}${w->field}.data = (${emit_element(t->dtype)} *)shape_placer_element(&placer, ${w->index});
@for const field *f = t->fields.items; f < t->fields.items + t->fields.count; f++
${indent}${w->field}.${f->name} = (ptrdiff_t)${size_text(e, *f->size)};
@end
${indent}${w->field}.read_only = read_only;
@else
${indent}shape_private_place_${t->id.c_name}(&${w->field}, shape_placer_element(&placer, ${w->index}), read_only, sizes);
@end
>>>)

TEMPLATE(write_member(emitter *e, const type *t, const member *m, size_t number), <<<
@do const member_words w = words_for_member(e, m, number)
@if w.offset
  const int64_t offset${(int)number} = ${w.offset};
@end
@do write_measure(e, m, w.pinned)
  if (model) {
@if w.loops
    for (ptrdiff_t i = 0; i < ${m->count}; i++) {
@do write_point(e, m->type, INDENT INDENT INDENT, &w)
    }
@else
@do write_point(e, m->type, INDENT INDENT, &w)
@end
@if t->kind == TYPE_BLOB
    model->shape_private.${m->name} = shape_placer_element(&placer, 0);
@end
  }
>>>)

TEMPLATE(write_place(emitter *e, const type *t, const char *name, const char *sizes), <<<

/* Measures it if `model` is NULL. Once that has succeeded, it can point a `model` at `memory`. */
SHAPE_FUNCTION shape_placer shape_private_place_${name}(${name} *model, void *memory, bool read_only${sizes}) {
  (void)read_only;
  shape_placer placer = shape_placer_start(memory, ${emit_sizes_check(e)});
  if (!model && placer.status != SHAPE_OK) return placer;
@for size_t i = 0; i < t->stored.count && !emit_is_full(e); i++
@do write_member(e, t, t->stored.items[i], i)
@end
@if t->kind == TYPE_BLOB
  if (model) model->shape_private.bytes = placer.each;
  if (model) model->shape_private.read_only = read_only;
@end
  return shape_placer_finish(placer);
}

SHAPE_FUNCTION shape_status ${name}_bytes(size_t *bytes${sizes}) {
  if (!bytes) return SHAPE_BAD_ARGUMENT;
  const shape_placer whole = shape_private_place_${name}(NULL, NULL, false, sizes);
  if (whole.status == SHAPE_OK) *bytes = whole.bytes;
  return whole.status;
}
@for const twin *c = TWINS; c < TWINS + 2; c++

SHAPE_FUNCTION shape_status ${name}_init${c->suffix}(${name} *model, ${c->qualifier}void *memory, size_t bytes${sizes}) {
  const shape_placer whole = shape_private_place_${name}(NULL, NULL, false, sizes);
  shape_status status = model ? whole.status : SHAPE_BAD_ARGUMENT;
  if (status == SHAPE_OK) status = shape_buffer_check(memory, bytes, whole.bytes, whole.align);
@if c->read_only
  if (status == SHAPE_OK) shape_private_place_${name}(model, shape_drop_const(memory), true, sizes);
@else
  if (status == SHAPE_OK) shape_private_place_${name}(model, memory, false, sizes);
@end
  return status;
}
@end
>>>)
