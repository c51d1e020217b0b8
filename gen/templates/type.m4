// What tensors, models, blobs and arenas have alike.

TEMPLATE(write_size_macros(emitter *e, const type *t), <<<
#define ${t->id.macro}_BYTES ${t->bytes}
#define ${t->id.macro}_ALIGN ${t->align}
>>>)

// This comes before the struct, so that it is the first error on a small target.
TEMPLATE(write_addressable(emitter *e, const type *t, int64_t size), <<<
@if size > INT32_MAX
SHAPE_ASSERT_ADDRESSABLE(${t->id.c_name}, ${size});
@end
>>>)

TEMPLATE(write_size_assertion(emitter *e, const type *t), <<<
SHAPE_ASSERT_SIZE(${t->id.c_name}, ${t->id.macro}_BYTES, ${t->id.macro}_ALIGN);
>>>)

TEMPLATE(write_wrap(emitter *e, const type *t, const char *needed), <<<
@for const twin *c = TWINS; c < TWINS + 2; c++

SHAPE_INLINE ${c->qualifier}${t->id.c_name} *${t->id.c_name}_wrap${c->suffix}(${c->qualifier}void *memory, size_t bytes) {
  if (!shape_buffer_fits(memory, bytes, ${needed}, ${t->id.macro}_ALIGN)) return NULL;
  return (${c->qualifier}${t->id.c_name} *)memory;
}
@end
>>>)
