// The steps of a vector cast that C cannot say, or that gcc says badly, on x86 for one width.
#ifdef SHAPE_WIDTH

#if SHAPE_WIDTH == 16
// Each instruction is spelt for both assembler dialects. Unlike the compilers' builtins, its name
// is the same in every release of each.
#if SHAPE_VECTOR_BYTES == 64
#define SHAPE_REGISTER "v" // any of 32
#else
#define SHAPE_REGISTER "x"
#endif
#ifdef SHAPE_X86_AVX
#define SHAPE_X86_UNARY(name, out, a)                                                              \
  __asm__("v" name " {%1, %0|%0, %1}" : "=" SHAPE_REGISTER(out) : SHAPE_REGISTER(a))
#define SHAPE_X86_BINARY(name, out, a, b)                                                          \
  __asm__("v" name " {%2, %1, %0|%0, %1, %2}"                                                      \
          : "=" SHAPE_REGISTER(out)                                                                \
          : SHAPE_REGISTER(a), SHAPE_REGISTER(b))
#else
#define SHAPE_X86_UNARY(name, out, a)                                                              \
  __asm__(name " {%1, %0|%0, %1}" : "=" SHAPE_REGISTER(out) : SHAPE_REGISTER(a))
#define SHAPE_X86_BINARY(name, out, a, b)                                                          \
  __asm__(name " {%2, %0|%0, %2}" : "=" SHAPE_REGISTER(out) : "0"(a), SHAPE_REGISTER(b))
#endif
#ifdef SHAPE_X86_F16C
#define SHAPE_VECTOR_F16 1
#endif
#endif

// SHAPE_HALF holds 16 bits for each lane of 32.
#undef SHAPE_HALF
#undef SHAPE_LOAD_HALF
#undef SHAPE_STORE_HALF
#if SHAPE_WIDTH == 64
#define SHAPE_HALF shape_v32_i32
#define SHAPE_LOAD_HALF(src) shape_v32_load(src)
#define SHAPE_STORE_HALF(dst, half) shape_v32_store(dst, half)
#else
#define SHAPE_HALF shape_v16_i32
#define SHAPE_LOAD_HALF(src) shape_v16_load_piece(src, SHAPE_WIDTH / 2)
#define SHAPE_STORE_HALF(dst, half) shape_v16_store_piece(dst, half, SHAPE_WIDTH / 2)
#endif

// Loads integers of 1 or 2 bytes into lanes of 4.
SHAPE_KERNEL SHAPE_VECTOR SHAPE_V(load_widened)(const char *src, int bytes, bool is_signed) {
  SHAPE_VECTOR wide = {0};
#if SHAPE_WIDTH == 16
  shape_v16_i32 piece = shape_v16_load_piece(src, 4 * bytes);
  if (bytes == 1) piece = shape_v16_zip_low(piece, is_signed ? piece : wide, 1);
  wide = shape_v16_zip_low(piece, is_signed ? piece : wide, 2);
  if (is_signed) wide >>= 32 - 8 * bytes;
#else
  if (bytes == 1 && is_signed)
    SHAPE_X86_UNARY("pmovsxbd", wide, shape_v16_load_piece(src, SHAPE_LANES_4));
  else if (bytes == 1)
    SHAPE_X86_UNARY("pmovzxbd", wide, shape_v16_load_piece(src, SHAPE_LANES_4));
  else if (is_signed)
    SHAPE_X86_UNARY("pmovsxwd", wide, SHAPE_LOAD_HALF(src));
  else
    SHAPE_X86_UNARY("pmovzxwd", wide, SHAPE_LOAD_HALF(src));
#endif
  return wide;
}

SHAPE_KERNEL SHAPE_HALF SHAPE_V(saturate_i16)(SHAPE_VECTOR wide) {
  SHAPE_HALF half;
#if SHAPE_WIDTH == 16
  SHAPE_X86_BINARY("packssdw", half, wide, wide);
#elif SHAPE_WIDTH == 32
  SHAPE_X86_BINARY("packssdw", half, __builtin_shufflevector(wide, wide, 0, 1, 2, 3),
                   __builtin_shufflevector(wide, wide, 4, 5, 6, 7));
#else
  SHAPE_X86_UNARY("pmovsdw", half, wide);
#endif
  return half;
}

