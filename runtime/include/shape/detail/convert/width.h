// The types, loads and shuffles of one vector width. vector.h includes this once for each.
//
// Rearranging is built from rounds. Seen as one sequence, a round of zips shuffles the items of
// several vectors like a deck of cards, which rotates the bits of each item's index by one place.
// A round of unzips undoes that.
#ifdef SHAPE_WIDTH

#if SHAPE_WIDTH == 16
#define SHAPE_LANES_2 8
#define SHAPE_LANES_4 4
#define SHAPE_LANES_8 2
#elif SHAPE_WIDTH == 32
#define SHAPE_LANES_2 16
#define SHAPE_LANES_4 8
#define SHAPE_LANES_8 4
#else
#define SHAPE_LANES_2 32
#define SHAPE_LANES_4 16
#define SHAPE_LANES_8 8
#endif

typedef uint8_t SHAPE_V(u8) __attribute__((vector_size(SHAPE_WIDTH)));
typedef uint16_t SHAPE_V(u16) __attribute__((vector_size(SHAPE_WIDTH)));
typedef uint32_t SHAPE_V(u32) __attribute__((vector_size(SHAPE_WIDTH)));
typedef uint64_t SHAPE_V(u64) __attribute__((vector_size(SHAPE_WIDTH)));
typedef int32_t SHAPE_V(i32) __attribute__((vector_size(SHAPE_WIDTH)));
typedef float SHAPE_V(f32) __attribute__((vector_size(SHAPE_WIDTH)));
typedef int32_t SHAPE_V(memory) __attribute__((vector_size(SHAPE_WIDTH), aligned(1), may_alias));

// The type in which vectors are passed around, whatever their lanes hold.
#define SHAPE_VECTOR SHAPE_V(i32)

SHAPE_KERNEL SHAPE_VECTOR SHAPE_V(load)(const void *src) {
  return *(const SHAPE_V(memory) *)src;
}

SHAPE_KERNEL void SHAPE_V(store)(void *dst, SHAPE_VECTOR vector) {
  *(SHAPE_V(memory) *)dst = vector;
}

SHAPE_KERNEL void SHAPE_V(move)(void *dst, const void *src) {
  SHAPE_V(store)(dst, SHAPE_V(load)(src));
}

#if SHAPE_WIDTH == 16
// The first 1, 2, 4, 8 or 16 bytes of a vector, which is little-endian. The others load as zero.
SHAPE_KERNEL shape_v16_i32 shape_v16_load_piece(const void *src, int bytes) {
  if (bytes == 16) return shape_v16_load(src);
  if (bytes == 8) {
    uint64_t bits;
    SHAPE_MEMCPY(&bits, src, 8);
    shape_v16_u64 piece = {bits, 0};
    return (shape_v16_i32)piece;
  }
  int32_t bits = *(const uint8_t *)src;
  uint16_t pair;
  if (bytes == 4) SHAPE_MEMCPY(&bits, src, 4);
  if (bytes == 2) {
    SHAPE_MEMCPY(&pair, src, 2);
    bits = pair;
  }
  shape_v16_i32 piece = {bits, 0, 0, 0};
  return piece;
}

SHAPE_KERNEL void shape_v16_store_piece(void *dst, shape_v16_i32 piece, int bytes) {
  uint64_t bits = ((shape_v16_u64)piece)[0];
  int32_t word = piece[0];
  if (bytes == 16) shape_v16_store(dst, piece);
  if (bytes == 8) SHAPE_MEMCPY(dst, &bits, 8);
  if (bytes == 4) SHAPE_MEMCPY(dst, &word, 4);
  if (bytes == 2) SHAPE_MEMCPY(dst, &word, 2);
  if (bytes == 1) SHAPE_MEMCPY(dst, &word, 1);
}
#endif

SHAPE_KERNEL SHAPE_VECTOR SHAPE_V(select)(SHAPE_VECTOR mask, SHAPE_VECTOR yes, SHAPE_VECTOR no) {
  return (mask & yes) | (~mask & no);
}

