// What a blob has beyond its struct.

TEMPLATE(write_copy(emitter *e, const type *t, const char *name), <<<

SHAPE_FUNCTION void ${name}_copy(${name} *dst, const ${name} *src, bool with_diff) {
@if type_is_empty(t)
  (void)dst, (void)src, (void)with_diff;
@else
  if (dst == src) return;
  SHAPE_MEMCPY(&dst->data, &src->data, sizeof dst->data);
  if (with_diff) SHAPE_MEMCPY(&dst->diff, &src->diff, sizeof dst->diff);
@end
}

SHAPE_FUNCTION void ${name}_zero_diff(${name} *blob) {
@if type_is_empty(t)
  (void)blob;
@else
  SHAPE_MEMSET(&blob->diff, 0, sizeof blob->diff);
@end
}
>>>)

// `path` leads from `data` or `diff` to a `t`, inside `loops` loops.
TEMPLATE(write_update_of(emitter *e, const type *t, const char *path, int loops, bool wide), <<<
@if type_has_axes(t)
${indent(e, loops)}shape_update_${shape_dtype_name(t->dtype)}(blob->data${path}.data, blob->diff${path}.data, ${t->id.macro}_SPAN, ${rate_for(t, wide)});
@end
@for size_t i = 0; i < t->stored.count && !emit_is_full(e); i++
@do const member *m = t->stored.items[i]
@if has_floats(m->type) && m->is_array
${indent(e, loops)}for (ptrdiff_t i${loops} = 0; i${loops} < ${m->count}; i${loops}++) {
@do write_update_of(e, m->type, extend(e, path, m, loops), loops + 1, wide)
${indent(e, loops)}}
@elif has_floats(m->type)
@do write_update_of(e, m->type, extend(e, path, m, loops), loops, wide)
@end
@end
>>>)

TEMPLATE(write_update(emitter *e, const type *t, const type *inner), <<<

/* data -= rate * diff */
SHAPE_FUNCTION void ${t->id.c_name}_update(${t->id.c_name} *blob, ${emit_value(has_doubles(inner) ? SHAPE_F64 : SHAPE_F32)} rate) {
@if type_is_empty(t)
  (void)blob, (void)rate;
@else
@do write_update_of(e, inner, NO_PATH, 0, has_doubles(inner))
@end
}
>>>)

TEMPLATE(write_at(emitter *e, const type *t, const member *m, const twin *c), <<<

SHAPE_INLINE ${c->qualifier}${emit_element(m->type->dtype)} *${t->id.c_name}_${m->name}_at${c->suffix}(${c->qualifier}${t->id.c_name} *blob${emit_parameters(e, m->type)}) {
@if type_is_empty(t)
  return ${m->type->id.c_name}_at${c->suffix}((${c->qualifier}${m->type->id.c_name} *)blob${emit_arguments(e, m->type)});
@else
  return ${m->type->id.c_name}_at${c->suffix}(&blob->${m->name}${emit_arguments(e, m->type)});
@end
}
>>>)

TEMPLATE(write_generic(emitter *e, const type *t, const char *extents, int rank), <<<

SHAPE_FUNCTION shape_blob ${t->id.c_name}_generic(${t->id.c_name} *blob) {
  const int64_t extents[] = {${extents}};
  void *data = &blob->data, *diff = &blob->diff;
  return shape_blob_from((float *)data, (float *)diff, extents, ${rank});
}
>>>)
