// Moving and filling memory that lies together, on a small core.
#ifndef SHAPE_DETAIL_CONVERT_SMALL_MEMORY_H
#define SHAPE_DETAIL_CONVERT_SMALL_MEMORY_H

#include <shape/detail/convert/small/line.h>

// The compiler knows that these may be anywhere, and so never uses an instruction that would trap.
typedef uint32_t __attribute__((aligned(1), may_alias)) shape_loose_word;
typedef uint16_t __attribute__((aligned(1), may_alias)) shape_loose_half;

SHAPE_KERNEL uint32_t shape_load_word(const char *src) {
  return *(const shape_loose_word *)src;
}

SHAPE_KERNEL void shape_store_word(char *dst, uint32_t word) {
  *(shape_loose_word *)dst = word;
}

// Moves a constant number of bytes, up to 32. The last word may overlap the one before.
SHAPE_KERNEL void shape_move_item(char *dst, const char *src, int bytes) {
  SHAPE_SMALL_UNROLL
  for (int i = 0; i + 4 <= bytes; i += 4) shape_store_word(dst + i, shape_load_word(src + i));
  if (bytes > 4 && bytes % 4 != 0)
    shape_store_word(dst + bytes - 4, shape_load_word(src + bytes - 4));
  if (bytes == 2 || bytes == 3) *(shape_loose_half *)dst = *(const shape_loose_half *)src;
  if (bytes == 1 || bytes == 3) dst[bytes - 1] = src[bytes - 1];
}

// A copy of this takes two instructions on Arm, which load and store several registers each.
typedef struct SHAPE_MAY_ALIAS shape_four_words {
  uint32_t word[4];
} shape_four_words;

// The C library of a small core is often built for size, and then its memcpy moves single bytes.
SHAPE_KERNEL void shape_move_run(void *dst, const void *src, ptrdiff_t bytes, bool is_known) {
  enum { SHAPE_TURN = 2 * sizeof(shape_four_words) };
  if (SHAPE_SPENDS_CODE && ((uintptr_t)dst | (uintptr_t)src) % 4 == 0) {
    shape_four_words *to = (shape_four_words *)dst;
    const shape_four_words *from = (const shape_four_words *)src;
    for (size_t left = (size_t)bytes / SHAPE_TURN; left > 0; left--) {
      *to++ = *from++;
      *to++ = *from++;
    }
    if (SHAPE_HAS_WORDS && is_known)
      shape_move_item((char *)to, (const char *)from, (int)((size_t)bytes % SHAPE_TURN));
    else if ((size_t)bytes % SHAPE_TURN != 0)
      SHAPE_MEMCPY(to, from, (size_t)bytes % SHAPE_TURN);
    return;
  }
  SHAPE_MEMCPY(dst, src, (size_t)bytes);
}

// A word of copies of an element of 1, 2 or 4 bytes.
SHAPE_KERNEL uint32_t shape_repeat_in_word(uint64_t element, int bytes) {
  if (bytes == 1) return (uint32_t)element * 0x01010101U;
  return bytes == 2 ? (uint32_t)element * 0x00010001U : (uint32_t)element;
}

// Fills a constant number of elements of `size` bytes.
SHAPE_KERNEL void shape_fill_few(char *dst, int size, int count, uint64_t fill) {
  int bytes = count * size;
  if (SHAPE_HAS_WORDS && size < 4 && bytes >= 4) {
    uint32_t word = shape_repeat_in_word(fill, size);
    SHAPE_SMALL_UNROLL
    for (int i = 0; i < bytes; i += 4) shape_store_word(dst + shape_least(i, bytes - 4), word);
    return;
  }
  SHAPE_SMALL_UNROLL
  for (int i = 0; i < bytes; i += size) shape_store_bits(dst + i, size, fill);
}

SHAPE_KERNEL void shape_fill_run(char *dst, int size, ptrdiff_t count, uint64_t fill) {
  enum { SHAPE_AT_ONCE = SHAPE_SPENDS_CODE ? 16 : 4 }; // stores
  int few = SHAPE_HAS_WORDS && size < 4 ? SHAPE_AT_ONCE * 4 / size : SHAPE_AT_ONCE;
  if (shape_if_known(count) <= few) {
    shape_fill_few(dst, size, (int)count, fill);
    return;
  }
  if (size == 1 || (__builtin_constant_p(fill) && fill == 0)) {
    SHAPE_MEMSET(dst, (unsigned char)fill, (size_t)(count * size));
    return;
  }
  for (; SHAPE_SPENDS_CODE && count >= few; count -= few, dst += (ptrdiff_t)few * size)
    shape_fill_few(dst, size, few, fill);
  for (; count > 0; count--, dst += size) shape_store_bits(dst, size, fill);
}

// Fills `lead` elements before the `length` at `dst`, and `padding` after them. Both are constants.
SHAPE_KERNEL void shape_fill_around(char *dst, int size, ptrdiff_t length, int lead, int padding,
                                    uint64_t fill) {
  shape_fill_few(dst - (ptrdiff_t)lead * size, size, lead, fill);
  shape_fill_few(dst + length * size, size, padding, fill);
}

// Moves the few pixels at either end of a line that goes by words.
SHAPE_KERNEL void shape_move_pixels(shape_spot pixel, const shape_line_plan *plan, ptrdiff_t count,
                                    uint64_t fill) {
  for (; count > 0; count--, pixel = shape_pixel_at(pixel, plan, 1)) {
    SHAPE_SMALL_UNROLL
    for (int c = 0; c < plan->cross.extent; c++) {
      shape_spot item = shape_spot_after(pixel, plan, plan->cross, c);
      shape_move_item(item.dst, item.src, plan->run * plan->to_size);
    }
    shape_fill_around(pixel.dst, plan->to_size, plan->channels, plan->lead, plan->padding, fill);
  }
}

#endif
