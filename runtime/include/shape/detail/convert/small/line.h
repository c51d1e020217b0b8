// How the kernels for small cores see a patch. Start reading at kernel.h.
//
// A microcontroller has no cache to plan for, and few registers. What counts is the instructions
// that each element takes, so any patch is recast as one long loop with as little as possible in
// it:
//
//   for each row                the loops that remain
//     for each turn of `line`   one pixel
//       for each of `cross`     a few turns, unrolled
//         an item               a short run, unrolled
//
// In splitting RGB, `line` walks the pixels and `cross` the three colours. A long run is itself the
// line, and its pixels are single elements.
#ifndef SHAPE_DETAIL_CONVERT_SMALL_LINE_H
#define SHAPE_DETAIL_CONVERT_SMALL_LINE_H

#include <shape/detail/convert/scale.h>

// Whether to spend code on speed: on unrolled lines, whole words and tables.
#ifdef __OPTIMIZE_SIZE__
#define SHAPE_SPENDS_CODE 0
#else
#define SHAPE_SPENDS_CODE 1
#endif

// Whether a word can be loaded from any address, with its first byte lowest. Arm's compilers do not
// say so for Armv6-M, nor under -mno-unaligned-access.
#if (defined(__ARM_FEATURE_UNALIGNED) && !defined(__ARM_BIG_ENDIAN)) || SHAPE_X86
#define SHAPE_HAS_WORDS 1
#else
#define SHAPE_HAS_WORDS 0
#endif

// Comes before a loop of at most 16 turns whose count folds to a constant.
#ifdef __clang__
#define SHAPE_SMALL_UNROLL _Pragma("clang loop unroll(full)")
#else
#define SHAPE_SMALL_UNROLL _Pragma("GCC unroll 16")
#endif

// Stands for an extent or a stride that is not a constant. It is longer than any limit below.
#define SHAPE_UNKNOWN (PTRDIFF_MAX / 64)

#define SHAPE_PIXEL_ELEMENTS 8 // the most that are unrolled
#define SHAPE_ROW_LOOPS 5

typedef struct shape_line_plan {
  shape_dtype to, from;
  int to_size, from_size; // bytes of an element
  bool only_moves;
  shape_loop line;
  shape_loop cross; // its extent is a constant,
  int run;          // and so is this
  ptrdiff_t run_scale;
  int channels;      // the elements of a pixel that come from the source
  int lead, padding; // those before and after them that get the fill
  bool pads_line;    // the patch's padding surrounds each line, and no pixel has any
  shape_loop row[SHAPE_ROW_LOOPS];
  // `line`, `cross` and row[0] again, with SHAPE_UNKNOWN for what is open. Choices go by these.
  shape_loop known_line, known_cross, known_row;
} shape_line_plan;

// gcc answers every such question at one moment. So only a patch's own fields are asked about, and
// nothing that depends on another answer.
SHAPE_KERNEL ptrdiff_t shape_if_known(ptrdiff_t value) {
  return __builtin_constant_p(value) ? value : SHAPE_UNKNOWN;
}

SHAPE_KERNEL shape_loop shape_known_of(shape_loop loop) {
  return shape_loop_of(shape_if_known(loop.extent), shape_if_known(loop.dst),
                       shape_if_known(loop.src));
}

// Whether a stride is neither 0 nor further than `most` either way.
SHAPE_KERNEL bool shape_is_near(ptrdiff_t stride, ptrdiff_t most) {
  return stride != 0 && stride >= -most && stride <= most;
}

// Gives the roles of `line` and `cross` to `inner` and `outer`, around a run that is an item.
SHAPE_KERNEL void shape_plan_items(shape_line_plan *plan, const shape_patch *patch,
                                   shape_loop known_inner, shape_loop known_outer) {
  plan->run = (int)patch->run;
  plan->run_scale = patch->run_scale;
  ptrdiff_t most_items = SHAPE_PIXEL_ELEMENTS / shape_most(patch->run, 1);
  bool pads_items = shape_is_padded(patch) && !shape_pads_inner(patch);
  if (known_inner.extent <= most_items && !pads_items) {
    plan->line = patch->outer;
    plan->known_line = known_outer;
    plan->cross = patch->inner;
    plan->known_cross = known_inner;
    return;
  }
  plan->line = patch->inner;
  plan->known_line = known_inner;
  plan->pads_line = shape_pads_inner(patch);
  if (known_outer.extent <= most_items && !shape_is_padded(patch)) {
    plan->cross = patch->outer;
    plan->known_cross = known_outer;
  } else {
    plan->row[0] = patch->outer;
    plan->known_row = known_outer;
  }
}

