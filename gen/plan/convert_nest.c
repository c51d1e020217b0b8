// From a nest of formulas to a task. Simplifying is what shape_nest_simplify does, except that two
// loops are joined only if their formulas prove that they continue each other for every size. The
// runtime's chooser then sees the guesses, each with a number by which its loop is found again.
#include "plan/convert_nest.h"

#include <shape/detail/signed.h>

enum {
  // Blocks that do not divide each other can need a task for every few elements. Past this many,
  // code that works out each element's offset is the better bargain.
  MOST_TASKS = 48,
  // With more open loops than this, shorter stand-ins keep their product within 64 bits.
  MOST_LONG_GUESSES = 4,
  SHORT_OPEN_EXTENT = 67,
};

// Beyond this many elements the chooser's arithmetic on stand-ins could overflow.
#define MOST_GUESSED_ELEMENTS (INT64_C(1) << 56)

static const convert_loop no_loop = {.extent = {.constant = 1}, .guess = {.extent = 1}};

bool convert_box_is_padded(const convert_box *box) {
  return box->lead > 0 || box->padding > 0;
}

static void move_start(pool *memory, formula *start, formula turns, formula stride) {
  *start = formula_add(memory, *start, formula_multiply(memory, turns, stride));
}

static void reverse(pool *memory, convert_box *box, convert_loop *loop) {
  formula last = formula_plus(loop->extent, -1);
  move_start(memory, &box->dst_start, last, loop->dst);
  move_start(memory, &box->src_start, last, loop->src);
  move_start(memory, &box->scale_start, last, formula_constant(loop->guess.scale));
  loop->dst = formula_times(memory, loop->dst, -1);
  loop->src = formula_times(memory, loop->src, -1);
  loop->guess.dst = -loop->guess.dst;
  loop->guess.src = -loop->guess.src;
  loop->guess.scale = -loop->guess.scale;
}

static void sort_loops(pool *memory, convert_nest *nest) {
  int sorted = 0;
  for (int i = 0; i < nest->count; i++) {
    convert_loop loop = nest->loop[i];
    bool carries_padding = formula_is(loop.dst, 1) && convert_box_is_padded(&nest->box);
    if (formula_is(loop.extent, 1) && !carries_padding) continue;
    if (loop.guess.dst < 0) reverse(memory, &nest->box, &loop);
    int place = sorted++;
    for (; place > 0 && nest->loop[place - 1].guess.dst > loop.guess.dst; place--)
      nest->loop[place] = nest->loop[place - 1];
    nest->loop[place] = loop;
  }
  nest->count = sorted;
}

static bool follows(pool *memory, formula outer, formula inner, formula turns) {
  return formula_equal(outer, formula_multiply(memory, inner, turns));
}

static bool continues(pool *memory, const convert_loop *outer, const convert_loop *inner) {
  return follows(memory, outer->dst, inner->dst, inner->extent) &&
         follows(memory, outer->src, inner->src, inner->extent) &&
         follows(memory, formula_constant(outer->guess.scale), formula_constant(inner->guess.scale),
                 inner->extent);
}

static void simplify(pool *memory, convert_nest *nest) {
  sort_loops(memory, nest);
  int count = 0;
  for (int i = 0; i < nest->count; i++) {
    const convert_loop *loop = &nest->loop[i];
    convert_loop *last = count ? &nest->loop[count - 1] : NULL;
    // An open stride may equal the extent inside it, but not once padding follows that.
    bool ends_in_padding = count == 1 && convert_box_is_padded(&nest->box);
    if (last && !ends_in_padding && continues(memory, loop, last)) {
      last->extent = formula_multiply(memory, last->extent, loop->extent);
      last->guess.axes |= loop->guess.axes;
    } else {
      nest->loop[count++] = *loop;
    }
  }
  nest->count = count;
}

// Completes the guesses of a simplified nest. False if they are too large to plan with.
static bool guess_nest(shape_nest *guess, convert_nest *nest, bool is_scaled) {
  const convert_box *box = &nest->box;
  *guess = (shape_nest){.lead = box->lead,
                        .padding = box->padding,
                        .fill = box->fill,
                        .only_fills = box->only_fills,
                        .is_scaled = is_scaled && !box->only_fills,
                        .count = nest->count};
  int open_loops = 0;
  for (int i = 0; i < nest->count; i++) open_loops += !formula_is_constant(nest->loop[i].extent);
  int64_t stand_in = open_loops <= MOST_LONG_GUESSES ? OPEN_EXTENT : SHORT_OPEN_EXTENT;
  int64_t size = 1;
  for (int i = 0; i < nest->count; i++) {
    convert_loop *loop = &nest->loop[i];
    loop->guess.is_open = !formula_is_constant(loop->extent);
    loop->guess.extent = loop->guess.is_open ? stand_in : loop->extent.constant;
    loop->guess.number = (uint8_t)(i + 1);
    guess->loop[i] = loop->guess;
    size = shape_signed_multiply(size, loop->guess.extent);
  }
  return open_loops == 0 || (!shape_is_fault(size) && size <= MOST_GUESSED_ELEMENTS);
}

