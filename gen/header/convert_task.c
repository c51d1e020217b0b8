// A task of a conversion, as C. A function at file scope builds its patch from constants, and
// SHAPE_DEFINE_TASK wraps that and the kernel in another, once for each instruction set. Whatever
// is known only at run time, a thread's share included, reaches the patch through the array `open`.
#include "header/convert.h"

enum { MOST_OPEN = 3 * ROLE_COUNT }; // an extent and two strides

// The C for each loop of a patch, and for what its `open` holds.
typedef struct {
  const char *role[ROLE_COUNT]; // a call of shape_loop_of; the extent alone for the run
  int open_count;
  const char *open[MOST_OPEN];
} patch_words;

static const char *const role_fields[ROLE_COUNT] = {"run",   "inner",      "inner_next",
                                                    "outer", "outer_next", "batch"};

static const char *whole_text(emitter *e, formula f) {
  return formula_whole_text(e->memory, f, "");
}

// `open_count` if the value is not there.
static int place_in_open(const patch_words *w, const char *value) {
  int place = 0;
  while (place < w->open_count && strcmp(w->open[place], value) != 0) place++;
  return place;
}

static const char *through_open(emitter *e, patch_words *w, const char *value) {
  int place = place_in_open(w, value);
  if (place == w->open_count) w->open[w->open_count++] = value;
  return pool_format(e->memory, "open[%d]", place);
}

static const char *patch_value(emitter *e, patch_words *w, formula f) {
  return formula_is_constant(f) ? whole_text(e, f) : through_open(e, w, whole_text(e, f));
}

static const char *role_words(emitter *e, patch_words *w, const convert_task *task, int role) {
  const convert_loop *loop = task->role[role];
  const char *extent =
      loop == task->shared ? through_open(e, w, "share.count") : patch_value(e, w, loop->extent);
  if (role == ROLE_RUN) return extent;
  const char *dst = patch_value(e, w, loop->dst);
  const char *src = patch_value(e, w, loop->src);
  if (loop->guess.scale == 0)
    return pool_format(e->memory, "shape_loop_of(%s, %s, %s)", extent, dst, src);
  return pool_format(e->memory, "shape_scaled_loop_of(%s, %s, %s, %lld)", extent, dst, src,
                     (long long)loop->guess.scale);
}

static patch_words words_for_patch(emitter *e, const convert_task *task) {
  patch_words w = {0};
  for (int role = 0; role < ROLE_COUNT; role++) w.role[role] = role_words(e, &w, task, role);
  return w;
}

static const char *axes_comment(emitter *e, const conversion *k, const convert_loop *loop) {
  return loop->guess.axes ? pool_format(e->memory, " /* %s */", convert_axis_names(e, k, loop))
                          : "";
}

static const char *open_list(emitter *e, const patch_words *w) {
  text list = {0};
  for (int i = 0; i < w->open_count; i++) {
    text_separate(&list, ", ");
    text_add(&list, w->open[i]);
  }
  return text_finish(&list, e->memory);
}

// The condition that chooses this one of two tasks for a box.
static const char *tile_condition(emitter *e, const convert_task *task) {
  text filled = {0};
  for (size_t i = 0; i < task->tiles.count; i++) {
    text_separate(&filled, " && ");
    text_format(&filled, "%s >= %d", whole_text(e, task->tiles.items[i].extent),
                task->tiles.items[i].length);
  }
  return pool_format(e->memory, "%sSHAPE_FILLS_TILES(%s)", task->is_for_short ? "!" : "",
                     text_finish(&filled, e->memory));
}

// The condition under which the task has anything to do, or "" if it always has.
static const char *task_condition(emitter *e, const convert_task *task) {
  text condition = {0};
  if (!task->shared) text_add(&condition, "part == 0");
  for (size_t i = 0; i < task->lengths.count; i++) {
    text_separate(&condition, " && ");
    text_format(&condition, "%s > 0", whole_text(e, task->lengths.items[i]));
  }
  if (task->tiles.count > 0) {
    text_separate(&condition, " && ");
    text_add(&condition, tile_condition(e, task));
  }
  return text_finish(&condition, e->memory);
}

