// The types of one vector width, and its loads and stores. None needs an aligned address. Vectors
// are little-endian, and every count of bytes here must fold to a constant.
#ifdef SHAPE_WIDTH

typedef uint8_t SHAPE_V(u8) __attribute__((vector_size(SHAPE_WIDTH)));
typedef uint16_t SHAPE_V(u16) __attribute__((vector_size(SHAPE_WIDTH)));
typedef uint32_t SHAPE_V(u32) __attribute__((vector_size(SHAPE_WIDTH)));
typedef uint64_t SHAPE_V(u64) __attribute__((vector_size(SHAPE_WIDTH)));
typedef int32_t SHAPE_V(i32) __attribute__((vector_size(SHAPE_WIDTH)));
typedef float SHAPE_V(f32) __attribute__((vector_size(SHAPE_WIDTH)));
typedef int32_t SHAPE_V(memory) __attribute__((vector_size(SHAPE_WIDTH), aligned(1), may_alias));

SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load)(const void *src) {
  return *(const SHAPE_V(memory) *)src;
}

SHAPE_VECTOR_KERNEL void SHAPE_V(store)(void *dst, SHAPE_VECTOR vector) {
  *(SHAPE_V(memory) *)dst = vector;
}

// A vector of 8 bytes over and over.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(repeat)(uint64_t word) {
  const SHAPE_V(u64) zero = {0};
  return (SHAPE_VECTOR)(zero + word);
}

#if SHAPE_WIDTH == 16

// Loads up to 8 bytes, in one piece for each bit of that number.
SHAPE_VECTOR_KERNEL uint64_t shape_v16_load_word(const char *src, int bytes) {
  uint64_t eight = 0;
  uint32_t four = 0;
  uint16_t two = 0;
  uint8_t one = 0;
  if (bytes & 8) SHAPE_MEMCPY(&eight, src, 8);
  if (bytes & 4) SHAPE_MEMCPY(&four, src, 4);
  if (bytes & 2) SHAPE_MEMCPY(&two, src + (bytes & 4), 2);
  if (bytes & 1) SHAPE_MEMCPY(&one, src + (bytes & 6), 1);
  return eight | four | (uint64_t)two << 8 * (bytes & 4) | (uint64_t)one << 8 * (bytes & 6);
}

// Loads any number of a vector's first bytes. The others become zero.
SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_load_first(const char *src, int bytes) {
  if (bytes == 16) return shape_v16_load(src);
  uint64_t low = shape_v16_load_word(src, (int)shape_least(bytes, 8));
  shape_v16_i32 lanes = {(int32_t)low, 0, 0, 0};
  if (bytes <= 4) return lanes;
  shape_v16_u64 words = {low, bytes > 8 ? shape_v16_load_word(src + 8, bytes - 8) : 0};
  return (shape_v16_i32)words;
}

// Loads the first 1, 2, 4, 8 or 16 bytes. Casts use this, which compiles faster than load_first.
SHAPE_VECTOR_KERNEL shape_v16_i32 shape_v16_load_part(const char *src, int bytes) {
  if (bytes == 16) return shape_v16_load(src);
  if (bytes == 8) {
    uint64_t bits;
    SHAPE_MEMCPY(&bits, src, 8);
    shape_v16_u64 words = {bits, 0};
    return (shape_v16_i32)words;
  }
  int32_t bits = *(const uint8_t *)src;
  uint16_t pair;
  if (bytes == 4) SHAPE_MEMCPY(&bits, src, 4);
  if (bytes == 2) {
    SHAPE_MEMCPY(&pair, src, 2);
    bits = pair;
  }
  shape_v16_i32 lanes = {bits, 0, 0, 0};
  return lanes;
}

// Stores any number of a vector's first bytes, in one piece for each bit of that number.
SHAPE_VECTOR_KERNEL void shape_v16_store_first(char *dst, shape_v16_i32 vector, int bytes) {
  if (bytes == 16) {
    shape_v16_store(dst, vector);
    return;
  }
  uint64_t eight = ((shape_v16_u64)vector)[0];
  int32_t four = bytes & 8 ? vector[2] : vector[0];
  uint32_t rest = (uint32_t)vector[bytes / 4];
  if (bytes & 8) SHAPE_MEMCPY(dst, &eight, 8);
  if (bytes & 4) SHAPE_MEMCPY(dst + (bytes & 8), &four, 4);
  if (bytes & 2) SHAPE_MEMCPY(dst + (bytes & 12), &rest, 2);
  if (bytes & 1) dst[bytes - 1] = (char)(bytes & 2 ? rest >> 16 : rest);
}