#define SHAPE_SHUFFLE(type, n, f, c)                                                               \
  (SHAPE_VECTOR) __builtin_shufflevector((SHAPE_V(type))a, (SHAPE_V(type))b, SHAPE_LIST(n, f, c))

// Defines a shuffle of two vectors whose items have `item` bytes. Items of 4 bytes pass as floats,
// for which SSE2 has more shuffles.
#define SHAPE_DEFINE_SHUFFLE(name, f, c)                                                           \
  SHAPE_KERNEL SHAPE_VECTOR SHAPE_V(name)(SHAPE_VECTOR a, SHAPE_VECTOR b, int item) {              \
    if (item == 1) return SHAPE_SHUFFLE(u8, SHAPE_WIDTH, f, c);                                    \
    if (item == 2) return SHAPE_SHUFFLE(u16, SHAPE_LANES_2, f, c);                                 \
    if (item == 4) return SHAPE_SHUFFLE(f32, SHAPE_LANES_4, f, c);                                 \
    return SHAPE_SHUFFLE(u64, SHAPE_LANES_8, f, c);                                                \
  }

SHAPE_DEFINE_SHUFFLE(zip_low, SHAPE_ZIP, 0)
SHAPE_DEFINE_SHUFFLE(zip_high, SHAPE_ZIP, 1)
SHAPE_DEFINE_SHUFFLE(unzip_even, SHAPE_UNZIP, 0)
SHAPE_DEFINE_SHUFFLE(unzip_odd, SHAPE_UNZIP, 1)
// These zip each piece of 16 bytes on its own, which x86 does faster.
SHAPE_DEFINE_SHUFFLE(zip_pieces_low, SHAPE_ZIP_PIECES, 0)
SHAPE_DEFINE_SHUFFLE(zip_pieces_high, SHAPE_ZIP_PIECES, 1)

// `count` is even and at most 16.
SHAPE_KERNEL void SHAPE_V(zip_round)(SHAPE_VECTOR *v, int count, int item, bool by_pieces) {
  SHAPE_VECTOR old[16];
  SHAPE_UNROLL
  for (int i = 0; i < count; i++) old[i] = v[i];
  SHAPE_UNROLL
  for (int i = 0; i < count; i += 2) {
    SHAPE_VECTOR a = old[i / 2], b = old[(count + i) / 2];
    v[i] = by_pieces ? SHAPE_V(zip_pieces_low)(a, b, item) : SHAPE_V(zip_low)(a, b, item);
    v[i + 1] = by_pieces ? SHAPE_V(zip_pieces_high)(a, b, item) : SHAPE_V(zip_high)(a, b, item);
  }
}

// Here items may also have 16 bytes.
SHAPE_KERNEL void SHAPE_V(unzip_round)(SHAPE_VECTOR *v, int count, int item) {
  SHAPE_VECTOR old[16];
  SHAPE_UNROLL
  for (int i = 0; i < count; i++) old[i] = v[i];
  SHAPE_UNROLL
  for (int i = 0; i < count; i += 2) {
    SHAPE_VECTOR a = old[i], b = old[i + 1];
    SHAPE_VECTOR even = SHAPE_V(unzip_even)(a, b, item), odd = SHAPE_V(unzip_odd)(a, b, item);
#if SHAPE_WIDTH > 16
    if (item == 16) {
      even = SHAPE_SHUFFLE(u64, SHAPE_LANES_8, SHAPE_UNZIP_PAIRS, 0);
      odd = SHAPE_SHUFFLE(u64, SHAPE_LANES_8, SHAPE_UNZIP_PAIRS, 1);
    }
#endif
    v[i / 2] = even;
    v[(count + i) / 2] = odd;
  }
}

#include <shape/detail/convert/width_channels.h>
#include <shape/detail/convert/width_tile.h>
#if SHAPE_VECTOR_CASTS
#if SHAPE_X86
#include <shape/detail/convert/width_x86.h>
#else
#include <shape/detail/convert/width_neon.h>
#endif
#include <shape/detail/convert/width_cast.h>
#endif

#undef SHAPE_LANES_2
#undef SHAPE_LANES_4
#undef SHAPE_LANES_8
#undef SHAPE_WIDTH
#endif
