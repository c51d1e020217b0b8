// Vector casts for one width. Values travel in lanes of 32 bits, as floats or as signed integers,
// so each element type needs only a way in and a way out. Scaling happens between the two. Results
// are those of ../cast.h and ../scale.h.
#ifdef SHAPE_WIDTH
#if SHAPE_VECTOR_CASTS

typedef double SHAPE_V(doubles)
    __attribute__((vector_size(2 * SHAPE_WIDTH), aligned(1), may_alias));
typedef uint64_t SHAPE_V(double_bits)
    __attribute__((vector_size(2 * SHAPE_WIDTH), aligned(1), may_alias));

// On the way to a type narrower than a float, a double is first rounded to odd: it keeps the 24
// digits of a float, of which the last records whether any were lost. For bf16 it keeps 12, which
// even the subnormal floats in that range hold exactly.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load_f64)(const void *src, shape_dtype to, int count) {
  int kept = to == SHAPE_BF16 ? 12 : 24;
  uint64_t lost = to == SHAPE_F32 ? 0 : (UINT64_C(1) << (53 - kept)) - 1;
  if (count == SHAPE_LANES_4) {
    SHAPE_V(double_bits) bits = *(const SHAPE_V(double_bits) *)src;
    bits = (bits | ((bits & lost) + lost)) & ~lost;
    return (SHAPE_VECTOR) __builtin_convertvector((SHAPE_V(doubles))bits, SHAPE_V(f32));
  }
  SHAPE_V(f32) floats = {0};
  SHAPE_UNROLL
  for (int i = 0; i < count; i++) {
    uint64_t bits = shape_load_u64((const uint64_t *)src + i);
    bits = (bits | ((bits & lost) + lost)) & ~lost;
    double value;
    SHAPE_MEMCPY(&value, &bits, sizeof value);
    floats[i] = (float)value;
  }
  return (SHAPE_VECTOR)floats;
}

SHAPE_VECTOR_KERNEL void SHAPE_V(store_f64)(void *dst, SHAPE_V(f32) floats, int count) {
  if (count == SHAPE_LANES_4) {
    *(SHAPE_V(doubles) *)dst = __builtin_convertvector(floats, SHAPE_V(doubles));
    return;
  }
  SHAPE_UNROLL
  for (int i = 0; i < count; i++) shape_store_f64((double *)dst + i, (double)floats[i]);
}

// The way in, for a vector of the `total` elements at `src`: those from `first` on.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load_lanes)(const char *src, shape_dtype from,
                                                     shape_dtype to, int first, int total) {
  int bytes = shape_bytes_of(from);
  int count = (int)shape_least(total, SHAPE_LANES_4);
  ptrdiff_t offset = (ptrdiff_t)first * bytes;
#if SHAPE_WIDTH > 16
  bool widens_with_zeros = from == SHAPE_U8 || from == SHAPE_U16 || from == SHAPE_BF16;
  if (widens_with_zeros && total * bytes >= SHAPE_WIDTH) {
    SHAPE_VECTOR whole = SHAPE_V(load)(src + offset / SHAPE_WIDTH * SHAPE_WIDTH);
    int part = first / SHAPE_LANES_4 % (4 / bytes);
    return SHAPE_V(widen_part)(whole, part, bytes, from == SHAPE_BF16);
  }
#elif SHAPE_NEON_64
  bool only_widens = bytes <= 2 && from != SHAPE_F16 && from != SHAPE_BOOL;
  if (only_widens && total * bytes >= 16) {
    shape_v16_i32 whole = shape_v16_load(src + offset / 16 * 16);
    int part = first / 4 % (4 / bytes);
    if (from != SHAPE_BF16)
      return shape_v16_widen_four(whole, part, bytes, shape_dtype_is_signed(from));
    const shape_v16_i32 zero = {0};
    return part == 0 ? shape_v16_zip_low(zero, whole, 2) : shape_v16_zip_high(zero, whole, 2);
  }
#endif
  src += offset;
  if (from == SHAPE_F64) return SHAPE_V(load_f64)(src, to, count);
  if (from == SHAPE_F16) return SHAPE_V(load_f16)(src, count);
  if (bytes == 4) return SHAPE_V(load_part)(src, 4 * count);
  SHAPE_VECTOR lanes = SHAPE_V(load_widened)(src, count, bytes, shape_dtype_is_signed(from));
  if (from == SHAPE_BF16) return (SHAPE_VECTOR)((SHAPE_V(u32))lanes << 16);
  if (from == SHAPE_BOOL) return (lanes > 0) & 1;
  return lanes;
}

SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(scale)(SHAPE_VECTOR floats, int count,
                                                shape_scaling scaling) {
  // Subtracting zero spreads a number over a vector, and keeps even -0 as it is.
  const SHAPE_V(f32) zero = {0};
  SHAPE_V(f32) scale = scaling.scale - zero;
  SHAPE_V(f32) bias = scaling.bias - zero;
  if (scaling.stride == 1) {
    scale = (SHAPE_V(f32))SHAPE_V(load_part)((const char *)scaling.scales, 4 * count);
    bias = (SHAPE_V(f32))SHAPE_V(load_part)((const char *)scaling.biases, 4 * count);
  } else if (scaling.stride != 0) {
    for (int i = 0; i < count; i++) {
      scale[i] = scaling.scales[i * scaling.stride];
      bias[i] = scaling.biases[i * scaling.bias_stride];
    }
  }
  return (SHAPE_VECTOR)(SHAPE_V(rounded_product)((SHAPE_V(f32))floats, scale) + bias);
}

