// An arena's plan for `describe`: its sizes, its members, and what its steps call.
#include "describe/describe.h"
#include "emit/steps.h"

// As a percentage with one decimal, rounded to nearest. `part` is at most `whole`.
static const char *percentage(emitter *e, int64_t part, int64_t whole) {
  for (; whole > INT32_MAX; whole /= 2) part /= 2;
  int tenths = (int)((part * 1000 + whole / 2) / whole);
  return pool_format(e->memory, "%d.%d%%", tenths / 10, tenths % 10);
}

static void describe_sizes(emitter *e, const type *t) {
  const arena *plan = t->arena;
  text_format(e->out, "  lower bound %s, in step %s: ", table_number(e, plan->lower_bound),
              plan->steps.items[plan->fullest_step].name);
  if (t->bytes == plan->lower_bound)
    PUT("reached\n");
  else
    text_format(e->out, "the plan is %s over it, %s\n",
                table_number(e, t->bytes - plan->lower_bound),
                plan->smallest ? "and none is smaller" : "the smallest that was found");
  int64_t saving = plan->total > t->bytes ? plan->total - t->bytes : 0;
  text_format(e->out, "  without sharing %s: a saving of %s (%s)\n", table_number(e, plan->total),
              table_number(e, saving), percentage(e, saving, plan->total));
}

static const char *member_type(emitter *e, const type *t, size_t index) {
  const member *m = &t->members.items[index], *replaced = t->arena->lives[index].replaces;
  text words = {0};
  text_add(&words, emit_signature(e, m->type));
  if (m->is_state) text_format(&words, " state(%s)", m->initial ? m->initial->path : "");
  if (m->is_over) text_format(&words, " over(%s)", t->members.items[m->under].name);
  if (replaced) text_format(&words, ", in place of %s", replaced->name);
  return text_finish(&words, e->memory);
}

static const char *call_in_words(emitter *e, const type *t, const step_call *call) {
  text words = {0};
  text_format(&words, "%s(", call->callee->id.name);
  for (size_t i = 0; i < call->arguments.count; i++) {
    const step_argument *argument = &call->arguments.items[i];
    text_format(&words, "%s%s: %s", i ? ", " : "", argument->name, emit_argument(e, t, argument));
  }
  text_add(&words, ")");
  return text_finish(&words, e->memory);
}

static void describe_calls(emitter *e, const type *t) {
  const arena *details = t->arena;
  table rows = {.align = "ll"};
  TABLE_ROW(e, &rows, "step", "calls");
  bool has_calls = false;
  for (size_t i = 0; i < details->steps.count; i++) {
    if (!details->calls[i]) continue;
    TABLE_ROW(e, &rows, details->steps.items[i].name, call_in_words(e, t, details->calls[i]));
    has_calls = true;
  }
  if (has_calls) table_write(e, &rows);
}

static void describe_open_arena(emitter *e, const type *t) {
  text_format(e->out, "arena %s\n  open, align %s; stacked in this order\n", t->id.name,
              table_number(e, t->align));
  table rows = {.align = "llll"};
  TABLE_ROW(e, &rows, "member", "first step", "last step", "type");
  for (size_t place = 0; place < t->members.count; place++) {
    size_t i = t->arena->stacking[place];
    const member *m = &t->members.items[i];
    arena_life life = t->arena->lives[i];
    TABLE_ROW(e, &rows, pool_format(e->memory, "%s%s", m->name, emit_brackets(e, m)),
              t->arena->steps.items[life.first].name, t->arena->steps.items[life.last].name,
              member_type(e, t, i));
  }
  table_write(e, &rows);
  describe_calls(e, t);
}

void describe_arena(emitter *e, const type *t) {
  if (t->is_open) {
    describe_open_arena(e, t);
    return;
  }
  text_format(e->out, "arena %s\n  bytes %s, align %s\n", t->id.name, table_number(e, t->bytes),
              table_number(e, t->align));
  if (t->bytes > 0) describe_sizes(e, t);
  table rows = {.align = "rrllll"};
  TABLE_ROW(e, &rows, "offset", "bytes", "member", "first step", "last step", "type");
  for (size_t i = 0; i < t->members.count; i++) {
    const member *m = &t->members.items[i];
    arena_life life = t->arena->lives[i];
    TABLE_ROW(e, &rows, table_number(e, m->offset), table_number(e, m->bytes),
              pool_format(e->memory, "%s%s", m->name, emit_brackets(e, m)),
              t->arena->steps.items[life.first].name, t->arena->steps.items[life.last].name,
              member_type(e, t, i));
  }
  if (t->members.count) table_write(e, &rows);
  describe_calls(e, t);
}
