// The functions that make a handle: `_bytes`, `_init` and `_match`.
#include "emit/emitter.h"

typedef struct {
  const char *name, *dtype;
  const char *parameters, *arguments, *from_generic; // the `?`, each after a comma
  const char *extents;
  const char *strides, *arrangement; // at most one; neither for plain row-major
} handle_words;

#include "handle.inc"

static const char *list_amounts(emitter *e, const type *t, bool strides) {
  text list = {0};
  for (int i = 0; i < t->layout.rank; i++) {
    text_separate(&list, ", ");
    text_add(&list, formula_text(e->memory, strides ? t->axes[i].stride : t->axes[i].extent, ""));
  }
  return text_finish(&list, e->memory);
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

void emit_handle_functions(emitter *e, const type *t) {
  handle_words w = {.name = t->id.c_name, .dtype = emit_dtype(e, t->dtype)};
  text parameters = {0}, arguments = {0}, from_generic = {0};
  for (size_t i = 0; i < t->fields.count; i++) {
    const field *f = &t->fields.items[i];
    text_format(&parameters, ", int64_t %s", f->name);
    text_format(&arguments, ", %s", f->name);
    text_format(&from_generic, ", generic->layout.%s[%d]", f->is_stride ? "stride" : "extent",
                f->axis);
  }
  w.parameters = text_finish(&parameters, e->memory);
  w.arguments = text_finish(&arguments, e->memory);
  w.from_generic = text_finish(&from_generic, e->memory);
  w.extents = list_amounts(e, t, false);
  w.strides = t->arrangement ? NULL : list_amounts(e, t, true);
  w.arrangement = t->arrangement ? write_arrangement(e, t) : NULL;
  write_bytes(e, t, &w);
  write_init(e, t, &w);
  write_match(e, t, &w);
}
