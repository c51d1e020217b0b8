// The functions that make a handle: `_bytes`, `_init` and `_match`.
#include "emit/emitter.h"

typedef struct {
  const char *name, *dtype, *align;
  const char *sizes_parameter, *sizes_argument; // after a comma; "" unless the type is open
  // The sizes, each `?` and the element type, as far as the type takes them. Each after a comma.
  const char *parameters, *arguments, *from_generic;
  const char *extents;
  const char *strides, *arrangement; // at most one; neither for plain row-major
} handle_words;

static const char *field_value(emitter *e, const field *f) {
  return f->size ? formula_checked_text(e->memory, *f->size, "") : f->name;
}

#include "handle.inc"

// Each is a number or the name of a field. C has no empty arrays, so rank 0 gets a 0.
static const char *list_amounts(emitter *e, const type *t, bool strides) {
  text list = {0};
  for (int i = 0; i < t->layout.rank; i++) {
    text_separate(&list, ", ");
    const axis *a = &t->axes[i];
    text_add(&list, formula_text(e->memory, strides ? a->open_stride : a->open_extent, ""));
  }
  return list.length ? text_finish(&list, e->memory) : "0";
}

static const char *write_arrangement(emitter *e, const type *t) {
  const shape_arrangement *a = t->arrangement;
  bool is_plain = a->block_count == 0;
  for (int i = 0; i < t->layout.rank; i++) is_plain &= a->order[i] == i && a->pitch[i] == 0;
  if (is_plain) return NULL;
  text out = {0};
  for (int i = 0; i < t->layout.rank; i++) text_format(&out, "%s%d", i ? ", " : "{{", a->order[i]);
  for (int i = 0; i < t->layout.rank; i++)
    text_format(&out, "%s%lld", i ? ", " : "}, {", (long long)a->pitch[i]);
  text_format(&out, "}, %d, {%s", a->block_count, a->block_count ? "" : "{0, 0, 0}");
  for (int i = 0; i < a->block_count; i++)
    text_format(&out, "%s{%d, %lld, 0}", i ? ", " : "", a->block[i].axis,
                (long long)a->block[i].size);
  text_add(&out, "}}");
  return text_finish(&out, e->memory);
}

static void list_parameters(emitter *e, const type *t, handle_words *w) {
  w->sizes_parameter = t->is_open ? emit_sizes_parameter(e) : "";
  w->sizes_argument = t->is_open ? ", sizes" : "";
  text parameters = {0}, arguments = {0}, from_generic = {0};
  text_add(&parameters, w->sizes_parameter);
  text_add(&arguments, w->sizes_argument);
  text_add(&from_generic, w->sizes_argument);
  for (size_t i = 0; i < t->fields.count; i++) {
    const field *f = &t->fields.items[i];
    if (f->size) continue;
    text_format(&parameters, ", int64_t %s", f->name);
    text_format(&arguments, ", %s", f->name);
    text_format(&from_generic, ", generic->layout.%s[%d]", f->is_stride ? "stride" : "extent",
                f->axis);
  }
  if (t->has_open_dtype) {
    text_add(&parameters, ", shape_dtype dtype");
    text_add(&arguments, ", dtype");
    text_add(&from_generic, ", dtype");
  }
  w->parameters = text_finish(&parameters, e->memory);
  w->arguments = text_finish(&arguments, e->memory);
  w->from_generic = text_finish(&from_generic, e->memory);
}

void emit_handle_functions(emitter *e, const type *t) {
  handle_words w = {.name = t->id.c_name,
                    .dtype = emit_dtype(e, t->dtype),
                    .align = pool_format(e->memory, "%s_ALIGN", t->id.macro)};
  if (t->has_open_dtype) {
    w.dtype = "dtype";
    w.align = pool_format(e->memory, "shape_handle_align(dtype, %s)", w.align);
  }
  list_parameters(e, t, &w);
  w.extents = list_amounts(e, t, false);
  w.strides = t->arrangement ? NULL : list_amounts(e, t, true);
  w.arrangement = t->arrangement ? write_arrangement(e, t) : NULL;
  write_bytes(e, t, &w);
  write_init(e, t, &w);
  write_match(e, t, &w);
}
