// Lines in the vectors of Helium, which Cortex-M55 and M85 have.
//
// Helium cannot shuffle, but it loads and stores lanes at any offsets, and widens or narrows them
// on the way. So a line is done one channel at a time: gather, cast, scatter. The instructions are
// written out, because <arm_mve.h> takes longer to read than a conversion takes to compile.
#ifndef SHAPE_DETAIL_CONVERT_SMALL_HELIUM_H
#define SHAPE_DETAIL_CONVERT_SMALL_HELIUM_H

#include <shape/detail/convert/small/elements.h>

#if defined(__ARM_FEATURE_MVE) && !defined(__ARM_BIG_ENDIAN)
#define SHAPE_HAS_HELIUM 1
#define SHAPE_HELIUM_HAS_FLOATS (__ARM_FEATURE_MVE & 2)

// A register, whatever its lanes hold.
typedef uint32_t shape_helium __attribute__((vector_size(16)));

// How one side of a line is reached. Offsets in lanes of 1 or 2 bytes cannot be negative, so they
// count from the lowest of a vector's elements.
typedef struct shape_helium_side {
  int size; // of an element
  bool is_signed;
  bool is_dense;
  ptrdiff_t stride; // in bytes
  ptrdiff_t lowest; // from the first element of a vector
  shape_helium offsets;
} shape_helium_side;

SHAPE_KERNEL shape_helium_side shape_helium_side_of(shape_dtype dtype, ptrdiff_t stride,
                                                    bool is_dense, int lane) {
  int size = shape_bytes_of(dtype), lanes = 16 / lane;
  shape_helium_side side = {size, shape_dtype_is_signed(dtype), is_dense, stride * size, 0, {0}};
  if (lane < 4) side.lowest = shape_least(0, (lanes - 1) * side.stride);
  SHAPE_SMALL_UNROLL
  for (int i = 0; i < lanes; i++)
    side.offsets[i * lane / 4] |= (uint32_t)(i * side.stride - side.lowest) << i * lane % 4 * 8;
  return side;
}

// Whether the offsets of a vector's elements fit in its lanes.
SHAPE_KERNEL bool shape_helium_reaches(ptrdiff_t stride, shape_dtype dtype, int lane) {
  ptrdiff_t most = (lane == 1 ? 255 / 15 : 65535 / 7) / shape_bytes_of(dtype);
  return lane == 4 || stride == 0 || shape_is_near(stride, most);
}

// The bytes of a lane: the fewest that hold the values and the offsets, and that a line fills.
SHAPE_KERNEL int shape_helium_lane(const shape_line_plan *plan, bool is_scaled) {
  int lane = (int)shape_most(plan->to_size, plan->from_size);
  if (!plan->only_moves) lane = (int)shape_most(lane, 2); // values are compared as signed
  if (is_scaled || (!plan->only_moves && (plan->to == SHAPE_U16 || plan->from == SHAPE_U16)))
    return 4;
  SHAPE_SMALL_UNROLL
  for (int i = 0; i < 2; i++) {
    bool is_short = plan->known_line.extent < 16 / lane;
    bool reaches = shape_helium_reaches(plan->known_line.dst, plan->to, lane) &&
                   shape_helium_reaches(plan->known_line.src, plan->from, lane);
    if (lane < 4 && (is_short || !reaches)) lane *= 2;
  }
  return lane;
}

SHAPE_KERNEL bool shape_helium_has_types(const shape_line_plan *plan, bool is_scaled) {
  if (plan->only_moves) return plan->to_size <= 4;
  bool from_integer = shape_fits_int32(plan->from), to_integer = shape_fits_int32(plan->to);
  if (from_integer && to_integer && !is_scaled) return true;
  if (!SHAPE_HELIUM_HAS_FLOATS || plan->line.scale != 0) return false;
  if (from_integer) return to_integer || plan->to == SHAPE_F32;
  return plan->from == SHAPE_F32 && to_integer;
}

// Whether a float is 0, or lies between 2^-60 and 2^60.
SHAPE_KERNEL bool shape_is_moderate(float value) {
  uint32_t magnitude = shape_float_to_bits(value) << 1;
  return magnitude == 0 || (magnitude >> 24) - (127U - 60U) < 120U;
}

// Helium takes subnormal floats for 0. With a moderate scale and bias, an integer never gives one,
// and a float gives none that could change the integer which it is rounded to.
SHAPE_KERNEL bool shape_helium_is_exact(const shape_line_scale *scaling) {
  return !scaling->is_on || (shape_is_moderate(scaling->scale) && shape_is_moderate(scaling->bias));
}

