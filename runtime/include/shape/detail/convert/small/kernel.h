// The kernel for small cores: 32-bit processors that have no vectors, or have Helium.
//
// It does any patch. line.h recasts the patch as lines, and each line goes the quickest way that
// suits it. The patch's constants decide which, so only that way is compiled.
//
//   sign.h       by flipping top bits, between u8 and i8 that differ by 128
//   helium.h     in vectors, if the core has them; helium_pixels.h for 2 or 4 channels
//   table.h      by looking up, from bytes to scaled bytes
//   memory.h     as one run of memory
//   words.h      by shuffling words, for bytes and halves that are only moved
//   widen.h      by words too, from pixels of bytes to planes of 16 bits
//   elements.h   an element at a time, unrolled
//
// A build for size leaves out the signs, the tables, the shuffles and the unrolling of lines.
//
// The compiler inlines all of this before it folds anything, so its time grows with the number of
// places that call each function. Keep the large ones to a single call.
#ifndef SHAPE_DETAIL_CONVERT_SMALL_KERNEL_H
#define SHAPE_DETAIL_CONVERT_SMALL_KERNEL_H

#include <shape/detail/convert/small/helium_pixels.h>
#include <shape/detail/convert/small/sign.h>
#include <shape/detail/convert/small/table.h>
#include <shape/detail/convert/small/widen.h>
#include <shape/detail/convert/small/words.h>

SHAPE_KERNEL bool shape_may_use_helium(const shape_line_plan *plan, const shape_patch *patch) {
#if SHAPE_HAS_HELIUM
  return shape_helium_has_types(plan, patch->is_scaled);
#else
  (void)plan, (void)patch;
  return false;
#endif
}

// The first and the last pixel go as items, since a word could pass either end of the source. A
// source that repeats one pixel has no neighbours to make that safe.
SHAPE_KERNEL void shape_line_by_words(shape_spot first, const shape_line_plan *plan,
                                      uint64_t fill) {
  ptrdiff_t extent = plan->line.extent, done = 0;
  if (!shape_suits_pixel_words(plan)) {
    done = shape_line_by_blocks(first, plan, fill);
  } else if (extent > 2 && plan->line.src != 0) {
    shape_move_pixels(first, plan, 1, fill);
    done = 1 + shape_line_by_pixel_words(shape_pixel_at(first, plan, 1), plan, extent - 2, fill);
  }
  shape_move_pixels(shape_pixel_at(first, plan, done), plan, extent - done, fill);
}

SHAPE_KERNEL void shape_convert_line(shape_spot first, const shape_line_plan *plan,
                                     const shape_patch *patch) {
#if SHAPE_HAS_HELIUM
  if (shape_suits_helium_pixels(plan)) {
    shape_line_by_helium_pixels(first, plan);
    return;
  }
  if (shape_suits_helium(plan, patch->is_scaled) && shape_line_by_helium(first, plan, patch))
    return;
#endif
#if SHAPE_PACKS_HALVES
  if (shape_suits_widening(plan, patch->is_scaled)) {
    shape_line_by_widening(first, plan);
    return;
  }
#endif
  if (plan->only_moves && shape_line_is_run(plan))
    shape_move_run(first.dst, first.src, plan->line.extent * plan->to_size,
                   plan->known_line.extent != SHAPE_UNKNOWN);
  else if (shape_suits_pixel_words(plan) || shape_suits_blocks(plan))
    shape_line_by_words(first, plan, patch->values.fill);
  else
    shape_line_by_elements(first, plan, patch);
}

// In a transposition, neighbouring rows are neighbours in the source. If enough of them to fill a
// word become `cross`, they go by blocks. Gives that number, or 1.
SHAPE_KERNEL int shape_rows_in_tile(const shape_line_plan *plan, const shape_patch *patch) {
  if (!shape_may_use_words(plan) || shape_is_padded(patch) || plan->cross.extent > 1) return 1;
  if (shape_item_bytes(plan) == 3 || shape_may_use_helium(plan, patch)) return 1;
  bool transposes = plan->known_line.dst == plan->run && plan->known_row.src == plan->run;
  return transposes ? 4 / shape_item_bytes(plan) : 1;
}

// An instruction reaches 4,095 bytes above a pointer but only 255 below, so planes are best written
// from the lowest up. Gives the new first element.
SHAPE_KERNEL shape_spot shape_reverse_cross(shape_spot first, shape_line_plan *plan) {
  const shape_loop cross = plan->cross;
  plan->cross = shape_scaled_loop_of(cross.extent, -cross.dst, -cross.src, -cross.scale);
  plan->known_cross.dst = -plan->known_cross.dst;
  plan->known_cross.src = -plan->known_cross.src;
  return shape_spot_after(first, plan, cross, cross.extent - 1);
}

SHAPE_KERNEL void shape_small_copy(void *dst, shape_dtype to, const void *src, shape_dtype from,
                                   const shape_patch *patch) {
  shape_line_plan plan;
  shape_plan_line(&plan, patch, to, from);
  shape_spot first = {(char *)dst, (const char *)src, 0};
  if (plan.known_cross.dst < 0 && !shape_may_use_helium(&plan, patch))
    first = shape_reverse_cross(first, &plan);
  if (shape_may_flip_signs(&plan, patch) && shape_only_flips_signs(&plan, &patch->values)) {
    shape_flip_signs(first, &plan);
    return;
  }
  if (!shape_may_use_helium(&plan, patch) && shape_suits_byte_table(&plan, patch)) {
    shape_convert_by_table(first, &plan, patch);
    return;
  }
  const shape_loop rows = plan.row[0];
  const int together = shape_rows_in_tile(&plan, patch);
  shape_line_plan tiled = plan;
  if (together > 1) {
    tiled.cross = shape_loop_of(together, rows.dst, rows.src);
    tiled.known_cross = shape_loop_of(together, plan.known_row.dst, plan.known_row.src);
    tiled.channels = together * plan.run;
  }
  SHAPE_FOR_OUTER_ROWS(&plan) {
    shape_spot row = shape_rows_at(first, &plan, i1, i2, i3, i4);
    for (size_t left = (size_t)rows.extent / (size_t)together; left > 0; left--) {
      // Otherwise the compiler keeps many sums of these for each row, and most of them spill.
      SHAPE_HIDE(row.dst);
      SHAPE_HIDE(row.src);
      shape_convert_line(row, &tiled, patch);
      if (plan.pads_line)
        shape_fill_around(row.dst, plan.to_size, plan.line.extent, (int)patch->lead,
                          (int)patch->padding, patch->values.fill);
      row = shape_spot_after(row, &plan, rows, together);
    }
    for (size_t left = (size_t)rows.extent % (size_t)together; left > 0; left--) {
      shape_move_pixels(row, &plan, plan.line.extent, patch->values.fill);
      row = shape_spot_after(row, &plan, rows, 1);
    }
  }
}

SHAPE_KERNEL void shape_small_fill(void *dst, shape_dtype to, const shape_patch *patch) {
  ptrdiff_t size = shape_bytes_of(to);
  SHAPE_HIDE(dst);
  for (ptrdiff_t n = 0; n < patch->batch.extent; n++)
    for (ptrdiff_t j = 0; j < patch->outer.extent; j++) {
      char *run = (char *)dst + (n * patch->batch.dst + j * patch->outer.dst) * size;
      for (ptrdiff_t left = patch->inner.extent; left > 0; left--) {
        shape_fill_run(run, (int)size, patch->run, patch->values.fill);
        run += patch->inner.dst * size;
      }
    }
}

#endif
