// What C cannot say, or gcc says badly, on x86 for one width. neon.h offers the same functions.
//
// Each instruction is spelt for both assembler dialects. Unlike a compiler's builtin, it has the
// same name in every release of each.
#ifdef SHAPE_WIDTH

#if SHAPE_WIDTH == 64
#define SHAPE_REGISTER "v" // any of 32
#else
#define SHAPE_REGISTER "x"
#endif

#define SHAPE_AVX_UNARY(name, out, a)                                                              \
  __asm__("v" name " {%1, %0|%0, %1}" : "=" SHAPE_REGISTER(out) : SHAPE_REGISTER(a))
#define SHAPE_AVX_BINARY(name, out, a, b)                                                          \
  __asm__("v" name " {%2, %1, %0|%0, %1, %2}"                                                      \
          : "=" SHAPE_REGISTER(out)                                                                \
          : SHAPE_REGISTER(a), SHAPE_REGISTER(b))

// Mixing the older encoding with AVX's is slow. So a wider path never calls the casts of 16 bytes.
#if SHAPE_WIDTH > 16 || defined(__AVX__)
#define SHAPE_UNARY SHAPE_AVX_UNARY
#define SHAPE_BINARY SHAPE_AVX_BINARY
#else
#define SHAPE_UNARY(name, out, a) __asm__(name " {%1, %0|%0, %1}" : "=x"(out) : "x"(a))
#define SHAPE_BINARY(name, out, a, b) __asm__(name " {%2, %0|%0, %2}" : "=x"(out) : "0"(a), "x"(b))
#endif

// Whether the path of this width can look up bytes, and whether it converts f16 in one instruction.
#if SHAPE_WIDTH > 16 || defined(__AVX__) || (defined(__SSSE3__) && !SHAPE_DISPATCHES)
#define SHAPE_LOOKS_UP 1
#else
#define SHAPE_LOOKS_UP 0
#endif
#if SHAPE_DISPATCHES || defined(__AVX512VBMI__)
#define SHAPE_LOOKS_UP_ACROSS 1 // all 64 bytes
#else
#define SHAPE_LOOKS_UP_ACROSS 0
#endif
#if defined(__F16C__) || (SHAPE_WIDTH > 16 && SHAPE_DISPATCHES)
#define SHAPE_CONVERTS_F16 1
#else
#define SHAPE_CONVERTS_F16 0
#endif

// Each byte becomes the one in its own piece that `numbers` names, from 0 to 15.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(look_up_in_pieces)(SHAPE_VECTOR vector,
                                                            SHAPE_V(u8) numbers) {
#if SHAPE_DISPATCHES
  SHAPE_AVX_BINARY("pshufb", vector, vector, numbers); // only paths with AVX come here
#else
  SHAPE_BINARY("pshufb", vector, vector, numbers);
#endif
  return vector;
}

// The same within a span.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(look_up)(SHAPE_VECTOR vector, SHAPE_V(u8) numbers) {
#if SHAPE_WIDTH == 64
  SHAPE_BINARY("permb", vector, numbers, vector);
  return vector;
#else
  return SHAPE_V(look_up_in_pieces)(vector, numbers);
#endif
}

#if SHAPE_WIDTH == 64
// Each byte becomes the one in `low` and then `high` that the last 7 bits of `numbers` name.
SHAPE_VECTOR_KERNEL shape_v64_i32 shape_v64_look_up_128(shape_v64_i32 low, shape_v64_i32 high,
                                                        shape_v64_i32 numbers) {
  __asm__("vpermi2b {%2, %1, %0|%0, %1, %2}" : "+v"(numbers) : "v"(low), "vm"(high));
  return numbers;
}
#endif

// `select` for a constant mask of whole bytes.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(blend)(SHAPE_VECTOR mask, SHAPE_VECTOR yes,
                                                SHAPE_VECTOR no) {
#if SHAPE_WIDTH == 64
  // The constant is the truth table of a choice by the first operand.
  __asm__("vpternlogd {$0xca, %2, %1, %0|%0, %1, %2, 0xca}" : "+v"(mask) : "v"(yes), "v"(no));
  return mask;
#elif SHAPE_FOLDS && SHAPE_GCC_VERSION
  SHAPE_V(u8) numbers = SHAPE_V(byte_numbers)() + ((SHAPE_V(u8))mask & SHAPE_WIDTH);
  return (SHAPE_VECTOR)__builtin_shuffle((SHAPE_V(u8))no, (SHAPE_V(u8))yes, numbers);
#else
  return SHAPE_V(select)(mask, yes, no);
#endif
}

