// A line on a small core, an element at a time. This does any line.
// Results are those of cast.h, which reckons in 64 bits; the usual types are
// cast here in 32, and by the floating-point unit if there is one.
#ifndef SHAPE_DETAIL_CONVERT_SMALL_ELEMENTS_H
#define SHAPE_DETAIL_CONVERT_SMALL_ELEMENTS_H

#include <shape/detail/convert/small/memory.h>

#if defined(__arm__) && defined(__ARM_FP)
#define SHAPE_HAS_ARM_FLOATS 1
#else
#define SHAPE_HAS_ARM_FLOATS 0
#endif

// Whether it is an integer type of which an int32_t holds every value.
SHAPE_KERNEL bool shape_fits_int32(shape_dtype dtype) {
  if (shape_dtype_is_signed(dtype)) return shape_bytes_of(dtype) <= 4;
  return dtype == SHAPE_U8 || dtype == SHAPE_U16;
}

SHAPE_KERNEL int32_t shape_load_int32(const void *src, shape_dtype from) {
  switch (from) {
  case SHAPE_I8: return shape_load_i8((const int8_t *)src);
  case SHAPE_I16: return shape_load_i16((const int16_t *)src);
  default: return (int32_t)shape_load_bits(src, shape_bytes_of(from));
  }
}

SHAPE_KERNEL int32_t shape_saturate(int32_t value, shape_dtype to) {
#if defined(__arm__) && defined(__ARM_FEATURE_SAT)
  if (to == SHAPE_I8) __asm__("ssat %0, #8, %1" : "=r"(value) : "r"(value));
  if (to == SHAPE_U8) __asm__("usat %0, #8, %1" : "=r"(value) : "r"(value));
  if (to == SHAPE_I16) __asm__("ssat %0, #16, %1" : "=r"(value) : "r"(value));
  if (to == SHAPE_U16) __asm__("usat %0, #16, %1" : "=r"(value) : "r"(value));
  return value;
#else
  int32_t lowest = (int32_t)shape_dtype_lowest(to), highest = (int32_t)shape_dtype_highest(to);
  return (int32_t)shape_most(lowest, shape_least(value, highest));
#endif
}

// Whether every value of one integer type is a value of another.
SHAPE_KERNEL bool shape_holds_all(shape_dtype to, shape_dtype from) {
  return shape_dtype_lowest(to) <= shape_dtype_lowest(from) &&
         shape_dtype_highest(to) >= shape_dtype_highest(from);
}

SHAPE_KERNEL void shape_put_small_float(char *dst, shape_dtype to, float value) {
#if SHAPE_HAS_ARM_FLOATS
  if (shape_fits_int32(to)) {
    // This rounds to nearest, saturates, and gives 0 for a NaN.
    __asm__("vcvtr.s32.f32 %0, %0" : "+t"(value));
    int32_t whole = shape_saturate((int32_t)shape_float_to_bits(value), to);
    shape_store_bits(dst, shape_bytes_of(to), (uint32_t)whole);
    return;
  }
#endif
  shape_put_float(dst, to, value);
}

// How one channel of a line is scaled, if it is.
typedef struct shape_line_scale {
  bool is_on;
  ptrdiff_t stride;    // from one pixel's pair to the next one's, or 0 if they share one
  shape_values values; // from the first pixel's pair on
  float scale, bias;   // the shared pair, read before any store could seem to change it
} shape_line_scale;

SHAPE_KERNEL shape_line_scale shape_line_scale_of(const shape_patch *patch, ptrdiff_t pair,
                                                  ptrdiff_t stride) {
  shape_line_scale scaling = {patch->is_scaled, stride, patch->values, 1, 0};
  if (!patch->is_scaled) return scaling;
  scaling.values = shape_values_at(patch->values, pair);
  if (stride == 0) {
    scaling.scale = scaling.values.scale[0];
    scaling.bias = shape_bias_at(&scaling.values, 0);
  }
  return scaling;
}

