// The library frees nothing piece by piece: it links what it allocates into chains, and frees whole
// chains. A thread may add to a chain while others read it or add to it too.
#ifndef SHAPE_WEIGHTS_CHAIN_H
#define SHAPE_WEIGHTS_CHAIN_H

#include "stored.h"

typedef struct allocation {
  struct allocation *next;
  void *data;
} allocation;

// Starts as zeros.
typedef struct chain {
#if defined(_MSC_VER) && !defined(__clang__)
  void *volatile first;
#else
  allocation *_Atomic first;
#endif
} chain;

// Hands out small pieces of large allocations, to one thread. Starts as zeros.
typedef struct heap {
  chain allocations;
  char *next;
  size_t left;
} heap;

SHAPE_BEGIN_PRIVATE

// Zeroed room for `count` items, which is in no chain yet; or NULL. `align` is a power of two.
allocation *shape_allocate(size_t count, size_t size, size_t align);

void shape_chain_add(chain *to, allocation *added);
allocation *shape_chain_first(const chain *from); // the one added last, or NULL

// These empty `from`, which no other thread may be using.
void shape_chain_move(chain *to, chain *from);
void shape_chain_free(chain *from);

// Zeroed room for `count` items of any type, or NULL.
void *shape_heap_take(heap *from, size_t count, size_t size);

SHAPE_END_PRIVATE

#endif
