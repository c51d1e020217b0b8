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
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load_f64)(const void *src, shape_dtype to) {
  SHAPE_V(double_bits) bits = *(const SHAPE_V(double_bits) *)src;
  if (to != SHAPE_F32) {
    int kept = to == SHAPE_BF16 ? 12 : 24;
    uint64_t lost = (UINT64_C(1) << (53 - kept)) - 1;
    bits = (bits | ((bits & lost) + lost)) & ~lost;
  }
  return (SHAPE_VECTOR) __builtin_convertvector((SHAPE_V(doubles))bits, SHAPE_V(f32));
}

SHAPE_VECTOR_KERNEL void SHAPE_V(store_f64)(void *dst, SHAPE_VECTOR floats) {
  *(SHAPE_V(doubles) *)dst = __builtin_convertvector((SHAPE_V(f32))floats, SHAPE_V(doubles));
}

// The way in, for `count` elements that fill a vector or half of one.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load_lanes)(const char *src, shape_dtype from,
                                                     shape_dtype to, int count) {
  int bytes = shape_bytes_of(from);
  if (from == SHAPE_F64) return SHAPE_V(load_f64)(src, to);
  if (from == SHAPE_F16) return SHAPE_V(load_f16)(src, count);
  if (bytes == 4) return SHAPE_V(load_first)(src, 4 * count);
  SHAPE_VECTOR lanes = SHAPE_V(load_widened)(src, count, bytes, shape_dtype_is_signed(from));
  if (from == SHAPE_BF16) return (SHAPE_VECTOR)((SHAPE_V(u32))lanes << 16);
  if (from == SHAPE_BOOL) return (lanes > 0) & 1;
  return lanes;
}

// `count` scales or biases that lie `stride` apart.
SHAPE_VECTOR_KERNEL SHAPE_V(f32)
    SHAPE_V(load_floats)(const float *src, ptrdiff_t stride, int count) {
  if (stride == 1) return (SHAPE_V(f32))SHAPE_V(load_first)((const char *)src, 4 * count);
  SHAPE_V(f32) floats = {0};
  for (int i = 0; i < count; i++) floats[i] = src[i * stride];
  return floats;
}

SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(scale)(SHAPE_VECTOR floats, int count,
                                                shape_scaling scaling) {
  const SHAPE_V(f32) zero = {0};
  // Subtracting zero keeps every value as it is, even -0.
  SHAPE_V(f32) scale = scaling.scale - zero;
  SHAPE_V(f32) bias = scaling.bias - zero;
  if (scaling.stride != 0) {
    shape_values own = scaling.values;
    scale = SHAPE_V(load_floats)(own.scale, scaling.stride, count);
    bias = own.bias ? SHAPE_V(load_floats)(own.bias, scaling.stride, count) : zero;
  }
  return (SHAPE_VECTOR)(SHAPE_V(rounded_product)((SHAPE_V(f32))floats, scale) + bias);
}

// Leaves the nearest bf16 in the upper half of each lane.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(round_to_bf16)(SHAPE_VECTOR floats) {
  SHAPE_V(u32) bits = (SHAPE_V(u32))floats;
  SHAPE_V(u32) is_odd = bits >> 16 & 1;
  SHAPE_VECTOR rounded = (SHAPE_VECTOR)(bits + 0x7fff + is_odd);
  return SHAPE_V(if_nan)(floats, floats | SHAPE_QUIET_BIT, rounded);
}

// Loads `count` elements, and does all of their cast but the narrowing.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(convert_lanes)(shape_dtype to, const char *src,
                                                        shape_dtype from, int count,
                                                        shape_scaling scaling) {
  SHAPE_VECTOR lanes = SHAPE_V(load_lanes)(src, from, to, count);
  bool are_floats = shape_dtype_is_float(from);
  if (!are_floats && (scaling.is_on || shape_dtype_is_float(to))) {
    lanes = (SHAPE_VECTOR) __builtin_convertvector(lanes, SHAPE_V(f32));
    are_floats = true;
  }
  if (scaling.is_on) lanes = SHAPE_V(scale)(lanes, count, scaling);

  if (to == SHAPE_BOOL) {
    if (are_floats) lanes &= INT32_MAX; // -0 is false
    return (lanes != 0) & 1;
  }
  if (to == SHAPE_BF16) return SHAPE_V(round_to_bf16)(lanes);
  if (are_floats && !shape_dtype_is_float(to)) return SHAPE_V(round)(lanes, to);
  return lanes;
}

