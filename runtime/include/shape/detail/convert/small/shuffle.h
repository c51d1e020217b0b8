// Builds a word out of bytes of other words, with masks, shifts and Armv7E-M's instructions that
// pack halves. A byte's place in its word is its lane, from 0 for the lowest.
//
// A word takes two stages. For planes, the bytes of lanes 0 and 2 are packed into one word, those
// of lanes 1 and 3 into another, and the two are merged. For pixels it is the other way round:
// merging makes each half, and the halves are packed. Either way each first stage has lanes to
// spare, which hold just what a neighbouring word needs, and the compiler computes it once for
// both. Four RGB pixels are so split, or joined, in 13 instructions.
#ifndef SHAPE_DETAIL_CONVERT_SMALL_SHUFFLE_H
#define SHAPE_DETAIL_CONVERT_SMALL_SHUFFLE_H

#include <shape/detail/convert/small/line.h>

#if defined(__arm__) && defined(__ARM_FEATURE_DSP)
#define SHAPE_PACKS_HALVES 1
#else
#define SHAPE_PACKS_HALVES 0
#endif

typedef struct shape_byte {
  uint32_t word;
  int which; // a constant, equal for bytes of one word
  int lane;  // a constant
} shape_byte;

// Moves lanes down by `count`, or up if that is negative.
SHAPE_KERNEL uint32_t shape_lanes_down(uint32_t word, int count) {
  return count >= 0 ? word >> 8 * count : word << -8 * count;
}

// The low half of `low` moved `down` lanes, and the high half of `high` moved `up`. Lanes that move
// in from outside a word hold anything.
SHAPE_KERNEL uint32_t shape_pack_halves(uint32_t low, int down, uint32_t high, int up) {
#if SHAPE_PACKS_HALVES
// NOLINTNEXTLINE(bugprone-macro-parentheses): the text of an asm takes none
#define SHAPE_PACK(text, first, second) __asm__(text : "=r"(packed) : "r"(first), "r"(second))
  uint32_t packed;
  if (up == 0 && down > 0) {
    if (down == 1) SHAPE_PACK("pkhtb %0, %1, %2, asr #8", high, low);
    if (down == 2) SHAPE_PACK("pkhtb %0, %1, %2, asr #16", high, low);
    if (down >= 3) SHAPE_PACK("pkhtb %0, %1, %2, asr #24", high, low);
    return packed;
  }
  low = shape_lanes_down(low, down);
  if (up <= 0) SHAPE_PACK("pkhbt %0, %1, %2", low, shape_lanes_down(high, -up));
  if (up == 1) SHAPE_PACK("pkhbt %0, %1, %2, lsl #8", low, high);
  if (up == 2) SHAPE_PACK("pkhbt %0, %1, %2, lsl #16", low, high);
  if (up >= 3) SHAPE_PACK("pkhbt %0, %1, %2, lsl #24", low, high);
  return packed;
#undef SHAPE_PACK
#else
  return (shape_lanes_down(low, down) & 0xffffU) | (shape_lanes_down(high, -up) & 0xffff0000U);
#endif
}

// The even or odd lanes of `a` as the even ones, and those of `b` as the odd ones.
SHAPE_KERNEL uint32_t shape_merge_lanes(uint32_t a, int a_is_odd, uint32_t b, int b_is_odd) {
  const uint32_t even = 0x00ff00ffU;
  uint32_t first = (a_is_odd ? a >> 8 : a) & even;
  uint32_t second = b & even;
#if SHAPE_PACKS_HALVES
  // These shift for nothing, and keep the compiler from moving the last shift out of the OR.
  if (a_is_odd) __asm__("uxtb16 %0, %1, ror #8" : "=r"(first) : "r"(a));
  if (!b_is_odd) __asm__("uxtb16 %0, %1" : "=r"(second) : "r"(b));
#endif
  return first | (b_is_odd ? b & ~even : second << 8);
}

SHAPE_KERNEL bool shape_byte_follows(shape_byte later, shape_byte earlier, int distance) {
  return later.which == earlier.which && later.lane == earlier.lane + distance;
}

// A word with `a` in lane 0 or 1, which the result names, and `b` two lanes above it.
SHAPE_KERNEL shape_byte shape_two_apart(shape_byte a, shape_byte b) {
  if (shape_byte_follows(b, a, 2)) return a;
  // One of the two may stay where it is, if the other then moves the way that packing can move it.
  int lane = a.lane % 2;
  if (b.lane >= 2 && a.lane >= b.lane - 2 && (a.lane >= 2 || b.lane > a.lane + 2))
    lane = b.lane - 2;
  shape_byte pair = {shape_pack_halves(a.word, a.lane - lane, b.word, lane + 2 - b.lane), -1, lane};
  return pair;
}

// A word with `a` in the lane that the result names, and `b` just above it.
SHAPE_KERNEL shape_byte shape_side_by_side(shape_byte a, shape_byte b) {
  if (shape_byte_follows(b, a, 1)) return a;
  uint32_t second = a.lane / 2 == b.lane / 2 ? b.word : b.word >> 16 | b.word << 16;
  shape_byte half = {shape_merge_lanes(a.word, a.lane % 2, second, b.lane % 2), -1, a.lane / 2 * 2};
  return half;
}

// The word whose lanes are these four bytes.
SHAPE_KERNEL uint32_t shape_word_of(const shape_byte *bytes, bool is_for_pixels) {
  bool has_halves =
      shape_byte_follows(bytes[1], bytes[0], 1) && shape_byte_follows(bytes[3], bytes[2], 1);
  if (has_halves && shape_byte_follows(bytes[2], bytes[0], 2)) return bytes[0].word;
  if (has_halves && shape_byte_follows(bytes[0], bytes[2], 2))
    return bytes[0].word >> 16 | bytes[0].word << 16;
  if (shape_byte_follows(bytes[0], bytes[1], 1) && shape_byte_follows(bytes[1], bytes[2], 1) &&
      shape_byte_follows(bytes[2], bytes[3], 1))
    return __builtin_bswap32(bytes[0].word);

  if (has_halves || is_for_pixels) {
    shape_byte low = shape_side_by_side(bytes[0], bytes[1]);
    shape_byte high = shape_side_by_side(bytes[2], bytes[3]);
    return shape_pack_halves(low.word, low.lane, high.word, 2 - high.lane);
  }
  shape_byte even = shape_two_apart(bytes[0], bytes[2]);
  shape_byte odd = shape_two_apart(bytes[1], bytes[3]);
  return shape_merge_lanes(even.word, even.lane, odd.word, odd.lane);
}

#endif
