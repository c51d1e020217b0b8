// Lines of bytes and halves that are only moved, a word at a time.
//
// A block is the four or two pixels whose items would fill a word. Its bytes are loaded as words,
// shuffled, and stored as words. Every position in it is a constant, so the loops below leave
// nothing behind but those loads, shuffles and stores.
#ifndef SHAPE_DETAIL_CONVERT_SMALL_WORDS_H
#define SHAPE_DETAIL_CONVERT_SMALL_WORDS_H

#include <shape/detail/convert/small/memory.h>
#include <shape/detail/convert/small/shuffle.h>

SHAPE_KERNEL int shape_item_bytes(const shape_line_plan *plan) {
  return plan->run * plan->to_size;
}

// The bytes of a pixel in the destination, with its padding.
SHAPE_KERNEL int shape_pixel_bytes(const shape_line_plan *plan) {
  return shape_slots_of(plan) * plan->to_size;
}

SHAPE_KERNEL bool shape_may_use_words(const shape_line_plan *plan) {
  return SHAPE_HAS_WORDS && SHAPE_SPENDS_CODE && plan->only_moves && shape_item_bytes(plan) <= 3;
}

// Whether each turn of `cross` writes a plane of its own.
SHAPE_KERNEL bool shape_writes_planes(const shape_line_plan *plan) {
  return plan->known_line.dst == plan->run && shape_slots_of(plan) == plan->channels;
}

SHAPE_KERNEL bool shape_has_dense_pixels(const shape_line_plan *plan) {
  return plan->cross.extent == 1 || plan->known_cross.dst == plan->run;
}

// Whether each pixel of the destination begins where the one before ends.
SHAPE_KERNEL bool shape_has_dense_line(const shape_line_plan *plan) {
  return plan->known_line.dst == shape_slots_of(plan);
}

// Whether the channels of a pixel lie close enough in the source to be loaded together.
SHAPE_KERNEL bool shape_loads_across(const shape_line_plan *plan) {
  return plan->cross.extent > 1 && shape_is_near(plan->known_cross.src, plan->run);
}

// Whether the pixels of a block do.
SHAPE_KERNEL bool shape_loads_along(const shape_line_plan *plan) {
  int channels = shape_loads_across(plan) ? plan->channels : plan->run;
  return shape_is_near(plan->known_line.src, channels + 1);
}

SHAPE_KERNEL bool shape_suits_blocks(const shape_line_plan *plan) {
  if (!shape_may_use_words(plan) || shape_item_bytes(plan) == 3) return false;
  bool pixel_fills_word = plan->channels * plan->to_size >= 4;
  if (!shape_loads_along(plan) && !(shape_loads_across(plan) && pixel_fills_word)) return false;
  if (shape_writes_planes(plan)) return true;
  int words = shape_pixel_bytes(plan) / shape_item_bytes(plan);
  return shape_has_dense_pixels(plan) && words <= SHAPE_PIXEL_ELEMENTS &&
         (shape_has_dense_line(plan) || shape_pixel_bytes(plan) % 4 == 0);
}

// Bytes of the source that are loaded together form a window, which is cut into words from its
// lowest byte on. Its last word is moved back so as not to pass the highest. A block has one
// window, or one for each pixel, or one for each turn of `cross`.
typedef struct shape_window {
  int pixel_stride, turn_stride;   // in bytes within a window, or 0
  ptrdiff_t pixel_jump, turn_jump; // from one window to the next, or 0
  int low, end;
} shape_window;

SHAPE_KERNEL shape_window shape_window_of(const shape_line_plan *plan) {
  ptrdiff_t along = plan->line.src * plan->from_size, across = plan->cross.src * plan->from_size;
  shape_window window = {0, 0, along, across, 0, 0};
  if (shape_loads_along(plan)) window.pixel_stride = (int)along, window.pixel_jump = 0;
  if (shape_loads_across(plan)) window.turn_stride = (int)across, window.turn_jump = 0;
  int item = shape_item_bytes(plan);
  int pixel_reach = (4 / item - 1) * window.pixel_stride;
  int turn_reach = ((int)plan->cross.extent - 1) * window.turn_stride;
  window.low = (int)(shape_least(pixel_reach, 0) + shape_least(turn_reach, 0));
  window.end = (int)(shape_most(pixel_reach, 0) + shape_most(turn_reach, 0)) + item;
  return window;
}

// Byte `byte` of the item at turn `pixel` of the line and turn `turn` of `cross`, in a block.
SHAPE_KERNEL shape_byte shape_source_byte(const char *src, const shape_window *window, int pixel,
                                          int turn, int byte) {
  int offset = pixel * window->pixel_stride + turn * window->turn_stride + byte;
  int start = (int)shape_least(window->low + (offset - window->low) / 4 * 4, window->end - 4);
  int number = (window->pixel_stride ? 0 : pixel) + (window->turn_stride ? 0 : turn);
  const char *word = src + pixel * window->pixel_jump + turn * window->turn_jump + start;
  shape_byte found = {shape_load_word(word), number * 256 + start - window->low, offset - start};
  return found;
}