// Converts the element that is `turn` pixels along a line from where `scaling` was taken.
SHAPE_KERNEL void shape_convert_small(char *dst, shape_dtype to, const char *src, shape_dtype from,
                                      const shape_line_scale *scaling, ptrdiff_t turn) {
  if (!scaling->is_on && shape_fits_int32(from) && shape_fits_int32(to)) {
    int32_t value = shape_load_int32(src, from);
    if (!shape_holds_all(to, from)) value = shape_saturate(value, to);
    shape_store_bits(dst, shape_bytes_of(to), (uint32_t)value);
    return;
  }
  bool float_holds_it = from == SHAPE_F32 || shape_bytes_of(from) <= 2;
  if (!scaling->is_on && (to == from || !float_holds_it)) {
    shape_cast_element(dst, to, src, from);
    return;
  }
  float value = shape_load_as_float(src, from);
  if (scaling->is_on) {
    ptrdiff_t pair = turn * scaling->stride;
    bool varies = scaling->stride != 0;
    value = shape_rounded_product(value, varies ? scaling->values.scale[pair] : scaling->scale);
    value += varies ? shape_bias_at(&scaling->values, pair) : scaling->bias;
  }
  shape_put_small_float(dst, to, value);
}

// Whether an element takes so few instructions that those of the loop matter.
SHAPE_KERNEL bool shape_converts_quickly(const shape_line_plan *plan, bool is_scaled) {
  if (plan->only_moves) return true;
  bool from_integer = shape_fits_int32(plan->from), to_integer = shape_fits_int32(plan->to);
  if (from_integer && to_integer && !is_scaled) return true;
  bool from_float = plan->from == SHAPE_F32 || shape_dtype_is_half(plan->from);
  bool to_float = plan->to == SHAPE_F32 || plan->to == SHAPE_F16;
  return SHAPE_HAS_ARM_FLOATS && (from_integer || from_float) && (to_integer || to_float);
}

// `scalings` has one for each channel. A longer pixel is only moved, so any of them will do.
SHAPE_KERNEL void shape_convert_pixel(shape_spot pixel, const shape_line_plan *plan,
                                      const shape_line_scale *scalings, ptrdiff_t turn,
                                      uint64_t fill) {
  if (plan->only_moves && SHAPE_HAS_WORDS && plan->to_size <= 4) {
    SHAPE_SMALL_UNROLL
    for (int c = 0; c < plan->cross.extent; c++) {
      shape_spot item = shape_spot_after(pixel, plan, plan->cross, c);
      shape_move_item(item.dst, item.src, plan->run * plan->to_size);
    }
  } else {
    SHAPE_SMALL_UNROLL
    for (int c = 0; c < plan->channels; c++) {
      shape_spot element = shape_channel_at(pixel, plan, c);
      shape_convert_small(element.dst, plan->to, element.src, plan->from,
                          &scalings[c % SHAPE_PIXEL_ELEMENTS], turn);
    }
  }
  shape_fill_around(pixel.dst, plan->to_size, plan->channels, plan->lead, plan->padding, fill);
}

// The pixels that each turn of a line's loop converts.
SHAPE_KERNEL int shape_pixels_at_once(const shape_line_plan *plan, bool is_scaled) {
  if (!SHAPE_SPENDS_CODE || !shape_converts_quickly(plan, is_scaled)) return 1;
  int usual = (int)shape_most(1, 16 / shape_slots_of(plan));
  ptrdiff_t extent = plan->known_line.extent;
  bool is_short = extent <= shape_least(2 * (ptrdiff_t)usual, 16);
  return is_short && extent > 0 ? (int)extent : usual;
}

SHAPE_KERNEL void shape_line_by_elements(shape_spot pixel, const shape_line_plan *plan,
                                         const shape_patch *patch) {
  shape_line_scale scalings[SHAPE_PIXEL_ELEMENTS];
  SHAPE_SMALL_UNROLL
  for (int c = 0; c < shape_least(plan->channels, SHAPE_PIXEL_ELEMENTS); c++)
    scalings[c] =
        shape_line_scale_of(patch, shape_channel_at(pixel, plan, c).pair, plan->line.scale);

  int at_once = shape_pixels_at_once(plan, patch->is_scaled);
  size_t extent = (size_t)plan->line.extent;
  ptrdiff_t done = 0;
  // With the test at its end, the loop has no second branch even in a build for size.
  for (size_t left = extent / (size_t)at_once; left > 0;) {
    SHAPE_SMALL_UNROLL
    for (int i = 0; i < at_once; i++)
      shape_convert_pixel(shape_pixel_at(pixel, plan, i), plan, scalings, done + i,
                          patch->values.fill);
    pixel = shape_pixel_at(pixel, plan, at_once);
    done += at_once;
    if (--left == 0) break;
  }
  for (size_t left = extent % (size_t)at_once; left > 0; left--, done++) {
    shape_convert_pixel(pixel, plan, scalings, done, patch->values.fill);
    pixel = shape_pixel_at(pixel, plan, 1);
  }
}

#endif
