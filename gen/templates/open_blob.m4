// What an open blob has beyond its struct. As for any handle, `const` does not stop writes.

TEMPLATE(write_copy(emitter *e, const char *name), <<<

SHAPE_FUNCTION shape_status ${name}_copy(const ${name} *dst, const ${name} *src, bool with_diff) {
  return shape_halves_copy(&dst->shape_private, &src->shape_private, with_diff);
}

SHAPE_FUNCTION void ${name}_zero_diff(const ${name} *blob) {
  SHAPE_CHECK_WRITABLE("${name}", &blob->shape_private);
  if (blob->shape_private.bytes) SHAPE_MEMSET(blob->shape_private.diff, 0, blob->shape_private.bytes);
}
>>>)

TEMPLATE(write_update_of(emitter *e, const type *t, place at), <<<
@do const char *name = t->id.c_name
@if type_has_axes(t) && type_is_handle(t)
${indent(e, at)}shape_update_${shape_dtype_name(t->dtype)}(${at.data}.data, ${at.diff}.data, shape_span_of(${name}_generic_const(&${at.data})), ${rate_for(t, at)});
@elif type_has_axes(t)
${indent(e, at)}shape_update_${shape_dtype_name(t->dtype)}(${at.data}.data, ${at.diff}.data, ${t->id.macro}_SPAN, ${rate_for(t, at)});
@end
@for size_t i = 0; i < t->stored.count && !emit_is_full(e); i++
@do const member *m = t->stored.items[i]
@if has_floats(m->type) && m->is_array
${indent(e, at)}for (ptrdiff_t i${at.loops} = 0; i${at.loops} < ${m->count}; i${at.loops}++) {
@do write_update_of(e, m->type, enter(e, at, t, m))
${indent(e, at)}}
@elif has_floats(m->type)
@do write_update_of(e, m->type, enter(e, at, t, m))
@end
@end
>>>)

TEMPLATE(write_update(emitter *e, const type *t, place start), <<<

/* data -= rate * diff */
SHAPE_FUNCTION void ${t->id.c_name}_update(const ${t->id.c_name} *blob, ${emit_value(start.is_wide ? SHAPE_F64 : SHAPE_F32)} rate) {
  SHAPE_CHECK_WRITABLE("${t->id.c_name}", &blob->shape_private);
@do write_update_of(e, t->members.items[0].type, start)
}
>>>)

TEMPLATE(write_at(emitter *e, const type *t, const member *m, const twin *c), <<<

SHAPE_INLINE ${c->qualifier}${emit_element(m->type->dtype)} *${t->id.c_name}_${m->name}_at${c->suffix}(const ${t->id.c_name} *blob${emit_parameters(e, m->type)}) {
  return ${m->type->id.c_name}_at${c->suffix}(&blob->${m->name}${emit_arguments(e, m->type)});
}
>>>)

TEMPLATE(write_generic(emitter *e, const char *name, const char *extents, int rank), <<<

SHAPE_FUNCTION shape_blob ${name}_generic(const ${name} *blob) {
  SHAPE_CHECK_WRITABLE("${name}", &blob->shape_private);
  const int64_t extents[] = {${extents}};
  return shape_blob_from((float *)blob->shape_private.data, (float *)blob->shape_private.diff, extents, ${rank});
}
>>>)
