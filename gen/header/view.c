// A view's `_of` and `_fits`, after its type unless it has an existing one.
#include "emit/emitter.h"

#include <shape/detail/traits.h>
#include <string.h>

#define SOURCE "source->"

typedef struct {
  const char *source, *result;
  const char *parameters;   // each after a comma
  const char *start;        // in elements; NULL if it is always 0
  const char *has_elements; // the start is added only if this holds; "" if it always is
  const char *block; // the values in one, if the start must be checked against that; or else NULL
} view_words;

typedef struct {
  const char *kind; // of SHAPE_CHECK_
  const char *value, *limit;
  const char *failure; // as a condition
} check_words;

// Fields are sizes that fit, and so are indices and lengths once they have been checked. Open
// constants, and products of arguments, may be anything.
static bool may_overflow(const view_check *check) {
  return formula_uses(check->value, TERM_OPEN) || formula_uses(check->limit, TERM_OPEN) ||
         (check->is_exact && formula_uses(check->value, TERM_ARGUMENT));
}

static check_words words_for_check(emitter *e, const view_check *check) {
  // Only a constant can pass ptrdiff_t, and only on a small target.
  bool is_wide = may_overflow(check) || formula_is_wide(check->value);
  const char *(*write)(pool *, formula, const char *) =
      may_overflow(check) ? formula_checked_text : formula_whole_text;
  check_words w = {.value = write(e->memory, check->value, SOURCE),
                   .limit = write(e->memory, check->limit, SOURCE)};
  if (check->is_unbounded) w.limit = "PTRDIFF_MAX";
  if (check->is_exact) {
    w.kind = "EXTENT";
    w.failure = pool_format(e->memory, "%s != %s", w.value, w.limit);
  } else {
    w.kind = is_wide ? "SIZE" : "INDEX";
    w.failure = pool_format(e->memory, "shape_%sis_outside(%s, %s)", is_wide ? "size_" : "",
                            w.value, w.limit);
  }
  return w;
}

static const char *field_value(emitter *e, const binding *b) {
  const char *value = formula_whole_text(e->memory, b->value, SOURCE);
  return formula_is_wide(b->value) ? emit_narrowed(e, value) : value;
}

static const char *accessor_call(emitter *e, const view *v, const twin *c) {
  return pool_format(e->memory, "%s_data%s(source)", v->source->id.c_name, c->suffix);
}

// The address of the element `start` places after `data`. `start` may be NULL.
static const char *address(emitter *e, const view *v, const char *data, const char *start) {
  if (!start) return data;
  if (v->source->has_open_dtype)
    return pool_format(e->memory, "shape_skip_values(%s, %s, source->dtype)", data, start);
  if (shape_dtype_is_packed(v->source->dtype))
    return pool_format(e->memory, "%s + shape_block_index(%s, %d)", data, start,
                       shape_dtype_block(v->source->dtype));
  // With parts of both signs, a pointer could leave the source on its way.
  bool has_negative_part = start[0] == '-' || strstr(start, " -");
  return pool_format(e->memory, has_negative_part ? "%s + (%s)" : "%s + %s", data, start);
}

// A handle's pointer is never const: its `read_only` says so instead.
static const char *handle_data(emitter *e, const declaration *d, const twin *c, const char *start) {
  const view *v = d->view;
  if (type_is_handle(v->source)) return address(e, v, SOURCE "data", start);
  const char *element = address(e, v, accessor_call(e, v, c), start);
  if (!c->read_only) return element;
  return pool_format(e->memory, "(%s *)shape_drop_const(%s)", emit_element(v->source->dtype),
                     element);
}

#include "view.inc"

static const char *start_of(emitter *e, const declaration *d) {
  const view *v = d->view;
  if (type_is_empty(d->type)) return NULL; // its start could lie outside its source
  text sum = {0};
  bool is_wide = formula_is_wide(v->offset);
  for (size_t i = 0; i < v->arguments.count; i++) {
    const view_argument *a = &v->arguments.items[i];
    is_wide |= formula_is_wide(a->stride);
    emit_add_offset(&sum, &a->layout, a->axis, a->parameter,
                    formula_text(e->memory, a->stride, SOURCE));
  }
  if (!formula_is(v->offset, 0))
    text_format(&sum, " + %s", formula_whole_text(e->memory, v->offset, SOURCE));
  if (!sum.length) return NULL;
  const char *terms = text_finish(&sum, e->memory) + strlen(" + ");
  return is_wide && type_is_handle(v->source) ? emit_narrowed(e, terms) : terms;
}

// A view that turns out to be empty must stay where it is too. Only one that is flipped, or has an
// extent that is not simply its source's, could then start outside an array.
static const char *condition_for_elements(emitter *e, const declaration *d) {
  text condition = {0};
  bool may_leave = d->view->has_flip;
  for (size_t i = 0; i < d->type->fields.count; i++) {
    formula extent = d->view->bindings.items[i].value;
    if (d->type->fields.items[i].is_stride || formula_is_constant(extent)) continue;
    const term *only = formula_only_term(extent);
    if (!only || only->kind != TERM_FIELD) may_leave = true;
    text_separate(&condition, " && ");
    text_format(&condition, "view.%s > 0", d->type->fields.items[i].name);
  }
  const char *result = text_finish(&condition, e->memory);
  return may_leave ? result : "";
}

static const char *block_to_check(emitter *e, const view *v) {
  if (v->source->has_open_dtype) return "shape_dtype_block(source->dtype)";
  return v->checks_block ? pool_format(e->memory, "%d", shape_dtype_block(v->source->dtype)) : NULL;
}

static view_words choose_words(emitter *e, const declaration *d) {
  const view *v = d->view;
  text parameters = {0};
  if (v->takes_sizes) text_add(&parameters, emit_sizes_parameter(e));
  for (size_t i = 0; i < v->arguments.count; i++)
    text_format(&parameters, ", ptrdiff_t %s", v->arguments.items[i].parameter);
  const char *start = start_of(e, d);
  return (view_words){.source = v->source->id.c_name,
                      .result = d->type->id.c_name,
                      .parameters = text_finish(&parameters, e->memory),
                      .start = start,
                      .has_elements = start ? condition_for_elements(e, d) : "",
                      .block = start ? block_to_check(e, v) : NULL};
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
  for (const twin *c = TWINS; c < TWINS + 2; c++) {
    if (c != TWINS) PUT("\n");
    if (type_is_handle(d->type))
      write_of_handle(e, d, &w, c);
    else
      write_of_pointer(e, d, &w, c);
  }
  if (emit_is_granted(e, d->id.c_name, "_fits")) write_fits(e, d, &w);
}
