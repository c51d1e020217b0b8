// An arena's part of the header.

#include "header/arena.h"

#include <shape/detail/algebra.h>

// Under AddressSanitizer. A kernel that wants more alignment than a member has also owns the
// padding that this brings.
static int64_t touchable_bytes(const member *m) {
  return m->kernel_align ? shape_checked_round_up(m->bytes, m->kernel_align) : m->bytes;
}

enum { LIVES_IN_A_LINE = 3 };

// A sealed arena lists its members' lives without their names, several to a line.
static const char *list_lives(emitter *e, const type *t, size_t first) {
  text line = {0};
  for (size_t i = first; i < first + LIVES_IN_A_LINE && i < t->members.count; i++) {
    const member *m = &t->members.items[i];
    text_format(&line, " {%lld, %lld, %d, %d},", (long long)m->offset,
                (long long)touchable_bytes(m), t->arena->lives[i].first, t->arena->lives[i].last);
  }
  return text_finish(&line, e->memory);
}

#include "arena.inc"

void emit_arena_includes(emitter *e) {
  write_includes(e);
  emit_open_arena_includes(e, e->file);
}

const char *arena_member_summary(emitter *e, const type *t, size_t index) {
  const member *m = &t->members.items[index];
  arena_life life = t->arena->lives[index];
  const identity *steps = t->arena->steps.items;
  text summary = {0};
  text_format(&summary, "%s.%s: ", t->id.name, m->name);
  if (m->is_array)
    text_format(&summary, "%s of %lld, ", type_is_handle(m->type) ? "one" : "the first",
                (long long)m->count);
  if (m->is_over) text_format(&summary, "over %s, ", t->members.items[m->under].name);
  if (m->is_state)
    text_add(&summary, "state, alive in every step.");
  else if (life.first == life.last)
    text_format(&summary, "alive in %s.", steps[life.first].name);
  else
    text_format(&summary, "alive from %s to %s.", steps[life.first].name, steps[life.last].name);
  return text_finish(&summary, e->memory);
}

void emit_step_numbers(emitter *e, const type *t) {
  write_steps(e, t->arena);
}

void emit_arena(emitter *e, const type *t) {
  if (t->is_open) {
    emit_open_arena(e, t);
    return;
  }
  emit_inline_types(e, t);
  PUT("\n");
  emit_comment(e, NO_INDENT,
               pool_format(e->memory, "%s: arena, %s.", t->id.name, emit_bytes(e, t->bytes)),
               t->id.doc);
  write_struct(e, t);
  emit_step_numbers(e, t);
  write_offsets(e, t);
  for (size_t i = 0; i < t->members.count; i++)
    if (!arena_hides_member(t, i))
      write_member(e, t, &t->members.items[i], arena_member_summary(e, t, i));
  write_enter_and_leave(e, t);
  emit_run_and_reset(e, t);
}
