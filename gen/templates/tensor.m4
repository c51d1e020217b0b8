// Tensors and views, fixed or with `?`.

TEMPLATE(write_macros(emitter *e, const type *t), <<<
#define ${t->id.macro}_RANK ${t->layout.rank}
@if has_constant_extents(t)
#define ${t->id.macro}_COUNT ${t->count}
@end
@if type_is_handle(t)
#define ${t->id.macro}_ALIGN ${t->align}
@else
#define ${t->id.macro}_SPAN ${t->span}
@do emit_size_macros(e, t)
@end
@for const axis *a = t->axes; a < t->axes + t->layout.rank; a++
@if formula_is_constant(a->extent)
#define ${t->id.macro}_DIM_${emit_upper(e, a->name)} ${a->extent.constant}
@end
@end
@for int i = 0; i < t->layout.rank; i++
@if formula_is_constant(t->axes[i].stride) && !shape_layout_is_blocked(&t->layout, i)
#define ${t->id.macro}_STRIDE_${emit_upper(e, t->axes[i].name)} ${stride_literal(e, t, i)}
@end
@end
>>>)

TEMPLATE(write_typedef(emitter *e, const type *t, const char *name, const char *element), <<<

@do emit_addressable(e, t)
@if type_is_handle(t)
typedef struct ${name} {
  ${element} *data;
@for size_t i = 0; i < t->fields.count; i++
  ptrdiff_t ${t->fields.items[i].name};
@end
@if t->has_open_dtype
  shape_dtype dtype;
@end
  bool read_only;
} ${name};
@elif has_storage(t)
typedef struct SHAPE_MAY_ALIAS ${name} {
  SHAPE_ALIGNAS(${t->align}) ${element} data[${stored_count(t)}];
} ${name};
@do emit_size_assertion(e, t)
@else
typedef struct ${name} ${name};
@end
>>>)

// A line each, since a large model has thousands. The cast keeps a 32-bit target from warning.
TEMPLATE(write_dims(emitter *e, const type *t, const char *name), <<<
@if t->layout.rank

@end
@for const axis *a = t->axes; a < t->axes + t->layout.rank; a++
@do if (!has_dim_function(e, t, a)) continue
@if !formula_is_constant(a->extent)
SHAPE_INLINE ptrdiff_t ${name}_dim_${a->name}(const ${name} *t) { return ${formula_text(e->memory, a->extent, HANDLE)}; }
@elif a->extent.constant > INT32_MAX
SHAPE_INLINE ptrdiff_t ${name}_dim_${a->name}(const ${name} *t) { (void)t; return (ptrdiff_t)${a->extent.constant}; }
@else
SHAPE_INLINE ptrdiff_t ${name}_dim_${a->name}(const ${name} *t) { (void)t; return ${a->extent.constant}; }
@end
@end
>>>)

TEMPLATE(write_offset(emitter *e, const type *t, const tensor_words *w), <<<

SHAPE_ACCESSOR ptrdiff_t ${w->name}_offset(${w->offset_parameters}) {
@if type_is_handle(t) && !strstr(w->offset, HANDLE) && has_constant_extents(t)
  (void)t;
@end
@for const axis *a = t->axes; a < t->axes + t->layout.rank; a++
  SHAPE_CHECK_INDEX("${w->name}", "${a->name}", ${a->parameter}, ${formula_text(e->memory, a->extent, HANDLE)});
@end
  return ${w->offset};
}
>>>)

TEMPLATE(write_data(emitter *e, const type *t, const tensor_words *w), <<<
@for const twin *c = TWINS; c < TWINS + 2; c++

SHAPE_INLINE ${c->qualifier}${w->element} *${w->name}_data${c->suffix}(${emit_receiver(t, c)}${w->name} *t) {
@if type_is_handle(t) && !c->read_only
  SHAPE_CHECK_WRITABLE("${w->name}", t);
@end
@if type_is_handle(t) || has_storage(t)
  return t->data;
@else
  return (${c->qualifier}${w->element} *)t;
@end
}
@end
>>>)

