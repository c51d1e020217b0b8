// What C cannot say, or gcc says badly, on NEON. x86.h offers the same functions, and explains
// them.
#ifdef SHAPE_WIDTH

#define SHAPE_LOOKS_UP 1
#define SHAPE_CONVERTS_F16 1

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_look_up(shape_v16_i32 vector, shape_v16_u8 numbers) {
#ifdef __aarch64__
  shape_v16_i32 found;
  __asm__("tbl %0.16b, {%1.16b}, %2.16b" : "=w"(found) : "w"(vector), "w"(numbers));
  return found;
#elif defined(__clang__)
  return (shape_v16_i32)__builtin_shufflevector((shape_v16_u8)vector, numbers);
#else
  return (shape_v16_i32)__builtin_shuffle((shape_v16_u8)vector, numbers);
#endif
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_look_up_in_pieces(shape_v16_i32 vector,
                                                              shape_v16_u8 numbers) {
  return shape_v16_look_up(vector, numbers);
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_blend(shape_v16_i32 mask, shape_v16_i32 yes,
                                                  shape_v16_i32 no) {
  return no ^ ((no ^ yes) & mask); // the form that gcc makes one instruction of
}

// Arm's cores notice by themselves when whole lines are written.
SHAPE_VECTOR_KERNEL void shape_v16_stream(void *dst, shape_v16_i32 vector) {
  shape_v16_store(dst, vector);
}

SHAPE_VECTOR_KERNEL void shape_v16_end_streaming(void) {}

#if SHAPE_VECTOR_CASTS

// NOLINTNEXTLINE(bugprone-macro-parentheses): the text of an asm takes none
#define SHAPE_NEON(instruction, out, in) __asm__(instruction : "=w"(out) : "w"(in))

// Widens the low or the high half of `in`.
#define SHAPE_NEON_WIDEN(name, half, whole, wide, out, in, is_high)                                \
  do {                                                                                             \
    if (is_high)                                                                                   \
      SHAPE_NEON(name "2 %0." wide ", %1." whole, out, in);                                        \
    else                                                                                           \
      SHAPE_NEON(name " %0." wide ", %1." half, out, in);                                          \
  } while (0)

// Narrows `a` into the low half of `out`, and `b` into the high half.
#define SHAPE_NEON_NARROW(name, half, whole, wide, out, a, b)                                      \
  __asm__(name " %0." half ", %1." wide "\n\t" name "2 %0." whole ", %2." wide                     \
          : "=&w"(out)                                                                             \
          : "w"(a), "w"(b))

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_in_register(shape_v16_i32 vector) {
  return vector;
}

SHAPE_VECTOR_KERNEL shape_v16_f32 shape_v16_rounded_product(shape_v16_f32 a, shape_v16_f32 b) {
  shape_v16_f32 product = a * b;
  __asm__("" : "+w"(product));
  return product;
}

// Doubles the width of the integers of 1 or 2 bytes in one half of a vector.
SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_widen_half(shape_v16_i32 vector, bool is_high,
                                                       int bytes, bool is_signed) {
  shape_v16_i32 wide;
  if (bytes == 1 && is_signed)
    SHAPE_NEON_WIDEN("sxtl", "8b", "16b", "8h", wide, vector, is_high);
  else if (bytes == 1)
    SHAPE_NEON_WIDEN("uxtl", "8b", "16b", "8h", wide, vector, is_high);
  else if (is_signed)
    SHAPE_NEON_WIDEN("sxtl", "4h", "8h", "4s", wide, vector, is_high);
  else
    SHAPE_NEON_WIDEN("uxtl", "4h", "8h", "4s", wide, vector, is_high);
  return wide;
}

// Widens four integers of a vector to lanes: those from 4 * part on.
SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_widen_four(shape_v16_i32 vector, int part, int bytes,
                                                       bool is_signed) {
  if (bytes == 1) vector = shape_v16_widen_half(vector, part >= 2, 1, is_signed);
  return shape_v16_widen_half(vector, part % 2 == 1, 2, is_signed);
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_load_widened(const char *src, int count, int bytes,
                                                         bool is_signed) {
  return shape_v16_widen_four(shape_v16_load_part(src, count * bytes), 0, bytes, is_signed);
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_narrow_to_i16(shape_v16_i32 a, shape_v16_i32 b) {
  shape_v16_i32 narrow;
  SHAPE_NEON_NARROW("sqxtn", "4h", "8h", "4s", narrow, a, b);
  return narrow;
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_narrow_to_u16(shape_v16_i32 a, shape_v16_i32 b) {
  shape_v16_i32 narrow;
  SHAPE_NEON_NARROW("sqxtun", "4h", "8h", "4s", narrow, a, b);
  return narrow;
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_narrow_i16_to_bytes(shape_v16_i32 a, shape_v16_i32 b,
                                                                bool is_signed) {
  shape_v16_i32 bytes;
  if (is_signed)
    SHAPE_NEON_NARROW("sqxtn", "8b", "16b", "8h", bytes, a, b);
  else
    SHAPE_NEON_NARROW("sqxtun", "8b", "16b", "8h", bytes, a, b);
  return bytes;
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_narrow_to_bytes(const shape_v16_i32 *v,
                                                            bool is_signed) {
  shape_v16_i32 first = shape_v16_narrow_to_i16(v[0], v[1]);
  shape_v16_i32 second = shape_v16_narrow_to_i16(v[2], v[3]);
  return shape_v16_narrow_i16_to_bytes(first, second, is_signed);
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_upper_halves(shape_v16_i32 a, shape_v16_i32 b) {
  return shape_v16_unzip_odd(a, b, 2);
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_if_nan(shape_v16_i32 floats, shape_v16_i32 yes,
                                                   shape_v16_i32 no) {
  return shape_v16_select((floats & INT32_MAX) > SHAPE_INFINITY_BITS, yes, no);
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_round(shape_v16_i32 lanes, shape_dtype to) {
  (void)to;
  SHAPE_NEON("fcvtns %0.4s, %1.4s", lanes, lanes);
  return lanes;
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_load_f16(const char *src, int count) {
  shape_v16_i32 lanes = shape_v16_load_part(src, 2 * count);
  SHAPE_NEON("fcvtl %0.4s, %1.4h", lanes, lanes);
  return lanes;
}

SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_narrow_to_f16(shape_v16_i32 a, shape_v16_i32 b) {
  shape_v16_i32 halves;
  SHAPE_NEON_NARROW("fcvtn", "4h", "8h", "4s", halves, a, b);
  return halves;
}

#endif
#endif
