// An open model's `_bind`, and the tables of <shape/detail/bind.h> that it hands to the library.

TEMPLATE(write_layout(emitter *e, const type *t, const char *id), <<<

SHAPE_FUNCTION shape_status shape_private_layout_${id}(shape_layout *layout, const void *sizes) {
@if !t->is_open
  (void)sizes;
@end
@if type_is_handle(t)
  ${t->id.c_name} t;
  shape_status status = ${t->id.c_name}_init_const(&t, shape_nowhere(${t->id.macro}_ALIGN), SIZE_MAX${init_arguments(e, t, STAND_IN_DTYPE)});
  if (status == SHAPE_OK) *layout = ${t->id.c_name}_generic_const(&t).layout;
  return status;
@else
  *layout = ${t->id.c_name}_generic_const(NULL).layout;
  return SHAPE_OK;
@end
}
>>>)

TEMPLATE(write_tensor(emitter *e, const type *owner, const member *m, const char *id), <<<
@do const type *t = m->type
@do write_layout(e, t, id)

SHAPE_FUNCTION shape_status shape_private_point_${id}(void *field, void *data, shape_dtype dtype, const void *sizes) {
  (void)dtype, (void)sizes;
@if type_is_handle(t)
  return ${t->id.c_name}_init_const((${t->id.c_name} *)field, data, SIZE_MAX${init_arguments(e, t, FOUND_DTYPE)});
@elif type_is_handle(owner)
  *(${open_element_type(e, owner, m)}*)field = (${t->id.c_name} *)data;
  return SHAPE_OK;
@else
  SHAPE_MEMCPY(field, data, ${shape_span_bytes(t->count, t->dtype, 1)});
  return SHAPE_OK;
@end
}

static const shape_bind_tensor shape_private_tensor_${id} = {
    ${truth(t->has_open_dtype)}, ${emit_dtype(e, t->dtype)}, ${t->id.macro}_ALIGN,
    {${t->layout.rank}, {${sizes_of_axes(e, t)}}, shape_private_layout_${id}},
    shape_private_point_${id}};
>>>)

TEMPLATE(write_from(emitter *e, const file_shape *from, const char *id), <<<

SHAPE_FUNCTION shape_status shape_private_reshape_${id}(shape_layout *layout, const void *given) {
@if from->open_extent
  const ${sizes_name(e)} *sizes = (const ${sizes_name(e)} *)given;
  (void)sizes;
@else
  (void)given;
@end
  const int64_t extents[] = {${extents_in_files(e, from)}};
  for (int axis = 0; axis < ${from->rank}; axis++)
    if (extents[axis] < 0) return shape_size_status(extents[axis]);
  return shape_layout_arrange(layout, extents, ${from->rank}, NULL, NULL);
}

static const shape_bind_shape shape_private_from_${id} = {${from->rank}, {${sizes_in_files(e, from)}}, shape_private_reshape_${id}};
>>>)

TEMPLATE(write_count(emitter *e, formula count, const char *id), <<<

SHAPE_FUNCTION shape_status shape_private_count_${id}(int64_t *count, const void *given) {
  const ${sizes_name(e)} *sizes = (const ${sizes_name(e)} *)given;
  (void)sizes;
  *count = ${formula_checked_text(e->memory, count, NO_HANDLE)};
  return shape_size_status(*count);
}
>>>)

TEMPLATE(write_model(emitter *e, const type *t, const char *id, const member_row *rows), <<<

@for size_t i = 0; i < t->stored.count; i++
static const char *const shape_private_keys_${rows[i].id}[] = {${rows[i].keys}, NULL};
@end
@if t->stored.count
static const shape_bind_member shape_private_members_${id}[] = {
@for const member_row *r = rows; r < rows + t->stored.count; r++
    {shape_private_keys_${r->id}, offsetof(${t->id.c_name}, ${r->field}), sizeof(${r->element}), ${r->tensor}, ${r->model}, SHAPE_BIND_${r->storage}, ${r->size_of_count}, ${r->count_of}, ${r->count}, ${r->raw}, ${r->from}},
@end
};
static const shape_bind_model shape_private_model_${id} = {sizeof(${t->id.c_name}), ${(int)t->stored.count}, shape_private_members_${id}, SHAPE_ALIGNOF(${t->id.c_name}), ${read_only_flag(e, t)}};
@else
static const shape_bind_model shape_private_model_${id} = {sizeof(${t->id.c_name}), 0, NULL, 1, ${read_only_flag(e, t)}};
@end
>>>)

// An imported header may have it already.
TEMPLATE(write_sizes_table(emitter *e, const open_sizes *sizes, const char *name), <<<

#ifndef SHAPE_PRIVATE_HAS_${name}
#define SHAPE_PRIVATE_HAS_${name}
static const shape_bind_size shape_private_fields_${name}[] = {
@for size_t i = 0; i < sizes->fields.count; i++
@do const open_constant *open = sizes->fields.items[i]->open
    {"${open->field}", ${truth(open->is_fixed)}, ${open->value}},
@end
};
static const shape_bind_sizes shape_private_sizes_${name} = {${(int)sizes->fields.count}, shape_private_fields_${name}};
#endif
>>>)

TEMPLATE(write_bind(emitter *e, const type *t, const char *name), <<<

@if t->is_open
SHAPE_FUNCTION shape_status ${name}_bind(${name} *model, ${sizes_name(e)} *sizes, const shape_weights *files) {
  return shape_bind(model, &shape_private_model_${name}, sizes, &shape_private_sizes_${sizes_name(e)}, files);
}
@else
SHAPE_FUNCTION shape_status ${name}_bind(${name} *model, const shape_weights *files) {
  static const shape_bind_sizes none = {0, NULL};
  return shape_bind(model, &shape_private_model_${name}, NULL, &none, files);
}
@end
>>>)
