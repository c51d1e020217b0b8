// What a conversion's plan does, in words: for `describe`, and for comments in the header.
#include "header/convert.h"
#include "describe/describe.h"

const char *convert_axis_names(emitter *e, const conversion *k, const shape_plan_loop *loop) {
  text names = {0};
  for (int i = 0; i < k->to->layout.rank; i++) {
    if (!(loop->axes >> i & 1U)) continue;
    text_separate(&names, ", ");
    text_add(&names, k->to->axes[i].name);
  }
  return text_finish(&names, e->memory);
}

static void add_regroup(text *out, const shape_task *task) {
  long long dst = task->outer.dst / task->run.extent, src = task->outer.src / task->run.extent;
  if (src == 1)
    text_format(out, "interleave %lld channels", dst);
  else if (dst > 1)
    text_format(out, "repack %lld channels as %lld", src, dst);
  else if (src > task->inner.extent)
    text_format(out, "split off %lld of %lld channels", (long long)task->inner.extent, src);
  else
    text_format(out, "split %lld channels", src);
}

const char *convert_summary(emitter *e, const shape_task *task) {
  text out = {0};
  bool in_runs = task->kind == SHAPE_KERNEL_RUNS || task->kind == SHAPE_KERNEL_FILL;
  if (in_runs) {
    text_format(&out, "%s runs of %lld", task->kind == SHAPE_KERNEL_RUNS ? "copy" : "zero",
                (long long)task->run.extent);
    if (task->tile_inner > 1) text_format(&out, " in bands of %d", task->tile_inner);
  } else if (task->kind == SHAPE_KERNEL_REGROUP)
    add_regroup(&out, task);
  else
    text_format(&out, "transpose in tiles of %d x %d", task->tile_inner, task->tile_outer);
  if (!in_runs && task->run.extent > 1)
    text_format(&out, ", %lld elements as one", (long long)task->run.extent);
  if (task->kind == SHAPE_KERNEL_STAGED) text_add(&out, ", through a buffer");
  if (task->around.padding)
    text_format(&out, ", adding %lld of padding", (long long)task->around.padding);
  return text_finish(&out, e->memory);
}

static void add_loop(emitter *e, text *out, const conversion *k, const shape_plan_loop *loop) {
  if (loop->extent == 1) return;
  text_separate(out, " x ");
  text_format(out, "%lld (%s)", (long long)loop->extent, convert_axis_names(e, k, loop));
}

// Outermost first.
static const char *loop_list(emitter *e, const conversion *k, const shape_task *task) {
  const shape_plan_loop *own[] = {&task->batch,      &task->outer_next, &task->outer,
                                  &task->inner_next, &task->inner,      &task->run};
  text out = {0};
  for (int i = task->around.count - 1; i >= 0; i--) add_loop(e, &out, k, &task->around.loop[i]);
  for (size_t i = 0; i < COUNT_OF(own); i++) add_loop(e, &out, k, own[i]);
  return out.length ? text_finish(&out, e->memory) : "none";
}

void describe_convert(emitter *e, const declaration *d) {
  const conversion *k = d->conversion;
  text_format(e->out, "convert %s : %s -> %s", d->id.name, k->from->id.name, k->to->id.name);
  if (k->to->dtype != k->from->dtype)
    text_format(e->out, ", casting %s to %s", shape_dtype_name(k->from->dtype),
                shape_dtype_name(k->to->dtype));
  PUT("\n");
  if (convert_is_late(k)) {
    PUT("  planned at run time\n");
    return;
  }
  convert_plan plan = convert_plan_of(e, k);
  if (!plan.tasks.count) {
    PUT(plan.by_element ? "  one element at a time\n" : "  no elements\n");
    return;
  }
  table rows = {.align = "lrl"};
  TABLE_ROW(e, &rows, "step", "elements", "loops");
  for (size_t i = 0; i < plan.tasks.count; i++) {
    const convert_task *task = plan.tasks.items[i];
    TABLE_ROW(e, &rows, convert_summary(e, &task->work), table_number(e, task->size),
              loop_list(e, k, &task->work));
  }
  table_write(e, &rows);
}
