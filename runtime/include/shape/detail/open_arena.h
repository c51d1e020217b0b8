// What the header of an open arena calls. Its members have no offsets until the sizes are known.
// The compiler has put them in an order, and each is stacked on all those before it that share a
// step with it. Live members therefore never overlap, whatever their sizes are.
#ifndef SHAPE_DETAIL_OPEN_ARENA_H
#define SHAPE_DETAIL_OPEN_ARENA_H

#include <shape/detail/algebra.h>
#include <shape/detail/arena.h>

SHAPE_BEGIN_C

// What is known of a member at build time.
typedef struct shape_arena_rule {
  int member;      // the index of its slot
  int under;       // the slot of the member that it lies over, which comes earlier; or -1
  int first, last; // steps, both included
  int64_t count;
  uint32_t align;
} shape_arena_rule;

typedef struct shape_arena_slot {
  size_t each; // the bytes of one element
  size_t bytes, offset;
} shape_arena_slot;

// The end of the highest member before `rule` that lives in one of its steps.
SHAPE_FUNCTION size_t shape_arena_floor(const shape_arena_slot *slots,
                                        const shape_arena_rule *rules,
                                        const shape_arena_rule *rule) {
  size_t highest = 0;
  for (const shape_arena_rule *other = rules; other < rule; other++) {
    const shape_arena_slot *slot = &slots[other->member];
    bool meets = other->first <= rule->last && rule->first <= other->last;
    if (meets && slot->offset + slot->bytes > highest) highest = slot->offset + slot->bytes;
  }
  return highest;
}

// Completes the slots, which have their `each`, and sets `*bytes` to a multiple of `align`. `rules`
// are in the order of stacking.
SHAPE_FUNCTION shape_status shape_arena_stack(shape_arena_slot *slots,
                                              const shape_arena_rule *rules, size_t count,
                                              uint32_t align, size_t *bytes) {
  int64_t top = 0;
  for (const shape_arena_rule *rule = rules; rule < rules + count; rule++) {
    shape_arena_slot *slot = &slots[rule->member];
    int64_t size = shape_checked_multiply((int64_t)slot->each, rule->count), start = 0;
    if (size < 0) return SHAPE_OVERFLOW;
    if (rule->under >= 0) {
      if ((uint64_t)size > slots[rule->under].bytes) return SHAPE_MISMATCH;
      start = (int64_t)slots[rule->under].offset;
    } else if (size > 0) {
      start = shape_checked_round_up((int64_t)shape_arena_floor(slots, rules, rule), rule->align);
    }
    int64_t end = shape_span_bytes(shape_checked_add(start, size), SHAPE_U8, align);
    if (end < 0 || (int64_t)(ptrdiff_t)end != end) return SHAPE_OVERFLOW;
    slot->offset = (size_t)start;
    slot->bytes = (size_t)size;
    if (end > top) top = end;
  }
  *bytes = (size_t)top;
  return SHAPE_OK;
}

// An element of a member. An arena of no bytes may have no memory.
SHAPE_INLINE void *shape_arena_element(void *memory, const shape_arena_slot *slot,
                                       ptrdiff_t index) {
  return memory ? shape_arena_at(memory, slot->offset + (size_t)index * slot->each) : NULL;
}

SHAPE_FUNCTION void shape_arena_clear(void *memory, const shape_arena_slot *slot) {
  if (slot->bytes) SHAPE_MEMSET(shape_arena_at(memory, slot->offset), 0, slot->bytes);
}

#if SHAPE_ASAN
// As shape_arena_poison.
SHAPE_FUNCTION void shape_arena_poison_slots(void *memory, size_t bytes,
                                             const shape_arena_slot *slots,
                                             const shape_arena_rule *rules, size_t count,
                                             int step) {
  __asan_poison_memory_region(memory, bytes);
  for (const shape_arena_rule *rule = rules; rule < rules + count; rule++) {
    const shape_arena_slot *slot = &slots[rule->member];
    if (rule->first <= step && step <= rule->last)
      __asan_unpoison_memory_region(shape_arena_element(memory, slot, 0), slot->bytes);
  }
}
#endif

SHAPE_END_C

#endif
