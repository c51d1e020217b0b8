// Splitting and joining pixels of two or four channels with Helium. It has instructions for just
// these, which take fewer cycles than gathering does and serve all the channels at once.
#ifndef SHAPE_DETAIL_CONVERT_SMALL_HELIUM_PIXELS_H
#define SHAPE_DETAIL_CONVERT_SMALL_HELIUM_PIXELS_H

#include <shape/detail/convert/small/helium.h>

#if SHAPE_HAS_HELIUM

SHAPE_KERNEL bool shape_helium_splits(const shape_line_plan *plan) {
  return plan->known_line.src == plan->channels && plan->known_cross.src == 1 &&
         plan->known_line.dst == 1;
}

SHAPE_KERNEL bool shape_suits_helium_pixels(const shape_line_plan *plan) {
  if (!plan->only_moves || plan->run != 1 || plan->to_size > 4) return false;
  if (shape_slots_of(plan) != plan->channels || (plan->channels != 2 && plan->channels != 4))
    return false;
  bool joins = plan->known_line.dst == plan->channels && plan->known_cross.dst == 1 &&
               plan->known_line.src == 1;
  return (joins || shape_helium_splits(plan)) && plan->line.extent >= 16 / plan->to_size;
}

// Each instruction of a set moves a part of every plane, in consecutive registers. The last moves
// the pointer on.
#define SHAPE_HELIUM_TWO(verb, bits)                                                               \
  verb "20." bits " {q0, q1}, [%[at]]\n\t" verb "21." bits " {q0, q1}, [%[at]]!"
#define SHAPE_HELIUM_PART(verb, bits) verb "." bits " {q0, q1, q2, q3}, [%[at]]"
#define SHAPE_HELIUM_FOUR(verb, bits)                                                              \
  SHAPE_HELIUM_PART(verb "40", bits)                                                               \
  "\n\t" SHAPE_HELIUM_PART(verb "41", bits) "\n\t" SHAPE_HELIUM_PART(                              \
      verb "42", bits) "\n\t" SHAPE_HELIUM_PART(verb "43", bits) "!"
#define SHAPE_HELIUM_BY_SIZE(set, verb, ...)                                                       \
  switch (size) {                                                                                  \
  case 1: __asm__ volatile(set(verb, "8") __VA_ARGS__ : "memory"); break;                          \
  case 2: __asm__ volatile(set(verb, "16") __VA_ARGS__ : "memory"); break;                         \
  default: __asm__ volatile(set(verb, "32") __VA_ARGS__ : "memory"); break;                        \
  }
#define SHAPE_HELIUM_REGISTERS                                                                     \
  register shape_helium a __asm__("q0");                                                           \
  register shape_helium b __asm__("q1");                                                           \
  register shape_helium c __asm__("q2");                                                           \
  register shape_helium d __asm__("q3")

SHAPE_KERNEL void shape_helium_load_pixels(shape_helium *planes, const char **src, int channels,
                                           int size) {
  SHAPE_HELIUM_REGISTERS;
  if (channels == 2) {
    SHAPE_HELIUM_BY_SIZE(SHAPE_HELIUM_TWO, "vld", : "=w"(a), "=w"(b), [at] "+r"(*src) :)
  } else {
    SHAPE_HELIUM_BY_SIZE(SHAPE_HELIUM_FOUR, "vld", : "=w"(a), "=w"(b), "=w"(c),
                         "=w"(d), [at] "+r"(*src) :)
    planes[2] = c;
    planes[3] = d;
  }
  planes[0] = a;
  planes[1] = b;
}

SHAPE_KERNEL void shape_helium_store_pixels(char **dst, const shape_helium *planes, int channels,
                                            int size) {
  SHAPE_HELIUM_REGISTERS;
  a = planes[0];
  b = planes[1];
  if (channels == 2) {
    SHAPE_HELIUM_BY_SIZE(SHAPE_HELIUM_TWO, "vst", : [at] "+r"(*dst) : "w"(a), "w"(b))
  } else {
    c = planes[2];
    d = planes[3];
    SHAPE_HELIUM_BY_SIZE(SHAPE_HELIUM_FOUR, "vst", : [at] "+r"(*dst) : "w"(a), "w"(b), "w"(c),
                         "w"(d))
  }
}

// Moves `count` vectors of each channel, from the pixel at `first` on.
SHAPE_KERNEL void shape_helium_pixels(shape_spot first, const shape_line_plan *plan, size_t count) {
  const shape_helium_side bytes = shape_helium_side_of(SHAPE_U8, 1, true, 1);
  const bool splits = shape_helium_splits(plan);
  shape_spot channel[4];
  SHAPE_SMALL_UNROLL
  for (int c = 0; c < plan->channels; c++) channel[c] = shape_channel_at(first, plan, c);
#if SHAPE_SPENDS_CODE
#pragma GCC unroll 4
#endif
  for (; count > 0; count--) {
    shape_helium planes[4];
    if (splits) shape_helium_load_pixels(planes, &first.src, plan->channels, plan->to_size);
    SHAPE_SMALL_UNROLL
    for (int c = 0; c < plan->channels; c++)
      if (splits)
        shape_helium_store(&channel[c].dst, &bytes, 1, planes[c]);
      else
        planes[c] = shape_helium_load(&channel[c].src, &bytes, 1);
    if (!splits) shape_helium_store_pixels(&first.dst, planes, plan->channels, plan->to_size);
  }
}

// The last vectors are moved back to overlap those before.
SHAPE_KERNEL void shape_line_by_helium_pixels(shape_spot first, const shape_line_plan *plan) {
  ptrdiff_t lanes = 16 / plan->to_size, extent = plan->line.extent;
  shape_helium_pixels(first, plan, (size_t)extent / (size_t)lanes);
  if ((size_t)extent % (size_t)lanes != 0)
    shape_helium_pixels(shape_pixel_at(first, plan, extent - lanes), plan, 1);
}

#undef SHAPE_HELIUM_TWO
#undef SHAPE_HELIUM_PART
#undef SHAPE_HELIUM_FOUR
#undef SHAPE_HELIUM_BY_SIZE
#undef SHAPE_HELIUM_REGISTERS
#endif
#endif
