// 64-bit NEON splits pixels of 2 to 4 slots as it loads them, and interleaves them as it stores.
// Its instructions for that, ld2 to ld4 and st2 to st4, take registers that follow each other. No
// constraint of an asm can ask for those, so they are named here. A call would overwrite them, and
// tools for coverage add one at each branch, so no branch comes between a register and its asm.
#ifdef SHAPE_WIDTH

// Whether one instruction moves a vector for each slot, when `bytes` bytes of pixels are left.
SHAPE_VECTOR_KERNEL bool shape_v16_moves_slots(int slots, ptrdiff_t bytes) {
#ifdef SHAPE_SANITIZED
  (void)slots, (void)bytes;
  return false; // a sanitizer cannot see what an asm reads or writes
#else
  return slots >= 2 && slots <= 4 && bytes >= (ptrdiff_t)slots * 16;
#endif
}

// The memory that each instruction touches.
typedef struct SHAPE_MAY_ALIAS shape_two_slots {
  char bytes[32];
} shape_two_slots;
typedef struct SHAPE_MAY_ALIAS shape_three_slots {
  char bytes[48];
} shape_three_slots;
typedef struct SHAPE_MAY_ALIAS shape_four_slots {
  char bytes[64];
} shape_four_slots;

// NOLINTBEGIN(bugprone-macro-parentheses): the text of an asm takes none

// Defines a function that loads a vector of each slot, for the items that `lanes` describes.
#define SHAPE_DEFINE_LOAD_SLOTS(name, lanes)                                                       \
  SHAPE_VECTOR_KERNEL void name(shape_v16_i32 *v, const void *src, int slots) {                    \
    register shape_v16_i32 a __asm__("v28");                                                       \
    register shape_v16_i32 b __asm__("v29");                                                       \
    register shape_v16_i32 c __asm__("v30");                                                       \
    register shape_v16_i32 d __asm__("v31");                                                       \
    if (slots == 2) {                                                                              \
      __asm__("ld2 {v28." lanes " - v29." lanes "}, %2"                                            \
              : "=w"(a), "=w"(b)                                                                   \
              : "Q"(*(const shape_two_slots *)src));                                               \
      v[0] = a, v[1] = b;                                                                          \
    } else if (slots == 3) {                                                                       \
      __asm__("ld3 {v28." lanes " - v30." lanes "}, %3"                                            \
              : "=w"(a), "=w"(b), "=w"(c)                                                          \
              : "Q"(*(const shape_three_slots *)src));                                             \
      v[0] = a, v[1] = b, v[2] = c;                                                                \
    } else {                                                                                       \
      __asm__("ld4 {v28." lanes " - v31." lanes "}, %4"                                            \
              : "=w"(a), "=w"(b), "=w"(c), "=w"(d)                                                 \
              : "Q"(*(const shape_four_slots *)src));                                              \
      v[0] = a, v[1] = b, v[2] = c, v[3] = d;                                                      \
    }                                                                                              \
  }

// Defines a function that stores them.
#define SHAPE_DEFINE_STORE_SLOTS(name, lanes)                                                      \
  SHAPE_VECTOR_KERNEL void name(void *dst, const shape_v16_i32 *v, int slots) {                    \
    if (slots == 2) {                                                                              \
      register shape_v16_i32 a __asm__("v28") = v[0];                                              \
      register shape_v16_i32 b __asm__("v29") = v[1];                                              \
      __asm__("st2 {v28." lanes " - v29." lanes "}, %0"                                            \
              : "=Q"(*(shape_two_slots *)dst)                                                      \
              : "w"(a), "w"(b));                                                                   \
    } else if (slots == 3) {                                                                       \
      register shape_v16_i32 a __asm__("v28") = v[0];                                              \
      register shape_v16_i32 b __asm__("v29") = v[1];                                              \
      register shape_v16_i32 c __asm__("v30") = v[2];                                              \
      __asm__("st3 {v28." lanes " - v30." lanes "}, %0"                                            \
              : "=Q"(*(shape_three_slots *)dst)                                                    \
              : "w"(a), "w"(b), "w"(c));                                                           \
    } else {                                                                                       \
      register shape_v16_i32 a __asm__("v28") = v[0];                                              \
      register shape_v16_i32 b __asm__("v29") = v[1];                                              \
      register shape_v16_i32 c __asm__("v30") = v[2];                                              \
      register shape_v16_i32 d __asm__("v31") = v[3];                                              \
      __asm__("st4 {v28." lanes " - v31." lanes "}, %0"                                            \
              : "=Q"(*(shape_four_slots *)dst)                                                     \
              : "w"(a), "w"(b), "w"(c), "w"(d));                                                   \
    }                                                                                              \
  }

// NOLINTEND(bugprone-macro-parentheses)

SHAPE_DEFINE_LOAD_SLOTS(shape_v16_load_slots_of_1, "16b")
SHAPE_DEFINE_LOAD_SLOTS(shape_v16_load_slots_of_2, "8h")
SHAPE_DEFINE_LOAD_SLOTS(shape_v16_load_slots_of_4, "4s")
SHAPE_DEFINE_LOAD_SLOTS(shape_v16_load_slots_of_8, "2d")
SHAPE_DEFINE_STORE_SLOTS(shape_v16_store_slots_of_1, "16b")
SHAPE_DEFINE_STORE_SLOTS(shape_v16_store_slots_of_2, "8h")
SHAPE_DEFINE_STORE_SLOTS(shape_v16_store_slots_of_4, "4s")
SHAPE_DEFINE_STORE_SLOTS(shape_v16_store_slots_of_8, "2d")

// Loads whole pixels of items of `item` bytes, and gives a vector of each slot.
SHAPE_VECTOR_KERNEL void shape_v16_load_slots(shape_v16_i32 *v, const char *src, int slots,
                                              int item) {
  switch (item) {
  case 1: shape_v16_load_slots_of_1(v, src, slots); break;
  case 2: shape_v16_load_slots_of_2(v, src, slots); break;
  case 4: shape_v16_load_slots_of_4(v, src, slots); break;
  default: shape_v16_load_slots_of_8(v, src, slots); break;
  }
}

// Undoes load_slots.
SHAPE_VECTOR_KERNEL void shape_v16_store_slots(char *dst, const shape_v16_i32 *v, int slots,
                                               int item) {
  switch (item) {
  case 1: shape_v16_store_slots_of_1(dst, v, slots); break;
  case 2: shape_v16_store_slots_of_2(dst, v, slots); break;
  case 4: shape_v16_store_slots_of_4(dst, v, slots); break;
  default: shape_v16_store_slots_of_8(dst, v, slots); break;
  }
}

#endif
