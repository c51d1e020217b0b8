// Making a handle, for a tensor with `?`.

TEMPLATE(write_bytes(emitter *e, const type *t, const handle_words *w), <<<

SHAPE_FUNCTION shape_status ${w->name}_bytes(size_t *bytes${w->parameters}) {
  const int64_t extents[] = {${w->extents}};
@if w->strides
  const int64_t strides[] = {${w->strides}};
  return shape_handle_bytes(bytes, ${w->dtype}, ${t->id.macro}_ALIGN, ${t->layout.rank}, extents, NULL, strides);
@elif w->arrangement
  const shape_arrangement arrangement = ${w->arrangement};
  return shape_handle_bytes(bytes, ${w->dtype}, ${t->id.macro}_ALIGN, ${t->layout.rank}, extents, &arrangement, NULL);
@else
  return shape_handle_bytes(bytes, ${w->dtype}, ${t->id.macro}_ALIGN, ${t->layout.rank}, extents, NULL, NULL);
@end
}
>>>)

TEMPLATE(write_init(emitter *e, const type *t, const handle_words *w), <<<

SHAPE_FUNCTION shape_status ${w->name}_init_const(${w->name} *t, const void *memory, size_t bytes${w->parameters}) {
  size_t needed = 0;
  shape_status status = t ? ${w->name}_bytes(&needed${w->arguments}) : SHAPE_BAD_ARGUMENT;
  if (status == SHAPE_OK) status = shape_buffer_check(memory, bytes, needed, ${t->id.macro}_ALIGN);
  if (status != SHAPE_OK) return status;
  t->data = (${emit_element(t->dtype)} *)shape_drop_const(memory);
@for size_t i = 0; i < t->fields.count; i++
  t->${t->fields.items[i].name} = (ptrdiff_t)${t->fields.items[i].name};
@end
  t->read_only = true;
  return SHAPE_OK;
}

SHAPE_FUNCTION shape_status ${w->name}_init(${w->name} *t, void *memory, size_t bytes${w->parameters}) {
  shape_status status = ${w->name}_init_const(t, memory, bytes${w->arguments});
  if (status == SHAPE_OK) t->read_only = false;
  return status;
}
>>>)

TEMPLATE(write_match(emitter *e, const type *t, const handle_words *w), <<<

SHAPE_FUNCTION shape_status ${w->name}_match_const(${w->name} *t, const shape_tensor *generic) {
  if (!t || !generic) return SHAPE_BAD_ARGUMENT;
  if (generic->dtype != ${w->dtype} || generic->layout.rank != ${t->layout.rank}) return SHAPE_MISMATCH;
  ${w->name} found;
  shape_status status = ${w->name}_init_const(&found, generic->data, SIZE_MAX${w->from_generic});
  if (status != SHAPE_OK) return status;
  const shape_tensor wanted = ${w->name}_generic_const(&found);
  status = shape_tensor_match(generic, &wanted, ${t->id.macro}_ALIGN);
  if (status == SHAPE_OK) *t = found;
  return status;
}

SHAPE_FUNCTION shape_status ${w->name}_match(${w->name} *t, const shape_tensor *generic) {
  if (generic && generic->read_only) return SHAPE_READ_ONLY;
  shape_status status = ${w->name}_match_const(t, generic);
  if (status == SHAPE_OK) t->read_only = false;
  return status;
}
>>>)
