#include "emit/convert_words.h"

#include <shape/detail/signed.h>

const char *convert_kernel_name(shape_kernel_kind kind) {
  switch (kind) {
  case SHAPE_KERNEL_RUNS: return "copy_runs";
  case SHAPE_KERNEL_FILL: return "fill_runs";
  case SHAPE_KERNEL_REGROUP: return "regroup";
  case SHAPE_KERNEL_TRANSPOSE: return "transpose";
  case SHAPE_KERNEL_STAGED: return "transpose_staged";
  case SHAPE_KERNEL_LISTED: return "transpose_listed";
  }
  return "";
}

const char *convert_axis_names(emitter *e, const conversion *k, const convert_loop *loop) {
  text names = {0};
  for (int i = 0; i < k->to->layout.rank; i++) {
    if (!(loop->guess.axes >> i & 1)) continue;
    text_separate(&names, ", ");
    text_add(&names, k->to->axes[i].name);
  }
  return text_finish(&names, e->memory);
}

static void add_regroup(text *out, const convert_task *task) {
  const shape_plan_loop *pixels = &task->role[ROLE_OUTER]->guess;
  int64_t run = task->role[ROLE_RUN]->guess.extent;
  long long channels = task->role[ROLE_INNER]->guess.extent;
  long long dst_slots = shape_magnitude(pixels->dst) / run;
  long long src_slots = shape_magnitude(pixels->src) / run;
  if (src_slots == 1 && dst_slots == 1) {
    text_add(out, "reverse");
    return;
  }
  if (src_slots == 1)
    text_format(out, "interleave %lld channels", dst_slots);
  else if (dst_slots > 1)
    text_format(out, "repack %lld channels as %lld", src_slots, dst_slots);
  else if (src_slots > channels)
    text_format(out, "split off %lld of %lld channels", channels, src_slots);
  else
    text_format(out, "split %lld channels", src_slots);
  if (pixels->src < 0) text_add(out, ", backwards");
}

static void add_runs(emitter *e, text *out, const convert_task *task) {
  const char *verb = task->box.fill == SHAPE_FILL_ZERO ? "zero" : "fill";
  if (task->kind == SHAPE_KERNEL_RUNS) verb = "copy";
  text_format(out, "%s runs of %s", verb, formula_show(e->memory, task->role[ROLE_RUN]->extent));
  if (task->tile_inner > 1) text_format(out, " in bands of %d", task->tile_inner);
}

const char *convert_summary(emitter *e, const convert_task *task) {
  text out = {0};
  if (task->is_for_short) text_add(&out, "or, if short, ");
  bool in_runs = task->kind == SHAPE_KERNEL_RUNS || task->kind == SHAPE_KERNEL_FILL;
  if (in_runs)
    add_runs(e, &out, task);
  else if (task->kind == SHAPE_KERNEL_REGROUP)
    add_regroup(&out, task);
  else
    text_format(&out, "transpose in tiles of %d x %d", task->tile_inner, task->tile_outer);

  long long run = task->role[ROLE_RUN]->guess.extent;
  if (!in_runs && run > 1) text_format(&out, ", %lld elements as one", run);
  if (task->kind == SHAPE_KERNEL_STAGED) text_add(&out, ", through a buffer");
  long long added = task->box.lead + task->box.padding;
  if (convert_box_is_padded(&task->box))
    text_format(&out, ", adding %lld of %s", added,
                task->box.fill == SHAPE_FILL_ZERO ? "padding" : "fill");
  return text_finish(&out, e->memory);
}