// Each moves the pointer on by a vector. Instructions that widen or narrow need a low register.
#define SHAPE_HELIUM_LOAD(instruction, bytes)                                                      \
  if (side->is_dense)                                                                              \
    __asm__ volatile(instruction " %q0, [%1], #" #bytes : "=w"(v), "+l"(*src) : : "memory");       \
  else                                                                                             \
    __asm__ volatile(instruction " %q0, [%1, %q2]"                                                 \
                     : "=&w"(v)                                                                    \
                     : "r"(*src), "w"(side->offsets)                                               \
                     : "memory");                                                                  \
  break
#define SHAPE_HELIUM_STORE(instruction, bytes)                                                     \
  if (side->is_dense)                                                                              \
    __asm__ volatile(instruction " %q1, [%0], #" #bytes : "+l"(*dst) : "w"(v) : "memory");         \
  else                                                                                             \
    __asm__ volatile(instruction " %q1, [%0, %q2]"                                                 \
                     :                                                                             \
                     : "r"(*dst), "w"(v), "w"(side->offsets)                                       \
                     : "memory");                                                                  \
  break
#define SHAPE_HELIUM_FORM(size, lane, is_signed) ((size) * 16 + (lane) * 2 + (is_signed))

SHAPE_KERNEL shape_helium shape_helium_load(const char **src, const shape_helium_side *side,
                                            int lane) {
  shape_helium v;
  switch (SHAPE_HELIUM_FORM(side->size, lane, side->is_signed && side->size < lane)) {
  case SHAPE_HELIUM_FORM(1, 1, false): SHAPE_HELIUM_LOAD("vldrb.u8", 16);
  case SHAPE_HELIUM_FORM(1, 2, false): SHAPE_HELIUM_LOAD("vldrb.u16", 8);
  case SHAPE_HELIUM_FORM(1, 2, true): SHAPE_HELIUM_LOAD("vldrb.s16", 8);
  case SHAPE_HELIUM_FORM(1, 4, false): SHAPE_HELIUM_LOAD("vldrb.u32", 4);
  case SHAPE_HELIUM_FORM(1, 4, true): SHAPE_HELIUM_LOAD("vldrb.s32", 4);
  case SHAPE_HELIUM_FORM(2, 2, false): SHAPE_HELIUM_LOAD("vldrh.u16", 16);
  case SHAPE_HELIUM_FORM(2, 4, false): SHAPE_HELIUM_LOAD("vldrh.u32", 8);
  case SHAPE_HELIUM_FORM(2, 4, true): SHAPE_HELIUM_LOAD("vldrh.s32", 8);
  default: SHAPE_HELIUM_LOAD("vldrw.u32", 16);
  }
  if (!side->is_dense) *src += 16 / lane * side->stride;
  return v;
}

SHAPE_KERNEL void shape_helium_store(char **dst, const shape_helium_side *side, int lane,
                                     shape_helium v) {
  switch (SHAPE_HELIUM_FORM(side->size, lane, false)) {
  case SHAPE_HELIUM_FORM(1, 1, false): SHAPE_HELIUM_STORE("vstrb.8", 16);
  case SHAPE_HELIUM_FORM(1, 2, false): SHAPE_HELIUM_STORE("vstrb.16", 8);
  case SHAPE_HELIUM_FORM(1, 4, false): SHAPE_HELIUM_STORE("vstrb.32", 4);
  case SHAPE_HELIUM_FORM(2, 2, false): SHAPE_HELIUM_STORE("vstrh.16", 16);
  case SHAPE_HELIUM_FORM(2, 4, false): SHAPE_HELIUM_STORE("vstrh.32", 8);
  default: SHAPE_HELIUM_STORE("vstrw.32", 16);
  }
  if (!side->is_dense) *dst += 16 / lane * side->stride;
}

SHAPE_KERNEL shape_helium shape_helium_repeat(uint64_t value, int lane) {
  uint32_t word = shape_repeat_in_word(value & (UINT32_MAX >> (32 - 8 * lane)), lane);
  shape_helium v = {word, word, word, word};
  return v;
}

// Saturates signed lanes to the range of `to`. It leaves their upper bytes as they fall.
SHAPE_KERNEL shape_helium shape_helium_saturate(shape_helium v, shape_dtype to, int lane) {
  if (lane == 4 && shape_dtype_is_signed(to) && to != SHAPE_I32)
    __asm__("vqmovnb.s32 %q0, %q0" : "+w"(v));
  if (lane == 4 && to == SHAPE_U8) __asm__("vqmovnb.s32 %q0, %q0" : "+w"(v));
  if (to == SHAPE_U16) __asm__("vqmovunb.s32 %q0, %q0" : "+w"(v));
  if (to == SHAPE_I8) __asm__("vqmovnb.s16 %q0, %q0" : "+w"(v));
  if (to == SHAPE_U8) __asm__("vqmovunb.s16 %q0, %q0" : "+w"(v));
  return v;
}

SHAPE_KERNEL shape_helium shape_helium_cast(shape_helium v, const shape_line_plan *plan, int lane,
                                            const shape_line_scale *scaling) {
  if (plan->only_moves) return v;
  bool uses_floats = scaling->is_on || plan->to == SHAPE_F32 || plan->from == SHAPE_F32;
#if SHAPE_HELIUM_HAS_FLOATS
  if (uses_floats && plan->from != SHAPE_F32) __asm__("vcvt.f32.s32 %q0, %q0" : "+w"(v));
  if (scaling->is_on)
    __asm__("vmul.f32 %q0, %q0, %1\n\tvadd.f32 %q0, %q0, %2"
            : "+w"(v)
            : "r"(shape_float_to_bits(scaling->scale)), "r"(shape_float_to_bits(scaling->bias)));
  if (plan->to == SHAPE_F32) return v;
  if (uses_floats) __asm__("vcvtn.s32.f32 %q0, %q0" : "+w"(v));
#endif
  if (!uses_floats && shape_holds_all(plan->to, plan->from)) return v;
  return shape_helium_saturate(v, plan->to, lane);
}

// What is the same for every vector of one channel of a line.
typedef struct shape_helium_job {
  const shape_line_plan *plan;
  int lane;
  shape_helium_side dst, src;
  shape_line_scale scaling;
  bool only_fills;
  shape_helium fill;
} shape_helium_job;

SHAPE_KERNEL void shape_helium_vector(char **dst, const char **src, const shape_helium_job *job) {
  shape_helium v = job->fill;
  if (!job->only_fills)
    v = shape_helium_cast(shape_helium_load(src, &job->src, job->lane), job->plan, job->lane,
                          &job->scaling);
  shape_helium_store(dst, &job->dst, job->lane, v);
}

// The line fills at least one vector. The last is moved back to overlap the one before.
SHAPE_KERNEL void shape_helium_channel(shape_spot first, const shape_helium_job *job) {
  size_t lanes = 16U / (unsigned)job->lane, extent = (size_t)job->plan->line.extent;
  char *dst = first.dst + job->dst.lowest;
  const char *src = first.src + job->src.lowest;
  size_t vectors = extent / lanes;
  int at_once = SHAPE_SPENDS_CODE ? 8 : 1;
  if (SHAPE_SPENDS_CODE && (size_t)job->plan->known_line.extent / lanes <= 16)
    at_once = (int)vectors;
  for (; at_once > 1 && vectors >= (size_t)at_once; vectors -= (size_t)at_once) {
    SHAPE_SMALL_UNROLL
    for (int i = 0; i < at_once; i++) shape_helium_vector(&dst, &src, job);
  }
  for (; vectors > 0; vectors--) shape_helium_vector(&dst, &src, job);
  if (extent % lanes == 0) return;
  ptrdiff_t back = (ptrdiff_t)(lanes - extent % lanes);
  dst -= back * job->dst.stride;
  if (!job->only_fills) src -= back * job->src.stride;
  shape_helium_vector(&dst, &src, job);
}

// Long padding, and long items, are quicker by words than a lane at a time.
SHAPE_KERNEL bool shape_suits_helium(const shape_line_plan *plan, bool is_scaled) {
  if (!shape_helium_has_types(plan, is_scaled)) return false;
  int lanes = 16 / shape_helium_lane(plan, is_scaled);
  if (plan->only_moves && plan->run > 1 && plan->run >= lanes / 2) return false;
  return plan->lead + plan->padding <= lanes && plan->line.extent >= lanes;
}

// False if a scale does not allow it. Some of the line may then have been written.
SHAPE_KERNEL bool shape_line_by_helium(shape_spot pixel, const shape_line_plan *plan,
                                       const shape_patch *patch) {
  shape_helium_job job;
  job.plan = plan;
  job.lane = shape_helium_lane(plan, patch->is_scaled);
  job.dst = shape_helium_side_of(plan->to, plan->line.dst, plan->known_line.dst == 1, job.lane);
  job.src = shape_helium_side_of(plan->from, plan->line.src, plan->known_line.src == 1, job.lane);
  job.fill = shape_helium_repeat(patch->values.fill, job.lane);
  SHAPE_SMALL_UNROLL
  for (int c = -plan->lead; c < plan->channels + plan->padding; c++) {
    shape_spot first = pixel;
    job.only_fills = shape_slots_of(plan) > plan->channels && (c < 0 || c >= plan->channels);
    if (job.only_fills)
      first.dst += (ptrdiff_t)c * plan->to_size;
    else
      first = shape_channel_at(pixel, plan, c);
    job.scaling = shape_line_scale_of(patch, first.pair, 0);
    if (!shape_helium_is_exact(&job.scaling)) return false;
    shape_helium_channel(first, &job);
  }
  return true;
}

#undef SHAPE_HELIUM_LOAD
#undef SHAPE_HELIUM_STORE
#undef SHAPE_HELIUM_FORM
#else
#define SHAPE_HAS_HELIUM 0
#endif
#endif
