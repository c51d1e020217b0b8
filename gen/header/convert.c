// A conversion's functions. Each task of the plan becomes a patch of constants and a call of its
// kernel, inside the loops that remain. A conversion with `?` calls shape_copy instead.
#include "header/convert.h"

#include <shape/detail/algebra.h>

// A loop of a patch.
typedef struct {
  const char *field;
  const shape_plan_loop *loop;
} patch_loop;

enum { PATCH_LOOPS = 5 };

typedef struct {
  patch_loop loops[PATCH_LOOPS];
  const char *kernel;
  const char *arguments;
  const char *share, *patch; // the first task declares them
  int guards;                // 1 if the kernel cannot take an empty share
} task_words;

// The offsets of one element, for a conversion without tasks.
typedef struct {
  int shared;                     // the axis that threads divide
  int64_t padded[SHAPE_MAX_RANK]; // extents, with the destination's padding
  const char *dst, *src;
  const char *outside; // true within padding; "" if there is none
} element_words;

bool convert_is_late(const conversion *k) {
  return type_is_handle(k->to) || type_is_handle(k->from);
}

static shape_layout source_layout(const conversion *k) {
  shape_layout layout = k->from->layout;
  shape_layout_permute(&layout, k->from_axis);
  return layout;
}

convert_plan convert_plan_of(emitter *e, const conversion *k) {
  shape_layout src = source_layout(k);
  return convert_plan_make(e->memory, &k->to->layout, k->to->dtype, &src, k->from->dtype);
}

static const char *indent(emitter *e, int loops) {
  return pool_format(e->memory, "%*s", 2 + 2 * loops, "");
}

static const char *extent_of(emitter *e, const convert_task *task, const shape_plan_loop *loop) {
  return loop == task->shared ? "share.count"
                              : pool_format(e->memory, "%lld", (long long)loop->extent);
}

static const char *axes_comment(emitter *e, const conversion *k, const shape_plan_loop *loop) {
  return loop->axes ? pool_format(e->memory, " /* %s */", convert_axis_names(e, k, loop)) : "";
}

static const char *axis_numbers(emitter *e, const conversion *k) {
  text list = {0};
  for (int i = 0; i < k->to->layout.rank; i++) {
    text_separate(&list, ", ");
    text_add_number(&list, k->from_axis[i]);
  }
  return text_finish(&list, e->memory);
}

static void add_term(text *sum, const char *index, int64_t stride) {
  if (stride) text_format(sum, " + %s", index);
  if (stride > 1) text_format(sum, " * %lld", (long long)stride);
}

static bool shares_outer_loop(const convert_task *task) {
  for (int i = 0; i < task->work.around.count; i++)
    if (task->shared == &task->work.around.loop[i]) return true;
  return false;
}

static void add_address(emitter *e, text *out, const convert_task *task, bool in_dst) {
  const shape_nest *around = &task->work.around;
  text_add(out, in_dst ? "to" : "from");
  int64_t start = in_dst ? around->dst_start : around->src_start;
  if (start) text_format(out, " + %lld", (long long)start);
  for (int i = around->count - 1; i >= 0; i--) {
    const shape_plan_loop *loop = &around->loop[i];
    add_term(out, pool_format(e->memory, "i%d", i), in_dst ? loop->dst : loop->src);
  }
  if (!shares_outer_loop(task))
    add_term(out, "share.first", in_dst ? task->shared->dst : task->shared->src);
}

static task_words words_for_task(emitter *e, const conversion *k, const convert_task *task,
                                 bool is_first) {
  static const char *const kernels[] = {[SHAPE_KERNEL_RUNS] = "shape_copy_runs",
                                        [SHAPE_KERNEL_FILL] = "shape_fill_runs",
                                        [SHAPE_KERNEL_REGROUP] = "shape_task_regroup",
                                        [SHAPE_KERNEL_TRANSPOSE] = "shape_transpose",
                                        [SHAPE_KERNEL_STAGED] = "shape_transpose_staged",
                                        [SHAPE_KERNEL_LISTED] = "shape_transpose_listed"};
  const shape_task *work = &task->work;
  text arguments = {0};
  add_address(e, &arguments, task, true);
  text_format(&arguments, ", %s, ", emit_dtype(e, k->to->dtype));
  if (work->kind != SHAPE_KERNEL_FILL) {
    add_address(e, &arguments, task, false);
    text_format(&arguments, ", %s, ", emit_dtype(e, k->from->dtype));
  }
  text_add(&arguments, "&patch");
  return (task_words){{{"inner", &work->inner},
                       {"inner_next", &work->inner_next},
                       {"outer", &work->outer},
                       {"outer_next", &work->outer_next},
                       {"batch", &work->batch}},
                      kernels[work->kind],
                      text_finish(&arguments, e->memory),
                      is_first ? "shape_share share" : "share",
                      is_first ? "shape_patch patch" : "patch",
                      task->shared != &work->batch && !shares_outer_loop(task)};
}

static element_words words_for_elements(emitter *e, const conversion *k) {
  const shape_layout *dst = &k->to->layout, src = source_layout(k);
  element_words words = {0};
  text to = {0}, from = {0}, outside = {0};
  for (int i = 0; i < dst->rank; i++) {
    const char *index = pool_format(e->memory, "i%d", i);
    emit_add_offset(&to, dst, i, index, pool_format(e->memory, "%lld", (long long)dst->stride[i]));
    emit_add_offset(&from, &src, i, index,
                    pool_format(e->memory, "%lld", (long long)src.stride[i]));
    words.padded[i] = shape_checked_round_up(dst->extent[i], shape_layout_group(dst, i));
    if (words.padded[i] > words.padded[words.shared]) words.shared = i;
    if (words.padded[i] == dst->extent[i]) continue;
    text_separate(&outside, " || ");
    text_format(&outside, "%s >= %lld", index, (long long)dst->extent[i]);
  }
  words.dst = text_finish(&to, e->memory);
  words.src = text_finish(&from, e->memory);
  words.outside = text_finish(&outside, e->memory);
  return words;
}

#include "convert.inc"

void emit_convert_includes(emitter *e) {
  write_includes(e);
}

void emit_convert(emitter *e, const declaration *d) {
  const conversion *k = d->conversion;
  PUT("\n");
  emit_comment(e, NO_INDENT,
               pool_format(e->memory, "%s: %s -> %s, in `parts` shares.", d->id.name,
                           k->from->id.name, k->to->id.name),
               NULL);
  if (convert_is_late(k)) {
    write_late(e, d, k);
  } else {
    convert_plan plan = convert_plan_of(e, k);
    write_fixed(e, d, k, &plan);
  }
}
