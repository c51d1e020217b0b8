// Making a handle, for a tensor with `?` or an open size.

// Each open size becomes a local with the name of its field, as each `?` is a parameter.
TEMPLATE(write_open_sizes(emitter *e, const type *t), <<<
  shape_status status = ${emit_sizes_check(e)};
  if (status != SHAPE_OK) return status;
@for const field *f = t->fields.items; f < t->fields.items + t->fields.count; f++
@if f->size
  const int64_t ${f->name} = ${field_value(e, f)};
  if (${f->name} < 0) return shape_size_status(${f->name});
@end
@end
>>>)

TEMPLATE(write_bytes(emitter *e, const type *t, const handle_words *w), <<<

SHAPE_FUNCTION shape_status ${w->name}_bytes(size_t *bytes${w->parameters}) {
@if t->is_open
@do write_open_sizes(e, t)
@end
@if t->has_open_dtype
  if (${w->align} == 0) return SHAPE_BAD_ARGUMENT;
@end
  const int64_t extents[] = {${w->extents}};
@if w->strides
  const int64_t strides[] = {${w->strides}};
  return shape_handle_bytes(bytes, ${w->dtype}, ${w->align}, ${t->layout.rank}, extents, NULL, strides);
@elif w->arrangement
  const shape_arrangement arrangement = ${w->arrangement};
  return shape_handle_bytes(bytes, ${w->dtype}, ${w->align}, ${t->layout.rank}, extents, &arrangement, NULL);
@else
  return shape_handle_bytes(bytes, ${w->dtype}, ${w->align}, ${t->layout.rank}, extents, NULL, NULL);
@end
}
>>>)

TEMPLATE(write_init(emitter *e, const type *t, const handle_words *w), <<<

SHAPE_FUNCTION shape_status ${w->name}_init_const(${w->name} *t, const void *memory, size_t bytes${w->parameters}) {
  size_t needed = 0;
  shape_status status = t ? ${w->name}_bytes(&needed${w->arguments}) : SHAPE_BAD_ARGUMENT;
  if (status == SHAPE_OK) status = shape_buffer_check(memory, bytes, needed, ${w->align});
  if (status != SHAPE_OK) return status;
@if t->has_open_dtype
  t->data = shape_drop_const(memory);
  t->dtype = dtype;
@else
  t->data = (${emit_element(t->dtype)} *)shape_drop_const(memory);
@end
@for size_t i = 0; i < t->fields.count; i++
  t->${t->fields.items[i].name} = (ptrdiff_t)${field_value(e, &t->fields.items[i])};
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

SHAPE_FUNCTION shape_status ${w->name}_match_const(${w->name} *t, const shape_tensor *generic${w->sizes_parameter}) {
  if (!t || !generic) return SHAPE_BAD_ARGUMENT;
@if t->has_open_dtype
  if (generic->layout.rank != ${t->layout.rank}) return SHAPE_MISMATCH;
  const shape_dtype dtype = generic->dtype;
@else
  if (generic->dtype != ${w->dtype} || generic->layout.rank != ${t->layout.rank}) return SHAPE_MISMATCH;
@end
  ${w->name} found;
  shape_status status = ${w->name}_init_const(&found, generic->data, SIZE_MAX${w->from_generic});
  if (status != SHAPE_OK) return status;
  const shape_tensor wanted = ${w->name}_generic_const(&found);
  status = shape_tensor_match(generic, &wanted, ${w->align});
  if (status == SHAPE_OK) *t = found;
  return status;
}

SHAPE_FUNCTION shape_status ${w->name}_match(${w->name} *t, const shape_tensor *generic${w->sizes_parameter}) {
  if (generic && generic->read_only) return SHAPE_READ_ONLY;
  shape_status status = ${w->name}_match_const(t, generic${w->sizes_argument});
  if (status == SHAPE_OK) t->read_only = false;
  return status;
}
>>>)