#else

SHAPE_VECTOR_KERNEL SHAPE_HALF(i32) SHAPE_V(low_half)(SHAPE_VECTOR vector) {
  return __builtin_shufflevector(vector, vector, SHAPE_LIST(SHAPE_LANES_8, SHAPE_FROM, 0));
}

SHAPE_VECTOR_KERNEL SHAPE_HALF(i32) SHAPE_V(high_half)(SHAPE_VECTOR vector) {
  return __builtin_shufflevector(vector, vector,
                                 SHAPE_LIST(SHAPE_LANES_8, SHAPE_FROM, SHAPE_LANES_8));
}

// With a plain shuffle, gcc would load both halves into registers first.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(join)(SHAPE_HALF(i32) low, SHAPE_HALF(i32) high) {
#ifdef __clang__
  return __builtin_shufflevector(low, high, SHAPE_LIST(SHAPE_LANES_4, SHAPE_FROM, 0));
#elif SHAPE_WIDTH == 32
  return __builtin_ia32_vinsertf128_si256(__builtin_ia32_si256_si(low), high, 1);
#else
  shape_v64_i32 wide = __builtin_ia32_si512_256si(low);
  return __builtin_ia32_inserti32x8_mask(wide, high, 1, wide, 0xffff);
#endif
}

// Loads any number of a vector's first bytes. The others become zero.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load_first)(const char *src, int bytes) {
  const SHAPE_HALF(i32) zero = {0};
  if (bytes == SHAPE_WIDTH) return SHAPE_V(load)(src);
  int whole = bytes > SHAPE_HALF_WIDTH ? SHAPE_HALF_WIDTH : 0;
  SHAPE_HALF(i32) rest = SHAPE_HALF(load_first)(src + whole, bytes - whole);
  return whole ? SHAPE_V(join)(SHAPE_HALF(load)(src), rest) : SHAPE_V(join)(rest, zero);
}

// The same for a power of two.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(load_part)(const char *src, int bytes) {
  const SHAPE_HALF(i32) zero = {0};
  if (bytes == SHAPE_WIDTH) return SHAPE_V(load)(src);
  return SHAPE_V(join)(SHAPE_HALF(load_part)(src, bytes), zero);
}

// Stores any number of a vector's first bytes.
SHAPE_VECTOR_KERNEL void SHAPE_V(store_first)(char *dst, SHAPE_VECTOR vector, int bytes) {
  if (bytes == SHAPE_WIDTH) {
    SHAPE_V(store)(dst, vector);
    return;
  }
  SHAPE_HALF(i32) half = SHAPE_V(low_half)(vector);
  if (bytes > SHAPE_HALF_WIDTH) {
    SHAPE_HALF(store)(dst, half);
    half = SHAPE_V(high_half)(vector);
    dst += SHAPE_HALF_WIDTH;
    bytes -= SHAPE_HALF_WIDTH;
  }
  SHAPE_HALF(store_first)(dst, half, bytes);
}

#endif

// Copies a number of bytes that is a power of two.
SHAPE_VECTOR_KERNEL void SHAPE_V(move)(char *dst, const char *src, int bytes) {
  if (bytes < SHAPE_WIDTH) {
#if SHAPE_WIDTH == 16
    shape_v16_store_first(dst, shape_v16_load_part(src, bytes), bytes);
#else
    SHAPE_HALF(move)(dst, src, bytes);
#endif
    return;
  }
  SHAPE_UNROLL
  for (int i = 0; i < bytes; i += SHAPE_WIDTH) SHAPE_V(store)(dst + i, SHAPE_V(load)(src + i));
}

// Copies any number of bytes from a buffer of whole vectors.
SHAPE_VECTOR_KERNEL void SHAPE_V(move_first)(char *dst, const char *vectors, int bytes) {
  SHAPE_UNROLL
  for (int i = 0; i < bytes; i += SHAPE_WIDTH) {
    int length = (int)shape_least(bytes - i, SHAPE_WIDTH);
    SHAPE_V(store_first)(dst + i, SHAPE_V(load)(vectors + i), length);
  }
}

#endif