typedef enum { IN_DST, IN_SRC, IN_SCALES } array;

static formula stride_in(const convert_loop *loop, array which) {
  if (which == IN_SCALES) return formula_constant(loop->guess.scale);
  return which == IN_DST ? loop->dst : loop->src;
}

// Adds a start, or with an `index` that times a stride, to a sum.
static void add_term(emitter *e, text *sum, const char *index, formula f) {
  if (formula_is(f, 0)) return;
  bool is_negative = formula_is_constant(f) && f.constant < 0;
  if (is_negative) f = formula_times(e->memory, f, -1);
  const char *factor = formula_text(e->memory, f, "");
  text_add(sum, is_negative ? " - " : " + ");
  if (!index)
    text_add(sum, factor);
  else if (formula_is(f, 1))
    text_add(sum, index);
  else
    text_format(sum, "%s * %s", index, factor);
}

// A stride of the patch, by its place in `open` if it has one.
static formula patch_stride(emitter *e, const patch_words *w, formula stride) {
  if (formula_is_constant(stride)) return stride;
  int place = place_in_open(w, whole_text(e, stride));
  if (place == w->open_count) return stride;
  return formula_argument(e->memory, pool_format(e->memory, "open[%d]", place));
}

// Where one call of the kernel starts, as terms to add: " + 448 + i0 * 224". "" for none.
static const char *offset_terms(emitter *e, const convert_task *task, const patch_words *w,
                                array which) {
  const formula starts[] = {task->box.dst_start, task->box.src_start, task->box.scale_start};
  text sum = {0};
  add_term(e, &sum, NULL, starts[which]);
  for (size_t i = task->around.count; i-- > 0;)
    add_term(e, &sum, pool_format(e->memory, "i%zu", i), stride_in(task->around.items[i], which));
  for (int role = 0; role < ROLE_COUNT; role++)
    if (task->role[role] == task->shared)
      add_term(e, &sum, "share.first", patch_stride(e, w, stride_in(task->shared, which)));
  return text_finish(&sum, e->memory);
}

static const char *values_argument(emitter *e, const conversion *k, const convert_task *task,
                                   const patch_words *w) {
  const convert_box *box = &task->box;
  bool has_fill = box->only_fills || convert_box_is_padded(box);
  const char *values =
      convert_values(e, k, !box->only_fills, has_fill && box->fill == SHAPE_FILL_VALUE);
  const char *terms = offset_terms(e, task, w, IN_SCALES);
  if (!*terms) return values;
  const char *index = terms[1] == '+' ? terms + 3 : pool_format(e->memory, "0%s", terms);
  return pool_format(e->memory, "shape_values_at(%s, %s)", values, index);
}

static const char *call_arguments(emitter *e, const conversion *k, const convert_task *task,
                                  const patch_words *w) {
  const char *source = "NULL";
  if (!task->box.only_fills)
    source = pool_format(e->memory, "from%s", offset_terms(e, task, w, IN_SRC));
  return pool_format(e->memory, "to%s, %s, %s, %s", offset_terms(e, task, w, IN_DST), source,
                     w->open_count ? "open" : "NULL", values_argument(e, k, task, w));
}

// The inside of a `for` over the loop at `index` of those around the kernel.
static const char *loop_header(emitter *e, const convert_task *task, int index) {
  const convert_loop *loop = task->around.items[index];
  bool is_shared = loop == task->shared;
  return pool_format(e->memory, "ptrdiff_t i%d = %s; i%d < %s; i%d++", index,
                     is_shared ? "share.first" : "0", index,
                     is_shared ? "share.first + share.count" : whole_text(e, loop->extent), index);
}

#include "convert_task.inc"

void emit_task_definition(emitter *e, const declaration *d, const convert_task *task, int number) {
  write_definition(e, d, task, number);
}

void emit_task_call(emitter *e, const declaration *d, const convert_task *task, int number,
                    int depth) {
  write_call(e, d, task, number, depth);
}