// The way out: stores the first `count` lanes of four vectors.
SHAPE_VECTOR_KERNEL void SHAPE_V(store_lanes)(char *dst, shape_dtype to, const SHAPE_VECTOR *v,
                                              int count) {
  if (to == SHAPE_F64) {
    SHAPE_V(store_f64)(dst, v[0]);
    return;
  }
  if (to == SHAPE_F16) {
    SHAPE_V(store_f16)(dst, v[0], v[1], count);
    return;
  }
  SHAPE_VECTOR narrow = v[0];
  if (to == SHAPE_BF16) narrow = SHAPE_V(upper_halves)(v[0], v[1]);
  if (to == SHAPE_I16) narrow = SHAPE_V(narrow_to_i16)(v[0], v[1]);
  if (to == SHAPE_U16) narrow = SHAPE_V(narrow_to_u16)(v[0], v[1]);
  if (shape_bytes_of(to) == 1) narrow = SHAPE_V(narrow_to_bytes)(v, to == SHAPE_I8);
  SHAPE_V(store_first)(dst, narrow, count * shape_bytes_of(to));
}

// Casts in groups of as many vectors as narrow into one, so that each store is as wide as can be.
SHAPE_VECTOR_KERNEL void SHAPE_V(cast_in_groups)(char *dst, shape_dtype to, const char *src,
                                                 shape_dtype from, int count,
                                                 shape_scaling scaling) {
  ptrdiff_t to_bytes = shape_bytes_of(to);
  ptrdiff_t from_bytes = shape_bytes_of(from);
  int lanes = (int)shape_least(count, SHAPE_LANES_4);
  int group = (int)shape_least(count, SHAPE_WIDTH / shape_least(to_bytes, 4));
  SHAPE_UNROLL
  for (int first = 0; first < count; first += group) {
    SHAPE_VECTOR v[4];
    int vectors = group / lanes;
    SHAPE_UNROLL
    for (int i = 0; i < vectors; i++) {
      int start = first + i * lanes;
      v[i] = SHAPE_V(convert_lanes)(to, src + start * from_bytes, from, lanes,
                                    shape_scaling_from(scaling, start));
    }
    if (vectors < 2) v[1] = v[0];
    if (vectors < 4) {
      v[2] = v[0];
      v[3] = v[1];
    }
    SHAPE_V(store_lanes)(dst + first * to_bytes, to, v, group);
  }
}

#endif

// Converts `count` elements that lie together on both sides: a constant power of two.
SHAPE_VECTOR_KERNEL void SHAPE_V(cast)(char *dst, shape_dtype to, const char *src, shape_dtype from,
                                       int count, shape_scaling scaling) {
  SHAPE_REQUIRE((count & (count - 1)) == 0);
  if (to == from && !scaling.is_on) {
    SHAPE_V(move)(dst, src, count * shape_bytes_of(to));
    return;
  }
#if SHAPE_VECTOR_CASTS
  // Doubles always fill their vectors.
  bool has_doubles = to == SHAPE_F64 || from == SHAPE_F64;
  int fewest = has_doubles && SHAPE_WIDTH > 16 ? 8 : 4;
  if (count >= fewest && shape_has_vector_cast(to, from, scaling.is_on)) {
#if SHAPE_WIDTH == 64
    if (count < SHAPE_LANES_4) {
      shape_v32_cast_in_groups(dst, to, src, from, count, scaling);
      return;
    }
#endif
    SHAPE_V(cast_in_groups)(dst, to, src, from, count, scaling);
    return;
  }
#endif
  shape_cast_elements(dst, to, src, from, count, scaling);
}

#endif