SHAPE_KERNEL void shape_move_block(shape_spot first, const shape_line_plan *plan, uint32_t fill) {
  const shape_window window = shape_window_of(plan);
  int item = shape_item_bytes(plan), pixel_bytes = shape_pixel_bytes(plan);
  int lead = plan->lead * plan->to_size, copied = plan->channels * plan->to_size;
  bool in_planes = shape_writes_planes(plan);
  // Nothing is stored until all is loaded, or each word of the source would be loaded many times.
  uint32_t words[SHAPE_PIXEL_ELEMENTS];
  SHAPE_SMALL_UNROLL
  for (int i = 0; i < pixel_bytes / item; i++) {
    shape_byte bytes[4];
    SHAPE_SMALL_UNROLL
    for (int lane = 0; lane < 4; lane++) {
      int pixel = in_planes ? lane / item : (4 * i + lane) / pixel_bytes;
      int inside = in_planes ? i * item + lane % item : (4 * i + lane) % pixel_bytes - lead;
      const shape_byte filled = {fill, -2, lane};
      bytes[lane] = filled;
      if (inside >= 0 && inside < copied)
        bytes[lane] = shape_source_byte(first.src, &window, pixel, inside / item, inside % item);
    }
    words[i] = shape_word_of(bytes, !in_planes);
  }
  SHAPE_SMALL_UNROLL
  for (int i = 0; i < pixel_bytes / item; i++) {
    ptrdiff_t in_plane = i * plan->cross.dst * plan->to_size;
    ptrdiff_t in_pixel = 4 * i / pixel_bytes * plan->line.dst * plan->to_size + 4 * i % pixel_bytes;
    shape_store_word(first.dst + (in_planes ? in_plane : in_pixel - lead), words[i]);
  }
}

// Moves as many of a line's pixels as make whole blocks, and gives their number.
SHAPE_KERNEL ptrdiff_t shape_line_by_blocks(shape_spot pixel, const shape_line_plan *plan,
                                            uint64_t fill) {
  uint32_t word = shape_repeat_in_word(fill, plan->to_size);
  int pixels = 4 / shape_item_bytes(plan);
  size_t blocks = (size_t)plan->line.extent / (size_t)pixels;
  // Blocks of few words are taken several at once, unless that would leave many pixels over.
  int at_once = (int)shape_most(1, 12 * shape_item_bytes(plan) / shape_pixel_bytes(plan));
#if SHAPE_PACKS_HALVES
  // Halves go to their planes so quickly that the loop's own instructions matter even with many.
  if (pixels == 2 && shape_writes_planes(plan)) at_once = (int)shape_most(at_once, 3);
#endif
  if (plan->known_line.extent / pixels < 32) {
    SHAPE_SMALL_UNROLL
    for (int i = 0; i < 12; i++) at_once -= blocks % (size_t)at_once != 0;
  }
  size_t turns = blocks / (size_t)at_once;
  for (size_t left = turns; left > 0; left--) {
    SHAPE_SMALL_UNROLL
    for (int i = 0; i < at_once; i++)
      shape_move_block(shape_pixel_at(pixel, plan, (ptrdiff_t)i * pixels), plan, word);
    pixel = shape_pixel_at(pixel, plan, (ptrdiff_t)at_once * pixels);
  }
  return (ptrdiff_t)turns * at_once * pixels;
}

// Whether pixels of three or four bytes keep or reverse their channels, as from BGR to RGBA. Each
// then needs a word of its own and no shuffle.
SHAPE_KERNEL bool shape_suits_pixel_words(const shape_line_plan *plan) {
  if (!shape_may_use_words(plan) || plan->to_size != 1) return false;
  bool lies_together = plan->cross.extent == 1 || (plan->run == 1 && shape_loads_across(plan));
  if (!lies_together || !shape_has_dense_pixels(plan) || plan->channels < 3) return false;
  return shape_pixel_bytes(plan) == 4 ||
         (shape_pixel_bytes(plan) == 3 && shape_has_dense_line(plan));
}

// A pixel of three bytes is loaded with the byte after it, and stored over the next pixel's first.
SHAPE_KERNEL void shape_move_pixel_word(shape_spot pixel, const shape_line_plan *plan,
                                        uint32_t fill) {
  int channels = plan->channels, lead = plan->lead;
  bool is_reversed = plan->cross.extent > 1 && plan->cross.src < 0;
  uint32_t word = shape_load_word(pixel.src - (is_reversed ? channels - 1 : 0));
  int first_lane = is_reversed ? 4 - channels : 0;
  word = shape_lanes_down(is_reversed ? __builtin_bswap32(word) : word, first_lane - lead);
  if (plan->lead + plan->padding) {
    uint32_t kept = lead ? 0xffffff00U : 0x00ffffffU;
    word = (word & kept) | (fill & ~kept);
  }
  shape_store_word(pixel.dst - lead, word);
}

// Moves `count` pixels from `pixel` on, or as many of them as suit the loop, and gives their
// number. Each must have a neighbour on either side in the line.
SHAPE_KERNEL ptrdiff_t shape_line_by_pixel_words(shape_spot pixel, const shape_line_plan *plan,
                                                 ptrdiff_t count, uint64_t fill) {
  enum { SHAPE_AT_ONCE = 4 };
  uint32_t word = shape_repeat_in_word(fill, 1);
  size_t turns = (size_t)count / SHAPE_AT_ONCE;
  for (size_t left = turns; left > 0; left--) {
    SHAPE_SMALL_UNROLL
    for (int i = 0; i < SHAPE_AT_ONCE; i++)
      shape_move_pixel_word(shape_pixel_at(pixel, plan, i), plan, word);
    pixel = shape_pixel_at(pixel, plan, SHAPE_AT_ONCE);
  }
  return (ptrdiff_t)turns * SHAPE_AT_ONCE;
}

#endif
