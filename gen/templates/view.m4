// From a source to a view of it.

TEMPLATE(write_checks(emitter *e, const declaration *d), <<<
@for size_t i = 0; i < d->view->starts.count; i++
@do const view_start *s = &d->view->starts.items[i]
@if s->parameter
  SHAPE_CHECK_INDEX("${d->id.c_name}", "${s->axis_name}", ${s->parameter}, ${count_starts(e, s)});
@elif s->is_exact
  SHAPE_CHECK_EXTENT("${d->id.c_name}", "${s->axis_name}", ${s->index}, ${formula_text(e->memory, s->limit, SOURCE)});
@else
  SHAPE_CHECK_INDEX("${d->id.c_name}", "${s->axis_name}", ${s->index}, ${formula_text(e->memory, s->limit, SOURCE)});
@end
@end
>>>)

TEMPLATE(write_of(emitter *e, const declaration *d, const view_words *w, const twin *c), <<<
@if type_is_handle(d->type)
SHAPE_INLINE ${w->result} ${d->id.c_name}_of${c->suffix}(${emit_receiver(d->view->source, c)}${w->source} *source${w->parameters}) {
@do write_checks(e, d)
  ${w->result} view;
@if type_is_handle(d->view->source)
  view.data = source->data${w->start};
@elif c->read_only
  view.data = (${emit_element(d->type->dtype)} *)shape_drop_const(${w->source}_data_const(source)${w->start});
@else
  view.data = ${w->source}_data(source)${w->start};
@end
@for size_t i = 0; i < d->view->bindings.count; i++
  view.${d->view->bindings.items[i].field} = ${formula_text(e->memory, d->view->bindings.items[i].value, SOURCE)};
@end
@if c->read_only
  view.read_only = true;
@elif type_is_handle(d->view->source)
  view.read_only = source->read_only;
@else
  view.read_only = false;
@end
  return view;
}
@else
SHAPE_INLINE ${c->qualifier}${w->result} *${d->id.c_name}_of${c->suffix}(${emit_receiver(d->view->source, c)}${w->source} *source${w->parameters}) {
@do write_checks(e, d)
  ${c->qualifier}void *view = ${w->source}_data${c->suffix}(source)${w->start};
  return (${c->qualifier}${w->result} *)view;
}
@end
>>>)