// Stores to an aligned address without first reading its line into the cache. Such stores are not
// ordered with others until end_streaming.
SHAPE_VECTOR_KERNEL void SHAPE_V(stream)(void *dst, SHAPE_VECTOR vector) {
#if SHAPE_WIDTH > 16 || defined(__AVX__)
  __asm__("vmovntdq {%1, %0|%0, %1}" : "=m"(*(SHAPE_V(memory) *)dst) : SHAPE_REGISTER(vector));
#else
  __asm__("movntdq {%1, %0|%0, %1}" : "=m"(*(SHAPE_V(memory) *)dst) : "x"(vector));
#endif
}

SHAPE_VECTOR_KERNEL void SHAPE_V(end_streaming)(void) {
  __asm__ volatile("sfence" ::: "memory");
}

// Keeps the compiler from loading a vector again for each use, as it does when tuned for AMD.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(in_register)(SHAPE_VECTOR vector) {
  __asm__("" : "+" SHAPE_REGISTER(vector));
  return vector;
}

// A product that the compiler cannot fuse with a later sum.
SHAPE_VECTOR_KERNEL SHAPE_V(f32) SHAPE_V(rounded_product)(SHAPE_V(f32) a, SHAPE_V(f32) b) {
  SHAPE_V(f32) product = a * b;
  __asm__("" : "+" SHAPE_REGISTER(product));
  return product;
}

// Loads `count` integers of 1 or 2 bytes into lanes of 4.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load_widened)(const char *src, int count, int bytes,
                                                       bool is_signed) {
  SHAPE_VECTOR wide = {0};
#if SHAPE_WIDTH == 16
  // Zipped with itself, a signed integer comes to lie at the top of its lane.
  shape_v16_i32 narrow = shape_v16_load_part(src, count * bytes);
  if (bytes == 1) narrow = shape_v16_zip_low(narrow, is_signed ? narrow : wide, 1);
  wide = shape_v16_zip_low(narrow, is_signed ? narrow : wide, 2);
  if (is_signed) wide >>= 32 - 8 * bytes;
#else
  if (bytes == 1 && is_signed)
    SHAPE_UNARY("pmovsxbd", wide, shape_v16_load_part(src, count));
  else if (bytes == 1)
    SHAPE_UNARY("pmovzxbd", wide, shape_v16_load_part(src, count));
  else if (is_signed)
    SHAPE_UNARY("pmovsxwd", wide, SHAPE_HALF(load_part)(src, 2 * count));
  else
    SHAPE_UNARY("pmovzxwd", wide, SHAPE_HALF(load_part)(src, 2 * count));
#endif
  return wide;
}

#if SHAPE_WIDTH > 16
// Widens one half or quarter of a whole vector of integers, which costs less than extracting that
// part first. Each integer comes to lie at the bottom of its lane or, with `at_top`, at the top.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(widen_part)(SHAPE_VECTOR whole, int part, int bytes,
                                                     bool at_top) {
  // Every part shares this shuffle, which brings each integer to the piece where it ends up.
  if (bytes == 1)
    whole = SHAPE_SHUFFLE(whole, whole, u32, SHAPE_LANES_4, SHAPE_DEAL, (SHAPE_WIDTH / 16));
  else
    whole = SHAPE_SHUFFLE(whole, whole, u64, SHAPE_LANES_8, SHAPE_DEAL, (SHAPE_WIDTH / 16));
  const SHAPE_V(u8) places = SHAPE_V(byte_numbers)() % 16;
  const uint8_t first_byte = (uint8_t)(at_top ? 4 - bytes : 0);
  SHAPE_V(u8) source_byte = places % 4 - first_byte;
  SHAPE_V(u8) numbers = (places / 4 + (uint8_t)(4 * part)) * (uint8_t)bytes + source_byte;
  // The top bit of a number asks for a zero.
  SHAPE_V(u8) is_empty = (SHAPE_V(u8))(source_byte >= (uint8_t)bytes);
  return SHAPE_V(look_up_in_pieces)(whole, numbers | is_empty);
}
#endif

// The lanes of `a` and then `b` as i16, saturating. Packing works piece by piece, and leaves the
// operands' lanes mixed until they are dealt apart.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(narrow_to_i16)(SHAPE_VECTOR a, SHAPE_VECTOR b) {
  SHAPE_VECTOR mixed;
  SHAPE_BINARY("packssdw", mixed, a, b);
  return SHAPE_SHUFFLE(mixed, mixed, u64, SHAPE_LANES_8, SHAPE_DEAL, 2);
}

// SSE2 has no such packing, so values are moved into the range of an i16 and back.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(narrow_to_u16)(SHAPE_VECTOR a, SHAPE_VECTOR b) {
#if SHAPE_WIDTH == 16
  a = (a & ~(a >> 31)) - 0x8000;
  b = (b & ~(b >> 31)) - 0x8000;
  return (shape_v16_i32)((shape_v16_u16)shape_v16_narrow_to_i16(a, b) ^ 0x8000);
