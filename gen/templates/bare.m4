// Types that only the steps of a sealed arena use.

TEMPLATE(write_incomplete(emitter *e, const type *t), <<<
typedef struct ${t->id.c_name} ${t->id.c_name};
>>>)

TEMPLATE(write_tensor(emitter *e, const type *t), <<<
@do emit_addressable(e, t)
typedef struct SHAPE_MAY_ALIAS ${t->id.c_name} {
  SHAPE_ALIGNAS(${t->align}) ${emit_element(t->dtype)} data[${stored_elements(t)}];
} ${t->id.c_name};
>>>)

TEMPLATE(write_model(emitter *e, const type *t), <<<
@do emit_model_struct(e, t)
SHAPE_ASSERT_SIZE(${t->id.c_name}, ${t->bytes}, ${t->align});
>>>)
