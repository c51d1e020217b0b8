// An arena's plan for `describe`, as a table and as JSON.
#include "describe/describe.h"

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

void describe_arena(emitter *e, const type *t) {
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
              emit_signature(e, m->type));
  }
  if (t->members.count) table_write(e, &rows);
}

#ifdef SHAPEC_HAVE_JANSSON
static void append(json_t *array, json_t *item) {
  if (json_array_append_new(array, item) != 0) out_of_memory();
}

json_t *json_for_arena(const type *t) {
  json_t *steps = json_array(), *members = json_array();
  for (size_t i = 0; i < t->arena->steps.count; i++)
    append(steps, json_string(t->arena->steps.items[i].name));
  for (size_t i = 0; i < t->members.count; i++) {
    const member *m = &t->members.items[i];
    append(members, json_pack("{ss sI sI si si}", "name", m->name, "offset", (json_int_t)m->offset,
                              "bytes", (json_int_t)m->bytes, "first", t->arena->lives[i].first,
                              "last", t->arena->lives[i].last));
  }
  return json_pack("{ss sI sI sI so so}", "name", t->id.name, "bytes", (json_int_t)t->bytes,
                   "align", (json_int_t)t->align, "lower_bound", (json_int_t)t->arena->lower_bound,
                   "steps", steps, "members", members);
}
#endif
