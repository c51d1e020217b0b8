// What opens and saves a model's images.

TEMPLATE(write_part(emitter *e, const type *t, int64_t bytes, const char *at, const char *indent), <<<
@if bytes
${indent}shape_save_bytes(saver, ${at}, ${bytes});
@elif t->kind == TYPE_MODEL
${indent}shape_parts_of_${t->id.c_name}(saver, ${at});
@else
${indent}{
${indent}  static const shape_layout layout = ${emit_layout(e, t, NO_HANDLE)};
${indent}  shape_save_elements(saver, ${at}, ${emit_dtype(e, t->dtype)}, &layout);
${indent}}
@end
>>>)

TEMPLATE(write_loop(emitter *e, int depth, int64_t count, const char *indent), <<<
${indent}for (size_t i${depth} = 0; i${depth} < ${count}; i${depth}++)
>>>)

TEMPLATE(write_type(emitter *e, const type *t), <<<
  const shape_image_type type = {UINT64_C(0x${hexadecimal(e, t->fingerprint)}), ${t->id.macro}_BYTES, ${t->id.macro}_ALIGN};
>>>)

TEMPLATE(write_open(emitter *e, const type *t, const char *call), <<<
@do write_type(e, t)
  const void *found = NULL;
  shape_status status = model ? ${call} : SHAPE_BAD_ARGUMENT;
  if (status == SHAPE_OK) *model = (const ${t->id.c_name} *)found;
  return status;
>>>)

TEMPLATE(write_parts_function(emitter *e, const type *t, const char *name), <<<
/* Private: the bytes that are not padding. */
SHAPE_FUNCTION void shape_parts_of_${name}(shape_saver *saver, size_t at) {
@if type_is_empty(t)
  (void)saver, (void)at;
@end
@do write_parts(e, t)
}
>>>)

TEMPLATE(write_functions(emitter *e, const type *t, const char *name), <<<

/* Defined by the C source from `shapec pack`. Source packed for another layout does not link. */
#define ${name}_packed ${emit_packed_symbol(e, t)}
SHAPE_BEGIN_C
extern const ${name} *const ${name}_packed;
SHAPE_END_C

SHAPE_FUNCTION shape_status ${name}_from_image(const ${name} **model, const void *image, size_t bytes) {
@do write_open(e, t, OPEN_CALL)
}

SHAPE_FUNCTION shape_status ${name}_map(const ${name} **model, shape_file *file, const char *path) {
@do write_open(e, t, MAP_CALL)
}

@do write_parts_function(e, t, name)

SHAPE_FUNCTION shape_status ${name}_save(const ${name} *model, const char *path) {
@do write_type(e, t)
  return shape_image_save(model, &type, shape_parts_of_${name}, path);
}
>>>)