#else
  SHAPE_VECTOR mixed;
  SHAPE_BINARY("packusdw", mixed, a, b);
  return SHAPE_SHUFFLE(mixed, mixed, u64, SHAPE_LANES_8, SHAPE_DEAL, 2);
#endif
}

// The lanes of four vectors as i8 or u8, saturating.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(narrow_to_bytes)(const SHAPE_VECTOR *v, bool is_signed) {
  SHAPE_VECTOR first;
  SHAPE_VECTOR second;
  SHAPE_VECTOR mixed;
  SHAPE_BINARY("packssdw", first, v[0], v[1]);
  SHAPE_BINARY("packssdw", second, v[2], v[3]);
  if (is_signed)
    SHAPE_BINARY("packsswb", mixed, first, second);
  else
    SHAPE_BINARY("packuswb", mixed, first, second);
  return SHAPE_SHUFFLE(mixed, mixed, u32, SHAPE_LANES_4, SHAPE_DEAL, 4);
}

#if SHAPE_WIDTH == 64
// The same for the lanes of one vector, which AVX-512 narrows in a single step.
SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v64_narrow_one_to_bytes(shape_v64_i32 lanes,
                                                                bool is_signed) {
  const shape_v64_i32 zero = {0};
  shape_v16_i32 bytes;
  if (is_signed) {
    SHAPE_UNARY("pmovsdb", bytes, lanes);
  } else {
    SHAPE_BINARY("pmaxsd", lanes, lanes, zero);
    SHAPE_UNARY("pmovusdb", bytes, lanes);
  }
  return bytes;
}
#endif

// The upper 16 bits of each lane of `a` and then `b`.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(upper_halves)(SHAPE_VECTOR a, SHAPE_VECTOR b) {
#if SHAPE_WIDTH == 64
  return shape_v64_unzip_odd(a, b, 2);
#else
  return SHAPE_V(narrow_to_i16)(a >> 16, b >> 16);
#endif
}

// Each lane of `yes` where `floats` has a NaN, and otherwise of `no`.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(if_nan)(SHAPE_VECTOR floats, SHAPE_VECTOR yes,
                                                 SHAPE_VECTOR no) {
#if SHAPE_WIDTH == 64 && SHAPE_GCC_VERSION
  enum { SHAPE_UNORDERED = 3, SHAPE_ALL_LANES = 0xffff, SHAPE_CURRENT_ROUNDING = 4 };
  shape_v64_f32 x = (shape_v64_f32)floats;
  unsigned short is_nan =
      __builtin_ia32_cmpps512_mask(x, x, SHAPE_UNORDERED, SHAPE_ALL_LANES, SHAPE_CURRENT_ROUNDING);
  return __builtin_ia32_blendmd_512_mask(no, yes, is_nan);
#elif SHAPE_WIDTH == 64
  return SHAPE_V(select)((floats & INT32_MAX) > SHAPE_INFINITY_BITS, yes, no);
#else
  SHAPE_VECTOR is_nan;
  SHAPE_BINARY("cmpunordps", is_nan, floats, floats);
#if SHAPE_WIDTH == 32
  if (!__builtin_constant_p(yes)) {
    __asm__("vblendvps {%3, %2, %1, %0|%0, %1, %2, %3}"
            : "=x"(no)
            : "x"(no), "x"(yes), "x"(is_nan));
    return no;
  }
#endif
  return SHAPE_V(select)(is_nan, yes, no);
#endif
}

// Floats to the nearest integers, saturating at least as far out as `to` does. The instruction
// gives INT32_MIN for a NaN and beyond either end, which is right for an unsigned type's NaN.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(round)(SHAPE_VECTOR floats, shape_dtype to) {
  const SHAPE_VECTOR zero = {0};
  SHAPE_VECTOR whole;
#if SHAPE_WIDTH == 64
  if (to == SHAPE_I8 || to == SHAPE_I16) {
    // A mask clears the NaNs in the same instruction that limits the others.
    uint16_t is_number;
    __asm__("vcmpordps {%1, %1, %0|%0, %1, %1}" : "=k"(is_number) : "v"(floats));
    __asm__("vminps {%2, %1, %0%{%3%}%{z%}|%0%{%3%}%{z%}, %1, %2}"
            : "=v"(floats)
            : "v"(floats), "v"(zero + SHAPE_POWER_BITS(16)), "Yk"(is_number));
    SHAPE_UNARY("cvtps2dq", whole, floats);
    return whole;
  }
#endif
  if (shape_dtype_is_signed(to)) floats = SHAPE_V(if_nan)(floats, zero, floats);
  if (to != SHAPE_I32) SHAPE_BINARY("minps", floats, zero + SHAPE_POWER_BITS(16), floats);
  SHAPE_UNARY("cvtps2dq", whole, floats);
  if (to == SHAPE_I32) whole ^= floats >= SHAPE_POWER_BITS(31); // INT32_MIN becomes INT32_MAX
  return whole;
}

