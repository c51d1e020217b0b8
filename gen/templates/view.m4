// From a source to a view of it.

TEMPLATE(write_checks(emitter *e, const declaration *d, const view_words *w), <<<
@if d->view->takes_sizes
  SHAPE_CHECK_SIZES("${d->id.c_name}", ${emit_sizes_check(e)} == SHAPE_OK);
  (void)sizes;
@end
@for size_t i = 0; i < d->view->checks.count; i++
@do const check_words check = words_for_check(e, &d->view->checks.items[i])
  SHAPE_CHECK_${check.kind}("${d->id.c_name}", "${d->view->checks.items[i].axis_name}", ${check.value}, ${check.limit});
@end
@if w->block
  SHAPE_CHECK_BLOCK("${d->id.c_name}", ${w->start}, ${w->block});
@end
>>>)

TEMPLATE(write_fits(emitter *e, const declaration *d, const view_words *w), <<<

SHAPE_INLINE bool ${d->id.c_name}_fits(const ${w->source} *source${w->parameters}) {
  (void)source;
@if d->view->takes_sizes
  if (${emit_sizes_check(e)} != SHAPE_OK) return false;
@end
@for size_t i = 0; i < d->view->checks.count; i++
  if (${words_for_check(e, &d->view->checks.items[i]).failure}) return false;
@end
@if w->block
  if ((${w->start}) % ${w->block} != 0) return false;
@end
  return true;
}
>>>)

TEMPLATE(write_of_handle(emitter *e, const declaration *d, const view_words *w, const twin *c), <<<
@do const type *source = d->view->source
SHAPE_INLINE ${w->result} ${d->id.c_name}_of${c->suffix}(${emit_receiver(source, c)}${w->source} *source${w->parameters}) {
@do write_checks(e, d, w)
  ${w->result} view;
@for size_t i = 0; i < d->view->bindings.count; i++
  view.${d->view->bindings.items[i].field} = ${field_value(e, &d->view->bindings.items[i])};
@end
@if *w->has_elements
  view.data = ${handle_data(e, d, c, NULL)};
  if (${w->has_elements}) view.data = ${handle_data(e, d, c, w->start)};
@else
  view.data = ${handle_data(e, d, c, w->start)};
@end
@if source->has_open_dtype
  view.dtype = source->dtype;
@elif d->type->has_open_dtype
  view.dtype = ${emit_dtype(e, source->dtype)};
@end
@if c->read_only
  view.read_only = true;
@elif type_is_handle(source)
  view.read_only = source->read_only;
@else
  view.read_only = false;
@end
  return view;
}
>>>)

TEMPLATE(write_of_pointer(emitter *e, const declaration *d, const view_words *w, const twin *c), <<<
SHAPE_INLINE ${c->qualifier}${w->result} *${d->id.c_name}_of${c->suffix}(${emit_receiver(d->view->source, c)}${w->source} *source${w->parameters}) {
@do write_checks(e, d, w)
  ${c->qualifier}void *view = ${address(e, d->view, accessor_call(e, d->view, c), w->start)};
  return (${c->qualifier}${w->result} *)view;
}
>>>)
