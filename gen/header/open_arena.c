// An open arena's part of the header.
#include "header/arena.h"

// The elements of an array of handles cannot be reached from the first.
static const char *index_parameter(const member *m) {
  return m->is_array ? ", ptrdiff_t i" : "";
}

// What a member's `_bytes` takes. Only a kernel's scratch space has `?`.
static const char *size_arguments(emitter *e, const member *m) {
  text arguments = {0};
  if (m->type->is_open) text_add(&arguments, ", sizes");
  for (size_t i = 0; i < m->type->fields.count; i++)
    if (!m->type->fields.items[i].size)
      text_format(&arguments, ", %s",
                  formula_checked_text(e->memory, m->scratch_values[i], NO_HANDLE));
  return text_finish(&arguments, e->memory);
}

#include "open_arena.inc"

void emit_open_arena_includes(emitter *e, const program *file) {
  bool has_open = false;
  for (size_t i = 0; i < file->arenas.count; i++) has_open |= file->arenas.items[i]->is_open;
  if (has_open) write_includes(e);
}

static void write_member(emitter *e, const type *t, size_t index) {
  const member *m = &t->members.items[index];
  for (const twin *c = TWINS; c < TWINS + 2; c++) {
    if (c->read_only && !emit_is_granted(e, m->c_name, c->suffix)) continue;
    PUT("\n");
    if (!c->read_only) emit_comment(e, NO_INDENT, arena_member_summary(e, t, index), m->doc);
    if (type_is_handle(m->type))
      write_open_member(e, t, m, (int)index, c);
    else
      write_fixed_member(e, t, m, (int)index, c);
  }
}

void emit_open_arena(emitter *e, const type *t) {
  const char *name = t->id.c_name;
  int64_t count = (int64_t)t->members.count;
  emit_inline_types(e, t);
  PUT("\n");
  emit_comment(e, NO_INDENT, pool_format(e->memory, "%s: open arena.", t->id.name), t->id.doc);
  write_struct(e, t, name, count);
  write_place(e, t, name, count);
  emit_step_numbers(e, t);
  for (size_t i = 0; i < t->members.count; i++)
    if (!arena_hides_member(t, i)) write_member(e, t, i);
  write_enter_and_leave(e, name, count);
  emit_run_and_reset(e, t);
}