SHAPE_KERNEL void shape_plan_line(shape_line_plan *plan, const shape_patch *patch, shape_dtype to,
                                  shape_dtype from) {
  plan->to = to;
  plan->from = from;
  plan->to_size = shape_bytes_of(to);
  plan->from_size = shape_bytes_of(from);
  plan->only_moves = shape_only_moves(to, from, patch);
  plan->cross = plan->row[0] = plan->row[1] = shape_loop_of(1, 0, 0);
  plan->known_cross = plan->known_row = plan->cross;
  plan->run = 1;
  plan->run_scale = 0;
  plan->pads_line = false;
  plan->row[2] = patch->inner_next;
  plan->row[3] = patch->outer_next;
  plan->row[4] = patch->batch;

  const shape_loop known_inner = shape_known_of(patch->inner);
  const shape_loop known_outer = shape_known_of(patch->outer);
  ptrdiff_t known_run = shape_if_known(patch->run);
  // A run that is only moved may be longer and still be an item, as that spares a call of memcpy.
  ptrdiff_t longest_moved = SHAPE_HAS_WORDS ? 32 / plan->to_size : 16;
  if (known_run <= SHAPE_PIXEL_ELEMENTS || (plan->only_moves && known_run <= longest_moved)) {
    shape_plan_items(plan, patch, known_inner, known_outer);
  } else {
    plan->line = shape_scaled_loop_of(patch->run, 1, 1, patch->run_scale);
    plan->known_line = shape_loop_of(known_run, 1, 1);
    plan->pads_line = shape_is_padded(patch);
    plan->row[0] = patch->inner;
    plan->row[1] = patch->outer;
  }
  plan->channels = (int)plan->cross.extent * plan->run;
  plan->lead = plan->pads_line ? 0 : (int)patch->lead;
  plan->padding = plan->pads_line ? 0 : (int)patch->padding;
}

// The elements of a pixel in the destination.
SHAPE_KERNEL int shape_slots_of(const shape_line_plan *plan) {
  return plan->lead + plan->channels + plan->padding;
}

// Whether a line's elements lie together on both sides.
SHAPE_KERNEL bool shape_line_is_run(const shape_line_plan *plan) {
  return shape_slots_of(plan) == 1 && plan->known_line.dst == 1 && plan->known_line.src == 1;
}

// A position in both tensors and in the scales.
typedef struct shape_spot {
  char *dst;
  const char *src;
  ptrdiff_t pair;
} shape_spot;

SHAPE_KERNEL shape_spot shape_spot_after(shape_spot spot, const shape_line_plan *plan,
                                         shape_loop loop, ptrdiff_t turns) {
  spot.dst += turns * loop.dst * plan->to_size;
  spot.src += turns * loop.src * plan->from_size;
  spot.pair += turns * loop.scale;
  return spot;
}

SHAPE_KERNEL shape_spot shape_pixel_at(shape_spot first, const shape_line_plan *plan,
                                       ptrdiff_t pixel) {
  return shape_spot_after(first, plan, plan->line, pixel);
}

SHAPE_KERNEL shape_spot shape_channel_at(shape_spot pixel, const shape_line_plan *plan,
                                         int channel) {
  ptrdiff_t turn = channel / plan->run, element = channel % plan->run;
  pixel.dst += (turn * plan->cross.dst + element) * plan->to_size;
  pixel.src += (turn * plan->cross.src + element) * plan->from_size;
  pixel.pair += turn * plan->cross.scale + element * plan->run_scale;
  return pixel;
}

// Where the innermost loop of rows begins, at these turns of the others.
SHAPE_KERNEL shape_spot shape_rows_at(shape_spot first, const shape_line_plan *plan, ptrdiff_t i1,
                                      ptrdiff_t i2, ptrdiff_t i3, ptrdiff_t i4) {
  const shape_loop *row = plan->row;
  first.dst +=
      (i1 * row[1].dst + i2 * row[2].dst + i3 * row[3].dst + i4 * row[4].dst) * plan->to_size;
  first.src +=
      (i1 * row[1].src + i2 * row[2].src + i3 * row[3].src + i4 * row[4].src) * plan->from_size;
  first.pair += i1 * row[1].scale + i2 * row[2].scale + i3 * row[3].scale + i4 * row[4].scale;
  return first;
}

// The head of a loop over the turns of all but the innermost of the rows' loops, as i1 to i4.
#define SHAPE_FOR_OUTER_ROWS(plan)                                                                 \
  for (ptrdiff_t i4 = 0; i4 < (plan)->row[4].extent; i4++)                                         \
    for (ptrdiff_t i3 = 0; i3 < (plan)->row[3].extent; i3++)                                       \
      for (ptrdiff_t i2 = 0; i2 < (plan)->row[2].extent; i2++)                                     \
        for (ptrdiff_t i1 = 0; i1 < (plan)->row[1].extent; i1++)

#endif
