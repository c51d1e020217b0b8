// `shapec describe`: each declaration as a heading and a table.
#include "describe/describe.h"

#include <shape/detail/algebra.h>
#include <string.h>

static const char *amount(emitter *e, formula f) {
  if (formula_is_constant(f)) return table_number(e, f.constant);
  return formula_show(e->memory, formula_in_sizes(e->memory, f));
}

static const char *blocks_of(emitter *e, const shape_layout *layout, int i) {
  text out = {0};
  for (const shape_block *b = layout->block; b < layout->block + layout->block_count; b++) {
    if (b->axis != i) continue;
    text_separate(&out, ", ");
    text_format(&out, "%lld at stride %lld", (long long)b->size, (long long)b->stride);
  }
  return text_finish(&out, e->memory);
}

static void describe_layout(emitter *e, const type *t) {
  if (!type_is_handle(t))
    text_format(e->out, "  count %s, span %s, bytes %s, align %s\n", table_number(e, t->count),
                table_number(e, t->span), table_number(e, t->bytes), table_number(e, t->align));
  if (t->layout.rank == 0) return;
  table rows = {.align = "lrrl"};
  TABLE_ROW(e, &rows, "axis", "extent", "stride", t->layout.block_count ? "blocks" : "");
  for (int i = 0; i < t->layout.rank; i++)
    TABLE_ROW(e, &rows, t->axes[i].name, amount(e, t->axes[i].extent), amount(e, t->axes[i].stride),
              blocks_of(e, &t->layout, i));
  table_write(e, &rows);
}

static bool has_keys_of_its_own(const type *t) {
  for (size_t i = 0; i < t->members.count; i++)
    if (strcmp(t->members.items[i].key, t->members.items[i].name) != 0) return true;
  return false;
}

static void describe_open_model(emitter *e, const type *t) {
  text_format(e->out, "%s %s\n  open: %s\n", type_kind_name(t), t->id.name,
              type_can_be_placed(t) ? "laid out at run time" : "bound to weight files");
  bool has_keys = has_keys_of_its_own(t);
  table rows = {.align = "lll"};
  TABLE_ROW(e, &rows, "member", "type", has_keys ? "key" : "");
  for (const member *m = t->members.items; m < t->members.items + t->members.count; m++) {
    const char *brackets = emit_brackets(e, m);
    if (m->open_count) brackets = pool_format(e->memory, "[%s]", amount(e, *m->open_count));
    TABLE_ROW(e, &rows, pool_format(e->memory, "%s%s", m->name, brackets),
              emit_signature(e, m->type), has_keys ? m->key : "");
  }
  table_write(e, &rows);
}

static void describe_model(emitter *e, const type *t) {
  text_format(e->out, "%s %s\n  bytes %s, align %s\n", type_kind_name(t), t->id.name,
              table_number(e, t->bytes), table_number(e, t->align));
  bool has_keys = has_keys_of_its_own(t);
  table rows = {.align = "rrlll"};
  TABLE_ROW(e, &rows, "offset", "bytes", "member", "type", has_keys ? "key" : "");
  for (size_t i = 0; i < t->members.count; i++) {
    const member *m = &t->members.items[i];
    TABLE_ROW(e, &rows, table_number(e, m->offset), table_number(e, m->bytes),
              pool_format(e->memory, "%s%s", m->name, emit_brackets(e, m)),
              emit_signature(e, m->type), has_keys ? m->key : "");
  }
  if (t->members.count) table_write(e, &rows);
}

static void describe_constant(emitter *e, const declaration *d) {
  const open_constant *open = d->open;
  text_format(e->out, "const %s = ", d->id.name);
  if (open) text_add(e->out, open->field ? "?" : formula_show(e->memory, open->definition));
  if (open && open->is_fixed) text_add(e->out, ", fixed at ");
  if (!open || open->is_fixed) text_add_number(e->out, d->value);
  text_add(e->out, "\n");
}

static void describe_declaration(emitter *e, const declaration *d) {
  if (d->kind == DECLARATION_CONST) {
    describe_constant(e, d);
  } else if (d->kind == DECLARATION_CONVERT) {
    describe_convert(e, d);
  } else if (d->kind == DECLARATION_KERNEL) {
    describe_kernel(e, d);
  } else if (d->kind == DECLARATION_VIEW) {
    text_format(e->out, "view %s%s%s = %s\n", d->id.name, declaration_owns_type(d) ? "" : " : ",
                declaration_owns_type(d) ? "" : d->type->id.name, d->view->recipe);
    describe_layout(e, d->type);
  } else if (d->type->kind == TYPE_TENSOR) {
    text_format(e->out, "tensor %s : %s\n", d->id.name, emit_signature(e, d->type));
    describe_layout(e, d->type);
  } else if (d->type->kind == TYPE_ARENA) {
    describe_arena(e, d->type);
  } else if (type_is_handle(d->type)) {
    describe_open_model(e, d->type);
  } else {
    describe_model(e, d->type);
  }
}

bool emit_table(text *out, const program *file, const char **problem) {
  pool scratch = {0};
  emitter e = {.out = out, .memory = &scratch};
  const declaration *const *declarations = file->declarations.items;
  for (size_t i = 0; i < file->declarations.count && !emit_is_full(&e); i++) {
    if (i && (declarations[i]->kind != DECLARATION_CONST ||
              declarations[i - 1]->kind != DECLARATION_CONST))
      text_add(out, "\n");
    describe_declaration(&e, declarations[i]);
    pool_free(&scratch);
  }
  return emit_finish(&e, problem);
}