// The loop of `nest` that the chooser has put somewhere, turned round if the chooser did that.
static const convert_loop *find_loop(pool *memory, convert_task *task, const convert_nest *nest,
                                     const shape_plan_loop *chosen) {
  if (chosen->number == 0) return &no_loop;
  convert_loop *loop = POOL_NEW(memory, convert_loop);
  *loop = nest->loop[chosen->number - 1];
  if (chosen->is_reversed) reverse(memory, &task->box, loop);
  return loop;
}

static formula size_of(pool *memory, const convert_nest *nest) {
  formula size = formula_constant(1);
  for (int i = 0; i < nest->count; i++) {
    int64_t padding = i == 0 ? nest->box.lead + nest->box.padding : 0;
    size = formula_multiply(memory, size, formula_plus(nest->loop[i].extent, padding));
  }
  return size;
}

static bool is_sound(const convert_task *task, const convert_nest *nest) {
  const convert_box *box = &task->box;
  bool sound = !box->dst_start.fault && !box->src_start.fault && !box->scale_start.fault;
  for (const convert_loop *loop = nest->loop; loop < nest->loop + nest->count; loop++)
    sound = sound && !loop->extent.fault && !loop->dst.fault && !loop->src.fault;
  return sound;
}

static bool add_task(convert_planner *p, const convert_nest *nest, const shape_task *chosen) {
  pool *memory = p->memory;
  convert_task *task = POOL_NEW(memory, convert_task);
  *task = (convert_task){.kind = chosen->kind,
                         .lanes = chosen->lanes,
                         .tile_inner = chosen->tile_inner,
                         .tile_outer = chosen->tile_outer,
                         .box = nest->box,
                         .size = size_of(memory, nest)};
  const shape_plan_loop *roles[ROLE_COUNT] = {&chosen->run,        &chosen->inner,
                                              &chosen->inner_next, &chosen->outer,
                                              &chosen->outer_next, &chosen->batch};
  for (int i = 0; i < ROLE_COUNT; i++) task->role[i] = find_loop(memory, task, nest, roles[i]);
  for (int i = 0; i < chosen->around.count; i++)
    LIST_PUSH(memory, task->around, find_loop(memory, task, nest, &chosen->around.loop[i]));
  for (int i = 0; i < nest->length_count; i++) LIST_PUSH(memory, task->lengths, nest->length[i]);
  convert_share(p->sides, task);
  LIST_PUSH(memory, p->result->tasks, task);
  // A special case is short along one loop, and so is likely to be long along the other.
  const convert_task *shorter =
      p->result->field ? NULL : convert_for_short_loops(memory, p->sides->conversion, task);
  if (shorter) LIST_PUSH(memory, p->result->tasks, shorter);

  if (!is_sound(task, nest)) p->failure = "its offsets are too intricate";
  if (p->result->tasks.count > MOST_TASKS) p->failure = "it falls into too many pieces";
  return !p->failure;
}

// Adds a nest that fills `length` elements, `offset` from the first, at each turn of the outer
// loops.
static bool add_strip(convert_planner *p, const convert_nest *nest, int64_t offset,
                      int64_t length) {
  if (length == 0) return true;
  convert_nest strip = *nest;
  strip.box = (convert_box){.dst_start = formula_plus(nest->box.dst_start, offset),
                            .fill = nest->box.fill,
                            .only_fills = true};
  strip.loop[0].extent = formula_constant(length);
  return convert_add_nest(p, &strip);
}

// The loop that carries padding always has a constant extent.
static bool add_padding_apart(convert_planner *p, convert_nest *nest) {
  const convert_nest padded = *nest;
  nest->box.lead = 0;
  nest->box.padding = 0;
  return convert_add_nest(p, nest) && add_strip(p, &padded, -padded.box.lead, padded.box.lead) &&
         add_strip(p, &padded, padded.loop[0].extent.constant, padded.box.padding);
}

static void forget_source(convert_nest *nest) {
  nest->box.src_start = formula_constant(0);
  nest->box.scale_start = formula_constant(0);
  for (convert_loop *loop = nest->loop; loop < nest->loop + nest->count; loop++) {
    loop->src = formula_constant(0);
    loop->guess.src = 0;
    loop->guess.scale = 0;
  }
}

bool convert_add_nest(convert_planner *p, convert_nest *nest) {
  const conversion *k = p->sides->conversion;
  if (nest->box.only_fills) forget_source(nest);
  simplify(p->memory, nest);
  shape_nest guess;
  if (!guess_nest(&guess, nest, k->is_scaled)) {
    p->failure = "it is too large";
    return false;
  }
  shape_task chosen;
  if (shape_choose_task(&chosen, &guess, k->to->dtype, k->from->dtype))
    return add_task(p, nest, &chosen);
  return add_padding_apart(p, nest);
}
