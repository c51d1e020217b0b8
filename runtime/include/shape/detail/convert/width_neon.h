// The steps of a vector cast that C cannot say, or that gcc says badly, on 64-bit NEON.
#ifdef SHAPE_WIDTH

#define SHAPE_VECTOR_F16 1
#define SHAPE_NEON(instruction, out, in) __asm__(instruction : "=w"(out) : "w"(in))

// Loads integers of 1 or 2 bytes into lanes of 4.
SHAPE_KERNEL shape_v16_i32 shape_v16_load_widened(const char *src, int bytes, bool is_signed) {
  shape_v16_i32 lanes = shape_v16_load_piece(src, 4 * bytes);
  if (is_signed) {
    if (bytes == 1) SHAPE_NEON("sxtl %0.8h, %1.8b", lanes, lanes);
    SHAPE_NEON("sxtl %0.4s, %1.4h", lanes, lanes);
  } else {
    if (bytes == 1) SHAPE_NEON("uxtl %0.8h, %1.8b", lanes, lanes);
    SHAPE_NEON("uxtl %0.4s, %1.4h", lanes, lanes);
  }
  return lanes;
}

// Stores lanes as i8, u8, i16 or u16, saturating.
SHAPE_KERNEL void shape_v16_store_narrowed(char *dst, shape_dtype to, shape_v16_i32 lanes) {
  if (to == SHAPE_U16)
    SHAPE_NEON("sqxtun %0.4h, %1.4s", lanes, lanes);
  else
    SHAPE_NEON("sqxtn %0.4h, %1.4s", lanes, lanes);
  if (to == SHAPE_U8) SHAPE_NEON("sqxtun %0.8b, %1.8h", lanes, lanes);
  if (to == SHAPE_I8) SHAPE_NEON("sqxtn %0.8b, %1.8h", lanes, lanes);
  shape_v16_store_piece(dst, lanes, 4 * shape_bytes_of(to));
}

// Each lane of `yes` where `floats` has a NaN, and otherwise of `no`.
SHAPE_KERNEL shape_v16_i32 shape_v16_if_nan(shape_v16_i32 floats, shape_v16_i32 yes,
                                            shape_v16_i32 no) {
  return shape_v16_select((floats & INT32_MAX) > 0x7f800000, yes, no);
}

// Floats to the nearest integers, saturating.
SHAPE_KERNEL shape_v16_i32 shape_v16_round(shape_v16_i32 lanes, shape_dtype to) {
  (void)to;
  SHAPE_NEON("fcvtns %0.4s, %1.4s", lanes, lanes);
  return lanes;
}

SHAPE_KERNEL shape_v16_i32 shape_v16_load_f16(const char *src) {
  shape_v16_i32 lanes = shape_v16_load_piece(src, 8);
  SHAPE_NEON("fcvtl %0.4s, %1.4h", lanes, lanes);
  return lanes;
}

SHAPE_KERNEL void shape_v16_store_f16(char *dst, shape_v16_i32 lanes) {
  SHAPE_NEON("fcvtn %0.4h, %1.4s", lanes, lanes);
  shape_v16_store_piece(dst, lanes, 8);
}

#endif
