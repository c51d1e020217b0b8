// A conversion's plan, as a table with a row for each task.
#include "describe/describe.h"
#include "emit/convert_words.h"

static void add_loop(emitter *e, text *out, const conversion *k, const convert_loop *loop) {
  if (formula_is(loop->extent, 1)) return;
  bool is_flipped = loop->guess.src != 0 && (loop->guess.dst < 0) != (loop->guess.src < 0);
  text_separate(out, " x ");
  text_format(out, "%s (%s%s)", formula_show(e->memory, loop->extent), is_flipped ? "flipped " : "",
              convert_axis_names(e, k, loop));
}

// Outermost first.
static const char *loop_list(emitter *e, const conversion *k, const convert_task *task) {
  text out = {0};
  for (size_t i = task->around.count; i-- > 0;) add_loop(e, &out, k, task->around.items[i]);
  for (int role = ROLE_COUNT - 1; role >= 0; role--) add_loop(e, &out, k, task->role[role]);
  return out.length ? text_finish(&out, e->memory) : "none";
}

static void describe_case(emitter *e, const conversion *k, const convert_case *shown) {
  if (shown->field)
    text_format(e->out, "  if %s is %lld\n", shown->field, (long long)shown->value);
  else if (k->plan->cases.count > 1)
    PUT("  otherwise\n");
  if (shown->tasks.count == 0) {
    PUT("  no elements\n");
    return;
  }
  table rows = {.align = "lrl"};
  TABLE_ROW(e, &rows, "task", "elements", "loops");
  for (size_t i = 0; i < shown->tasks.count; i++) {
    const convert_task *task = shown->tasks.items[i];
    const char *size = formula_is_constant(task->size) ? table_number(e, task->size.constant) : "?";
    TABLE_ROW(e, &rows, convert_summary(e, task), size, loop_list(e, k, task));
  }
  table_write(e, &rows);
}

void describe_convert(emitter *e, const declaration *d) {
  const conversion *k = d->conversion;
  text_format(e->out, "convert %s%s : %s -> %s", d->id.name, k->attributes, k->from->id.name,
              k->to->id.name);
  if (k->to->dtype != k->from->dtype && !k->to->has_open_dtype && !k->from->has_open_dtype)
    text_format(e->out, ", casting %s to %s", shape_dtype_name(k->from->dtype),
                shape_dtype_name(k->to->dtype));
  PUT("\n");
  switch (k->plan->method) {
  case CONVERT_IN_TASKS:
    for (size_t i = 0; i < k->plan->cases.count; i++) describe_case(e, k, &k->plan->cases.items[i]);
    break;
  case CONVERT_BY_ELEMENT: PUT("  one element at a time\n"); break;
  case CONVERT_IN_ROWS: PUT("  row by row, along the blocks\n"); break;
  case CONVERT_AT_RUN_TIME:
    text_format(e->out, "  planned at run time, since %s\n", k->plan->reason);
    break;
  }
}