#if SHAPE_CONVERTS_F16

SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load_f16)(const char *src, int count) {
  SHAPE_VECTOR floats;
#if SHAPE_WIDTH == 16
  SHAPE_UNARY("cvtph2ps", floats, shape_v16_load_part(src, 2 * count));
#else
  SHAPE_UNARY("cvtph2ps", floats, SHAPE_HALF(load_part)(src, 2 * count));
#endif
  return floats;
}

#define SHAPE_TO_F16(out, floats)                                                                  \
  __asm__("vcvtps2ph {$0, %1, %0|%0, %1, 0}" : "=" SHAPE_REGISTER(out) : SHAPE_REGISTER(floats))

// The floats of `a` and then `b` as f16.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(narrow_to_f16)(SHAPE_VECTOR a, SHAPE_VECTOR b) {
#if SHAPE_WIDTH == 16
  SHAPE_TO_F16(a, a);
  SHAPE_TO_F16(b, b);
  return shape_v16_zip_low(a, b, 8);
#else
  SHAPE_HALF(i32) low;
  SHAPE_HALF(i32) high;
  SHAPE_TO_F16(low, a);
  SHAPE_TO_F16(high, b);
  return SHAPE_V(join)(low, high);
#endif
}

#if SHAPE_WIDTH > 16
// Stores the first `count` floats of one vector as f16, which saves joining two halves.
SHAPE_VECTOR_KERNEL void SHAPE_V(store_f16)(char *dst, SHAPE_VECTOR floats, int count) {
  SHAPE_HALF(i32) halves;
  SHAPE_TO_F16(halves, floats);
  SHAPE_HALF(store_first)(dst, halves, 2 * count);
}
#endif

#else

// An f16 has 13 digits fewer than a float, and its exponent is biased by 112 less.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load_f16)(const char *src, int count) {
  enum { SHAPE_LARGEST_SUBNORMAL = 0x3ff, SHAPE_INFINITE = 0x7c00, SHAPE_REBIAS = 112 << 23 };
  SHAPE_VECTOR half = SHAPE_V(load_widened)(src, count, 2, false);
  SHAPE_VECTOR magnitude = half & 0x7fff;
  SHAPE_VECTOR sign = (SHAPE_VECTOR)((SHAPE_V(u32))(half ^ magnitude) << 16);
  SHAPE_VECTOR normal = (magnitude << 13) + (int)SHAPE_REBIAS;
  normal += (magnitude >= (int)SHAPE_INFINITE) & (int)SHAPE_REBIAS;
  normal |= (magnitude > (int)SHAPE_INFINITE) & SHAPE_QUIET_BIT;
  SHAPE_V(f32) subnormal = __builtin_convertvector(magnitude, SHAPE_V(f32)) / (1 << 24);
  SHAPE_VECTOR is_normal = magnitude > (int)SHAPE_LARGEST_SUBNORMAL;
  return sign | SHAPE_V(select)(is_normal, normal, (SHAPE_VECTOR)subnormal);
}

// Gives the bits of each f16 as an i16. Adding 2^13 times a float's leading digit, but no less than
// for the least normal f16, makes the adder round away the digits that an f16 lacks.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(round_to_f16)(SHAPE_VECTOR floats) {
  const SHAPE_VECTOR zero = {0};
  SHAPE_VECTOR magnitude = floats & INT32_MAX;
  SHAPE_VECTOR nan_digits = (magnitude > SHAPE_INFINITY_BITS) & ((magnitude >> 13 & 0x1ff) | 0x200);
  SHAPE_VECTOR power;
  SHAPE_BINARY("minps", magnitude, magnitude, zero + SHAPE_POWER_BITS(16)); // becomes infinity
  SHAPE_BINARY("maxps", power, magnitude & SHAPE_INFINITY_BITS, zero + SHAPE_POWER_BITS(-14));
  power += 13 << 23;
  SHAPE_VECTOR digits = (SHAPE_VECTOR)((SHAPE_V(f32))magnitude + (SHAPE_V(f32))power) - power;
  SHAPE_VECTOR exponent = (power >> 13) - (126 << 10);
  SHAPE_VECTOR sign = floats >> 16 & INT16_MIN;
  return sign | (exponent + digits) | nan_digits;
}

SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(narrow_to_f16)(SHAPE_VECTOR a, SHAPE_VECTOR b) {
  return SHAPE_V(narrow_to_i16)(SHAPE_V(round_to_f16)(a), SHAPE_V(round_to_f16)(b));
}

#endif

#undef SHAPE_REGISTER
#undef SHAPE_UNARY
#undef SHAPE_BINARY
#endif
