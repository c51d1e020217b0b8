// Pixels of 2 to 4 bytes that are split into planes of 16 bits, on a core with Armv7E-M's
// instructions for halves. Two pixels go at a time. Packing gives a word with two channels of each,
// such as r0 g0 r1 g1, and one instruction then extends its even or its odd lanes to two halves.
#ifndef SHAPE_DETAIL_CONVERT_SMALL_WIDEN_H
#define SHAPE_DETAIL_CONVERT_SMALL_WIDEN_H

#include <shape/detail/convert/small/elements.h>
#include <shape/detail/convert/small/words.h>

#if SHAPE_PACKS_HALVES

SHAPE_KERNEL bool shape_suits_widening(const shape_line_plan *plan, bool is_scaled) {
  bool from_byte = plan->from == SHAPE_U8 || plan->from == SHAPE_I8;
  bool holds_it = plan->to == SHAPE_I16 || (plan->to == SHAPE_U16 && plan->from == SHAPE_U8);
  bool only_widens = from_byte && holds_it && !is_scaled;
  if (!SHAPE_HAS_WORDS || !only_widens) return false;
  bool source_is_dense = plan->run == 1 && shape_is_near(plan->known_cross.src, 1) &&
                         plan->known_line.src == plan->channels;
  bool repays_code = SHAPE_SPENDS_CODE && plan->known_line.extent >= 32;
  return source_is_dense && plan->channels >= 2 && plan->channels <= 4 && repays_code &&
         shape_writes_planes(plan);
}

// The word whose halves are the even or the odd lanes of `word`, widened.
SHAPE_KERNEL uint32_t shape_widen_lanes(uint32_t word, bool is_odd, bool is_signed) {
  uint32_t halves;
  if (is_signed && is_odd)
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(word));
  else if (is_signed)
    __asm__("sxtb16 %0, %1" : "=r"(halves) : "r"(word));
  else if (is_odd)
    __asm__("uxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(word));
  else
    __asm__("uxtb16 %0, %1" : "=r"(halves) : "r"(word));
  return halves;
}

// Widens the two pixels whose lowest byte is at `src`. The planes of their bytes lie `stride` bytes
// apart.
SHAPE_KERNEL void shape_widen_two_pixels(char *dst, ptrdiff_t stride, const char *src, int channels,
                                         bool is_signed) {
  uint32_t first = shape_load_word(src);
  uint32_t last = shape_load_word(src + (2 * channels - 4));
  uint32_t packed = first;
  SHAPE_SMALL_UNROLL
  for (int c = 0; c < channels; c++) {
    int lower = (int)shape_least(c - c % 2, channels - 2); // of the two channels that are packed
    if (channels > 2 && c % 2 == 0)
      packed = shape_pack_halves(first, lower, last, channels - 2 - lower);
    shape_store_word(dst + c * stride, shape_widen_lanes(packed, c > lower, is_signed));
  }
}

SHAPE_KERNEL void shape_line_by_widening(shape_spot pixel, const shape_line_plan *plan) {
  enum { SHAPE_AT_ONCE = 8 }; // pixels
  const int channels = plan->channels;
  bool is_reversed = plan->cross.src < 0;
  const shape_spot lowest =
      shape_spot_after(pixel, plan, plan->cross, is_reversed ? channels - 1 : 0);
  const ptrdiff_t stride = 2 * (is_reversed ? -plan->cross.dst : plan->cross.dst);
  char *dst = lowest.dst;
  const char *src = lowest.src;
  for (size_t left = (size_t)plan->line.extent / SHAPE_AT_ONCE; left > 0; left--) {
    SHAPE_SMALL_UNROLL
    for (int i = 0; i < SHAPE_AT_ONCE; i += 2, dst += 4, src += 2 * (ptrdiff_t)channels)
      shape_widen_two_pixels(dst, stride, src, channels, plan->from == SHAPE_I8);
  }
  for (size_t left = (size_t)plan->line.extent % SHAPE_AT_ONCE; left > 0; left--, dst += 2) {
    SHAPE_SMALL_UNROLL
    for (int c = 0; c < channels; c++, src++)
      shape_store_bits(dst + c * stride, 2, (uint32_t)shape_load_int32(src, plan->from));
  }
}

#endif
#endif