// Leaves the nearest bf16 in the upper half of each lane.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(round_to_bf16)(SHAPE_VECTOR floats) {
  floats = SHAPE_V(in_register)(floats);
  SHAPE_V(u32) bits = (SHAPE_V(u32))floats;
  SHAPE_V(u32) is_odd = bits >> 16 & 1;
  SHAPE_VECTOR rounded = (SHAPE_VECTOR)(bits + 0x7fff + is_odd);
  return SHAPE_V(if_nan)(floats, floats | SHAPE_QUIET_BIT, rounded);
}

// Rounds floats as far as `to` needs before they are narrowed.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(round_for)(shape_dtype to, SHAPE_VECTOR floats) {
  if (to == SHAPE_BF16) return SHAPE_V(round_to_bf16)(floats);
  if (to == SHAPE_BOOL) return ((floats & INT32_MAX) != 0) & 1; // -0 is false
  return shape_dtype_is_float(to) ? floats : SHAPE_V(round)(floats, to);
}

// Loads as load_lanes does, and does all of the cast but the narrowing.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(convert_lanes)(shape_dtype to, const char *src,
                                                        shape_dtype from, int first, int total,
                                                        shape_scaling scaling) {
  SHAPE_VECTOR lanes = SHAPE_V(load_lanes)(src, from, to, first, total);
  int count = (int)shape_least(total, SHAPE_LANES_4);
  if (!shape_dtype_is_float(from)) {
    bool needs_floats = scaling.is_on || shape_dtype_is_float(to);
    if (!needs_floats) return to == SHAPE_BOOL ? (lanes != 0) & 1 : lanes;
    lanes = (SHAPE_VECTOR) __builtin_convertvector(lanes, SHAPE_V(f32));
  }
  if (scaling.is_on) lanes = SHAPE_V(scale)(lanes, count, shape_scaling_from(scaling, first));
  return SHAPE_V(round_for)(to, lanes);
}

// One vector of `to`, from the one, two or four vectors of lanes that it takes.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(narrow)(shape_dtype to, const SHAPE_VECTOR *v) {
  if (shape_bytes_of(to) == 1) return SHAPE_V(narrow_to_bytes)(v, to == SHAPE_I8);
  if (to == SHAPE_F16) return SHAPE_V(narrow_to_f16)(v[0], v[1]);
  if (to == SHAPE_BF16) return SHAPE_V(upper_halves)(v[0], v[1]);
  if (to == SHAPE_I16) return SHAPE_V(narrow_to_i16)(v[0], v[1]);
  if (to == SHAPE_U16) return SHAPE_V(narrow_to_u16)(v[0], v[1]);
  return v[0];
}

// The way out: stores the first `count` lanes of four vectors.
SHAPE_VECTOR_KERNEL void SHAPE_V(store_lanes)(char *dst, shape_dtype to, const SHAPE_VECTOR *v,
                                              int count) {
#if SHAPE_WIDTH > 16 && SHAPE_CONVERTS_F16
  if (to == SHAPE_F16 && count <= SHAPE_LANES_4) {
    SHAPE_V(store_f16)(dst, v[0], count);
    return;
  }
#endif
#if SHAPE_WIDTH == 64
  if (shape_bytes_of(to) == 1 && count == SHAPE_LANES_4) {
    shape_v16_store(dst, shape_v64_narrow_one_to_bytes(v[0], to == SHAPE_I8));
    return;
  }
#endif
  if (to == SHAPE_F64)
    SHAPE_V(store_f64)(dst, (SHAPE_V(f32))v[0], count);
  else
    SHAPE_V(store_first)(dst, SHAPE_V(narrow)(to, v), count * shape_bytes_of(to));
}

// Casts a power of two of elements. It takes as many vectors together as narrow into one, so that
// each store is as wide as can be.
SHAPE_VECTOR_KERNEL void SHAPE_V(cast)(char *dst, shape_dtype to, const char *src, shape_dtype from,
                                       int count, shape_scaling scaling) {
  ptrdiff_t to_bytes = shape_bytes_of(to);
  int lanes = (int)shape_least(count, SHAPE_LANES_4);
  int group = (int)shape_least(count, SHAPE_WIDTH / shape_least(to_bytes, 4));
  SHAPE_UNROLL
  for (int first = 0; first < count; first += group) {
    SHAPE_VECTOR v[4];
    int vectors = group / lanes;
    SHAPE_UNROLL
    for (int i = 0; i < vectors; i++)
      v[i] = SHAPE_V(convert_lanes)(to, src, from, first + i * lanes, count, scaling);
    if (vectors < 2) v[1] = v[0];
    if (vectors < 4) {
      v[2] = v[0];
      v[3] = v[1];
    }
    SHAPE_V(store_lanes)(dst + first * to_bytes, to, v, group);
  }
}

#endif
#endif
