// A view's `_of`, after its type unless it has an existing one.
#include "emit/emitter.h"

#include <shape/detail/algebra.h>

#define SOURCE "source->"

typedef struct {
  const char *source, *result;
  const char *parameters; // each after a comma
  const char *start;      // each part after a plus
} view_words;

// How many places a run-time index may take.
static const char *count_starts(emitter *e, const view_start *s) {
  if (formula_is_constant(s->limit))
    return pool_format(e->memory, "%lld",
                       (long long)shape_checked_add(s->limit.factor - s->length, 1));
  const char *limit = formula_text(e->memory, s->limit, SOURCE);
  if (s->length == 1) return limit;
  return pool_format(e->memory, "%s %c %lld", limit, s->length ? '-' : '+',
                     (long long)(s->length ? s->length - 1 : 1));
}

#include "view.inc"

static view_words choose_words(emitter *e, const declaration *d) {
  const view *v = d->view;
  text parameters = {0}, start = {0};
  bool moves = !type_is_empty(d->type); // an empty view's start could lie outside its source
  for (size_t i = 0; i < v->starts.count; i++) {
    const view_start *s = &v->starts.items[i];
    if (!s->parameter) continue;
    text_format(&parameters, ", ptrdiff_t %s", s->parameter);
    bool is_unused = formula_is_constant(s->limit) &&
                     s->limit.factor - s->length < shape_layout_group(&s->layout, s->axis);
    if (moves)
      emit_add_offset(&start, &s->layout, s->axis, s->parameter,
                      is_unused ? "0" : formula_text(e->memory, s->stride, SOURCE));
  }
  for (size_t i = 0; moves && i < v->offsets.count; i++)
    text_format(&start, " + %s", formula_text(e->memory, v->offsets.items[i], SOURCE));
  return (view_words){v->source->id.c_name, d->type->id.c_name, text_finish(&parameters, e->memory),
                      text_finish(&start, e->memory)};
}

void emit_view(emitter *e, const declaration *d) {
  view_words w = choose_words(e, d);
  if (declaration_owns_type(d)) {
    emit_tensor(e, d->type, d->view->recipe);
    PUT("\n");
  } else {
    PUT("\n");
    emit_comment(
        e, NO_INDENT,
        pool_format(e->memory, "%s: %s = %s", d->id.name, d->type->id.name, d->view->recipe),
        d->id.doc);
  }
  write_of(e, d, &w, &TWINS[0]);
  PUT("\n");
  write_of(e, d, &w, &TWINS[1]);
}
