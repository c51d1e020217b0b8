// The shuffles of one vector width. `item` is the bytes that move as one: 1, 2, 4 or 8.
//
// Rearranging is built from rounds. Seen as one sequence, a round of zips shuffles the items of
// several vectors like a deck of cards, which rotates the bits of each item's index by one place.
// A round of unzips undoes that.
//
// A piece is 16 bytes of a vector, and x86 shuffles fastest within them. A span is the bytes within
// which one instruction can move any item anywhere: the whole vector, but with AVX2 only a piece.
#ifdef SHAPE_WIDTH

enum { SHAPE_V(span) = SHAPE_WIDTH == 64 ? 64 : 16 };

// Each bit of `yes` where `mask` has a 1, and otherwise of `no`.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(select)(SHAPE_VECTOR mask, SHAPE_VECTOR yes,
                                                 SHAPE_VECTOR no) {
  return (mask & yes) | (~mask & no);
}

// The bytes 0, 1, 2 and so on. Arithmetic on them folds to the constants that look-ups take.
SHAPE_VECTOR_KERNEL SHAPE_V(u8) SHAPE_V(byte_numbers)(void) {
  const SHAPE_V(u8) numbers = {SHAPE_LIST(SHAPE_WIDTH, SHAPE_FROM, 0)};
  return numbers;
}

// Shuffles `a` and `b`, seen as `n` lanes of `type`, by one of the rules in vector.h.
#define SHAPE_SHUFFLE(a, b, type, n, rule, c)                                                      \
  (SHAPE_VECTOR)                                                                                   \
      __builtin_shufflevector((SHAPE_V(type))(a), (SHAPE_V(type))(b), SHAPE_LIST(n, rule, c))

// Items of 4 bytes pass as floats, for which SSE2 has more shuffles.
#define SHAPE_DEFINE_SHUFFLE(name, rule, c)                                                        \
  SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(name)(SHAPE_VECTOR a, SHAPE_VECTOR b, int item) {       \
    if (item == 1) return SHAPE_SHUFFLE(a, b, u8, SHAPE_WIDTH, rule, c);                           \
    if (item == 2) return SHAPE_SHUFFLE(a, b, u16, SHAPE_LANES_2, rule, c);                        \
    if (item == 4) return SHAPE_SHUFFLE(a, b, f32, SHAPE_LANES_4, rule, c);                        \
    return SHAPE_SHUFFLE(a, b, u64, SHAPE_LANES_8, rule, c);                                       \
  }

// These work on each span by itself.
#if SHAPE_WIDTH == 32
SHAPE_DEFINE_SHUFFLE(zip_low, SHAPE_ZIP_PIECES, 0)
SHAPE_DEFINE_SHUFFLE(zip_high, SHAPE_ZIP_PIECES, 1)
SHAPE_DEFINE_SHUFFLE(unzip_even, SHAPE_UNZIP_PIECES, 0)
SHAPE_DEFINE_SHUFFLE(unzip_odd, SHAPE_UNZIP_PIECES, 1)
#else
SHAPE_DEFINE_SHUFFLE(zip_low, SHAPE_ZIP, 0)
SHAPE_DEFINE_SHUFFLE(zip_high, SHAPE_ZIP, 1)
SHAPE_DEFINE_SHUFFLE(unzip_even, SHAPE_UNZIP, 0)
SHAPE_DEFINE_SHUFFLE(unzip_odd, SHAPE_UNZIP, 1)
#endif

SHAPE_DEFINE_SHUFFLE(zip_pieces_low, SHAPE_ZIP_PIECES, 0)
SHAPE_DEFINE_SHUFFLE(zip_pieces_high, SHAPE_ZIP_PIECES, 1)
SHAPE_DEFINE_SHUFFLE(first_backwards, SHAPE_BACKWARDS, 0)

// A path that cannot look up bytes reverses lanes of 4, and then swaps the halves within them.
SHAPE_VECTOR_KERNEL SHAPE_VECTOR SHAPE_V(reverse)(SHAPE_VECTOR vector, int item, bool looks_up) {
  if (looks_up || item >= 4) return SHAPE_V(first_backwards)(vector, vector, item);
  SHAPE_V(u32) fours = (SHAPE_V(u32))SHAPE_V(first_backwards)(vector, vector, 4);
  SHAPE_V(u16) twos = (SHAPE_V(u16))(fours << 16 | fours >> 16);
  if (item == 1) twos = twos << 8 | twos >> 8;
  return (SHAPE_VECTOR)twos;
}

// One round over `count` vectors. With `by_pieces`, each piece is zipped by itself, and otherwise
// each span.
SHAPE_VECTOR_KERNEL void SHAPE_V(zip_round)(SHAPE_VECTOR *v, int count, int item, bool by_pieces) {
  SHAPE_REQUIRE(count % 2 == 0 && count <= 16);
  SHAPE_VECTOR old[16];
  SHAPE_UNROLL
  for (int i = 0; i < count; i++) old[i] = v[i];
  SHAPE_UNROLL
  for (int i = 0; i < count; i += 2) {
    SHAPE_VECTOR a = old[i / 2];
    SHAPE_VECTOR b = old[(count + i) / 2];
    v[i] = by_pieces ? SHAPE_V(zip_pieces_low)(a, b, item) : SHAPE_V(zip_low)(a, b, item);
    v[i + 1] = by_pieces ? SHAPE_V(zip_pieces_high)(a, b, item) : SHAPE_V(zip_high)(a, b, item);
  }
}

// Moves the even items to the first half of the vectors. Here an item may also be a whole piece.
SHAPE_VECTOR_KERNEL void SHAPE_V(unzip_round)(SHAPE_VECTOR *v, int count, int item) {
  SHAPE_REQUIRE(count % 2 == 0 && count <= 16);
  SHAPE_VECTOR old[16];
  SHAPE_UNROLL
  for (int i = 0; i < count; i++) old[i] = v[i];
  SHAPE_UNROLL
  for (int i = 0; i < count; i += 2) {
    SHAPE_VECTOR a = old[i];
    SHAPE_VECTOR b = old[i + 1];
    if (item == 16) {
      v[i / 2] = SHAPE_SHUFFLE(a, b, u64, SHAPE_LANES_8, SHAPE_UNZIP_PAIRS, 0);
      v[(count + i) / 2] = SHAPE_SHUFFLE(a, b, u64, SHAPE_LANES_8, SHAPE_UNZIP_PAIRS, 1);
    } else {
      v[i / 2] = SHAPE_V(unzip_even)(a, b, item);
      v[(count + i) / 2] = SHAPE_V(unzip_odd)(a, b, item);
    }
  }
}

#endif
