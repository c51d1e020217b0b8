// The casts that 64-bit NEON does better a whole vector at a time. It widens either half of a
// vector in one instruction, and narrows into either half with saturation. So integers of 8 and 16
// bits need not go by way of 32, and a source that grows is loaded only once.
#ifdef SHAPE_WIDTH

// Whether `to` has 16 bits, and holds every value of the byte `from`.
SHAPE_VECTOR_KERNEL bool shape_v16_only_widens(shape_dtype to, shape_dtype from) {
  if (from == SHAPE_U8) return to == SHAPE_I16 || to == SHAPE_U16;
  return from == SHAPE_I8 && to == SHAPE_I16;
}

// Casts one vector of the source to a wider type.
SHAPE_VECTOR_KERNEL void shape_v16_grow_vector(char *dst, shape_dtype to, shape_v16_i32 vector,
                                               shape_dtype from, shape_scaling scaling) {
  if (!scaling.is_on && shape_v16_only_widens(to, from)) {
    shape_v16_store(dst, shape_v16_widen_half(vector, false, 1, from == SHAPE_I8));
    shape_v16_store(dst + 16, shape_v16_widen_half(vector, true, 1, from == SHAPE_I8));
    return;
  }
  shape_v16_cast(dst, to, (const char *)&vector, from, 16 / shape_bytes_of(from), scaling);
}

// Casts 16 elements of i16 to bytes.
SHAPE_VECTOR_KERNEL void shape_v16_narrow_i16(char *dst, bool is_signed, const char *src) {
  shape_v16_i32 first = shape_v16_load(src);
  shape_v16_i32 second = shape_v16_load(src + 16);
  shape_v16_store(dst, shape_v16_narrow_i16_to_bytes(first, second, is_signed));
}

// Does what cast does and returns true, if this file has a better way.
SHAPE_VECTOR_KERNEL bool shape_v16_cast_whole_vectors(char *dst, shape_dtype to, const char *src,
                                                      shape_dtype from, int count,
                                                      shape_scaling scaling) {
  ptrdiff_t to_bytes = shape_bytes_of(to);
  ptrdiff_t from_bytes = shape_bytes_of(from);
  bool grows = from_bytes <= 2 && to_bytes > from_bytes;
  bool only_narrows = from == SHAPE_I16 && (to == SHAPE_I8 || to == SHAPE_U8) && !scaling.is_on;
  int step = 16 / (int)shape_least(to_bytes, from_bytes);
  if (!(grows || only_narrows) || count < step) return false;
  SHAPE_UNROLL
  for (int first = 0; first < count; first += step) {
    char *target = dst + first * to_bytes;
    const char *source = src + first * from_bytes;
    if (grows)
      shape_v16_grow_vector(target, to, shape_v16_load(source), from,
                            shape_scaling_from(scaling, first));
    else
      shape_v16_narrow_i16(target, to == SHAPE_I8, source);
  }
  return true;
}

// Whether a cast between u8 and i8 only moves the values by 128, which flips each top bit. The
// scale is an argument, so this is asked when the conversion runs.
SHAPE_VECTOR_KERNEL bool shape_v16_only_flips_signs(shape_dtype to, shape_dtype from,
                                                    shape_scaling scaling) {
  bool changes_sign = (from == SHAPE_U8 && to == SHAPE_I8) || (from == SHAPE_I8 && to == SHAPE_U8);
  if (!changes_sign || !scaling.is_on || scaling.stride != 0) return false;
  float bias = to == SHAPE_I8 ? -128.0F : 128.0F;
  return shape_float_to_bits(scaling.scale) == shape_float_to_bits(1.0F) &&
         shape_float_to_bits(scaling.bias) == shape_float_to_bits(bias);
}

SHAPE_VECTOR_KERNEL void shape_v16_flip_signs_of_vector(char *dst, const char *src) {
  shape_v16_store(dst, (shape_v16_i32)((shape_v16_u8)shape_v16_load(src) ^ 0x80));
}

// Flips the top bits of `count` bytes, which are at least a vector.
SHAPE_VECTOR_KERNEL void shape_v16_flip_signs(char *dst, const char *src, ptrdiff_t count) {
  ptrdiff_t done = 0;
  for (; done + 64 <= count; done += 64) {
    SHAPE_UNROLL
    for (int i = 0; i < 64; i += 16) shape_v16_flip_signs_of_vector(dst + done + i, src + done + i);
  }
  for (; done < count; done += 16) {
    ptrdiff_t start = shape_least(done, count - 16);
    shape_v16_flip_signs_of_vector(dst + start, src + start);
  }
}

#endif
