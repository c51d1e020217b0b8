// Converting bytes by a table of their 256 results. Only AVX-512 with VBMI can look up in so large
// a table: it does 64 elements in four instructions, where going by way of floats takes forty.
//
// A table has the low byte of each result, and then, for results of two bytes, each high byte.
#ifdef SHAPE_WIDTH

#if SHAPE_WIDTH == 64 && SHAPE_LOOKS_UP_ACROSS

#define SHAPE_HAS_TABLES 1

// Makes `scaling` use `table`, which has room for 512 bytes.
SHAPE_VECTOR_KERNEL void shape_v64_tabulate(shape_scaling *scaling, char *table, shape_dtype to,
                                            shape_dtype from) {
  SHAPE_REQUIRE(scaling->stride == 0);
  const shape_v64_i32 lane_numbers = {SHAPE_LIST(16, SHAPE_FROM, 0)};
  for (int first = 0; first < 256; first += 64) {
    SHAPE_HIDE(first); // to keep this loop rolled up
    int value = from == SHAPE_I8 && first >= 128 ? first - 256 : first;
    shape_v64_i32 v[4];
    SHAPE_UNROLL
    for (int i = 0; i < 4; i++) {
      shape_v64_f32 floats = __builtin_convertvector(lane_numbers + value + 16 * i, shape_v64_f32);
      v[i] = shape_v64_round_for(to, shape_v64_scale((shape_v64_i32)floats, 16, *scaling));
    }
    shape_v64_i32 low = shape_v64_narrow(to, v);
    if (shape_bytes_of(to) == 2) {
      shape_v64_i32 second = shape_v64_narrow(to, v + 2);
      shape_v64_store(table + 256 + first, shape_v64_unzip_odd(low, second, 1));
      low = shape_v64_unzip_even(low, second, 1);
    }
    shape_v64_store(table + first, low);
  }
  scaling->has_table = true;
  scaling->table = table;
}

// One instruction looks up in 128 entries, and each byte's top bit picks between two such.
SHAPE_VECTOR_KERNEL shape_v64_i32 shape_v64_look_up_256(const char *table, shape_v64_i32 bytes) {
  typedef int8_t signed_bytes __attribute__((vector_size(64)));
  shape_v64_i32 low =
      shape_v64_look_up_128(shape_v64_load(table), shape_v64_load(table + 64), bytes);
  shape_v64_i32 high =
      shape_v64_look_up_128(shape_v64_load(table + 128), shape_v64_load(table + 192), bytes);
  return shape_v64_select((shape_v64_i32)((signed_bytes)bytes < 0), high, low);
}

// Converts 64 elements.
SHAPE_VECTOR_KERNEL void shape_v64_cast_by_table(char *dst, shape_dtype to, const char *src,
                                                 const char *table) {
  shape_v64_i32 bytes = shape_v64_load(src);
  shape_v64_i32 low = shape_v64_look_up_256(table, bytes);
  if (shape_bytes_of(to) == 1) {
    shape_v64_store(dst, low);
    return;
  }
  shape_v64_i32 high = shape_v64_look_up_256(table + 256, bytes);
  shape_v64_store(dst, shape_v64_zip_low(low, high, 1));
  shape_v64_store(dst + 64, shape_v64_zip_high(low, high, 1));
}

#else

#define SHAPE_HAS_TABLES 0

SHAPE_VECTOR_KERNEL void SHAPE_V(tabulate)(shape_scaling *scaling, char *table, shape_dtype to,
                                           shape_dtype from) {
  (void)scaling, (void)table, (void)to, (void)from;
}

#endif

// Converts `count` elements that lie together on both sides: a constant power of two. Unless it
// only moves them, shape_has_vector_cast must accept the types.
SHAPE_VECTOR_KERNEL void SHAPE_V(convert)(char *dst, shape_dtype to, const char *src,
                                          shape_dtype from, int count, shape_scaling scaling) {
  SHAPE_REQUIRE(shape_is_power_of_two(count) && shape_has_vector_cast(to, from, scaling.is_on));
  if (to == from && !scaling.is_on) {
    SHAPE_V(move)(dst, src, count * shape_bytes_of(to));
    return;
  }
#if SHAPE_HAS_TABLES
  if (scaling.has_table) {
    SHAPE_REQUIRE(count == 64);
    shape_v64_cast_by_table(dst, to, src, scaling.table);
    return;
  }
#endif
#if SHAPE_WIDTH == 64
  if (count < SHAPE_LANES_4) {
    shape_v32_cast(dst, to, src, from, count, scaling);
    return;
  }
#endif
#if SHAPE_NEON_64
  if (shape_v16_cast_whole_vectors(dst, to, src, from, count, scaling)) return;
#endif
#if SHAPE_VECTOR_CASTS
  SHAPE_V(cast)(dst, to, src, from, count, scaling);
#endif
}

#endif
