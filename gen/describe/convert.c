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

static void add_regroup(text *out, const shape_step *step) {
  long long dst = step->outer.dst / step->run.extent, src = step->outer.src / step->run.extent;
  if (src == 1)
    text_format(out, "interleave %lld channels", dst);
  else if (dst > 1)
    text_format(out, "repack %lld channels as %lld", src, dst);
  else if (src > step->inner.extent)
    text_format(out, "split off %lld of %lld channels", (long long)step->inner.extent, src);
  else
    text_format(out, "split %lld channels", src);
}

const char *convert_summary(emitter *e, const shape_step *step) {
  text out = {0};
  bool in_runs = step->kind == SHAPE_KERNEL_RUNS || step->kind == SHAPE_KERNEL_ZERO;
  if (in_runs) {
    text_format(&out, "%s runs of %lld", step->kind == SHAPE_KERNEL_RUNS ? "copy" : "zero",
                (long long)step->run.extent);
    if (step->tile_inner > 1) text_format(&out, " in bands of %d", step->tile_inner);
  } else if (step->kind == SHAPE_KERNEL_REGROUP)
    add_regroup(&out, step);
  else
    text_format(&out, "transpose in tiles of %d x %d", step->tile_inner, step->tile_outer);
  if (!in_runs && step->run.extent > 1)
    text_format(&out, ", %lld elements as one", (long long)step->run.extent);
  if (step->kind == SHAPE_KERNEL_STAGED) text_add(&out, ", through a buffer");
  if (step->around.padding)
    text_format(&out, ", adding %lld of padding", (long long)step->around.padding);
  return text_finish(&out, e->memory);
}

static void add_loop(emitter *e, text *out, const conversion *k, const shape_plan_loop *loop) {
  if (loop->extent == 1) return;
  text_separate(out, " x ");
  text_format(out, "%lld (%s)", (long long)loop->extent, convert_axis_names(e, k, loop));
}

// Outermost first.
static const char *loop_list(emitter *e, const conversion *k, const shape_step *step) {
  const shape_plan_loop *own[] = {&step->batch,      &step->outer_next, &step->outer,
                                  &step->inner_next, &step->inner,      &step->run};
  text out = {0};
  for (int i = step->around.count - 1; i >= 0; i--) add_loop(e, &out, k, &step->around.loop[i]);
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
  if (!plan.steps.count) {
    PUT(plan.by_element ? "  one element at a time\n" : "  no elements\n");
    return;
  }
  table rows = {.align = "lrl"};
  TABLE_ROW(e, &rows, "step", "elements", "loops");
  for (size_t i = 0; i < plan.steps.count; i++) {
    const convert_step *step = plan.steps.items[i];
    TABLE_ROW(e, &rows, convert_summary(e, &step->work), table_number(e, step->size),
              loop_list(e, k, &step->work));
  }
  table_write(e, &rows);
}
