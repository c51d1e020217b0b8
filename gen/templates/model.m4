// The struct of a model or a blob.

TEMPLATE(write_field(emitter *e, const type *t, size_t i), <<<
@do const member *m = t->stored.items[i]
@if gap_before(t, i)
  unsigned char shape_padding_${m->offset - gap_before(t, i)}[${gap_before(t, i)}];
@end
@do emit_comment(e, INDENT, NULL, m->doc)
@if m->align > m->type->align
  SHAPE_ALIGNAS(${m->align}) ${m->type->id.c_name} ${m->c_name}${emit_brackets(e, m)};
@else
  ${m->type->id.c_name} ${m->c_name}${emit_brackets(e, m)};
@end
>>>)

TEMPLATE(write_fields(emitter *e, const type *t), <<<
@do emit_addressable(e, t)
typedef struct SHAPE_MAY_ALIAS ${t->id.c_name} {
@for size_t i = 0; i < t->stored.count; i++
@do write_field(e, t, i)
@end
} ${t->id.c_name};
>>>)

TEMPLATE(write_struct(emitter *e, const type *t), <<<
@do emit_size_macros(e, t)

@if type_is_empty(t)
typedef struct ${t->id.c_name} ${t->id.c_name};
@else
@do write_fields(e, t)
@do emit_size_assertion(e, t)
@for size_t i = 0; i < t->stored.count; i++
SHAPE_ASSERT_OFFSET(${t->id.c_name}, ${t->stored.items[i]->c_name}, ${t->stored.items[i]->offset});
@end
@end
@do emit_wrap(e, t)
>>>)
