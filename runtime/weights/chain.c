#include "chain.h"

#include <stdlib.h>

enum { HEAP_STEP_BYTES = 32 << 10, HEAP_ALIGN = 16 };

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>

static bool replace_first(chain *in, allocation *expected, allocation *first) {
  return _InterlockedCompareExchangePointer(&in->first, first, expected) == expected;
}

allocation *shape_chain_first(const chain *from) {
  return _InterlockedCompareExchangePointer((void *volatile *)&from->first, NULL, NULL);
}
#else
#include <stdatomic.h>

static bool replace_first(chain *in, allocation *expected, allocation *first) {
  return atomic_compare_exchange_weak(&in->first, &expected, first);
}

allocation *shape_chain_first(const chain *from) {
  return from->first;
}
#endif

void shape_chain_add(chain *to, allocation *added) {
  do added->next = shape_chain_first(to);
  while (!replace_first(to, added->next, added));
}

static allocation *take_first(chain *from) {
  allocation *first = shape_chain_first(from);
  if (first) from->first = first->next;
  return first;
}

void shape_chain_move(chain *to, chain *from) {
  for (allocation *moved; (moved = take_first(from));) shape_chain_add(to, moved);
}

void shape_chain_free(chain *from) {
  for (allocation *freed; (freed = take_first(from));) free(freed);
}

static bool is_too_large(size_t count, size_t size) {
  return size && count > SIZE_MAX / 4 / size;
}

allocation *shape_allocate(size_t count, size_t size, size_t align) {
  if (is_too_large(count, size) || is_too_large(1, align)) return NULL;
  allocation *made = calloc(1, sizeof(allocation) + align + count * size);
  if (!made) return NULL;
  char *room = (char *)(made + 1);
  made->data = room + (align - (uintptr_t)room % align) % align;
  return made;
}

void *shape_heap_take(heap *from, size_t count, size_t size) {
  if (is_too_large(count, size)) return NULL;
  size_t bytes = (count * size + HEAP_ALIGN - 1) / HEAP_ALIGN * HEAP_ALIGN;
  if (bytes > from->left || !from->next) {
    bool is_large = bytes > HEAP_STEP_BYTES / 4;
    allocation *added = shape_allocate(1, is_large ? bytes : HEAP_STEP_BYTES, HEAP_ALIGN);
    if (!added) return NULL;
    shape_chain_add(&from->allocations, added);
    if (is_large) return added->data;
    from->next = added->data;
    from->left = HEAP_STEP_BYTES;
  }
  void *taken = from->next;
  from->next += bytes;
  from->left -= bytes;
  return taken;
}
