// What an arena's functions are made of. Only headers with arenas include this.
#ifndef SHAPE_DETAIL_ARENA_H
#define SHAPE_DETAIL_ARENA_H

#include <shape/detail/compiler.h>

#if defined(__SANITIZE_ADDRESS__)
#define SHAPE_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SHAPE_ASAN 1
#endif
#endif
#if !defined(SHAPE_ASAN) || !__STDC_HOSTED__ || defined(__CUDA_ARCH__)
#undef SHAPE_ASAN
#define SHAPE_ASAN 0
#endif

#if SHAPE_ASAN
#include <sanitizer/asan_interface.h>
#endif

SHAPE_BEGIN_C

SHAPE_INLINE void *shape_arena_at(void *arena, size_t offset) {
#if SHAPE_ASAN
  // Compilers leave out the check of an access that they can see is inside a variable.
  void *volatile hidden = arena;
  arena = hidden;
#endif
  return (unsigned char *)arena + offset;
}

// No access to the arena is moved across this, whatever its type. The operand makes that hold for
// a local or `restrict` arena too; its constraint takes a static arena's address without loading
// it. Other compilers do not reorder by type.
SHAPE_INLINE void shape_arena_barrier(void *arena) {
#if defined(__CUDA_ARCH__)
  __asm__ __volatile__("" : : "l"(arena) : "memory");
#elif defined(__clang__)
  __asm__ __volatile__("" : : "ir"(arena) : "memory");
#elif SHAPE_GNU
  __asm__ __volatile__("" : : "X"(arena) : "memory");
#else
  (void)arena;
#endif
}

#if SHAPE_ASAN
typedef struct shape_arena_life {
  size_t offset, bytes;
  int first, last; // steps, both included
} shape_arena_life;

// The sanitizer knows only how many of each aligned 8 bytes, from the first on, may be touched.
// Poisoning everything and then releasing the live members errs towards silence: a dead byte just
// before a live one may go unreported, but no live byte, and none outside the arena, is poisoned.
SHAPE_FUNCTION void shape_arena_poison(void *arena, size_t bytes, const shape_arena_life *lives,
                                       size_t count, int step) {
  __asan_poison_memory_region(arena, bytes);
  for (size_t i = 0; i < count; i++)
    if (lives[i].first <= step && step <= lives[i].last)
      __asan_unpoison_memory_region(shape_arena_at(arena, lives[i].offset), lives[i].bytes);
}
#endif

SHAPE_INLINE void shape_arena_release(void *arena, size_t bytes) {
#if SHAPE_ASAN
  __asan_unpoison_memory_region(arena, bytes);
#else
  (void)bytes;
#endif
  shape_arena_barrier(arena);
}

SHAPE_END_C

#endif