// Stores lanes as i8, u8, i16 or u16, saturating.
SHAPE_KERNEL void SHAPE_V(store_narrowed)(char *dst, shape_dtype to, SHAPE_VECTOR wide) {
#if SHAPE_WIDTH == 64
  if (shape_bytes_of(to) == 1) {
    const shape_v64_i32 zero = {0};
    shape_v16_i32 bytes;
    if (to == SHAPE_U8) SHAPE_X86_BINARY("pmaxsd", wide, wide, zero);
    if (to == SHAPE_U8)
      SHAPE_X86_UNARY("pmovusdb", bytes, wide);
    else
      SHAPE_X86_UNARY("pmovsdb", bytes, wide);
    shape_v16_store(dst, bytes);
    return;
  }
#endif
  if (to == SHAPE_U16) wide = (wide & ~(wide >> 31)) - 0x8000;
  SHAPE_HALF half = SHAPE_V(saturate_i16)(wide);
  if (to == SHAPE_U16) half ^= (int32_t)0x80008000U;
#if SHAPE_WIDTH == 64
  shape_v32_store(dst, half);
#else
  if (to == SHAPE_U8) SHAPE_X86_BINARY("packuswb", half, half, half);
  if (to == SHAPE_I8) SHAPE_X86_BINARY("packsswb", half, half, half);
  shape_v16_store_piece(dst, half, SHAPE_LANES_4 * shape_bytes_of(to));
#endif
}

// Each lane of `yes` where `floats` has a NaN, and otherwise of `no`.
SHAPE_KERNEL SHAPE_VECTOR SHAPE_V(if_nan)(SHAPE_VECTOR floats, SHAPE_VECTOR yes, SHAPE_VECTOR no) {
#if SHAPE_WIDTH == 64 && !defined(__clang__)
  shape_v64_f32 x = (shape_v64_f32)floats;
  // 3 asks whether they are unordered, and 4 keeps the rounding mode.
  return __builtin_ia32_blendmd_512_mask(no, yes, __builtin_ia32_cmpps512_mask(x, x, 3, 0xffff, 4));
#elif SHAPE_WIDTH == 64
  return SHAPE_V(select)((floats & INT32_MAX) > 0x7f800000, yes, no);
#elif defined(SHAPE_X86_AVX)
  SHAPE_VECTOR is_nan;
  __asm__("vcmpunordps {%1, %1, %0|%0, %1, %1}" : "=x"(is_nan) : "x"(floats));
  __asm__("vblendvps {%3, %2, %1, %0|%0, %1, %2, %3}" : "=x"(no) : "x"(no), "x"(yes), "x"(is_nan));
  return no;
#else
  SHAPE_X86_BINARY("cmpunordps", floats, floats, floats);
  return SHAPE_V(select)(floats, yes, no);
#endif
}

// Floats to the nearest integers, saturating at least as far out as `to` does.
SHAPE_KERNEL SHAPE_VECTOR SHAPE_V(round)(SHAPE_VECTOR floats, shape_dtype to) {
  // The instruction gives INT32_MIN for NaN and beyond either end.
  const SHAPE_VECTOR zero = {0};
  SHAPE_VECTOR whole;
  if (shape_dtype_is_signed(to)) floats = SHAPE_V(if_nan)(floats, zero, floats);
  if (to != SHAPE_I32) SHAPE_X86_BINARY("minps", floats, zero + 0x47800000, floats); // 65536
  SHAPE_X86_UNARY("cvtps2dq", whole, floats);
  return to == SHAPE_I32 ? whole ^ (floats >= 0x4f000000) : whole; // 2^31
}

#ifdef SHAPE_VECTOR_F16
SHAPE_KERNEL SHAPE_VECTOR SHAPE_V(load_f16)(const char *src) {
  SHAPE_VECTOR floats;
  SHAPE_X86_UNARY("cvtph2ps", floats, SHAPE_LOAD_HALF(src));
  return floats;
}

SHAPE_KERNEL void SHAPE_V(store_f16)(char *dst, SHAPE_VECTOR floats) {
  SHAPE_HALF half;
  __asm__("vcvtps2ph {$0, %1, %0|%0, %1, 0}" : "=" SHAPE_REGISTER(half) : SHAPE_REGISTER(floats));
  SHAPE_STORE_HALF(dst, half);
}
#endif

#endif