TEMPLATE(write_accessors(emitter *e, const type *t, const tensor_words *w), <<<
@for const twin *c = TWINS; c < TWINS + 2; c++

SHAPE_ACCESSOR ${c->qualifier}${w->element} *${w->name}_at${c->suffix}(${emit_receiver(t, c)}${w->name} *t${w->parameters}) {
  return ${w->name}_data${c->suffix}(t) + ${w->name}_offset(${w->offset_arguments});
}
@end

SHAPE_GETTER ${w->value} ${w->name}_get(const ${w->name} *t${w->parameters}) {
  return shape_load_${shape_dtype_name(t->dtype)}(${w->name}_at_const(t${w->arguments}));
}

SHAPE_ACCESSOR void ${w->name}_set(${emit_receiver(t, TWINS)}${w->name} *t${w->parameters}, ${w->value} value) {
  shape_store_${shape_dtype_name(t->dtype)}(${w->name}_at(t${w->arguments}), value);
}
>>>)

// `_at` gives the block that holds a value.
TEMPLATE(write_packed_accessors(emitter *e, const type *t, const tensor_words *w), <<<
@for const twin *c = TWINS; c < TWINS + 2; c++

SHAPE_ACCESSOR ${c->qualifier}${w->element} *${w->name}_at${c->suffix}(${emit_receiver(t, c)}${w->name} *t${w->parameters}) {
@if shape_dtype_is_quantised(t->dtype)
  (void)${w->name}_offset(${w->offset_arguments}); /* checks the indices */
  return ${w->name}_data${c->suffix}(t) + (${block_sum(e, t)});
@else
  return ${w->name}_data${c->suffix}(t) + shape_block_index(${w->name}_offset(${w->offset_arguments}), ${shape_dtype_block(t->dtype)});
@end
}
@end

SHAPE_GETTER ${w->value} ${w->name}_get(const ${w->name} *t${w->parameters}) {
  return shape_load_${shape_dtype_name(t->dtype)}(${w->name}_data_const(t), ${w->name}_offset(${w->offset_arguments}));
}
@if !shape_dtype_is_quantised(t->dtype)

SHAPE_ACCESSOR void ${w->name}_set(${emit_receiver(t, TWINS)}${w->name} *t${w->parameters}, ${w->value} value) {
  shape_store_${shape_dtype_name(t->dtype)}(${w->name}_data(t), ${w->name}_offset(${w->offset_arguments}), value);
}
@end
>>>)

TEMPLATE(write_generic(emitter *e, const type *t, const tensor_words *w), <<<

SHAPE_INLINE shape_tensor ${w->name}_generic_const(const ${w->name} *t) {
  const shape_layout layout = ${emit_layout(e, t, HANDLE)};
@if type_is_handle(t)
  return shape_tensor_from(t->data, ${w->dtype}, true, &layout);
@else
  return shape_tensor_from(t, ${w->dtype}, true, &layout);
@end
}

SHAPE_INLINE shape_tensor ${w->name}_generic(${emit_receiver(t, TWINS)}${w->name} *t) {
  shape_tensor generic = ${w->name}_generic_const(t);
@if type_is_handle(t)
  generic.read_only = t->read_only;
@else
  generic.read_only = false;
@end
  return generic;
}
>>>)

TEMPLATE(write_match(emitter *e, const type *t, const tensor_words *w), <<<
@for const twin *c = TWINS; c < TWINS + 2; c++

SHAPE_FUNCTION ${c->qualifier}${w->name} *${w->name}_match${c->suffix}(const shape_tensor *t) {
  const shape_tensor wanted = ${w->name}_generic${c->suffix}(NULL);
  if (!t || shape_tensor_match(t, &wanted, ${t->id.macro}_ALIGN) != SHAPE_OK) return NULL;
  return (${c->qualifier}${w->name} *)t->data;
}
@end
>>>)
